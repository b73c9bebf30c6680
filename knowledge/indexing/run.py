"""One reindex, shared by everyone who asks for one while it lasts."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable

from knowledge.index.index import Index
from knowledge.indexing.embedding import Embedding, adopt_model
from knowledge.indexing.progress import Listener
from knowledge.indexing.reading import Outcome, SourcePass
from knowledge.models.base import ModelUnavailable
from knowledge.results import Problem, Progress, Reindexed
from knowledge.setup import Setup
from knowledge.worker_process import WorkerProcess

log = logging.getLogger(__name__)


class ReindexRun:
    def __init__(self, index: Index, setup: Callable[[], Setup], *, serving: bool) -> None:
        self._index = index
        self._setup = setup
        self._serving = serving
        self._listeners: list[Listener] = []
        self._look_again = False
        self._remote_wanted = self._remote_done = False
        self._outcomes: dict[str, Outcome] = {}
        self._problems: list[Problem] = []
        self._skipped: dict[str, dict[str, int]] = {}
        self._pass: asyncio.Task[None] | None = None
        self._paused = asyncio.Lock()
        self.over = False
        """Whether it is too late to join."""
        self.task = asyncio.create_task(self._run())
        self.task.add_done_callback(lambda _: setattr(self, "over", True))

    async def join(self, listener: Listener | None, *, remote: bool) -> Reindexed:
        """Sources are looked at again, so a change made just before this call is never missed."""
        self._look_again = True
        if remote:
            self._remote_wanted, self._remote_done = True, False
        self._listeners += [listener] if listener else []
        try:
            return await asyncio.shield(self.task)
        finally:
            if listener in self._listeners:
                self._listeners.remove(listener)

    async def interrupt(self) -> asyncio.Lock:
        """Stop work under the old settings. It starts again when the given lock is released."""
        await self._paused.acquire()
        if self._pass and self._pass.cancel():
            self._look_again, self._remote_done = True, False
            await asyncio.wait([self._pass])
        return self._paused

    async def _run(self) -> Reindexed:
        async with WorkerProcess() as embedding_worker:
            while self._look_again:
                async with self._paused:
                    self._look_again = False
                    self._pass = asyncio.create_task(self._bring_up_to_date(embedding_worker))
                try:
                    await self._pass
                except asyncio.CancelledError:
                    if self.task.cancelling():
                        raise
                finally:
                    self.over = not self._look_again
        problems = sorted(set(self._problems), key=lambda problem: (problem.source, problem.reason))
        count = Counter(self._outcomes.values())
        return Reindexed(
            count["added"],
            count["changed"],
            count["removed"],
            count["unchanged"],
            problems,
            self._skipped,
        )

    async def _bring_up_to_date(self, embedding_worker: WorkerProcess) -> None:
        setup = self._setup()
        self._tell(Progress("models", 0, 1))
        await setup.models.fetch(load=self._serving)
        await self._read_sources(setup)
        try:
            await self._embed(setup, embedding_worker)
        except ModelUnavailable as error:
            self._problems.append(
                Problem("retrieval.embeddings", str(error), sweeping=True, warning=True)
            )
        if not self._look_again:
            await self._index.note(built="yes")

    async def _read_sources(self, setup: Setup) -> None:
        await adopt_model(self._index, setup.models)
        self._tell(Progress("models", 1, 1))
        await self._index.tidy()
        await self._read(self._new_pass(setup))
        if self._remote_done:
            await self._index.note_all_read()

    async def _embed(self, setup: Setup, worker: WorkerProcess) -> None:
        await Embedding(self._index, setup, worker, lambda: self._look_again).run(self._tell)

    def _new_pass(self, setup: Setup) -> SourcePass:
        return SourcePass(self._index, setup)

    async def _read(self, reading: SourcePass) -> None:
        remote = self._remote_wanted and not self._remote_done
        self._remote_done |= remote
        scan, self._skipped = await reading.scan(remote=remote), {}
        for (collection, suffix), count in scan.skipped.items():
            self._skipped.setdefault(collection, {})[suffix] = count
        try:
            await reading.run(scan, self._tell)
        finally:
            for source, outcome in reading.outcomes.items():
                if outcome == "removed" or self._outcomes.get(source) not in ("added", "changed"):
                    self._outcomes[source] = outcome
        not_seen_again = [] if remote else [p for p in self._problems if "://" in p.source]
        self._problems = not_seen_again + reading.problems

    def _tell(self, progress: Progress) -> None:
        for listener in self._listeners:
            try:
                listener(progress)
            except Exception:
                log.exception("A listener to the reindex failed")
