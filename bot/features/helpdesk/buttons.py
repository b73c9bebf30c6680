"""The buttons on a question's cards."""

from dataclasses import replace
from functools import partial

from bot.chat.cards import Card, one_line, text_card
from bot.chat.events import Reaction
from bot.desk.card_copies import CardCopies
from bot.desk.feature import Feature, Press, Refusal, on_click
from bot.desk.languages import language_for
from bot.desk.notices import notify_now
from bot.desk.paging import page_wanted
from bot.desk.services import Services
from bot.features.helpdesk.cards import (
    View,
    action_of,
    card_of,
    last_reply,
    quotes_of,
    view_of,
    withheld_card,
)
from bot.features.helpdesk.changes import sync_later
from bot.features.helpdesk.delivery import with_recipients
from bot.features.helpdesk.experts import may_work_on
from bot.features.helpdesk.forms import MOVES_WITH_FORMS, form_for, topics_card
from bot.features.helpdesk.operations import Helpdesk
from bot.features.learning.authors import writable_collections
from bot.features.learning.gaps.board import GapBoard
from bot.features.learning.saved.answers import SavedAnswers
from bot.features.learning.saved.cards import saved_card
from bot.store.card_copies import CardCopy
from bot.store.escalations import Escalation, discard_draft, events_of
from config.texts import Text, approvals, helpdesk

PLAIN_MOVES = ("send", "discard", "topic", "solved", "claim", "take over", "save")
LOOKS = ("show", "history", "topics", "more topics")
SUBMITTED = tuple(f"{move} form" for move in MOVES_WITH_FORMS)
MOVES = {action_of(move): move for move in (*PLAIN_MOVES, *LOOKS, *MOVES_WITH_FORMS, *SUBMITTED)}
TOASTS = {"reply form": helpdesk.REPLY_SENT, "pass form": helpdesk.PASSED}


class HelpdeskButtons(Feature):
    @on_click(*MOVES)
    async def _press(self, press: Press) -> Reaction:
        return await react(self.services, MOVES[press.click.action], press)


async def react(services: Services, move: str, press: Press) -> Reaction:
    """After a `Refusal`, a form stays open, with what was typed."""
    value = press.click.value
    number, value = page_wanted(value) if move == "more topics" else (1, value)
    id, _, topic = value.partition(" ")
    if (copy := await CardCopies(services, id).clicked(press.click.on)) is None:
        await Helpdesk(services, press.person).read(id)
        raise Refusal(approvals.NOT_ORIGINAL)
    return await _Click(services, press, copy).react(move, topic, number)


class _Click:
    def __init__(self, services: Services, press: Press, copy: CardCopy) -> None:
        self._services, self._press, self._copy = services, press, copy
        self._desk = Helpdesk(services, press.person)
        self._copies = CardCopies(services, copy.subject)

    async def react(self, move: str, topic: str, page: int) -> Reaction:
        services, id, platform = self._services, self._copy.subject, self._copy.posted.platform
        if self._copy.holder not in (None, self._press.person.id):
            raise Refusal(approvals.NOT_ORIGINAL)
        if move in ("history", "save"):
            return await (self._send_history() if move == "history" else self._save())
        if self._copy.holder is None:
            await self._desk.own(id)
        elif move in (*MOVES_WITH_FORMS, "topics", "more topics"):
            await self._desk.workable(id)
        if move == "discard":
            return await self._discard()
        await self._act(move, topic)
        view = await self._view()
        if view.expert and not await may_work_on(services, view.expert, view.escalation):
            card = withheld_card(view.escalation, view.language)
        elif move in ("topics", "more topics"):
            if (choice := topics_card(services, view, page)) is None:
                raise Refusal(helpdesk.NO_OTHER_TOPIC)
            return await self._redrawn(choice, settled=False)
        else:
            form = form_for(move, view, topic) if move in MOVES_WITH_FORMS else None
            card = card_of(services, view, platform, form)
        return await self._redrawn(card, TOASTS.get(move))

    async def _act(self, move: str, topic: str) -> None:
        desk, id, inputs = self._desk, self._copy.subject, self._press.click.inputs
        text, comment = (str(inputs.get(name, "")) for name in ("text", "comment"))
        operations = {
            "edit form": partial(desk.edit, id, text, comment),
            "topic": partial(desk.change_topic, id, topic),
            "send": partial(desk.send, id),
            "answer back form": partial(desk.answer_back, id, text),
            "solved": partial(desk.close_own, id),
            "reopen form": partial(desk.reopen, id, text),
            "claim": partial(desk.claim, id),
            "take over": partial(desk.claim, id, take_over=True),
            "reply form": partial(desk.reply, id, text),
            "ask back form": partial(desk.ask_back, id, text),
            "pass form": partial(desk.pass_on, id, topic, text),
            "close form": partial(desk.close, id, text),
        }
        if move in operations:
            await operations[move]()

    async def _view(self) -> View:
        services, copy = self._services, self._copy
        async with services.database() as db:
            escalation = await db.get_one(Escalation, copy.subject)
            events = await events_of(db, copy.subject)
        view = await view_of(services, await with_recipients(services, escalation), events)
        if copy.holder:
            language = await language_for(services, self._press.person, escalation.language)
            view = replace(view, language=language, expert=self._press.person)
        return view.of(copy, await self._copies.all())

    async def _redrawn(
        self, card: Card, toast: Text | None = None, *, settled: bool = True
    ) -> Reaction:
        """A card that is not `settled` stays until the question changes."""
        async with self._services.database.begin() as db:
            await self._copies.note_reaction(db, self._copy, card if settled else None)
            if settled and not card.form:
                await sync_later(self._services, db, self._copy.subject)
        return Reaction(toast(self._press.language) if toast else "", card)

    async def _discard(self) -> Reaction:
        escalation = await self._desk.own(self._copy.subject)
        async with self._services.database.begin() as db:
            if not await discard_draft(db, escalation.id):
                raise Refusal(helpdesk.IS_SENT)
        return Reaction(card=text_card(helpdesk.NOT_SENT, escalation.language))

    async def _send_history(self) -> Reaction:
        services, press = self._services, self._press
        escalation, events = await self._desk.read(self._copy.subject)
        quotes = quotes_of(events, press.language)
        card = Card(quotes=quotes, note=escalation.id, private=True, language=press.language)
        await notify_now(services, press.person.dm, card, f"{escalation.id}:{len(quotes)}")
        return Reaction(helpdesk.SENT_BY_DM(press.language))

    async def _save(self) -> Reaction:
        """Turns an expert's reply into the preview of a saved answer."""
        await self._desk.read(self._copy.subject)
        services, view = self._services, await self._view()
        escalation, expert, reply = view.escalation, view.expert, last_reply(view)
        writable = await writable_collections(services, expert) if expert else ()
        if not (expert and reply and escalation.topic in writable):
            raise Refusal(helpdesk.NOT_EXPERT)
        # The asker shared their words with the experts, not with the company.
        question = one_line(escalation.question) if escalation.public else ""
        if gap := await GapBoard(services, expert).assigned_as(escalation.id):
            question = gap.public_question
        answers = SavedAnswers(services, expert)
        draft = await answers.draft(escalation.topic, question, reply.text, gap.id if gap else None)
        await notify_now(services, expert.dm, saved_card(draft, view.language), once=draft.id)
        return Reaction()
