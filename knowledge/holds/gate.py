"""Decides, for every document on its way into the index, whether that would widen its readers."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Self, get_args

import numpy as np
from numpy.typing import NDArray

from config.base import Platform
from config.collections import Collection as CollectionSettings
from config.workspace import Workspace
from knowledge.holds.marks import Marks, is_mostly, marks_of, packed_sample, unpacked
from knowledge.holds.records import EVERYONE, OWN_READERS, Hold, KnownVersion
from knowledge.index.index import Index
from knowledge.index.records import Version
from knowledge.sources.scan import Scan


class Gate:
    """Judges by what was restricted when it was made: the order of reading never matters."""

    def __init__(self, workspace: Workspace) -> None:
        from knowledge.holds.register import Register  # A search need not wait for SQLAlchemy.

        self._collections = workspace.settings.collections
        self._register = Register(workspace)
        audiences = {name: _audience(c) for name, c in self._collections.items()}
        audiences |= {_limited_in(n): a for n, a in audiences.items() if OWN_READERS in a}
        self._audiences = self._register.follow(audiences)
        self._contents = self._register.contents()
        self.holds = {hold.source: hold for hold in self._register.holds()}
        self.admitted: set[str] = set()

    @classmethod
    async def over(cls, index: Index, workspace: Workspace, restricted: Collection[str]) -> Self:
        """First remembers what the index holds. It was indexed with these as `restricted`."""
        gate = await asyncio.to_thread(cls, workspace)
        await gate._learn(index, restricted, lambda source: True)
        await asyncio.to_thread(gate._load)
        return gate

    @classmethod
    def like(cls, workspace: Workspace, known: Mapping[str, Sequence[Sequence[str]]]) -> Self:
        """Another replica's gate, without what it has let in since it gave `known_of`. Blocks."""
        gate = cls(workspace)
        gate._contents = [
            content
            for content in gate._contents
            if content.source not in known
            or [content.digest, content.collection] in known[content.source]
        ]
        gate._load()
        return gate

    def known_of(self, sources: Iterable[str]) -> dict[str, list[list[str]]]:
        """The digest and collection of each version of theirs that it remembers."""
        return {s: [[c.digest, c.collection] for c in self._by_source.get(s, ())] for s in sources}

    def widens(self, origin: str, collection: str) -> bool:
        """Whether `collection` has a reader whom `origin` lacks, or lacked when it was removed."""
        before = self._audiences.get(origin, frozenset())
        same = origin == collection or EVERYONE in before
        if origin == _limited_in(collection):  # Whoever restricts it names its readers on purpose.
            same = not self._collections[collection].open
        return not same and not self._audiences[collection] <= before

    def was_restricted(self, source: str) -> bool:
        return not all(map(self._is_open, self._by_source.get(source, ())))

    def admit(
        self, new: Version, texts: Sequence[str], already_there: Sequence[str], held_from: str
    ) -> Hold | None:
        """`already_there` is the text of the version that its readers have now. Blocks.

        `held_from` is the index's own note of a hold, which outlasts a register that was lost.
        """
        forgotten = held_from and not (new.source in self.holds or new.source in self._by_source)
        origin = held_from if forgotten and self.widens(held_from, new.collection) else None
        if self._restricted or origin:
            marks = marks_of(texts)
            if origin := origin or self._origin(new, marks, marks_of(already_there)):
                hold = Hold(new.source, new.digest, new.collection, packed_sample(marks), origin)
                self._register.hold(hold)
                if forgotten:
                    self._register.remember(
                        [KnownVersion(new.source, new.digest, origin, hold.sample)]
                    )
                return hold
        self.admitted.add(new.source)
        if new.limited or self._collections[new.collection].restricted:
            self._register.remember([_content(new, texts)])
        return None

    async def close(self, index: Index, scan: Scan, gone: Iterable[str]) -> None:
        await self._learn(index, (), scan.may_still_exist)
        ended = self.holds.keys() & {*gone, *self.admitted}
        await asyncio.to_thread(self._register.settle, ended)

    def _origin(self, new: Version, marks: Marks, public: Marks) -> str | None:
        """The collection with fewer readers that this file, this path or this text was in."""

        def is_closed(content: KnownVersion) -> bool:
            return self.widens(content.collection, new.collection)

        copies, earlier = self._by_digest.get(new.digest, []), self._by_source.get(new.source, [])
        if not all(map(is_closed, copies)):
            return None
        if (same := earlier + copies) and all(map(is_closed, same)) and not len(public):
            return same[0].collection
        starts, ends = _ranges_of(np.setdiff1d(marks, public), self._marks)
        found = [at for n in np.flatnonzero(ends > starts) for at in range(starts[n], ends[n])]
        found_marks, owners = self._marks[found], self._owners[found]
        closed = [int(n) for n in np.unique(owners) if is_closed(self._restricted[n])]
        secret = ~np.isin(found_marks, found_marks[~np.isin(owners, closed)])
        shared = np.bincount(owners[secret], minlength=len(self._restricted))
        for number in closed:
            if is_mostly(marks, unpacked(self._restricted[number].sample), shared[number]):
                return self._restricted[number].collection
        return None

    def _is_open(self, document: KnownVersion | Version) -> bool:
        return EVERYONE in self._audiences.get(_key(document)[2], ())

    async def _learn(
        self, index: Index, restricted: Collection[str], may_return: Callable[[str], bool]
    ) -> None:
        """What was restricted is remembered for good, and what is open only while it is.

        A limited document is remembered until its service lets every employee read that version.
        """
        if not restricted and all(EVERYONE in readers for readers in self._audiences.values()):
            return
        indexed = {s: d for s, d in (await index.documents()).items() if d.collection}
        known = set(map(_key, self._contents))
        unknown = [
            await asyncio.to_thread(_content, document, await index.texts(document))
            for document in indexed.values()
            if _key(document) not in known
            and (document.collection in restricted or document.limited or self._is_open(document))
        ]

        def stays(content: KnownVersion) -> bool:
            now = indexed.get(content.source)
            return _key(now) == _key(content) if now else may_return(content.source)

        shared = {
            (d.source, d.digest, _limited_in(d.collection))
            for d in indexed.values()
            if d.readers and not d.limited
        }
        outdated = {
            c for c in self._contents if _key(c) in shared or (self._is_open(c) and not stays(c))
        }
        await asyncio.to_thread(self._register.remember, unknown, outdated)
        self._contents = [c for c in self._contents if c not in outdated] + unknown

    def _load(self) -> None:
        self._by_source: dict[str, list[KnownVersion]] = {}
        self._by_digest: dict[str, list[KnownVersion]] = {}
        for content in self._contents:
            self._by_source.setdefault(content.source, []).append(content)
            self._by_digest.setdefault(content.digest, []).append(content)
        self._restricted = [content for content in self._contents if not self._is_open(content)]
        marks = unpacked(b"".join(content.sample for content in self._restricted))
        sizes = np.array([len(unpacked(content.sample)) for content in self._restricted], int)
        owners = np.repeat(np.arange(len(sizes)), sizes)
        public = np.sort(unpacked(b"".join(c.sample for c in self._contents if self._is_open(c))))
        order = marks.argsort()
        starts, ends = _ranges_of(marks[order], public)
        order = order[starts == ends]
        self._marks, self._owners = marks[order], owners[order]


def _key(document: KnownVersion | Version) -> tuple[str, str, str]:
    limited = isinstance(document, Version) and document.limited
    collection = _limited_in(document.collection) if limited else document.collection
    return document.source, document.digest, collection


def _limited_in(collection: str) -> str:
    """A name of their own, so that opening the collection does not open them."""
    return f"{collection} (access: source)"


def _content(document: Version, texts: Iterable[str]) -> KnownVersion:
    return KnownVersion(*_key(document), packed_sample(marks_of(texts)))


def _ranges_of(marks: Marks, among: Marks) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    return among.searchsorted(marks, "left"), among.searchsorted(marks, "right")


def _audience(collection: CollectionSettings) -> frozenset[str]:
    if collection.open:
        return frozenset({EVERYONE})
    if collection.per_document:
        return frozenset({OWN_READERS})
    return frozenset(
        {
            *collection.readers,
            *collection.approvers,
            *collection.backup_approvers,
            *["guests"] * collection.guests,
            *["the model"] * (not collection.quote_only),
            *(f"on {platform}" for platform in collection.platforms or get_args(Platform)),
        }
    )
