"""Erases rows together with their checkpoints, sparing whatever unfinished work still needs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from sqlalchemy import Table as Rows
from sqlalchemy import delete, select, update

from agent.checkpoints.paused import Fork
from agent.checkpoints.store import Checkpoints
from bot.store.audit import AuditEntry
from bot.store.card_copies import drop_copies
from bot.store.conversations import Conversation
from bot.store.database import Database, Session
from bot.store.escalations import Escalation
from bot.store.gaps import GapQuestion
from bot.store.jobs import UNFINISHED, Job, digest
from bot.store.learning import Comment, GivenAnswer
from bot.store.requests import Request
from bot.store.table import all_tables
from bot.store.turns import TurnRecord

T = TypeVar("T")

BATCH = 100
"""Nothing else is written during a transaction, so each must be short."""
HAS_WORDS = GivenAnswer.question != ""


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def personal_tables() -> list[Rows]:
    """Any table with a `person` column, so that a new feature's is never overlooked."""
    exempt = (AuditEntry.__table__, Job.__table__)
    tables = reversed(all_tables().sorted_tables)
    return [table for table in tables if "person" in table.c and table not in exempt]


async def in_use(db: Session) -> Callable[[str], bool]:
    """Tells whether an unfinished job needs this conversation, request or fork's thread."""
    jobs = (
        await db.execute(select(Job.id, Job.lane, Job.request, Job.fork).where(UNFINISHED))
    ).all()
    ids, lanes, requests, forks = ({job[column] for job in jobs} for column in range(4))

    def needed(name: str) -> bool:
        if fork := Fork.of_thread(name):
            return fork in forks or fork.turn in ids
        return name in requests or digest(name) in lanes

    return needed


async def erase_conversations(db: Session, checkpoints: Checkpoints, ids: Iterable[str]) -> None:
    for conversation in ids:
        await checkpoints.forget(conversation)
        await db.execute(delete(Conversation).filter_by(id=conversation))


async def erase_words(database: Database, turns: Sequence[str]) -> None:
    """What was asked, searched for and answered. The counts and the votes stay."""
    for batch in batches(turns):
        async with database.begin() as db:
            await erase_traces_and_gists(db, batch)
            await erase_comments_and_vectors(db, batch)
            await db.execute(
                update(GivenAnswer).where(GivenAnswer.id.in_(batch)).values(question="")
            )


async def erase_requests(
    db: Session, checkpoints: Checkpoints, requests: Iterable[Request]
) -> None:
    for request in requests:
        await checkpoints.forget(request.fork.thread)
        await drop_copies(db, [request.id])
        await db.delete(request)


async def erase_comments_and_vectors(db: Session, turns: Collection[str]) -> None:
    """They go with their question, which takes it out of its gap."""
    for table in (Comment, GapQuestion):
        await db.execute(delete(table).where(table.answer.in_(turns)))


async def erase_traces_and_gists(db: Session, turns: Collection[str]) -> None:
    traced = update(TurnRecord).where(TurnRecord.id.in_(turns))
    await db.execute(traced.values(steps=(), grounds=None))
    await db.execute(update(GivenAnswer).where(GivenAnswer.id.in_(turns)).values(gist=""))
    holding = update(Escalation).where(Escalation.answer.in_(turns), Escalation.gist != "")
    await db.execute(holding.values(gist="", cards_behind=True))
