"""How the replica that leads a stage of a reindex hands out its work."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from config.errors import SetupError
from knowledge.reindex_queue import StageName, TaskQueue
from knowledge.replicas.board import Board, Policy, relied_on
from knowledge.replicas.index import SharedIndex
from knowledge.setup import Setup
from knowledge.sources.scan_cache import digest_of

QUEUED_AT_ONCE = 64
POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Team:
    """The replicas, as one of them sees them under one version of its settings."""

    board: Board
    index: SharedIndex
    """The one to change."""
    setup: Setup
    policy: Policy
    queue: TaskQueue | None
    """A command has none, and does all the work itself."""

    async def hand_out(
        self, stage: StageName, jobs: Sequence[object], give_way: Callable[[], bool] = lambda: False
    ) -> AsyncGenerator[tuple[int, Any]]:
        """Yields each job's position and result, which is None if its replica could not do it."""
        assert self.queue
        waiting, queued = iter(enumerate(jobs)), dict[int, int]()
        holder = relied_on.get()[f"lease {stage}"]
        try:
            while not give_way():
                if more := dict(islice(waiting, QUEUED_AT_ONCE - len(queued))):
                    ids = await self.board.add_tasks(stage, list(more.values()))
                    await self.queue.add(stage, ids)
                    queued |= zip(ids, more, strict=True)
                if not queued:
                    return
                await asyncio.sleep(POLL_SECONDS)
                if ended := list(queued.keys() - await self.queue.unfinished(stage)):
                    results = await self.board.take_results(ended)
                    for id in ended:
                        yield queued.pop(id), results.get(id)
        finally:
            with suppress(SetupError):
                await self.board.drop_tasks(stage, holder)

    async def share_scans(self, facts: dict[str, str]) -> None:
        """Post what our scans of remote sources have learnt."""
        for cache in (remote.cache for remote in self.setup.catalog.remotes):
            if cache.unshared or f"note {cache.name}" not in facts:
                digest = cache.digest
                if content := await asyncio.to_thread(cache.content):
                    await self.board.post(cache.name, content, self.policy)
                cache.unshared &= cache.digest != digest

    async def recall_scans(self, facts: dict[str, str]) -> None:
        """Go by what the others' scans have learnt."""
        for remote in self.setup.catalog.remotes:
            cache = remote.cache
            if not cache.unshared and facts.get(f"note {cache.name}", cache.digest) != cache.digest:
                content = await self.board.note(cache.name)
                if digest_of(content) != cache.digest:
                    await remote.recall(content)
