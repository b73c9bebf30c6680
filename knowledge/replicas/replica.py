"""The knowledge base of a replica."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import asdict
from functools import partial
from typing import TypeVar

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.damage import Damaged
from knowledge.index.index import Index
from knowledge.indexing.following import fingerprint, follow_settings
from knowledge.indexing.progress import Listener
from knowledge.indexing.rota import Rota
from knowledge.indexing.run import ReindexRun
from knowledge.permissions.authority import Employee
from knowledge.permissions.rights import Rights
from knowledge.reindex_queue import STAGES, StageName, TaskQueue
from knowledge.replicas.board import PROBLEMS, Board, Policy, relying_on
from knowledge.replicas.helping import Helper
from knowledge.replicas.index import SharedIndex
from knowledge.replicas.run import SharedRun
from knowledge.replicas.team import Team
from knowledge.results import IndexState, Problem, Reindexed
from knowledge.setup import Setup
from knowledge.sharing.owner import OwnedKnowledgeBase

log = logging.getLogger(__name__)

T = TypeVar("T")

LOOK_SECONDS = 1
RETRY_SECONDS = 60


class ReplicaKnowledgeBase(OwnedKnowledgeBase):
    """Keeps nothing that another replica needs, and catches up with them before each search."""

    _index: SharedIndex
    _writer: SharedIndex

    def __init__(self, workspace: Workspace, *, serving: bool) -> None:
        settings = workspace.settings
        assert settings.database
        self._board = Board(settings.database, settings.limits.takeover_seconds, serving=serving)
        self._policy = Policy.of(workspace)
        self._queue: TaskQueue | None = None
        self._helper = Helper()
        self._recalling = asyncio.Lock()
        self._problems_seen = self._last_pass = ""
        self._standing_by: asyncio.Task[None] | None = None
        super().__init__(workspace, serving=serving)

    async def open(self) -> None:
        await self._writer.open()
        await super().open()
        if self._serving:
            self._standing_by = asyncio.create_task(self._stand_by())

    async def close(self) -> None:
        if self._standing_by:
            self._standing_by.cancel()
            await asyncio.wait([self._standing_by])
        await super().close()
        await self._helper.end_shifts({})
        await self._writer.close()
        await self._board.close()

    def share_work(self, queue: TaskQueue) -> None:
        self._queue = queue

    async def do_task(self, stage: StageName, id: int) -> bool:
        return await self._helper.do(self._team(), stage, id)

    async def state(self) -> IndexState:
        await self._catch_up()
        return await super().state()

    async def check(self, *, thorough: bool) -> None:
        try:
            await self._index.check(thorough=thorough)
        except Damaged as error:
            log.error("The index is being rebuilt: %s", error)
            with relying_on(self._policy.facts):
                await self._writer.mend()

    async def _look_up(
        self,
        collections: Collection[str],
        reader: Employee | None,
        look: Callable[[Setup, Rights], Awaitable[tuple[T, set[str]]]],
    ) -> T:
        await self._catch_up()
        return await super()._look_up(collections, reader, look)

    async def _reindex(self, remote: bool, on_progress: Listener | None = None) -> Reindexed:
        result = await super()._reindex(remote, on_progress)
        problems = json.dumps(list(map(asdict, self._problems))).encode()
        await self._board.post(PROBLEMS, problems, self._policy)
        return result

    async def _catch_up(self) -> None:
        await self._index.look()
        async with self._recalling:
            facts = self._index.facts
            await self._team().recall_scans(facts)
            if (last_pass := facts.get("last_pass", "")) != self._last_pass:
                self._last_pass = last_pass
                self._setup.enquiries.forget()
            digest = facts.get(f"note {PROBLEMS}", self._problems_seen)
            if digest != self._problems_seen and self._is_in_force:
                problems = json.loads(await self._board.note(PROBLEMS) or "[]")
                self._problems, self._problems_seen = tuple(Problem(**p) for p in problems), digest

    @property
    def _is_in_force(self) -> bool:
        return self._policy.facts.items() <= self._index.facts.items()

    async def _stand_by(self) -> None:
        """Pass our news on, and carry on with a reindex whose leader has stopped or died."""
        not_before = 0.0
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                await self._board.stay_connected()
                await self._catch_up()
                facts = self._index.facts
                await self._team().share_scans(facts)
                await self._helper.end_shifts(facts)
                abandoned = any(f"lapsed {stage}" in facts for stage in STAGES)
                idle = self._run is None or self._run.over
                if abandoned and idle and self._is_in_force and time.monotonic() > not_before:
                    not_before = time.monotonic() + RETRY_SECONDS
                    log.info("Carrying on with a reindex that was cut short")
                    self._rebuild()
            except SetupError:
                pass  # The health check reports that.
            except Exception as error:
                log.error("Keeping up with the other replicas failed with %s", type(error).__name__)

    def _adopt(self, setup: Setup) -> None:
        super()._adopt(setup)
        self._policy = Policy.of(setup.workspace)

    async def _move_documents(self) -> None:
        """Whoever leads a pass does this first, so if one does, it is left to them."""
        in_force = await self._board.follow(self._policy, just_loaded=True)
        await self._catch_up()
        if not in_force:
            log.warning("Another replica has other settings, so this one will not change the index")
        elif self._index.facts.get("settings") != fingerprint(self.workspace) and (
            holder := await self._board.take("reading", self._policy)
        ):
            cut_short = "lapsed reading" in self._index.facts
            async with self._board.holding("reading", holder, unfinished=cut_short):
                await follow_settings(self._writer, self._setup)

    def _new_index(self) -> tuple[Index, Index]:
        return SharedIndex(self.workspace), SharedIndex(self.workspace)

    def _new_run(self) -> ReindexRun:
        return SharedRun(self._team, serving=self._serving)

    def _rota(self) -> Rota:
        return partial(self._board.turn, self._policy)

    def _team(self) -> Team:
        return Team(self._board, self._writer, self._setup, self._policy, self._queue)
