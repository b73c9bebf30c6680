"""Moves lanes from the inbox to the queue, a few for each person at a time."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from time import monotonic

from sqlalchemy import Update, bindparam, case, func, select, update

from bot.desk.services import Services
from bot.jobs.lanes import Lane, Lanes
from bot.jobs.replicas import Lease
from bot.logs import log_failure
from bot.store.jobs import UNFINISHED, Job

log = logging.getLogger(__name__)

LANES_PER_PERSON = 3
SWEEP_SECONDS = 2
RETRY_AFTER = timedelta(seconds=5)


class LaneDispatcher:
    def __init__(
        self, services: Services, lanes: Lanes, queues: Sequence[str], lease: Lease | None
    ) -> None:
        self._services = services
        self._lanes = lanes
        self._lease = lease
        self._admission = _admission(queues, services.settings.limits.concurrent_turns)
        self._stopping = False
        self.healthy = True
        """Whether the database answered last time."""

    async def run(self) -> None:
        filled, sweep_at = self._services.inbox.filled, monotonic() + SWEEP_SECONDS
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
        self._services.inbox.filled.set()

    async def _admit(self) -> list[Lane]:
        async with self._services.database.begin() as db:
            rows = await db.execute(self._admission, {"now": self._services.now()})
        return list(dict.fromkeys(Lane(queue, lane) for _, queue, lane in sorted(rows)))

    async def _sweep(self) -> None:
        """Find the work that nobody is doing: it failed, or its replica has stopped or died."""
        services, lanes = self._services, self._lanes
        if self._lease:
            # In this order: a replica is among the living before it takes any work.
            busy = await asyncio.to_thread(lanes.busy_replicas)
            if dead := busy - await self._lease.living():
                await asyncio.to_thread(lanes.take_over, dead)
        overdue = func.max(Job.queued_at) < services.now() - RETRY_AFTER
        late = select(Job.lane).where(UNFINISHED).group_by(Job.lane).having(overdue)
        async with services.database() as db:
            waiting = set(await db.scalars(late))
        if waiting and (idle := waiting - await asyncio.to_thread(lanes.active)):
            async with services.database.begin() as db:
                await db.execute(
                    update(Job).where(UNFINISHED, Job.lane.in_(idle)).values(queued_at=None)
                )
        await asyncio.to_thread(lanes.prune)


def _admission(queues: Sequence[str], slots: int) -> Update:
    """Marks as queued the new jobs in each person's first lanes, so that nobody fills the queue.

    Work for nobody in particular, such as notices, may take half of the slots.
    """
    order = (func.count(Job.queued_at) == 0, func.min(Job.number))
    rank = func.row_number().over(partition_by=(Job.queue, Job.person), order_by=order)
    share = case((Job.person == "", max(slots // 2, 1)), else_=LANES_PER_PERSON)
    lanes = (
        select(Job.lane, (rank <= share).label("admitted"))
        .where(UNFINISHED, Job.queue.in_(queues))
        .group_by(Job.queue, Job.person, Job.lane)
        .subquery()
    )
    admitted = Job.lane.in_(select(lanes.c.lane).where(lanes.c.admitted))
    return (
        update(Job)
        .where(UNFINISHED, Job.queued_at.is_(None), admitted)
        .values(queued_at=bindparam("now"))
        .returning(Job.number, Job.queue, Job.lane)
        .execution_options(synchronize_session=False, dml_strategy="core_only")
    )
