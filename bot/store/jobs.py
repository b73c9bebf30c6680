"""The inbox: a row for each message, and for each other piece of work that must not be lost."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cache
from hashlib import sha256
from typing import Any

from sqlalchemy import Index, Update, bindparam, case, exists, func, or_, select, update
from sqlalchemy.orm import Mapped, mapped_column

from agent.checkpoints.paused import Fork
from bot.chat.events import Posted
from bot.store.database import Session, insert_new
from bot.store.table import JsonOf, Table

MOST_FAILURES = 10
LANES_PER_PERSON = 3
DELETED = "deleted message"
"""The kind of a finished job that stands where a deleted message's would."""


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = (Index("ix_jobs_waiting", "finished_at", "lane"),)

    number: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    """Derived from its cause. The row outlives the work, so a redelivery finds it taken."""
    kind: Mapped[str]
    queue: Mapped[str]
    lane: Mapped[str]
    """The jobs of one lane run one at a time, in order."""
    person: Mapped[str]
    payload: Mapped[Any | None] = mapped_column(JsonOf(Any))
    """Erased when the job is finished."""
    request: Mapped[str | None]
    fork: Mapped[Fork | None]
    """It needs this request and this fork, so neither is erased before it has finished."""
    created_at: Mapped[datetime]
    queued_at: Mapped[datetime | None]
    """In the future, it puts off the next attempt."""
    attempts: Mapped[int] = mapped_column(default=0)
    """Only the run that raised it last may write to this row."""
    excused: Mapped[int] = mapped_column(default=0)
    """The attempts that met an outage, which is not the job's fault."""
    replies: Mapped[tuple[Posted, ...]] = mapped_column(JsonOf(tuple[Posted, ...]), default=())
    """A job that runs again edits these, and posts nothing twice."""
    side_effect: Mapped[str] = mapped_column(default="")
    """A tool with side effects that was started."""
    finished_at: Mapped[datetime | None]

    @property
    def failures(self) -> int:
        return self.attempts - 1 - self.excused

    @property
    def hopeless(self) -> bool:
        """It may be what keeps crashing the bot, so it should do no more than say it has failed."""
        return self.failures >= MOST_FAILURES

    @property
    def in_doubt_since(self) -> datetime | None:
        """Set if an earlier run may have posted something that it had no time to record."""
        return self.created_at if self.attempts > 1 else None


UNFINISHED = Job.finished_at.is_(None)

# Every turn runs these, and to build a statement costs more than to run it.
_JOBS = Table.metadata.tables[Job.__tablename__]
_KINDS = select(Job.id, Job.kind).where(Job.id.in_(bindparam("ids")))
_AWAITED = select(Job.person).where(UNFINISHED, Job.person.in_(bindparam("people")))
_WAITING = select(
    exists().where(UNFINISHED, Job.lane == bindparam("lane")),
    exists().where(UNFINISHED, Job.queued_at.is_(None)),
)
_BEHIND = select(Job.kind, Job.payload).where(
    UNFINISHED, Job.lane == bindparam("lane"), Job.number > bindparam("number")
)
_OLDEST = select(func.min(Job.number)).where(UNFINISHED, Job.lane == bindparam("of_lane"))
_START = select(Job).from_statement(
    update(_JOBS)
    .where(_JOBS.c.number == _OLDEST.scalar_subquery())
    .values(attempts=_JOBS.c.attempts + 1)
    .returning(_JOBS)
)
_CHANGE = (update(_JOBS).filter_by(number=bindparam("job"), attempts=bindparam("run"))).returning(
    _JOBS.c.number
)


async def known_jobs(db: Session, ids: Collection[str], kind: str | None = None) -> set[str]:
    known = await db.execute(_KINDS, {"ids": list(ids)})
    return {job.id for job in known if kind in (None, job.kind)}


async def jobs_awaited_by(db: Session, people: Collection[str]) -> Counter[str]:
    return Counter(await db.scalars(_AWAITED, {"people": list(people)}))


async def unfinished_jobs(db: Session, **equal: str) -> Sequence[Job]:
    return (await db.scalars(select(Job).filter_by(**equal).where(UNFINISHED))).all()


async def payloads_behind(db: Session, job: Job, kind: str) -> list[Any]:
    """Of the jobs of that kind which wait for this one."""
    behind = await db.execute(_BEHIND, {"lane": job.lane, "number": job.number})
    return [later.payload for later in behind if later.kind == kind]


async def what_waits(db: Session, lane: str) -> tuple[bool, bool]:
    """Whether any job waits in this lane, and whether any waits to be queued."""
    in_lane, unqueued = (await db.execute(_WAITING, {"lane": lane})).one()
    return in_lane, unqueued


async def backlog(db: Session) -> tuple[int, datetime | None]:
    """How many jobs wait, and since when."""
    waiting = select(func.count(), func.min(Job.created_at)).where(UNFINISHED)
    count, oldest = (await db.execute(waiting)).one()
    return count, oldest


async def last_job_at(db: Session) -> datetime | None:
    return await db.scalar(select(Job.created_at).order_by(Job.number.desc()).limit(1))


async def start_oldest_job(db: Session, lane: str) -> Job | None:
    job: Job | None = await db.scalar(_START, {"of_lane": lane})
    return job


async def change_job(db: Session, job: Job, changes: Mapping[str, Any]) -> bool:
    """False if a later run has taken it over."""
    return await db.scalar(_CHANGE, {"job": job.number, "run": job.attempts, **changes}) is not None


async def unqueue(db: Session, lanes: Collection[str] | None = None) -> None:
    """Have the unfinished jobs of these lanes, or of all, queued again."""
    jobs = update(Job).where(UNFINISHED).values(queued_at=None)
    await db.execute(jobs if lanes is None else jobs.where(Job.lane.in_(lanes)))


async def lanes_queued_before(db: Session, moment: datetime) -> set[str]:
    lanes = select(Job.lane).where(UNFINISHED).group_by(Job.lane)
    return set(await db.scalars(lanes.having(func.max(Job.queued_at) < moment)))


async def leave_tombstone(db: Session, id: str, now: datetime) -> None:
    """A deleted message may yet arrive, late or again, or be in a thread that is being read."""
    blank = {"queue": "", "lane": id, "person": "", "created_at": now, "finished_at": now}
    await insert_new(db, Job, id=id, kind=DELETED, **blank)
    await db.execute(update(Job).filter_by(id=id).where(~UNFINISHED).values(kind=DELETED))


async def admit_jobs(
    db: Session, queues: tuple[str, ...], slots: int, now: datetime
) -> list[tuple[str, str]]:
    """Marks as queued the new jobs in each person's first lanes, so that nobody fills the queue.

    Work for nobody in particular, such as notices, may take half of the slots.
    Returns the queue and the lane of each, oldest first.
    """
    rows = await db.execute(_admission(queues, slots), {"now": now})
    return [(queue, lane) for _, queue, lane in sorted(rows)]


@cache
def _admission(queues: tuple[str, ...], slots: int) -> Update:
    order = (func.count(Job.queued_at) == 0, func.min(Job.number))
    rank = func.row_number().over(partition_by=(Job.queue, Job.person), order_by=order)
    share = case((Job.person == "", max(slots // 2, 1)), else_=LANES_PER_PERSON)
    lanes = (
        select(Job.lane, (rank <= share).label("admitted"))
        .where(UNFINISHED, or_(*(Job.queue == queue for queue in queues)))
        .group_by(Job.queue, Job.person, Job.lane)
        .subquery()
    )
    admitted = Job.lane.in_(select(lanes.c.lane).where(lanes.c.admitted))
    new = select(Job.number).where(UNFINISHED, Job.queued_at.is_(None), admitted)
    return (
        update(_JOBS)
        # A locked job is being admitted, or run, by another replica.
        .where(_JOBS.c.number.in_(new.with_for_update(skip_locked=True)))
        .values(queued_at=bindparam("now"))
        .returning(_JOBS.c.number, _JOBS.c.queue, _JOBS.c.lane)
    )
