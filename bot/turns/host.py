"""The desk's side of a running turn."""

from collections.abc import Sequence
from datetime import datetime

from agent.answering.answer import Answer
from agent.turn import Host, Turn
from bot.desk.access import in_private, in_room
from bot.desk.answer_card import access_notice, level_of
from bot.desk.context import MessageContext
from bot.desk.services import Services
from bot.store.audit import documents_of
from bot.store.learning import CachedAnswer
from bot.turns.interruption import new_is_waiting
from knowledge.results import Passage


class DeskHost(Host):
    def __init__(self, services: Services, context: MessageContext) -> None:
        self._services = services
        self._context = context
        self._settings = services.settings
        self.recorded: set[str] = set()
        """The collections that the audit trail names for this turn."""

    async def reading(self, passages: Sequence[Passage]) -> None:
        person = self._context.person
        async with self._services.database.begin() as db:
            for name in sorted({passage.collection for passage in passages}):
                documents = documents_of(p for p in passages if p.collection == name)
                db.add(
                    self._services.audit_entry("read", person, subject=name, documents=documents)
                )
                self.recorded.add(name)

    async def recall(self, key: str) -> str | None:
        cached = await self._services.database.get(CachedAnswer, key)
        return cached.text if cached else None

    async def wants_to_stop(self) -> bool:
        return await new_is_waiting(self._services, self._context)

    def now(self) -> datetime:
        return self._services.now()

    async def acting(self, tool: str) -> None:
        await self._services.inbox.note(self._context.job, side_effect=tool)

    async def may_still_show(self, turn: Turn, *, ask_services: bool = False) -> bool:
        """A right may be taken away, or the settings reloaded, while an answer is being written."""
        services, context, label = self._services, self._context, turn.state.label
        revocable = label.restricted or label.shared or label.limited
        if services.settings is self._settings and not revocable:
            return True
        if context.place.direct:
            clearance = await in_private(services, context.person)
        else:
            clearance = in_room(services, context.person, context.clearance.outsider)
        return await clearance.covers(label, services.knowledge, ask_services=ask_services)

    async def notice_for(self, answer: Answer, turn: Turn) -> str:
        """The small print under an answer that draws on restricted text, or may do so."""
        released = turn.state.label.released - self.recorded
        if again := [passage for passage in answer.sources if passage.collection in released]:
            await self.reading(again)
        if self.recorded:
            return access_notice(self._services, self.recorded, turn.language)
        label = turn.state.label
        seen = label.restricted | label.released
        seen |= turn.clearance.per_document if label.limited else frozenset()
        return level_of(self._services, () if answer.sources else seen, turn.language)
