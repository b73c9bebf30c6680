"""Keeps this replica to what has been changed in the console."""

from collections.abc import Sequence

from bot.store.curation import CurationEntry, EntryKind, curation_revision
from bot.store.database import Database
from config.settings import Settings
from knowledge.base import KnowledgeBase
from knowledge.curation import Curation


class CurationInForce:
    def __init__(self, database: Database, knowledge: KnowledgeBase) -> None:
        self._database, self._knowledge = database, knowledge
        self._revision = 0
        self._entries: Sequence[CurationEntry] = ()
        self._applied: tuple[Settings, Settings] | None = None

    def of_kind(self, kind: EntryKind) -> list[CurationEntry]:
        return [entry for entry in self._entries if entry.kind == kind]

    def applied_to(self, written: Settings) -> Settings:
        if not self._applied or self._applied[0] is not written:
            self._applied = written, with_experts(written, self._entries)
        return self._applied[1]

    async def follow(self, settings: Settings) -> None:
        async with self._database() as db:
            if (revision := await curation_revision(db)) != self._revision:
                self._entries = await CurationEntry.having(db)
                self._revision, self._applied = revision, None
        self._knowledge.curate(for_searches(settings, self._entries))


def with_experts(settings: Settings, entries: Sequence[CurationEntry]) -> Settings:
    """Only an open collection can have experts, whatever it was when they were added."""
    collections = dict(settings.collections)
    for entry in entries:
        if entry.kind == "expert" and entry.collection in settings.open_collections:
            collection = collections[entry.collection]
            experts = list(dict.fromkeys([*collection.experts, entry.name]))
            collections[entry.collection] = collection.model_copy(update={"experts": experts})
    return settings.model_copy(update={"collections": collections})


def for_searches(settings: Settings, entries: Sequence[CurationEntry]) -> Curation:
    """A mark lapses once its collection is restricted, since the console could not take it off."""
    restricted = {name for name, c in settings.collections.items() if c.restricted}
    marks = [entry for entry in entries if entry.collection not in restricted]
    return Curation(
        excluded=frozenset(entry.name for entry in marks if entry.kind == "excluded"),
        outdated=frozenset(entry.name for entry in marks if entry.kind == "outdated"),
        glossary=tuple((entry.name, entry.meaning) for entry in entries if entry.kind == "term"),
    )
