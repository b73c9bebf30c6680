"""Keeps the ledger and the store in step.

Both are used from one thread, so each step is atomic to a search. A document's new version is
written hidden, in short steps, and one more step swaps it for the old one. Whatever a crash or
an outage leaves half done is therefore hidden, and `tidy` removes it. Once a step has met
damage, every step fails until the index has been opened again, which discards what is damaged.
"""

import asyncio
import contextlib
import logging
import sqlite3
import uuid
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.damage import Damaged, damage_in, delete_database, means_damage
from knowledge.index.compartments import Compartments, Reach
from knowledge.index.embedded import EmbeddedStore
from knowledge.index.filling import BATCH, batches, point_of, repair
from knowledge.index.ledger import SPAN, Ledger
from knowledge.index.records import Hits, Prepared, Probe, Stored, Version
from knowledge.index.store import Scope, Scores, Store
from knowledge.models.base import Space, Vectors
from knowledge.permissions.authority import Permission
from knowledge.results import IndexState

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")


def _step(
    method: Callable[Concatenate["Index", P], T],
) -> Callable[Concatenate["Index", P], Awaitable[T]]:
    async def run(self: "Index", /, *args: P.args, **kwargs: P.kwargs) -> T:
        def unless_damaged() -> T:
            if self.damaged:
                raise Damaged(self.damaged)
            return method(self, *args, **kwargs)

        return await self._on_thread(unless_damaged)

    return run


class Index:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.state / "index"
        self._file = self._folder / "ledger.db"
        self._url = workspace.settings.qdrant
        self._api_key = workspace.secrets.get("QDRANT_API_KEY")
        self._thread = ThreadPoolExecutor(1, "index")
        self._closers: list[Callable[[], None]] = []
        self.space: Space | None = None
        self.next_space: Space | None = None
        """That of another model, while the passages are being embedded by it."""
        self.changes = 0
        """Grows whenever a document is added, replaced, moved, confirmed or removed."""
        self.damaged = ""
        """The damage that has been met since it was opened."""
        self.lost = False
        """Whether a damaged ledger was discarded, and the documents are still to be read again."""
        self._ledger_damage = self._last_damage = self._name = ""

    async def open(self) -> None:
        """Also to open it again, while nothing is being written."""
        try:
            await self._on_thread(self._open)
        except Damaged:
            await self._on_thread(self._open)

    async def close(self) -> None:
        await self._on_thread(self._close)
        self._thread.shutdown(wait=False)

    async def check(self, *, thorough: bool) -> None:
        """Raise `Damaged`, or `SetupError` if Qdrant is away."""
        # On a thread and a connection of its own, so that searches go on.
        if found := await asyncio.to_thread(damage_in, self._file, thorough=thorough):
            self.damaged = self._ledger_damage = found
        await self._check_store(thorough)

    @_step
    def note_all_read(self) -> None:
        if self.lost:
            self._ledger.note(lost="")
            self.lost = False

    @_step
    def find(self, reach: Reach, space: Space, probes: Sequence[Probe]) -> list[Hits]:
        same_space = self.space and space.model == self.space.model  # as the question's vector
        if not (same_space and (scope := self._compartments.scope(reach))):
            return [Hits([], {}) for _ in probes]
        found = [self._probe(probe, scope) for probe in probes]
        stored = {p.id: p for p in self._ledger.passages({id for ids, _ in found for id in ids})}
        return [Hits([stored[id] for id in ids if id in stored], scores) for ids, scores in found]

    @_step
    def within(self, reach: Reach, documents: Collection[Version]) -> set[Version]:
        return self._compartments.within(reach, documents)

    async def confirm(self, permissions: Mapping[str, Permission]) -> set[str]:
        """Change documents' readers. Gives those to read again before their new readers may."""
        outdated = set()
        for sources in batches(list(permissions)):
            outdated |= await self._confirm({source: permissions[source] for source in sources})
        return outdated

    @_step
    def oldest_confirmation(self) -> float | None:
        return self._ledger.permissions.oldest_confirmation()

    @_step
    def state(self, unembedded: Collection[str], lifetimes: Mapping[str, float]) -> IndexState:
        unconfirmed = {c: self._compartments.unconfirmed(c, t) for c, t in lifetimes.items()}
        return IndexState(
            self._ledger.documents_by_collection(),
            self._ledger.passage_count(),
            len({*self._ledger.awaiting(unembedded), *self._awaiting_next(unembedded)}),
            built=bool(self._ledger.fact("built")),
            unconfirmed={name: count for name, count in unconfirmed.items() if count},
            damage=self._last_damage,
        )

    @_step
    def fact(self, name: str) -> str:
        return self._ledger.fact(name)

    @_step
    def note(self, /, **facts: str) -> None:
        self._ledger.note(**facts)

    @_step
    def documents(self, among: Collection[str] | None = None) -> dict[str, Version]:
        ledger = self._ledger
        versions = ledger.live_versions() if among is None else map(ledger.live_version, among)
        return {version.source: version for version in versions if version}

    @_step
    def document(self, source: str) -> Version | None:
        return self._ledger.live_version(source)

    async def passages_of(self, document: Version) -> list[Stored]:
        """In order, and in short steps. Some are missing if it is replaced meanwhile."""
        passages = []
        for ids in batches(await self._passage_ids(document)):
            passages += await self.passages(ids)
        return passages

    async def texts(self, document: Version) -> list[str]:
        return [p.cut.text for p in await self.passages_of(document) if not p.cut.describes]

    @_step
    def failures(self) -> dict[str, tuple[str, str]]:
        """For each unreadable document: what was tried, and why it failed."""
        return self._ledger.failures()

    @_step
    def set_failure(self, source: str, failure: tuple[str, str] | None) -> None:
        self._ledger.set_failure(source, failure)

    @_step
    def stay_in_space(self, space: Space) -> None:
        """`space` is the present one, whose model may go by another name now."""
        if (space, None) != (self.space, self.next_space):
            self._ledger.set_spaces(space, None)
            self.space, self.next_space = space, None

    @_step
    def head_for_space(self, space: Space) -> None:
        self._ledger.set_spaces(self.space, space)
        self.next_space = space

    @_step
    def enter_next_space(self) -> None:
        """Passages that have no vector there yet are found by their keywords."""
        self._ledger.enter_next_space()
        self.space, self.next_space = self.next_space, None
        self.changes += 1
        self._repair()

    @_step
    def tidy(self) -> None:
        """Only while nothing is being written."""
        self._repair()
        self._ledger.drop_spare_vectors()
        self._compartments.tidy()

    async def put(self, version: Version, passages: Sequence[Prepared]) -> None:
        number = await self._draft(version)
        for start in range(0, len(passages), BATCH):
            await self._add(number * SPAN + start, passages[start : start + BATCH])
        await self._replace(version.source, number)

    async def remove(self, source: str) -> None:
        await self._replace(source, None)

    async def amend(self, old: Version, **changes: Any) -> Version:
        """Change what does not touch the passages: the collection, stamp, etag or readers."""
        return old if old._replace(**changes) == old else await self._amend(old, changes)

    @_step
    def awaiting(self, except_in: Collection[str]) -> list[int]:
        return self._ledger.awaiting(except_in)

    @_step
    def awaiting_next(self, except_in: Collection[str]) -> list[int]:
        return self._awaiting_next(except_in)

    @_step
    def passages(self, ids: Sequence[int]) -> list[Stored]:
        return self._ledger.passages(ids)

    @_step
    def set_vectors(self, passages: Sequence[Stored], vectors: dict[bytes, Vectors]) -> None:
        self._store.set_vectors({p.id: vectors[p.key].tolist() for p in passages})
        self._ledger.add_vectors(vectors, [passage.id for passage in passages])

    @_step
    def set_next_vectors(self, passages: Sequence[Stored], vectors: dict[bytes, Vectors]) -> None:
        self._ledger.add_next_vectors({p.key: vectors[p.key] for p in passages})

    async def _replace(self, source: str, number: int | None) -> None:
        for old in await self._publish(source, number):
            while await self._remove_some(old):
                pass

    @_step
    def _passage_ids(self, document: Version) -> list[int]:
        return self._ledger.passage_ids(document.id)

    @_step
    def _draft(self, version: Version) -> int:
        number = self._ledger.draft(version)
        self._compartments.settle(version)
        return number

    @_step
    def _add(self, first_id: int, passages: Sequence[Prepared]) -> None:
        ids = range(first_id, first_id + len(passages))
        self._ledger.add_passages(ids, passages)
        self._store.add(list(map(point_of, self._ledger.passages(ids))))

    @_step
    def _publish(self, source: str, number: int | None) -> list[int]:
        self.changes += 1
        return self._ledger.publish(source, number)

    @_step
    def _amend(self, old: Version, changes: Mapping[str, Any]) -> Version:
        self.changes += 1
        old = self._ledger.live_version(old.source) or old  # Its readers may have changed.
        self._compartments.amend(old, new := old._replace(**changes))
        return new

    @_step
    def _confirm(self, permissions: Mapping[str, Permission]) -> set[str]:
        self.changes += 1
        return self._compartments.confirm(permissions)

    @_step
    def _check_store(self, thorough: bool) -> None:
        if self.space:
            self._store.check(thorough=thorough)

    @_step
    def _remove_some(self, version: int) -> bool:
        if ids := self._ledger.passage_ids(version, BATCH):
            self._store.remove(ids)
            self._ledger.remove_passages(ids)
        else:
            self._ledger.remove_version(version)
        return bool(ids)

    async def _on_thread(self, call: Callable[[], T]) -> T:
        def watched() -> T:
            try:
                return call()
            except Damaged as error:
                self.damaged = str(error)
                raise
            except sqlite3.DatabaseError as error:
                if not means_damage(error):
                    cause = f"The index in {self._folder} cannot be used: {error}."
                    raise SetupError(cause) from error
                self.damaged = self._ledger_damage = f"{self._file} is damaged ({error})"
                raise Damaged(self.damaged) from error

        return await asyncio.get_running_loop().run_in_executor(self._thread, watched)

    def _probe(self, probe: Probe, scope: Scope) -> tuple[list[int], Scores]:
        counted = scope.counted if probe.rough else None
        scope = replace(scope, only_versions=probe.versions, counted=counted)
        near: Scores = {}
        if probe.vector is not None:
            near = self._store.by_meaning(probe.vector.tolist(), scope, probe.by_meaning)
        # Keywords are asked for more than are needed, to score what was found by meaning too.
        wanted = probe.by_keywords + 4 * probe.by_meaning
        scores = self._store.by_keywords(probe.keywords, scope, wanted) if probe.keywords else {}
        return sorted({*near, *list(scores)[: probe.by_keywords]}), scores

    def _awaiting_next(self, except_in: Collection[str]) -> list[int]:
        return self._ledger.awaiting_next(except_in) if self.next_space else []

    def _open(self) -> None:
        self._close()
        self._folder.mkdir(exist_ok=True)
        self._open_ledger()
        self._store = self._connect()
        self._closers.append(self._store.close)
        self._compartments = Compartments(self._ledger, self._store)
        self.space, self.next_space = self._ledger.spaces()
        self.changes += 1
        try:
            if self.space and self._ledger.fact("store") == self._place:
                self._store.check(thorough=False)
        except Damaged as error:
            self.damaged = self.damaged or str(error)
        if self.damaged:
            log.error("The index is being rebuilt: %s", self.damaged)
            self._ledger.note(store="")
        self._last_damage = self.damaged or self._ledger.fact("lost")
        self._repair()
        self.damaged = ""

    def _open_ledger(self) -> None:
        used = any(self._folder.iterdir())
        if damage := self._ledger_damage or (damage_in(self._file) if used else ""):
            self.damaged = damage
            self._name = self._name or _name_in(self._file)
            delete_database(self._file)
        self._ledger = Ledger(self._file)
        self._closers.append(self._ledger.close)
        if damage:
            # Under its old name, so that no copy of the documents is left behind on a server.
            self._ledger.note(lost=damage, name=self._name)
        self._ledger_damage, self.lost = "", bool(self._ledger.fact("lost"))

    def _close(self) -> None:
        while self._closers:
            self._closers.pop()()

    @property
    def _place(self) -> str:
        return self._url or "embedded"

    def _connect(self) -> Store:
        if not self._url:
            return EmbeddedStore(self._folder / "qdrant")
        from knowledge.index.server import ServerStore

        if not self._ledger.fact("name"):
            self._ledger.note(name=f"askdesk-{uuid.uuid4().hex[:12]}")
        self._name = self._ledger.fact("name")
        return ServerStore(self._url, self._api_key, self._name)

    def _repair(self) -> None:
        if self.space:
            repair(self._ledger, self._store, self._place, self.space.dimensions)


def _name_in(damaged: Path) -> str:
    with contextlib.suppress(sqlite3.Error), contextlib.closing(Ledger(damaged)) as ledger:
        return ledger.fact("name")
    return ""
