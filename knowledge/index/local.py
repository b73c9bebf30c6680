"""An index whose ledger is a file, and which one process owns.

Once a step has met damage, every step fails until the index has been opened again, which
discards what is damaged.
"""

import asyncio
import contextlib
import logging
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.damage import Damaged, damage_in, delete_database, means_damage
from knowledge.index.compartments import Compartments
from knowledge.index.embedded import EmbeddedStore
from knowledge.index.filling import agree, fill, remove_hidden
from knowledge.index.index import Index, step
from knowledge.index.ledger import Ledger
from knowledge.index.ledger_file import LedgerFile, ledger_path
from knowledge.index.snapshots import LONGEST_JOURNAL, Compaction, Snapshots, delete
from knowledge.index.store import Store, new_collection_name
from knowledge.worker_process import WorkerProcess

log = logging.getLogger(__name__)

T = TypeVar("T")

READ_AT_START = 256 * 2**20
"""A larger ledger gets only a glance. A server reads all of it soon after, in the background."""


class LocalIndex(Index):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._file = ledger_path(workspace)
        self._folder = self._file.parent
        self._closers: list[Callable[[], None]] = []
        self._ledger_damage = self._name = ""
        self._snapshots: Snapshots | None = None
        """Only the embedded store has them."""
        self._compacting = asyncio.Lock()

    async def open(self) -> None:
        """Also to open it again, while nothing is being written."""
        try:
            await self._on_thread(self._open)
        except Damaged:
            await self._on_thread(self._open)

    async def check(self, *, thorough: bool) -> None:
        # On a thread and a connection of its own, so that searches go on.
        if found := await asyncio.to_thread(damage_in, self._file, thorough=thorough):
            self.damaged = self._ledger_damage = found
        await self._check_store(thorough)

    async def compact(self) -> None:
        async with self._compacting:
            if not (due := await self._due()):
                return
            (compaction, old), new = due, None
            try:
                async with WorkerProcess() as worker:
                    mark = await worker.call(compaction.run)
                new = await asyncio.to_thread(EmbeddedStore, compaction.store)
                reached: int | None = mark
                while reached is not None:
                    reached = await self._switch(old, new, compaction, mark, reached)
            finally:
                await self._drop_unused(old, new)

    async def _keep_pace(self) -> None:
        if self._compacting.locked() and await self._is_far_behind():
            async with self._compacting:
                pass

    @step
    def _is_far_behind(self) -> bool:
        return bool(self._snapshots and self._snapshots.changed() >= LONGEST_JOURNAL)

    @step
    def _due(self) -> tuple[Compaction, EmbeddedStore] | None:
        compaction = self._snapshots and self.space and self._snapshots.due(self.space.dimensions)
        return (compaction, cast(EmbeddedStore, self._store)) if compaction else None

    @step
    def _switch(
        self, old: Store, new: EmbeddedStore, made: Compaction, mark: int, reached: int
    ) -> int | None:
        """Gives the mark to go on from, until the new store has caught up and is in use."""
        assert self._snapshots
        if self._store is not old:  # It has been made again, perhaps for another model.
            return None
        if not new.intact():
            raise SetupError(f"{made.store} was not written as it should be. Check its disk.")
        if (further := self._snapshots.catch_up(new, reached)) is None:
            self._snapshots.adopt(made, mark)
            self._use(new)
        return further

    async def _drop_unused(self, *stores: EmbeddedStore | None) -> None:
        assert self._snapshots
        folders = await self._on_thread(self._snapshots.leftovers)
        for store in stores:
            if store and store is not self._store:
                await asyncio.to_thread(store.discard)
        await asyncio.to_thread(delete, folders)

    @step
    def _check_store(self, thorough: bool) -> None:
        if self.space:
            self._store.check(thorough=thorough)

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

        return await super()._on_thread(watched)

    def _open(self) -> None:
        self._close()
        self._folder.mkdir(exist_ok=True)
        self._open_ledger()
        self._use(self._connect())
        self._closers.append(lambda: self._store.close())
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
        small = not self._file.exists() or self._file.stat().st_size <= READ_AT_START
        if damage := self._ledger_damage or (damage_in(self._file, thorough=small) if used else ""):
            self.damaged = damage
            self._name = self._name or _name_in(self._file)
            delete_database(self._file)
        self._ledger = Ledger(db := LedgerFile(self._file))
        self._closers.append(self._ledger.close)
        if self._url:
            self._ledger.note(snapshot="")  # No journal is kept meanwhile.
        else:
            self._snapshots = Snapshots(db, self._file)
        if damage:
            # Under its old name, so that no copy of the documents is left behind on a server.
            self._ledger.note(lost=damage, name=self._name)
        self._ledger_damage, self.lost = "", bool(self._ledger.fact("lost"))

    def _repair(self) -> None:
        if self.space and not remove_hidden(self._ledger, self._store, self._place):
            self._make_store_again(self.space.dimensions)
        if self._snapshots and not self._compacting.locked():  # which clears up after itself
            delete(self._snapshots.leftovers())

    def _make_store_again(self, dimensions: int) -> None:
        ledger = self._ledger
        ledger.note(store="")
        if self._snapshots:
            cast(EmbeddedStore, self._store).discard()
            self._use(self._snapshots.restore())
        if not (self._snapshots and self._store.intact() and agree(ledger, self._store)):
            ledger.note(snapshot="")
            fill(ledger, self._store, dimensions)
        ledger.note(store=self._place)

    def _use(self, store: Store) -> None:
        self._store, self._compartments = store, Compartments(self._ledger, store)

    def _close(self) -> None:
        while self._closers:
            self._closers.pop()()

    def _connect(self) -> Store:
        if not self._url:
            assert self._snapshots
            return EmbeddedStore(self._snapshots.store_folder)
        from knowledge.index.server import ServerStore

        if not self._ledger.fact("name"):
            self._ledger.note(name=new_collection_name())
        self._name = self._ledger.fact("name")
        return ServerStore(self._url, self._api_key, self._name)


def _name_in(damaged: Path) -> str:
    with contextlib.suppress(sqlite3.Error), contextlib.closing(LedgerFile(damaged)) as file:
        return Ledger(file).fact("name")
    return ""
