"""The button with which an asker makes the request that a quoted reply has offered."""

from dataclasses import replace

from agent.agent import Outcome
from agent.answering.quoted import Offer
from agent.turn import Turn
from bot.chat.cards import Button, Card
from bot.chat.events import Message, Reaction
from bot.desk.context import Incoming, MessageContext
from bot.desk.feature import Feature, Press, on_click
from bot.people.directory import split_id
from bot.store.heard import Heard
from bot.store.learning import GivenAnswer
from bot.turns.hand_off import queue_turn
from config.texts import answers, approvals, commands

ACTION = "request offered"


class RequestButton(Feature):
    async def decorate_answer(
        self, context: MessageContext, turn: Turn, outcome: Outcome, card: Card
    ) -> Card:
        if not (offer := turn.state.quoted and turn.state.quoted.offer):
            return card
        label, value = answers.REQUEST_IT(turn.language), f"{context.job.id} {offer.id}"
        return replace(card, buttons=(Button(label, ACTION, value, "primary"), *card.buttons))

    @on_click(ACTION)
    async def _press(self, press: Press) -> Reaction:
        services, language = self.services, press.language
        turn, _, id = press.click.value.partition(" ")
        given = await services.database.get(GivenAnswer, turn)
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
        message = Message(offer.id, place, split_id(given.asker)[1], text, services.now())
        async with services.database.begin() as db:
            if not (row := await queue_turn(services, db, Incoming(message), f"offer:{offer.id}")):
                return False
            # Editing or deleting the question then withdraws the request.
            question = [h for h in await Heard.having(db, turn=given.id) if h.role != "overheard"]
            db.add_all([heard.again(row["id"], row["created_at"]) for heard in question])
        return True
