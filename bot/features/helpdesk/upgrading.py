"""Takes up the questions, cards and queued jobs from before questions were tracked."""

import logging
from dataclasses import replace

from bot.chat.cards import Card
from bot.chat.events import Reaction
from bot.chat.protocol import ChatError, Refused
from bot.desk.card_copies import CardCopies
from bot.desk.feature import Feature, Press, on_click, on_job
from bot.features.helpdesk.buttons import react
from bot.features.helpdesk.changes import change, experts_turn
from bot.features.helpdesk.drafts import draft_from
from bot.features.helpdesk.experts import may_work_on
from bot.jobs.inbox import JobKind
from bot.logs import log_failure
from bot.store.database import set_values
from bot.store.escalations import Escalation, events_of, stored
from bot.store.jobs import Job
from bot.store.learning import GivenAnswer
from config.texts import commands, helpdesk

log = logging.getLogger(__name__)

OFFER = JobKind("offer experts", str)
ESCALATE = JobKind("ask experts", str)
MOVES = {
    "share with experts": "send",
    "reply": "reply",
    "replied": "reply form",
    "no reply": "show",
}


class OlderQuestions(Feature):
    async def settings_changed(self) -> None:
        answers = await self.services.database.read(GivenAnswer.having, escalated=True)
        for given in answers:
            try:
                await self._take_up(given.id)
            except ChatError as error:
                log_failure(log, "An earlier question for the experts is not listed yet", error)

    @on_click(*MOVES)
    async def _press(self, press: Press) -> Reaction:
        """The clicked card becomes one of the question's copies."""
        services, click, person = self.services, press.click, press.person
        if (escalation := await self._take_up(click.value)) is None:
            return Reaction(commands.OLD_BUTTON(press.language))
        holder = None if MOVES[click.action] == "send" else person.id
        if holder and not await may_work_on(services, person, escalation):
            return Reaction(helpdesk.NOT_EXPERT(press.language))
        copies = CardCopies(services, escalation.id)
        async with services.database.begin() as db:
            if not await copies.showing(db, click.on):
                copies.keep(db, Card(), click.on, holder=holder, span=(0, escalation.revision))
        typed = {"text": click.inputs.get("answer", "")}
        click = replace(click, value=escalation.id, inputs=typed)
        return await react(services, MOVES[click.action], replace(press, click=click))

    @on_job(OFFER)
    async def _offer(self, job: Job, answer: str) -> None:
        if escalation := await self._take_up(answer, agreed_to_less=False):
            async with self.services.database.begin() as db:
                if not await events_of(db, escalation.id):
                    seen = await db.get_one(Escalation, escalation.id)
                    await change(self.services, db, seen, "offered")

    @on_job(ESCALATE)
    async def _escalate(self, job: Job, answer: str) -> None:
        services = self.services
        if escalation := await self._take_up(answer):
            async with services.database.begin() as db:
                if not await events_of(db, escalation.id):
                    for kind in ("offered", "sent"):
                        seen = await db.get_one(Escalation, escalation.id)
                        await change(services, db, seen, kind, **experts_turn(services))

    async def _take_up(self, answer: str, agreed_to_less: bool = True) -> Escalation | None:
        """Nothing recorded whether it had its reply, so it is listed but nobody is chased."""
        services = self.services
        made = await services.database.read(Escalation.having, answer=answer)
        given = await services.database.get(GivenAnswer, answer)
        if made or not given or not given.question:
            return next(iter(made), None)
        try:
            draft = await draft_from(services, await services.people.get(given.asker), given)
        except Refused:
            return None
        if draft is None:
            return None
        if agreed_to_less:  # Only what that card showed.
            draft.question, draft.turns, draft.comment = given.question, (given.id,), ""
            draft.experts_only = not draft.public
        if given.escalated:
            draft.state, draft.sent_at, draft.waiting_since = "waiting", given.at, given.at
        async with services.database.begin() as db:
            await set_values(db, GivenAnswer, answer, escalated=False)
            return await stored(db, draft)
