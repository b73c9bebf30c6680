"""What people do with a question for a person, from a card or from any other page."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from tenacity import retry, retry_if_exception_type, stop_after_attempt

from bot.chat.cards import LONGEST_INPUT, LONGEST_LONG_INPUT
from bot.desk.feature import Refusal
from bot.desk.languages import language_for
from bot.desk.services import Services
from bot.features.helpdesk.changes import back_in_queue, change, experts_turn
from bot.features.helpdesk.drafts import new_draft
from bot.features.helpdesk.experts import is_owner, may_work_on, topics_of, topics_on
from bot.people.directory import Person
from bot.store.escalations import (
    AT_REST,
    OF_A_GAP,
    OPEN,
    Escalation,
    EscalationEvent,
    Kind,
    closed_at,
    events_of,
    queue_page,
    stored,
)
from bot.store.gaps import assign_gap
from bot.store.pages import Page
from bot.store.table import storable
from config.texts import Text, helpdesk, learning

MOST_OPEN = 20
"""For one asker, so that nobody can flood the experts."""
TRIES = 3


class _Overtaken(Refusal):
    """Someone else changed the question between the checks and the change."""


_checked_afresh = retry(
    retry=retry_if_exception_type(_Overtaken), stop=stop_after_attempt(TRIES), reraise=True
)


class Helpdesk:
    """One person's dealings. Each checks their rights, and raises `Refusal` or does it once."""

    def __init__(self, services: Services, person: Person) -> None:
        self._services = services
        self._person = person

    async def queue(self, number: int, size: int, *, ended: bool = False) -> Page[Escalation]:
        """A page of what they may work on, longest wait first, and then of what they asked."""
        services, person = self._services, self._person
        topics = await topics_of(services, person)
        admin = await services.is_admin(person)
        async with services.database() as db:
            whose: dict[str, Any] = {"names": person.names, "topics": topics, "admin": admin}
            return await queue_page(db, **whose, ended=ended, number=number, size=size)

    async def read(self, id: str) -> tuple[Escalation, Sequence[EscalationEvent]]:
        escalation = await self._load(id)
        if not self._person.is_asker_of(escalation):
            await self._check_expert(escalation)
        return escalation, await self._services.database.read(events_of, id)

    # For experts and admins

    async def assign(
        self, gap: str, topic: str, question: str, comment: str = "", turns: Sequence[str] = ()
    ) -> Escalation:
        """Ask a topic's experts in this person's own name. `turns` are those whose words it holds.

        A gap has one such question, which moves or is reopened if the gap is assigned again.
        """
        services, person = self._services, self._person
        self._check_topic(topic)
        language = await language_for(services, person)
        draft = new_draft(services, person, person.dm, language, f"{OF_A_GAP}{gap}", topic)
        draft.state, draft.sent_at = "waiting", services.now()
        if not await topics_of(services, person):  # Any expert may hand work to another team.
            await self._check_expert(draft)
        words = {"question": question, "comment": comment, "turns": tuple(turns)}
        values: dict[str, Any] = {"topic": topic, **words, **back_in_queue(services)}
        async with services.database.begin() as db:
            made = await stored(db, draft)
            if not await assign_gap(db, gap, made.id):
                raise Refusal(learning.GAP_CLOSED)
            if made is not draft and made.topic == topic and made.state in OPEN:
                return made
            kind: Kind = "sent" if made is draft else "passed"
            return await change(services, db, made, kind, [person], **values) or made

    @_checked_afresh
    async def claim(self, id: str, *, take_over: bool = False) -> Escalation:
        seen = await self.workable(id)
        if seen.state == "answered":
            raise Refusal(helpdesk.IS_ANSWERED)
        if is_owner(self._person, seen):
            return seen
        if seen.owner and not take_over:
            raise Refusal(helpdesk.TAKEN, name=seen.owner_name)
        return await self._change(seen, "claimed", **_claimed_by(self._person))

    @_checked_afresh
    async def reply(self, id: str, text: str) -> Escalation:
        """Whoever has claimed it, so that no answer that was typed is turned away."""
        seen, services = await self.workable(id), self._services
        closing = services.now() + timedelta(days=services.settings.helpdesk.close_days)
        values = self._askers_turn(seen) | {"state": "answered", "due_at": closing}
        text = await self._message(text, helpdesk.YOUR_ANSWER)
        return await self._change(seen, "replied", text, **values)

    @_checked_afresh
    async def ask_back(self, id: str, text: str) -> Escalation:
        seen, text = await self.workable(id), await self._message(text, helpdesk.YOUR_QUESTION)
        return await self._change(seen, "asked back", text, **self._askers_turn(seen))

    @_checked_afresh
    async def pass_on(self, id: str, topic: str, note: str = "") -> Escalation:
        """To its own topic, it goes back to all of those experts."""
        seen = await self.workable(id)
        if seen.experts_only and topic != seen.topic:
            raise Refusal(helpdesk.ONLY_THESE_EXPERTS)
        self._check_topic(topic, seen)
        note = await self._message(note, helpdesk.NOTE_TO_TEAM, required=False)
        if (seen.topic, seen.state) == (topic, "waiting") and not note:
            return seen
        values = back_in_queue(self._services)
        return await self._change(seen, "passed", note, topic=topic, **values)

    @_checked_afresh
    async def close(self, id: str, note: str = "") -> Escalation:
        seen = await self._load(id)
        await self._check_expert(seen)
        if seen.state == "closed" and not note.strip():
            return seen
        note = await self._message(note, helpdesk.NOTE_TO_ASKER, required=False)
        return await self._change(seen, "closed", note, **closed_at(self._services.now()))

    async def workable(self, id: str) -> Escalation:
        """The question, if it is not closed and they are among its experts or the admins."""
        seen = await self._load(id)
        await self._check_expert(seen)
        if seen.state == "closed":
            raise Refusal(helpdesk.IS_CLOSED)
        return seen

    # For its asker

    @_checked_afresh
    async def edit(self, id: str, question: str, comment: str) -> Escalation:
        if (seen := await self.own(id)).state != "draft":
            raise Refusal(helpdesk.IS_SENT)
        question = await self._message(question, helpdesk.QUESTION, LONGEST_INPUT)
        comment = await self._message(comment, helpdesk.COMMENT, LONGEST_INPUT, required=False)
        public = seen.public and question == seen.question
        return await self._change(seen, None, question=question, comment=comment, public=public)

    @_checked_afresh
    async def change_topic(self, id: str, topic: str) -> Escalation:
        seen = await self.own(id)
        self._check_topic(topic, seen)
        if seen.topic == topic:
            return seen
        if seen.state == "draft":
            return await self._change(seen, None, topic=topic, asked=None)
        if seen.state == "closed":
            raise Refusal(helpdesk.IS_CLOSED)
        values = back_in_queue(self._services)
        return await self._change(seen, "rerouted", topic=topic, experts_only=False, **values)

    @_checked_afresh
    async def send(self, id: str) -> Escalation:
        seen, services = await self.own(id), self._services
        if seen.state != "draft":
            return seen
        if not seen.question:
            raise Refusal(helpdesk.EMPTY)
        await self._check_room()
        values = {"sent_at": services.now(), **back_in_queue(services)}
        return await self._change(seen, "sent", **values)

    @_checked_afresh
    async def answer_back(self, id: str, text: str) -> Escalation:
        """One that was closed meanwhile is reopened."""
        seen, text = await self.own(id), await self._message(text, helpdesk.YOUR_MESSAGE)
        if seen.state == "closed":
            return await self.reopen(id, text)
        if seen.state == "draft":
            raise Refusal(helpdesk.CHANGED)
        values: dict[str, Any] = {} if seen.waiting_since else experts_turn(self._services)
        state = "claimed" if seen.owner else "waiting"
        return await self._change(seen, "answered back", text, state=state, **values)

    @_checked_afresh
    async def reopen(self, id: str, text: str = "") -> Escalation:
        seen = await self.own(id)
        if seen.state not in ("answered", "closed"):
            return await self.answer_back(id, text) if text.strip() else seen
        await self._check_room()
        values = back_in_queue(self._services)
        if seen.question:
            text = await self._message(text, helpdesk.STILL_NEEDED, required=False)
        else:
            values["question"] = await self._message(text, helpdesk.QUESTION, LONGEST_INPUT)
            values["turns"], values["public"], text = (), False, ""
        return await self._change(seen, "reopened", text, **values)

    @_checked_afresh
    async def close_own(self, id: str) -> Escalation:
        seen = await self.own(id)
        if seen.state in ("draft", "closed"):
            return seen
        return await self._change(seen, "solved", **closed_at(self._services.now()))

    async def own(self, id: str) -> Escalation:
        seen = await self._load(id)
        if not self._person.is_asker_of(seen) or self._person.profile.outsider:
            raise Refusal(helpdesk.NOT_ASKER)
        return seen

    async def _load(self, id: str) -> Escalation:
        if escalation := await self._services.database.get(Escalation, id):
            return escalation
        raise Refusal(helpdesk.GONE)

    async def _check_expert(self, escalation: Escalation) -> None:
        if not await may_work_on(self._services, self._person, escalation):
            raise Refusal(helpdesk.NOT_EXPERT)

    def _check_topic(self, topic: str, escalation: Escalation | None = None) -> None:
        platform = escalation.place.platform if escalation else self._person.platform
        if topic not in (topics := topics_on(self._services, platform)):
            why = helpdesk.NO_SUCH_TOPIC if topics else helpdesk.NO_EXPERTS
            raise Refusal(why, topics=", ".join(topics))

    async def _check_room(self) -> None:
        theirs = await self._services.database.read(Escalation.having, asker_key=self._person.key)
        if sum(escalation.state in OPEN for escalation in theirs) >= MOST_OPEN:
            raise Refusal(helpdesk.TOO_MANY, limit=MOST_OPEN)

    async def _message(
        self, text: str, label: Text, limit: int = LONGEST_LONG_INPUT, *, required: bool = True
    ) -> str:
        """Not masked: it goes from one person to another, and to no model."""
        text = storable(text)
        if required and not text:
            raise Refusal(helpdesk.EMPTY)
        if len(text) > limit:
            named = label(await language_for(self._services, self._person))
            raise Refusal(helpdesk.TOO_LONG, label=named, length=len(text), limit=limit)
        return text

    def _askers_turn(self, seen: Escalation) -> dict[str, Any]:
        first = seen.first_reply_at or self._services.now()
        return _claimed_by(self._person) | AT_REST | {"first_reply_at": first}

    async def _change(
        self, seen: Escalation, kind: Kind | None, text: str = "", **values: Any
    ) -> Escalation:
        services, person = self._services, self._person
        async with services.database.begin() as db:
            last = (await events_of(db, seen.id))[-1:] if text else ()
            if any((e.kind, e.person, e.text) == (kind, person.key, text) for e in last):
                return await db.get_one(Escalation, seen.id)  # A form that arrived twice.
            if changed := await change(services, db, seen, kind, [person], text, **values):
                return changed
        raise _Overtaken(helpdesk.CHANGED)


def _claimed_by(person: Person) -> dict[str, Any]:
    return {"state": "claimed", "owner": person.key, "owner_name": person.name}
