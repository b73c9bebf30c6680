"""The button that repeats a channel's question by DM, where the asker's own rights count."""

from dataclasses import replace

from agent.agent import Outcome
from agent.turn import Turn
from bot.chat.cards import Button, Card
from bot.chat.events import Message, Reaction
from bot.desk.context import MessageContext
from bot.desk.feature import Feature, Press, on_click
from bot.people.directory import split_id
from bot.store.heard import Heard, message_key
from bot.store.learning import GivenAnswer
from bot.turns.hand_off import hand_off
from config.texts import answers, approvals

ACTION = "ask by dm"


class AskByDm(Feature):
    async def prepare_turn(self, context: MessageContext, turn: Turn) -> Turn:
        return replace(turn, wants_limited=context.incoming.for_own_rights)

    async def decorate_answer(
        self, context: MessageContext, turn: Turn, outcome: Outcome, card: Card
    ) -> Card:
        """No limited document has been searched, so the button tells nothing about them."""
        remark = turn.is_small_talk or (turn.state.quoted and turn.state.quoted.kind == "remark")
        if context.place.direct or remark or not turn.clearance.per_document:
            return card
        button = Button(answers.ASK_BY_DM(turn.language), ACTION, context.message.id)
        return replace(card, buttons=(*card.buttons, button))

    @on_click(ACTION)
    async def _press(self, press: Press) -> Reaction:
        services, person, id = self.services, press.person, press.click.value
        turn = message_key(person.platform, id)
        async with services.database.begin() as db:
            given, heard = await db.get(GivenAnswer, turn), await db.get(Heard, (turn, turn))
            if given and given.asker != person.id:
                return Reaction(toast=approvals.NOT_ASKER(press.language))
            if not given or not heard or heard.outdated:
                return Reaction(toast=answers.OFFER_ENDED(press.language))
            asker = split_id(given.asker)[1]
            question = Message(id, given.place, asker, given.question, services.now())
            await hand_off(services, db, question, once=f"{ACTION}:{turn}", for_own_rights=True)
        return Reaction(toast=answers.ANSWERING_BY_DM(press.language))
