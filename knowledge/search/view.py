"""The part of the index that one search may see."""

import asyncio
from collections.abc import Collection, Iterable, Sequence

from knowledge.index.compartments import Reach
from knowledge.index.index import Index
from knowledge.index.records import Hits, Probe, Stored, Version
from knowledge.permissions.rights import Rights
from knowledge.setup import Setup
from knowledge.text.keywords import Keywords


class View:
    """Qdrant filters by collection and readers, and each hit is checked again.

    All that a search learns, spellings and abbreviations too, comes through here.
    """

    def __init__(
        self, index: Index, setup: Setup, collections: Collection[str], rights: Rights
    ) -> None:
        self._index = index
        self._setup = setup
        self._allowed: dict[Version, bool] = {}
        self.collections = setup.workspace.settings.collections.keys() & set(collections)
        self.space = index.space
        lifetimes = {name: t for name, t in setup.lifetimes.items() if name in self.collections}
        self._reach = Reach(self.collections - lifetimes.keys(), lifetimes, rights)

    async def find(self, probes: Sequence[Probe]) -> list[Hits]:
        if not (probes and self.space and self.collections):
            return [Hits([], {}) for _ in probes]
        found = await self._index.find(self._reach, self.space, probes)
        await self._check(passage.document for hits in found for passage in hits.passages)
        return [
            hits._replace(passages=[p for p in hits.passages if self._allowed[p.document]])
            for hits in found
        ]

    async def holding(self, wanted: Iterable[tuple[Keywords, int]]) -> list[list[Stored]]:
        """For each set of keywords, so many of the passages that match it best."""
        found = await self.find([Probe(terms, count, rough=True) for terms, count in wanted])
        return [hits.passages for hits in found]

    async def document(self, source: str) -> list[Stored]:
        while document := await self._index.document(source):
            await self._check([document])
            passages = await self._index.passages_of(document) if self._allowed[document] else []
            if await self._index.document(source) == document:  # or it was replaced meanwhile
                return passages
        return []

    async def readable(self, documents: Collection[Version]) -> list[Version]:
        await self._check(documents)
        return [document for document in documents if self._allowed[document]]

    async def _check(self, documents: Iterable[Version]) -> None:
        def in_place(documents: Collection[Version]) -> set[Version]:
            places, is_stale = self._setup.places_of(documents), self._setup.catalog.is_stale
            return {d for d in documents if places[d] == d.collection and not is_stale(d.source)}

        if new := set(documents) - self._allowed.keys():
            # Not on the index's thread, which a stalled network drive would stop for everyone.
            placed = await asyncio.to_thread(in_place, await self._index.within(self._reach, new))
            self._allowed |= {document: document in placed for document in new}
