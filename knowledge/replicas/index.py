"""The index that replicas share.

A search takes no lock. It looks at the ledger's facts when it has finished, and is made again if
a document or the collection was swapped meanwhile. A change takes a lock, and is refused unless
the facts that it relies on still hold.
"""

import contextvars
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TypeVar

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.damage import Damaged
from knowledge.index.compartments import Compartments, Reach
from knowledge.index.filling import fill, remove_hidden
from knowledge.index.index import Index, overhaul, step
from knowledge.index.ledger import Ledger, space_in
from knowledge.index.ledger_file import ledger_path
from knowledge.index.records import Hits, Probe
from knowledge.index.server import ServerStore
from knowledge.models.base import Space
from knowledge.replicas.board import FACTS, Overtaken, relied_on
from knowledge.replicas.postgres import Postgres
from knowledge.replicas.tables import create_tables, take_in

T = TypeVar("T")

TRIES = 3
SPARE = "-b"
"""A collection is filled under the other of two names, while searches go on in the present one."""
COUNT_CHANGE = "SELECT nextval('changes')"


class SharedIndex(Index):
    """A replica has two, so that no search waits for a change that waits for the lock."""

    _store: ServerStore

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        assert workspace.settings.database
        self._db = Postgres(workspace.settings.database)
        self._ledger = Ledger(self._db)
        self._own_ledger = ledger_path(workspace)
        self.facts: dict[str, str] = {}
        """The ledger's and the board's, as they were at the last look."""

    async def open(self) -> None:
        await self._on_thread(self._open)

    def _open(self) -> None:
        create_tables(self._db)
        if self._own_ledger.exists():
            self._give_up_own_index()
        self._look()

    async def close(self) -> None:
        self._db.interrupt()
        await super().close()

    @step
    def look(self) -> None:
        self._look()

    async def check(self, *, thorough: bool) -> None:
        await self._check_store()

    @overhaul
    def mend(self) -> None:
        """Fill the collection again if Qdrant has lost it."""
        if self.space and not self._store.intact():
            self._refill(self.space)

    @step
    def _check_store(self) -> None:
        self._look()
        if self.space:
            try:
                self._store.check(thorough=False)
            except Damaged as error:
                self._last_damage = str(error)
                raise

    def _find(self, reach: Reach, space: Space, probes: Sequence[Probe]) -> list[Hits]:
        for _ in range(TRIES):
            name, hidden = self.facts["name"], self.facts["hidden"]
            try:
                hits = super()._find(reach, space, probes)
            except SetupError:
                if self._look()["name"] == name:
                    raise
                continue
            if self._look()["name"] != name:
                continue
            if self.facts["hidden"] == hidden:
                return hits
        return super()._find(reach, space, probes)

    def _hidden_versions(self) -> list[int]:
        return list(map(int, self.facts["hidden"].split()))

    @contextmanager
    def _writing(self, *, alone: bool) -> Iterator[None]:
        with self._db.locked(alone=alone, first=FACTS, last=COUNT_CHANGE) as facts:
            if not relied_on.get().items() <= self._follow(dict(facts)).items():
                raise Overtaken
            yield

    def _repair(self) -> None:
        if self.space and not remove_hidden(self._ledger, self._store, self._place):
            self._refill(self.space)

    def _enter_next_space(self) -> None:
        assert self.next_space
        self._refill(self.next_space, self._ledger.enter_next_space)

    def _refill(self, space: Space, prepare: Callable[[], None] = lambda: None) -> None:
        old = self.facts["name"]
        new = old.removesuffix(SPARE) if old.endswith(SPARE) else old + SPARE
        with self._db.transaction(), closing(self._connect(new)) as store:
            prepare()
            fill(self._ledger, store, space.dimensions)
            self._ledger.note(name=new, store=self._place)
        self._store.drop()
        self._look()

    def _give_up_own_index(self) -> None:
        """The first replica's becomes the shared one, vectors and collection and all."""
        with self._db.locked(alone=True, first="SELECT 1", last=COUNT_CHANGE):
            is_first = not self._ledger.fact("space")
            name = take_in(self._db, self._own_ledger)
            if self._look().get("store") != self._place and is_first:
                self._repair()
            if name and name != self.facts["name"].removesuffix(SPARE):
                with closing(self._connect(name)) as store:
                    store.drop()
        shutil.rmtree(self._own_ledger.parent)

    def _look(self) -> dict[str, str]:
        return self._follow(dict(self._db.run(FACTS)))

    def _follow(self, facts: dict[str, str]) -> dict[str, str]:
        if facts["name"] != self.facts.get("name"):
            store = self._connect(facts["name"])
            compartments = Compartments(self._ledger, store)
            self._close_store()
            self._store, self._compartments = store, compartments
        if (changes := int(facts["changes"])) != self.changes:
            self.changes, self._compartments.outdated = changes, True
        self.space, self.next_space = (space_in(facts.get(n, "")) for n in ("space", "next_space"))
        self.facts = facts
        return facts

    def _connect(self, name: str) -> ServerStore:
        return ServerStore(self._place, self._api_key, name)

    async def _on_thread(self, call: Callable[[], T]) -> T:
        """With the facts that the caller relies on."""
        return await super()._on_thread(partial(contextvars.copy_context().run, call))

    def _close(self) -> None:
        self._close_store()
        self._db.close()

    def _close_store(self) -> None:
        if self.facts:
            self._store.close()
