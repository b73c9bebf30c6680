"""Gaps: the questions that failed, filed by the answer that they lack."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, String, case, delete, exists, func, select, union, update
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.database import Session
from bot.store.learning import GivenAnswer, Vote
from bot.store.table import Table


class Gap(Table):
    """It has no words of its own, so erasing a question leaves none behind."""

    __tablename__ = "gaps"

    id: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[Literal["open", "answered", "dismissed"]] = mapped_column(String)
    topic: Mapped[str]
    """Shared by related gaps."""
    collection: Mapped[str]
    """Whose experts see it."""
    escalation: Mapped[str | None]
    """The tracked question as which it was assigned."""
    asked_at: Mapped[datetime]
    """Most recently."""
    checked_at: Mapped[datetime | None]
    """When the documents were last searched for an answer. None if they have changed since."""


class GapQuestion(Table):
    __tablename__ = "gap_questions"

    answer: Mapped[str] = mapped_column(primary_key=True)
    gap: Mapped[str] = mapped_column(index=True)
    person: Mapped[str]
    at: Mapped[datetime]
    room: Mapped[str]
    """The platform and the chat, if that was public."""
    model: Mapped[str]
    vector: Mapped[bytes]


class Tally(NamedTuple):
    """An open gap's counts. Each asker who got no answer counts, and so does each Not helpful."""

    gap: str
    topic: str
    shown: int
    """For the questions that may be shown."""
    in_all: int
    askers: int
    against: int
    """Not helpful votes on the questions that may be shown."""


_AGAINST = select(func.count()).where(Vote.answer == GivenAnswer.id, ~Vote.helpful)
_ASKER_VOTED = exists().where(
    Vote.answer == GivenAnswer.id, ~Vote.helpful, Vote.person == GivenAnswer.person
)
_TIMES = _AGAINST.scalar_subquery() + case((GivenAnswer.unanswered & ~_ASKER_VOTED, 1), else_=0)
_ITS_ANSWER = GivenAnswer.id == GapQuestion.answer
_ITS_GAP = Gap.id == GapQuestion.gap


async def unfiled(db: Session, since: datetime, model: str, limit: int) -> Sequence[GivenAnswer]:
    """The latest failed answers whose question has no vector of this model."""
    failed = union(
        select(GivenAnswer.id).filter_by(unanswered=True),
        select(Vote.answer).filter_by(helpful=False),
    ).subquery()
    filed = exists().where(GapQuestion.answer == failed.c.id, GapQuestion.model == model)
    waiting = select(GivenAnswer).where(
        GivenAnswer.id.in_(select(failed.c.id).where(~filed)),
        GivenAnswer.question != "",
    )
    recent = waiting.where(GivenAnswer.at > since).order_by(GivenAnswer.at.desc())
    return (await db.scalars(recent.limit(limit))).all()


async def open_wordings(db: Session, model: str) -> Sequence[Any]:
    """The gap, topic, words and vector of each question in an open gap."""
    rows = select(Gap.id, Gap.topic, GivenAnswer.question, GapQuestion.vector)
    rows = rows.select_from(GapQuestion).join(Gap, _ITS_GAP).join(GivenAnswer, _ITS_ANSWER)
    return (await db.execute(rows.where(Gap.state == "open", GapQuestion.model == model))).all()


async def public_rooms(db: Session) -> Sequence[GivenAnswer]:
    """One answer from each room that was public when a question in a gap was asked there."""
    one = select(func.min(GapQuestion.answer)).where(GapQuestion.room != "")
    answers = select(GivenAnswer).where(GivenAnswer.id.in_(one.group_by(GapQuestion.room)))
    return (await db.scalars(answers)).all()


def _showable(rooms: Collection[str]) -> ColumnElement[bool]:
    return GivenAnswer.shared | GapQuestion.room.in_(rooms)


async def tallies(
    db: Session, since: datetime, rooms: Collection[str], collections: Collection[str] | None
) -> list[Tally]:
    """Of the gaps that have a question to show. `rooms` are those that are public now."""
    questions = (
        select(Gap.id, Gap.topic, Gap.asked_at, GapQuestion.person)
        .add_columns(_TIMES.label("times"), _showable(rooms).label("showable"))
        .add_columns(_AGAINST.scalar_subquery().label("against"))
        .select_from(GapQuestion)
        .join(Gap, _ITS_GAP)
        .join(GivenAnswer, _ITS_ANSWER)
        .where(Gap.state == "open", GapQuestion.at > since)
    )
    if collections is not None:
        questions = questions.where(Gap.collection.in_(collections))
    one = questions.cte().prefix_with("MATERIALIZED").c  # Or each sum would count the votes anew.
    shown = func.sum(one.times).filter(one.showable)
    counts = select(
        one.id, one.topic, shown, func.sum(one.times), func.count(one.person.distinct())
    ).add_columns(func.sum(one.against).filter(one.showable))
    counts = counts.group_by(one.id, one.topic, one.asked_at).having(shown > 0)
    rows = await db.execute(counts.order_by(one.asked_at.desc(), one.id))
    return [Tally(gap, topic, *map(int, numbers)) for gap, topic, *numbers in rows]


async def questions_of(db: Session, gap: str, since: datetime) -> Sequence[Any]:
    """Each one's answer, and how often it counts. Oldest first."""
    rows = select(GivenAnswer, _TIMES).join(GapQuestion, _ITS_ANSWER)
    rows = rows.where(GapQuestion.gap == gap, GapQuestion.at > since)
    return (await db.execute(rows.order_by(GapQuestion.at))).all()


async def brief_questions_of(
    db: Session, gap: str, since: datetime, rooms: Collection[str], latest: int | None
) -> Sequence[Any]:
    """What the board shows of each, oldest first. With `latest`, only so many that may be shown."""
    names = ("id", "person", "question", "at", "unanswered", "shared", "gist", "cited")
    rows = select(*(getattr(GivenAnswer, name) for name in names), GapQuestion.room)
    rows = rows.add_columns(_TIMES.label("times"), _AGAINST.scalar_subquery().label("against"))
    own = select(GapQuestion.answer).filter_by(gap=gap).where(GapQuestion.at > since)
    if latest:
        own = own.join(GivenAnswer, _ITS_ANSWER).where(_showable(rooms))
        own = own.order_by(GapQuestion.at.desc()).limit(latest)
    rows = rows.join(GapQuestion, _ITS_ANSWER).where(GapQuestion.answer.in_(own.correlate(None)))
    return (await db.execute(rows.order_by(GapQuestion.at))).all()


async def private_by_document(
    db: Session, since: datetime, rooms: Collection[str]
) -> dict[str, int]:
    """How many unanswered questions may not be shown, by their nearest document."""
    counts = (
        select(GivenAnswer.nearest, func.count())
        .outerjoin(GapQuestion, _ITS_ANSWER)
        .outerjoin(Gap, _ITS_GAP)
        .where(GivenAnswer.unanswered, GivenAnswer.at > since, ~GivenAnswer.shared)
        .where(~GivenAnswer.public | GapQuestion.room.not_in(rooms) & (GapQuestion.room != ""))
        .where(func.coalesce(Gap.state, "open") == "open")
    )
    return dict((await db.execute(counts.group_by(GivenAnswer.nearest))).all())


async def cited_when_unhelpful(db: Session, since: datetime) -> Sequence[tuple[str, ...]]:
    """For each Not helpful whose gap is not closed, the documents that its answer cited."""
    cited = (
        select(GivenAnswer.cited)
        .select_from(Vote)
        .join(GivenAnswer, GivenAnswer.id == Vote.answer)
        .outerjoin(GapQuestion, _ITS_ANSWER)
        .outerjoin(Gap, _ITS_GAP)
        .where(~Vote.helpful, Vote.at > since, func.coalesce(Gap.state, "open") == "open")
    )
    return (await db.scalars(cited)).all()


async def count_unanswered(db: Session, since: datetime) -> int:
    unanswered = select(func.count()).where(GivenAnswer.unanswered, GivenAnswer.at > since)
    return await db.scalar(unanswered) or 0


async def assign_gap(db: Session, id: str, escalation: str) -> bool:
    """False if it has been closed meanwhile."""
    if gap := await db.get(Gap, id):
        gap.escalation = escalation
    return gap is None or gap.state == "open"


async def move_assigned_gap(db: Session, escalation: str, collection: str) -> None:
    """The experts who have the question must see its gap, to close it."""
    await db.execute(update(Gap).filter_by(escalation=escalation).values(collection=collection))


async def due_for_check(db: Session, before: datetime, limit: int) -> Sequence[str]:
    due = select(Gap.id).filter_by(state="open")
    due = due.where(Gap.checked_at.is_(None) | (Gap.checked_at < before))
    order = Gap.checked_at.nulls_first(), Gap.asked_at.desc()
    return (await db.scalars(due.order_by(*order).limit(limit))).all()


async def mark_unchecked(db: Session) -> None:
    await db.execute(update(Gap).filter_by(state="open").values(checked_at=None))


async def drop_gaps_before(db: Session, moment: datetime) -> None:
    """Older questions, and then each gap that has none left."""
    await db.execute(delete(GapQuestion).where(GapQuestion.at <= moment))
    await db.execute(delete(Gap).where(~exists().where(_ITS_GAP)))
