"""The part of the index that one search may see."""

import asyncio
from collections.abc import Collection, Iterable, Sequence

from knowledge.index.index import Index
from knowledge.index.records import Hits, Probe, Stored, Version
from knowledge.setup import Setup
from knowledge.text.keywords import Keywords


class View:
    """Qdrant filters by collection, and each hit is checked again against the settings.

    All that a search learns, spellings and abbreviations too, comes through here.
    """

    def __init__(self, index: Index, setup: Setup, collections: Collection[str]) -> None:
        self._index = index
        self._setup = setup
        self._allowed: dict[Version, bool] = {}
        self.collections = setup.workspace.settings.collections.keys() & set(collections)
        self.space = index.space

    async def find(self, probes: Sequence[Probe]) -> list[Hits]:
        if not (probes and self.space and self.collections):
            return [Hits([], {}) for _ in probes]
        found = await self._index.find(self.collections, self.space, probes)
        await self._check(passage.document for hits in found for passage in hits.passages)
        return [
            hits._replace(passages=[p for p in hits.passages if self._allowed[p.document]])
            for hits in found
        ]

    async def holding(self, wanted: Iterable[tuple[Keywords, int]]) -> list[list[Stored]]:
        """For each set of keywords, so many of the passages that match it best."""
        found = await self.find([Probe(keywords, count) for keywords, count in wanted])
        return [hits.passages for hits in found]

    async def document(self, source: str) -> list[Stored]:
        while document := await self._index.document(source):
            await self._check([document])
            passages = await self._index.passages_of(document) if self._allowed[document] else []
            if await self._index.document(source) == document:  # or it was replaced meanwhile
                return passages
        return []

    async def _check(self, documents: Iterable[Version]) -> None:
        def allows(document: Version) -> bool:
            return self._setup.collection_of(document) == document.collection in self.collections

        if new := set(documents) - self._allowed.keys():
            self._allowed |= await asyncio.to_thread(lambda: {d: allows(d) for d in new})
