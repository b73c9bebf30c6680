"""Takes work in durably, and keeps each job's row."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar
from uuid import uuid4

from pydantic import TypeAdapter
from sqlalchemy import func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from bot.store.database import Database, insert_all_new
from bot.store.jobs import UNFINISHED, Job
from bot.store.jobs import digest as digest

Payload = TypeVar("Payload")
Row = dict[str, Any]

DESK_QUEUE = "desk"
"""For work that belongs to no one platform."""

_UNSYNCED = {"synchronize_session": False}


@dataclass(frozen=True)
class JobKind(Generic[Payload]):
    """A kind of job. Its name and its payload's fields are stored, so they must stay readable."""

    name: str
    payload: type[Payload]

    @cached_property
    def adapter(self) -> TypeAdapter[Payload]:
        return TypeAdapter(self.payload)


class Superseded(asyncio.CancelledError):
    """Another replica has taken this job over. Like a cancellation, it must end the run."""


class Inbox:
    def __init__(self, database: Database, now: Callable[[], datetime]) -> None:
        self._database = database
        self._now = now
        self.filled = asyncio.Event()
        """Set before the commit. Whoever wakes needs the same connection, so comes after it."""

    async def add(
        self,
        db: AsyncSession,
        kind: JobKind[Payload],
        payload: Payload,
        *,
        queue: str = DESK_QUEUE,
        lane: str = "",
        once: str = "",
        person: str = "",
    ) -> bool:
        """Add a job within the caller's transaction, unless the inbox knows this `once`."""
        row = self.row(kind, payload, queue=queue, lane=lane, once=once, person=person)
        return bool(await self.add_rows(db, [row]))

    def row(
        self,
        kind: JobKind[Payload],
        payload: Payload,
        *,
        queue: str,
        once: str,
        lane: str = "",
        person: str = "",
    ) -> Row:
        job = digest(once or uuid4().hex)
        return {
            "id": job,
            "kind": kind.name,
            "queue": queue,
            "lane": digest(lane) if lane else job,
            "person": person,
            "payload": kind.adapter.dump_python(payload, mode="json"),
            "created_at": self._now(),
        }

    async def add_rows(self, db: AsyncSession, rows: Sequence[Row]) -> int:
        """Returns how many were new."""
        if added := await insert_all_new(db, Job, rows):
            self.filled.set()
        return added

    async def standing(
        self, db: AsyncSession, jobs: Collection[str], people: Collection[str]
    ) -> tuple[set[str], Counter[str]]:
        """Which of these jobs are known, and how many jobs each of these people is waiting for."""
        known = await db.scalars(select(Job.id).where(Job.id.in_(jobs)))
        waiting = await db.scalars(select(Job.person).where(UNFINISHED, Job.person.in_(people)))
        return set(known), Counter(waiting)

    async def offer_all(self) -> None:
        """Have whichever worker looks next queue everything that is unfinished."""
        async with self._database.begin() as db:
            await db.execute(update(Job).where(UNFINISHED).values(queued_at=None))

    async def start(self, db: AsyncSession, lane: str) -> Job | None:
        """Begin a run of the lane's oldest job."""
        oldest = select(func.min(Job.number)).where(UNFINISHED, Job.lane == lane).scalar_subquery()
        begun = update(Job).where(Job.number == oldest).values(attempts=Job.attempts + 1)
        return await db.scalar(begun.returning(Job), execution_options=_UNSYNCED)

    async def note(self, job: Job, **changes: Any) -> None:
        """Record how far a job has come, in case it has to run again."""
        async with self._database.begin() as db:
            await _write(db, job, changes)
        for name, value in changes.items():
            setattr(job, name, value)

    async def finish(self, db: AsyncSession, job: Job) -> None:
        await _write(db, job, {"finished_at": self._now(), "payload": None})


async def _write(db: AsyncSession, job: Job, changes: Row) -> None:
    ours = update(Job).filter_by(number=job.number, attempts=job.attempts).values(changes)
    if await db.scalar(ours.returning(Job.number), execution_options=_UNSYNCED) is None:
        raise Superseded
