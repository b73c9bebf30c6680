"""Runs the inbox's jobs, in order within each lane, until each has been finished once."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import timedelta
from math import inf
from typing import Any, TypeVar

from dbos import DBOS

from bot import metrics
from bot.chat.protocol import Unreachable
from bot.jobs.dispatcher import LaneDispatcher
from bot.jobs.inbox import DESK_QUEUE, Handler, Inbox, JobKind
from bot.jobs.index_tasks import IndexTasks
from bot.jobs.lanes import Lane, Lanes
from bot.jobs.replicas import Lease
from bot.logs import current_turn, log_failure
from bot.store.database import Session
from bot.store.jobs import MOST_FAILURES, Job, start_oldest_job, what_waits
from bot.store.outages import STORAGE_ERRORS
from bot.store.storage import Storage
from config.operations import Limits

log = logging.getLogger(__name__)

T = TypeVar("T")

GIVE_UP_AFTER = timedelta(days=14)
LONGEST_PAUSE = 600
LAST_CHANCES = 3
"""For a hopeless job to say that it has failed."""


class JobRunner:
    def __init__(
        self,
        inbox: Inbox,
        handlers: Mapping[JobKind[Any], Handler],
        tick: Callable[[], Coroutine[Any, Any, None]],
        storage: Storage,
        platforms: Iterable[str],
        limits: Limits,
        may_start: Callable[[Session], Awaitable[bool]],
        index_tasks: IndexTasks | None = None,
    ) -> None:
        self._tick, self._index_tasks = tick, index_tasks
        self._inbox, self._limits, self._may_start = inbox, limits, may_start
        self._handlers = {kind.name: (kind, handler) for kind, handler in handlers.items()}
        # A queue for each platform, so that one which is down holds up no other.
        self._queues = (DESK_QUEUE, *platforms)
        self._lanes = Lanes(storage)
        self._lease = None
        if storage.postgres:
            self._lease = Lease(inbox.database, limits.takeover_seconds, self._drop_all)
        self._dispatcher = LaneDispatcher(
            inbox, self._lanes, self._queues, limits.concurrent_turns, self._lease, may_start
        )
        self._running: set[asyncio.Task[Any]] = set()
        self._freed: set[str] = set()
        self._wake_at = inf
        self._stopping = False
        self._loop = asyncio.get_running_loop()

    @property
    def healthy(self) -> bool:
        return self._dispatcher.healthy and self._may_work

    @property
    def _may_work(self) -> bool:
        return not self._stopping and (self._lease is None or self._lease.held)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if self._lease:
                await stack.enter_async_context(self._lease.holding())
            await self._inbox.offer_all()
            stack.push_async_callback(asyncio.to_thread, self._lanes.close)
            tasks, slots = self._index_tasks, self._limits.concurrent_turns
            declare = tasks.declare if tasks else None
            await asyncio.to_thread(
                self._lanes.launch, self._queues, slots, self._on_turn, self._on_tick, declare
            )
            if tasks:
                await stack.enter_async_context(tasks.running())
            stack.push_async_callback(self._wind_down, asyncio.create_task(self._dispatcher.run()))
            yield

    def _on_turn(self, lane: Lane) -> None:
        """Called on a thread of DBOS's, which holds the lane until this returns."""
        asyncio.run_coroutine_threadsafe(self._run_lane(lane), self._loop).result()

    def _on_tick(self) -> bool:
        ticking = self._while_allowed(self._run_tick)
        return bool(asyncio.run_coroutine_threadsafe(ticking, self._loop).result())

    async def _run_tick(self) -> bool:
        async with self._inbox.database() as db:
            may_start = await self._may_start(db)
        if may_start:
            await self._tick()
        return may_start

    async def _while_allowed(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T | None:
        """None if this replica stops, or loses its lease, first."""
        if not self._may_work:
            return None
        self._running.add(task := asyncio.create_task(work()))
        await asyncio.wait([task])
        self._running.discard(task)
        return None if task.cancelled() else task.result()

    async def _run_lane(self, lane: Lane) -> None:
        with metrics.RUNNING.track_inprogress():
            all_queued = await self._while_allowed(lambda: self._drain(lane.id))
        busy = len(self._running) >= self._limits.concurrent_turns // 2
        if busy or self._freed or not all_queued:
            self._freed.add(lane.queue)
            # Once DBOS has freed the slot. When busy, for several ended lanes at a time.
            self._wake_within(0.25 if busy else 0.02)

    def _wake_within(self, seconds: float) -> None:
        if (due := self._loop.time() + seconds) < self._wake_at:
            self._wake_at = due
            self._loop.call_at(due, self._wake)

    def _wake(self) -> None:
        self._wake_at = inf
        self._inbox.filled.set()  # A person's next lane may go ahead.
        for queue in () if self._stopping else self._freed:
            DBOS.wake_queue(queue)
        self._freed.clear()

    async def _drain(self, lane: str) -> bool:
        """True if it ran its jobs, and no other waits to be queued."""
        inbox, job = self._inbox, None
        try:
            while True:
                async with inbox.database.begin_shared(lane) as db:
                    if job and not job.finished_at:
                        await inbox.finish(db, job)
                    if job:
                        in_lane, unqueued = await what_waits(db, lane)
                        if not in_lane:
                            return not unqueued
                    may_start = self._may_work and await self._may_start(db)
                    job = await start_oldest_job(db, lane) if may_start else None
                if job is None:
                    return False
                await self._run(job)
        except Exception as error:
            metrics.JOBS.labels(job.kind if job else "", "failed").inc()
            log_failure(log, "A job failed and will run again", error)
            return False

    async def _run(self, job: Job) -> None:
        inbox = self._inbox
        current_turn.set(job.id)
        expired = inbox.now() - job.created_at > GIVE_UP_AFTER and job.attempts > LAST_CHANCES
        if expired or job.failures >= MOST_FAILURES + LAST_CHANCES:
            metrics.JOBS.labels(job.kind, "abandoned").inc()
            log.error("Gave up on a %s job after %d attempts", job.kind, job.attempts - 1)
            return
        kind, handler = self._handlers[job.kind]
        try:
            await handler(job, kind.adapter.validate_python(job.payload))
        except Unreachable:
            await inbox.note(job, excused=job.excused + 1)
            raise
        except STORAGE_ERRORS as error:
            inbox.database.note_failure(error)
            # A disk that is full only for the checkpoint costs a model call with each run.
            pause = timedelta(seconds=min(3**job.excused - 1, LONGEST_PAUSE))
            await inbox.note(job, excused=job.excused + 1, queued_at=inbox.now() + pause)
            raise
        seconds = (inbox.now() - job.created_at).total_seconds()
        metrics.JOBS.labels(job.kind, "finished").inc()
        metrics.JOB_SECONDS.labels(job.kind).observe(seconds)
        log.info("Finished a %s job on %s after %.2f s", job.kind, job.queue, seconds)

    def _drop_all(self) -> None:
        if self._running:
            log.warning("Handing over %d running jobs", len(self._running))
        for task in self._running:
            task.cancel()

    async def _wind_down(self, dispatching: asyncio.Task[None]) -> None:
        """Let running jobs finish. Any that take too long run again, elsewhere or next time."""
        self._stopping = True
        self._dispatcher.stop()
        await dispatching
        if tasks := list(self._running):
            await asyncio.wait(tasks, timeout=self._limits.stop_seconds)
            self._drop_all()
            await asyncio.wait(tasks)
        with suppress(*STORAGE_ERRORS):
            await self._inbox.offer_all()
