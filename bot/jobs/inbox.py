"""Takes work in durably, and keeps each job's row."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar
from uuid import uuid4

from pydantic import TypeAdapter

from agent.checkpoints.paused import Fork
from bot.store.database import Database, Session, insert_all_new
from bot.store.jobs import Job, change_job, digest, unqueue

Payload = TypeVar("Payload")
Row = dict[str, Any]

DESK_QUEUE = "desk"
"""For work that belongs to no one platform."""


@dataclass(frozen=True)
class JobKind(Generic[Payload]):
    """A kind of job. Its name and its payload's fields are stored, so they must stay readable."""

    name: str
    payload: type[Payload]

    @cached_property
    def adapter(self) -> TypeAdapter[Payload]:
        return TypeAdapter(self.payload)


Handler = Callable[[Job, Any], Awaitable[None]]


class Superseded(asyncio.CancelledError):
    """Another replica has taken this job over. Like a cancellation, it must end the run."""


class Inbox:
    def __init__(self, database: Database, now: Callable[[], datetime]) -> None:
        self.database = database
        self.now = now
        self.filled = asyncio.Event()
        """Set before the commit. Whoever wakes needs the same connection, so comes after it."""

    async def add(self, db: Session, kind: JobKind[Payload], payload: Payload, **how: Any) -> bool:
        """Add a job within the caller's transaction, unless its `once` is known. See `row`."""
        return bool(await self.add_rows(db, [self.row(kind, payload, **how)]))

    def row(
        self,
        kind: JobKind[Payload],
        payload: Payload,
        *,
        queue: str = DESK_QUEUE,
        lane: str = "",
        once: str = "",
        person: str = "",
        request: str | None = None,
        fork: Fork | None = None,
    ) -> Row:
        job = digest(once or uuid4().hex)
        return {
            "id": job,
            "kind": kind.name,
            "queue": queue,
            "lane": digest(lane) if lane else job,
            "person": person,
            "payload": kind.adapter.dump_python(payload, mode="json"),
            "request": request,
            "fork": fork,
            "created_at": self.now(),
        }

    async def add_rows(self, db: Session, rows: Sequence[Row]) -> int:
        """Returns how many were new."""
        if added := await insert_all_new(db, Job, rows):
            self.filled.set()
        return added

    async def offer_all(self) -> None:
        """Have whichever worker looks next queue everything that is unfinished."""
        async with self.database.begin() as db:
            await unqueue(db)

    async def note(self, job: Job, **changes: Any) -> None:
        """Record how far a job has come, in case it has to run again."""
        async with self.database.begin_shared(job.lane) as db:
            await _write(db, job, changes)
        for name, value in changes.items():
            setattr(job, name, value)

    async def finish(self, db: Session, job: Job) -> None:
        await _write(db, job, {"finished_at": self.now(), "payload": None})


async def _write(db: Session, job: Job, changes: Row) -> None:
    if not await change_job(db, job, changes):
        raise Superseded
