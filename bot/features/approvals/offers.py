"""The button with which an asker makes the request that a quoted reply has offered."""

from collections.abc import Mapping

from sqlalchemy import select

from agent.answering.quoted import Offer
from bot.chat.cards import Button
from bot.chat.events import Message, Reaction
from bot.desk.context import INCOMING, Incoming, MessageContext
from bot.desk.feature import Action, Feature, Press
from bot.people.directory import split_id
from bot.store.heard import Heard
from bot.store.learning import GivenAnswer
from config.texts import answers, approvals, commands

ACTION = "request offered"


def offer_button(context: MessageContext, offer: Offer) -> Button:
    return Button(
        answers.REQUEST_IT(context.language), ACTION, f"{context.job.id} {offer.id}", "primary"
    )


class Offers(Feature):
    def actions(self) -> Mapping[str, Action]:
        return {ACTION: self._press}

    async def _press(self, press: Press) -> Reaction:
        services, language = self.services, press.language
        turn, _, id = press.click.value.partition(" ")
        async with services.database() as db:
            given = await db.get(GivenAnswer, turn)
        if given and given.asker != press.person.id:
            return Reaction(toast=approvals.NOT_ASKER(language))
        said = await services.agent.checkpoints.messages(given.place.conversation) if given else []
        if not given or not (offer := Offer.among(said, id)):
            return Reaction(toast=answers.OFFER_ENDED(language))
        filed = await self._type_for(given, offer)
        return Reaction(toast=(commands.ACKNOWLEDGED if filed else answers.REQUESTED)(language))

    async def _type_for(self, given: GivenAnswer, offer: Offer) -> bool:
        """Queue the `request` command in the asker's name, once, to be checked like any other."""
        services, place = self.services, given.place
        word = approvals.REQUEST_USAGE(given.language).split()[0]
        text = f"{word} {offer.collection} {offer.question}"
        row = services.inbox.row(
            INCOMING,
            Incoming(Message(offer.id, place, split_id(given.asker)[1], text, services.now())),
            queue=place.platform,
            lane=place.conversation,
            once=f"offer:{offer.id}",
            person=given.asker,
        )
        question = select(Heard).where(Heard.turn == given.id, Heard.role != "overheard")
        async with services.database.begin() as db:
            if not await services.inbox.add_rows(db, [row]):
                return False
            # Editing or deleting the question then withdraws the request.
            db.add_all(
                [heard.again(row["id"], row["created_at"]) for heard in await db.scalars(question)]
            )
        return True
