"""The DBOS queues through which replicas share the reading and embedding of documents.

DBOS is given only the number of a task. What the task is stays in the index's own tables.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from dbos import DBOS, DBOSClient, EnqueueOptions

from bot.jobs.lanes import BRIEFLY, VERSION
from bot.logs import log_failure
from knowledge.models.encoder import CORES
from knowledge.reindex_queue import STAGES, SharesWork, StageName

log = logging.getLogger(__name__)

WORKFLOW = "index_task"
AT_ONCE = {"reading": CORES, "embedding": 1}
"""On each replica. One worker that embeds uses every core."""


class IndexTasks:
    """A `TaskQueue`."""

    def __init__(self, knowledge: SharesWork) -> None:
        self._knowledge = knowledge
        self._open = asyncio.Event()
        self._doing: set[asyncio.Task[None]] = set()
        self._loop = asyncio.get_running_loop()
        knowledge.share_work(self)

    def declare(self, client: DBOSClient) -> list[str]:
        """Before DBOS is launched. Gives the names of the queues. Blocks."""
        self._client = client

        @DBOS.workflow(name=WORKFLOW)
        def index_task(stage: StageName, id: int) -> None:
            asyncio.run_coroutine_threadsafe(self._run(stage, id), self._loop).result()

        for stage in STAGES:
            client.register_queue(_queue(stage), worker_concurrency=AT_ONCE[stage])
        return list(map(_queue, STAGES))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._open.set()
        try:
            yield
        finally:
            self._open.clear()
            for task in self._doing:
                task.cancel()
            await asyncio.gather(*self._doing, return_exceptions=True)

    async def add(self, stage: StageName, ids: Sequence[int]) -> None:
        def enqueue() -> None:
            for id in ids:
                options = EnqueueOptions(
                    workflow_name=WORKFLOW,
                    workflow_id=f"{stage}-{id}",
                    app_version=VERSION,
                    queue_name=_queue(stage),
                )
                self._client.enqueue(options, stage, id)
            DBOS.wake_queue(_queue(stage))

        await self._open.wait()
        await asyncio.to_thread(enqueue)

    async def unfinished(self, stage: StageName) -> set[int]:
        await self._open.wait()
        found = await asyncio.to_thread(
            self._client.list_queued_workflows, queue_name=_queue(stage), **BRIEFLY
        )
        return {int(workflow.workflow_id.removeprefix(f"{stage}-")) for workflow in found}

    async def _run(self, stage: StageName, id: int) -> None:
        if not self._open.is_set():
            return
        self._doing.add(task := asyncio.create_task(self._do(stage, id)))
        await asyncio.wait([task])
        self._doing.discard(task)

    async def _do(self, stage: StageName, id: int) -> None:
        try:
            # One that cannot help does not hurry for the next task, and so leaves it to others.
            if await self._knowledge.do_task(stage, id):
                self._loop.call_later(0.05, self._wake, stage)  # once DBOS has freed the slot
        except Exception as error:
            log_failure(log, f"A task of {stage} failed here, and goes back to its leader", error)

    def _wake(self, stage: StageName) -> None:
        if self._open.is_set():
            DBOS.wake_queue(_queue(stage))


def _queue(stage: StageName) -> str:
    return f"index-{stage}"
