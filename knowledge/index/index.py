"""Keeps the ledger and the store in step.

Both are used from one thread, so each step is atomic to this process's searches. A document's new
version is written hidden, in short steps, and one more step swaps it for the old one. Whatever a
crash or an outage leaves half done is therefore hidden, and `tidy` removes it.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Concatenate, ParamSpec, TypeVar

from config.workspace import Workspace
from knowledge.damage import Damaged
from knowledge.index.compartments import Compartments, Reach
from knowledge.index.filling import BATCH, batches, point_of
from knowledge.index.ledger import SPAN, Ledger
from knowledge.index.probing import look_up
from knowledge.index.records import Hits, Prepared, Probe, Stored, Version
from knowledge.index.store import Store
from knowledge.models.base import Space, Vectors
from knowledge.permissions.authority import Permission
from knowledge.results import IndexState

P = ParamSpec("P")
T = TypeVar("T")
Kind = TypeVar("Kind", bound="Index")

Method = Callable[Concatenate[Kind, P], T]


def step(method: Method[Kind, P, T]) -> Method[Kind, P, Awaitable[T]]:
    """Reads, on the index's thread."""
    return _as_step(method, lambda index: nullcontext())


def edit(method: Method[Kind, P, T]) -> Method[Kind, P, Awaitable[T]]:
    """Changes one document. Other replicas may change others meanwhile."""
    return _as_step(method, lambda index: index._writing(alone=False))


def overhaul(method: Method[Kind, P, T]) -> Method[Kind, P, Awaitable[T]]:
    """Changes any of them, while no other replica changes anything."""
    return _as_step(method, lambda index: index._writing(alone=True))


def _as_step(
    method: Method[Kind, P, T], guard: Callable[[Kind], AbstractContextManager[object]]
) -> Method[Kind, P, Awaitable[T]]:
    async def run(self: Kind, /, *args: P.args, **kwargs: P.kwargs) -> T:
        def unless_damaged() -> T:
            if self.damaged:
                raise Damaged(self.damaged)
            with guard(self):
                return method(self, *args, **kwargs)

        return await self._on_thread(unless_damaged)

    return run


class Index(ABC):
    _ledger: Ledger
    _store: Store
    _compartments: Compartments

    def __init__(self, workspace: Workspace) -> None:
        self._url = workspace.settings.qdrant
        self._api_key = workspace.secrets.get("QDRANT_API_KEY")
        self._thread = ThreadPoolExecutor(1, "index")
        self.space: Space | None = None
        self.next_space: Space | None = None
        """That of another model, while the passages are being embedded by it."""
        self.changes = 0
        """Grows whenever a document is added, replaced, moved, confirmed or removed."""
        self.damaged = ""
        """The damage that has been met since it was opened."""
        self.lost = False
        """Whether a damaged ledger was discarded, and the documents are still to be read again."""
        self._last_damage = ""

    @abstractmethod
    async def open(self) -> None: ...

    @abstractmethod
    async def check(self, *, thorough: bool) -> None:
        """Raise `Damaged`, or `SetupError` if a server is away."""

    async def compact(self) -> None:  # noqa: B027
        """If much has changed. It may take minutes, while all else goes on."""

    async def _keep_pace(self) -> None:  # noqa: B027
        """Wait while compacting has fallen far behind the changes."""

    async def close(self) -> None:
        await self._on_thread(self._close)
        self._thread.shutdown(wait=False)

    @edit
    def note_all_read(self) -> None:
        if self.lost:
            self._ledger.note(lost="")
            self.lost = False

    @step
    def find(self, reach: Reach, space: Space, probes: Sequence[Probe]) -> list[Hits]:
        return self._find(reach, space, probes)

    @step
    def within(self, reach: Reach, documents: Collection[Version]) -> set[Version]:
        return self._compartments.within(reach, documents)

    async def confirm(self, permissions: Mapping[str, Permission]) -> set[str]:
        """Change documents' readers. Gives those to read again before their new readers may."""
        outdated = set()
        for sources in batches(list(permissions)):
            outdated |= await self._confirm({source: permissions[source] for source in sources})
        return outdated

    @step
    def oldest_confirmation(self) -> float | None:
        return self._ledger.permissions.oldest_confirmation()

    @step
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

    @step
    def fact(self, name: str) -> str:
        return self._ledger.fact(name)

    @edit
    def note(self, /, **facts: str) -> None:
        self._ledger.note(**facts)

    @step
    def documents(self, among: Collection[str] | None = None) -> dict[str, Version]:
        return {version.source: version for version in self._ledger.live_versions(among)}

    @step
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

    @step
    def failures(self) -> dict[str, tuple[str, str]]:
        """For each unreadable document: what was tried, and why it failed."""
        return self._ledger.failures()

    @edit
    def set_failure(self, source: str, failure: tuple[str, str] | None) -> None:
        self._ledger.set_failure(source, failure)

    @overhaul
    def stay_in_space(self, space: Space) -> None:
        """`space` is the present one, whose model may go by another name now."""
        if (space, None) != (self.space, self.next_space):
            self._ledger.set_spaces(space, None)
            self.space, self.next_space = space, None

    @overhaul
    def head_for_space(self, space: Space) -> None:
        self._ledger.set_spaces(self.space, space)
        self.next_space = space

    @overhaul
    def enter_next_space(self) -> None:
        """Passages that have no vector there yet are found by their keywords."""
        self._enter_next_space()

    @overhaul
    def tidy(self) -> None:
        """Only while nothing is being written."""
        self._repair()
        self._ledger.drop_spare_vectors()
        self._compartments.tidy()

    async def put(self, version: Version, passages: Sequence[Prepared]) -> None:
        number = await self._draft(version)
        for start in range(0, len(passages), BATCH):
            await self._keep_pace()
            await self._add(number * SPAN + start, passages[start : start + BATCH])
        await self._replace(version.source, number)

    async def remove(self, source: str) -> None:
        await self._replace(source, None)

    async def amend(self, old: Version, **changes: Any) -> Version:
        """Change what does not touch the passages: the collection, stamp, etag or readers."""
        return old if old._replace(**changes) == old else await self._amend(old, changes)

    @step
    def awaiting(self, except_in: Collection[str]) -> list[int]:
        return self._ledger.awaiting(except_in)

    @step
    def awaiting_next(self, except_in: Collection[str]) -> list[int]:
        return self._awaiting_next(except_in)

    @step
    def passages(self, ids: Sequence[int]) -> list[Stored]:
        return self._ledger.passages(ids)

    async def set_vectors(self, passages: Sequence[Stored], vectors: dict[bytes, Vectors]) -> None:
        await self._keep_pace()
        await self._set_vectors(passages, vectors)

    @overhaul
    def _set_vectors(self, passages: Sequence[Stored], vectors: dict[bytes, Vectors]) -> None:
        # Qdrant refuses a vector for a point that has been removed meanwhile.
        present = self._ledger.present([passage.id for passage in passages])
        if points := {p.id: vectors[p.key].tolist() for p in passages if p.id in present}:
            self._store.set_vectors(points)
        self._ledger.add_vectors(vectors, list(points))

    @edit
    def set_next_vectors(self, passages: Sequence[Stored], vectors: dict[bytes, Vectors]) -> None:
        self._ledger.add_next_vectors({p.key: vectors[p.key] for p in passages})

    async def _replace(self, source: str, number: int | None) -> None:
        for old in await self._publish(source, number):
            while await self._remove_some(old):
                pass

    @step
    def _passage_ids(self, document: Version) -> list[int]:
        return self._ledger.passage_ids(document.id)

    @edit
    def _draft(self, version: Version) -> int:
        number = self._ledger.draft(version)
        self._compartments.settle(version)
        return number

    @edit
    def _add(self, first_id: int, passages: Sequence[Prepared]) -> None:
        ids = range(first_id, first_id + len(passages))
        self._ledger.add_passages(ids, passages)
        self._store.add(list(map(point_of, self._ledger.passages(ids))))

    @edit
    def _publish(self, source: str, number: int | None) -> list[int]:
        self.changes += 1
        return self._ledger.publish(source, number)

    @edit
    def _amend(self, old: Version, changes: Mapping[str, Any]) -> Version:
        self.changes += 1
        old = self._ledger.live_version(old.source) or old  # Its readers may have changed.
        self._compartments.amend(old, new := old._replace(**changes))
        return new

    @overhaul
    def _confirm(self, permissions: Mapping[str, Permission]) -> set[str]:
        self.changes += 1
        return self._compartments.confirm(permissions)

    @edit
    def _remove_some(self, version: int) -> bool:
        if ids := self._ledger.passage_ids(version, BATCH):
            self._store.remove(ids)
            self._ledger.remove_passages(ids)
        else:
            self._ledger.remove_version(version)
        return bool(ids)

    async def _on_thread(self, call: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)

    def _awaiting_next(self, except_in: Collection[str]) -> list[int]:
        return self._ledger.awaiting_next(except_in) if self.next_space else []

    def _find(self, reach: Reach, space: Space, probes: Sequence[Probe]) -> list[Hits]:
        same_space = self.space and space.model == self.space.model  # as the question's vector
        if not (same_space and (scope := self._compartments.scope(reach, self._hidden_versions()))):
            return [Hits([], {}) for _ in probes]
        found = look_up(self._store, probes, scope)
        wanted = {id for ids, _ in found for id in ids}
        stored = {p.id: p for p in self._ledger.passages(wanted, only_live=True)}
        return [Hits([stored[id] for id in ids if id in stored], scores) for ids, scores in found]

    def _hidden_versions(self) -> list[int]:
        return self._ledger.hidden_versions()

    def _writing(self, *, alone: bool) -> AbstractContextManager[object]:
        return nullcontext()

    @property
    def _place(self) -> str:
        return self._url or "embedded"

    @abstractmethod
    def _repair(self) -> None:
        """Remove what is hidden, and make the store again if it is not what the ledger says."""

    def _enter_next_space(self) -> None:
        self._ledger.enter_next_space()
        self.space, self.next_space = self.next_space, None
        self.changes += 1
        self._repair()

    @abstractmethod
    def _close(self) -> None: ...
