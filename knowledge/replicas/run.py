"""A reindex of the shared index. The replica that is asked for it leads each stage in turn."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from config.workspace import SETTINGS_FILE
from knowledge.index.filling import batches
from knowledge.indexing.embedding import BATCH, Embedding
from knowledge.indexing.following import follow_settings
from knowledge.indexing.reading import SourcePass
from knowledge.indexing.run import ReindexRun
from knowledge.reindex_queue import StageName
from knowledge.replicas.board import Overtaken, relying_on
from knowledge.replicas.reading import LeadingPass
from knowledge.replicas.team import POLL_SECONDS, Team
from knowledge.results import Problem, Progress
from knowledge.setup import Setup
from knowledge.worker_process import WorkerProcess

PASSAGES_IN_A_TASK = 4 * BATCH


class SharedRun(ReindexRun):
    def __init__(self, team: Callable[[], Team], *, serving: bool) -> None:
        super().__init__(team().index, lambda: team().setup, serving=serving)
        self._team = team

    async def _bring_up_to_date(self, embedding_worker: WorkerProcess) -> None:
        team = self._team()
        try:
            with relying_on(team.policy.facts):
                await super()._bring_up_to_date(embedding_worker)
        except Overtaken as error:
            if await team.board.follow(team.policy, just_loaded=False):  # Only the lease was lost.
                self._look_again, self._remote_done = True, False
            else:
                self._problems.append(Problem(SETTINGS_FILE, str(error), sweeping=True))

    async def _read_sources(self, setup: Setup) -> None:
        team, read = self._team(), super()._read_sources

        async def lead() -> None:
            await team.recall_scans(team.index.facts)
            await follow_settings(team.index, setup)
            await team.index.note(last_pass=team.index.facts["lease reading"])
            await read(setup)

        self._tell(Progress("models", 1, 1))  # Answering need not wait for another's pass.
        await self._lead("reading", lead, give_way=lambda: False)

    async def _embed(self, setup: Setup, worker: WorkerProcess) -> None:
        team = self._team()
        embedding = _LeadingEmbedding(
            team.index, setup, worker, lambda: self._look_again, team=team
        )

        async def lead() -> None:
            facts = team.index.facts
            with relying_on({name: facts[name] for name in ("space", "next_space")}):
                await embedding.run(self._tell)

        if awaiting := (await team.index.state(setup.unembedded, {})).awaiting_vectors:
            self._tell(Progress("embedding", 0, awaiting))
        if awaiting or team.index.next_space or "lease embedding" in team.index.facts:
            await self._lead("embedding", lead, embedding.give_way)

    def _new_pass(self, setup: Setup) -> SourcePass:
        return LeadingPass(self._team())

    async def _lead(
        self, stage: StageName, work: Callable[[], Awaitable[None]], give_way: Callable[[], bool]
    ) -> None:
        team = self._team()
        while not (holder := await team.board.take(stage, team.policy)):
            if not await team.board.follow(team.policy, just_loaded=False):
                raise Overtaken
            if give_way():
                return
            await asyncio.sleep(POLL_SECONDS)
        async with team.board.holding(stage, holder):
            await team.board.drop_tasks(stage, holder)  # Those of an earlier leader.
            await team.index.look()
            await work()


@dataclass(frozen=True)
class _LeadingEmbedding(Embedding):
    team: Team = field(kw_only=True)

    async def embed(
        self, ids: Sequence[int], advance: Callable[[int], None], *, for_next_space: bool
    ) -> bool:
        if self.team.queue and len(ids) > BATCH:
            parts, ids = list(batches(ids, PASSAGES_IN_A_TASK)), list[int]()
            jobs = [[part, for_next_space] for part in parts]
            async with aclosing(self.team.hand_out("embedding", jobs, self.give_way)) as results:
                async for number, done in results:
                    if done:
                        advance(len(parts[number]))
                    else:
                        ids += parts[number]
            if self.give_way():
                return False
        return await super().embed(ids, advance, for_next_space=for_next_space)
