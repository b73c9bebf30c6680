"""Sorts passages by who may read them, and tells which of them a search may use.

A passage lies in one compartment: its collection, or its collection with its document's readers.
Qdrant is given the list of compartments to search, so what nobody thought of is in none of them.
Everything here blocks, and is only ever called on the index's own thread.
"""

import hashlib
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from knowledge.index.ledger import Ledger
from knowledge.index.records import Version
from knowledge.index.store import Compartment, Scope, Store
from knowledge.permissions.authority import Permission
from knowledge.permissions.reader_lists import ReaderLists
from knowledge.permissions.readers import EVERY_EMPLOYEE, Readers
from knowledge.permissions.rights import ANY_EMPLOYEE, Rights

BATCH = 1000
NEVER = 0.0
REMEMBERED_PEOPLE = 64


@dataclass(frozen=True)
class Reach:
    """What a search may use."""

    whole: Collection[str]
    """Collections that it may use all of."""
    lifetimes: Mapping[str, float] = field(default_factory=dict)
    """Those whose documents have their own readers, with the seconds that a confirmation lasts."""
    rights: Rights = ANY_EMPLOYEE


def compartment(collection: str, readers: str) -> Compartment:
    return _number(collection, readers) if readers else collection


class Compartments:
    def __init__(self, ledger: Ledger, store: Store) -> None:
        self._ledger, self._tables, self._store = ledger, ledger.permissions, store
        self._admitting = lru_cache(REMEMBERED_PEOPLE)(self._find_admitting)
        self._list_those_in_use()

    def scope(self, reach: Reach, not_live: Iterable[int]) -> Scope | None:
        """None if there is nothing to search."""
        if self.outdated and reach.lifetimes:
            self._list_those_in_use()
        hidden, shared, now = list(not_live), [], time.time()
        numbers: tuple[int, ...] = ()
        for collection, lifetime in reach.lifetimes.items():
            numbers += self._admitting(collection, reach.rights.principals)
            if EVERY_EMPLOYEE.admit(reach.rights.principals):
                shared.append(_number(collection, EVERY_EMPLOYEE.key))
            hidden += self._tables.stale(collection, now - lifetime, now)
        hidden += self._ledger.versions_of(reach.rights.vetoed)
        if not (reach.whole or numbers):
            return None
        return Scope(tuple(reach.whole), tuple(hidden), (), numbers, tuple(shared))

    def within(self, reach: Reach, documents: Iterable[Version]) -> set[Version]:
        """Judges each by its own record, and relies on nothing that `scope` does."""
        documents, now = list(documents), time.time()
        said = self._tables.last_said(d.source for d in documents if d.readers)

        def is_within(document: Version) -> bool:
            if document.source in reach.rights.vetoed:
                return False
            if not document.readers:
                return document.collection in reach.whole
            permission = said.get(document.source)
            if permission is None or document.collection not in reach.lifetimes:
                return False
            readers = self._tables.readers(document.readers), permission.readers
            return 0 <= now - permission.confirmed_at <= reach.lifetimes[
                document.collection
            ] and all(some.admit(reach.rights.principals) for some in readers)

        return set(filter(is_within, documents))

    def unconfirmed(self, collection: str, lifetime: float) -> int:
        """How many documents are hidden because their readers are unknown or stale."""
        now = time.time()
        stale = self._tables.stale(collection, now - lifetime, now)
        return len({*stale, *self._tables.unknown(collection)})

    def confirm(self, permissions: Mapping[str, Permission]) -> set[str]:
        """Gives the documents whose text is too old for some of their new readers."""
        before, now = self._tables.last_said(permissions), time.time()
        later = {s for s, p in permissions.items() if s in before and _is_later(before[s], p, now)}
        return self._put_in_force({s: p for s, p in permissions.items() if s not in later}, before)

    def amend(self, old: Version, new: Version) -> None:
        assert new.id
        if (old.collection, old.readers) != (new.collection, new.readers):
            self._move(new.id, new.collection, new.readers)
        self._ledger.amend(new)
        self.settle(new)

    def settle(self, version: Version) -> None:
        """Give a version that is new, or has changed, the readers that were last confirmed."""
        if version.readers:
            self._list(version.collection, version.readers)
            said = self._tables.last_said([version.source])
            self._put_in_force(said, said)

    def tidy(self) -> None:
        self._tables.drop_unused()
        self._list_those_in_use()

    def _move(self, version: int, collection: str, readers: str) -> None:
        ids, place = self._ledger.passage_ids(version), compartment(collection, readers)
        for start in range(0, len(ids), BATCH):
            self._store.set_compartment(ids[start : start + BATCH], place)
        if readers:
            self._list(collection, readers)

    def _put_in_force(
        self, said: Mapping[str, Permission], before: Mapping[str, Permission]
    ) -> set[str]:
        moves, outdated = {}, set()
        for id, source, collection, stamp, key in self._tables.versions_of(said):
            readers = _readers_of_text(said[source], stamp, self._tables.readers(key))
            if readers != said[source].readers:
                outdated.add(source)
            interrupted = source in before and before[source].confirmed_at == NEVER
            if readers.key != key or interrupted:
                moves[id] = source, collection, readers
        if moves:
            # They stay hidden if the store fails, or the process dies, half way.
            moving = {source for source, _, _ in moves.values()}
            self._tables.record(
                {source: replace(said[source], confirmed_at=NEVER) for source in moving},
                {id: readers for id, (_, _, readers) in moves.items()},
            )
        for id, (_, collection, readers) in moves.items():
            self._move(id, collection, readers.key)
        self._tables.record(said, {})
        return outdated

    def _list_those_in_use(self) -> None:
        self._lists: dict[str, ReaderLists] = defaultdict(ReaderLists)
        """By collection."""
        self._admitting.cache_clear()
        for collection, key in self._tables.in_use():
            self._list(collection, key)
        self.outdated = False
        """Whether another replica may have made compartments since."""

    def _list(self, collection: str, key: str) -> None:
        if self._lists[collection].add(_number(collection, key), self._tables.readers(key)):
            self._admitting.cache_clear()

    def _find_admitting(self, collection: str, principals: frozenset[str]) -> tuple[int, ...]:
        return self._lists[collection].admitting(principals)


def _number(collection: str, readers: str) -> int:
    """Qdrant matches a thousand numbers much faster than a thousand names."""
    return int.from_bytes(hashlib.sha256(f"{collection}/{readers}".encode()).digest()[:8]) >> 1


def _readers_of_text(said: Permission, stamp: str, so_far: Readers) -> Readers:
    """Older text gains no readers: a secret may have been taken out so that it could be shared."""
    return said.readers if stamp == said.stamp else said.readers & so_far


def _is_later(stored: Permission, arriving: Permission, now: float) -> bool:
    """A slow scan must not undo what a refresh has learnt meanwhile."""
    return arriving.confirmed_at < stored.confirmed_at <= now
