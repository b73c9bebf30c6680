"""Moves lanes from the inbox to the queue, a few for each person at a time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from time import monotonic

from bot.jobs.inbox import Inbox
from bot.jobs.lanes import Lane, Lanes
from bot.jobs.replicas import Lease
from bot.logs import log_failure
from bot.store.database import Session
from bot.store.jobs import admit_jobs, lanes_queued_before, unqueue

log = logging.getLogger(__name__)

SWEEP_SECONDS = 2
RETRY_AFTER = timedelta(seconds=5)


class LaneDispatcher:
    def __init__(
        self,
        inbox: Inbox,
        lanes: Lanes,
        queues: tuple[str, ...],
        slots: int,
        lease: Lease | None,
        may_start: Callable[[Session], Awaitable[bool]],
    ) -> None:
        self._inbox, self._lanes, self._lease = inbox, lanes, lease
        self._queues, self._slots = queues, slots
        self._may_start = may_start
        self._takes_work = True
        """Whoever queues a lane usually gets it, so one that would refuse it must not queue it."""
        self._stopping = False
        self.healthy = True
        """Whether the database answered last time."""

    async def run(self) -> None:
        filled, sweep_at = self._inbox.filled, monotonic() + SWEEP_SECONDS
        while not self._stopping:
            filled.clear()
            try:
                if monotonic() >= sweep_at:
                    sweep_at = monotonic() + SWEEP_SECONDS
                    await self._sweep()
                if lanes := await self._admit():
                    await asyncio.to_thread(self._lanes.enqueue, lanes)
                self.healthy = True
            except Exception as error:
                self.healthy = False
                log_failure(log, "Queueing failed", error)
            with suppress(TimeoutError):
                await asyncio.wait_for(filled.wait(), sweep_at - monotonic())

    def stop(self) -> None:
        self._stopping = True
        self._inbox.filled.set()

    async def _admit(self) -> list[Lane]:
        async with self._inbox.database.begin_shared() as db:
            self._takes_work = self._takes_work or await self._may_start(db)
            if not self._takes_work:
                return []
            admitted = await admit_jobs(db, self._queues, self._slots, self._inbox.now())
        return [Lane(*lane) for lane in dict.fromkeys(admitted)]

    async def _sweep(self) -> None:
        """Find the work that nobody is doing: it failed, or its replica has stopped or died."""
        inbox, lanes = self._inbox, self._lanes
        if self._lease:
            # In this order: a replica is among the living before it takes any work.
            busy = await asyncio.to_thread(lanes.busy_replicas)
            if dead := busy - await self._lease.living():
                await asyncio.to_thread(lanes.take_over, dead)
        await asyncio.to_thread(lanes.prune)
        await asyncio.to_thread(lanes.schedule.mend)
        async with inbox.database() as db:
            self._takes_work = await self._may_start(db)
            waiting = await lanes_queued_before(db, inbox.now() - RETRY_AFTER)
        if not (waiting and self._takes_work):
            return
        if idle := waiting - await asyncio.to_thread(lanes.active):
            async with inbox.database.begin() as db:
                await unqueue(db, idle)
