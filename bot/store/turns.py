"""What each turn did and cost. Never restricted or personal content."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Index, RowMapping, bindparam, func, select
from sqlalchemy.orm import Mapped, mapped_column

from agent.tracing.trace import OK, Step
from bot.store.database import Session
from bot.store.table import JsonOf, Table


@dataclass(frozen=True)
class ShownPassage:
    """Where a passage that the model was shown is, in a document that every employee could read."""

    source: str
    block: int
    place: str
    score: float | None
    """None unless the turn's last search found it."""
    superseded: bool
    cited: bool


@dataclass(frozen=True)
class Grounds:
    """What an answer was made from."""

    collections: tuple[str, ...]
    """The unrestricted ones that the first search looked in."""
    understood: str
    """The last query, with typos mended and terms spelt out. Empty unless asked in public."""
    passages: tuple[ShownPassage, ...]
    seen_earlier: tuple[str, ...] | None = ()
    """The other documents that its conversation had been shown. None if they were too many."""


_FIGURES = "at office collection person is_question answered ms input_tokens output_tokens cost"


class TurnRecord(Table):
    __tablename__ = "turns"
    __table_args__ = (Index("ix_turns_figures", *_FIGURES.split()),)  # Sums read no wide rows.

    id: Mapped[str] = mapped_column(primary_key=True)
    """Its job's."""
    person: Mapped[str] = mapped_column(index=True)
    """`Person.key`, the same on both platforms."""
    at: Mapped[datetime] = mapped_column(index=True)
    is_question: Mapped[bool]
    """False for a resumed run, whose question has been counted already."""
    sources: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]))
    """The titles of the open documents that the answer cited."""
    input_tokens: Mapped[int]
    output_tokens: Mapped[int]
    cached_tokens: Mapped[int]
    outcome: Mapped[str] = mapped_column(default="answered")
    ms: Mapped[int] = mapped_column(default=0)
    withheld: Mapped[bool] = mapped_column(default=False)
    """The conversation is sensitive or not in public, so no query or argument may be shown."""
    steps: Mapped[tuple[Step, ...]] = mapped_column(JsonOf(tuple[Step, ...]), default=())
    """Of its last run, if a crash made it run again."""
    office: Mapped[str] = mapped_column(default="")
    collection: Mapped[str] = mapped_column(default="")
    """That of its first citation, or else of its best passage. Empty if the turn is sensitive."""
    answered: Mapped[bool | None]
    """None for small talk, and where it would tell whether restricted content matched."""
    cost: Mapped[float | None]
    """At the prices of its day."""
    grounds: Mapped[Grounds | None] = mapped_column(JsonOf(Grounds))


class CallRecord(Table):
    """One call to a model or a tool. Written as it ends, so that a crash does not lose it."""

    __tablename__ = "calls"

    id: Mapped[int] = mapped_column(primary_key=True)
    turn: Mapped[str] = mapped_column(index=True)
    person: Mapped[str]
    at: Mapped[datetime] = mapped_column(index=True)
    kind: Mapped[str]
    name: Mapped[str]
    outcome: Mapped[str]
    ms: Mapped[int]
    input_tokens: Mapped[int]
    output_tokens: Mapped[int]
    cached_tokens: Mapped[int]


async def tokens_spent(db: Session, since: datetime | None = None, **equal: str) -> Any:
    """Input, output and cached. The input includes the cached."""
    columns = CallRecord.input_tokens, CallRecord.output_tokens, CallRecord.cached_tokens
    spent = select(*(func.coalesce(func.sum(column), 0) for column in columns)).filter_by(**equal)
    return (await db.execute(spent.where(CallRecord.at >= since) if since else spent)).one()


_TOKENS_OF_TURN = select(
    CallRecord.name, CallRecord.input_tokens, CallRecord.output_tokens, CallRecord.cached_tokens
).filter_by(turn=bindparam("turn"), kind="model")


async def tokens_by_call(db: Session, turn: str) -> Sequence[Any]:
    """Its model's name, then input, output and cached."""
    return (await db.execute(_TOKENS_OF_TURN, {"turn": turn})).all()


async def turn_totals(db: Session, since: datetime) -> RowMapping:
    totals = select(
        func.count().filter(TurnRecord.is_question).label("questions"),
        func.count(TurnRecord.person.distinct()).label("people"),
        func.count().filter(TurnRecord.outcome == "failed").label("failed"),
    )
    return (await db.execute(totals.where(TurnRecord.at >= since))).mappings().one()


async def call_totals(db: Session, since: datetime) -> Sequence[Any]:
    """The kind, name, count, successes and mean time of each model and tool, most used first."""
    called, succeeded = (CallRecord.kind, CallRecord.name), CallRecord.outcome == OK
    totals = select(*called, func.count(), func.count().filter(succeeded), func.avg(CallRecord.ms))
    totals = totals.where(CallRecord.at >= since).group_by(*called).order_by(func.count().desc())
    return (await db.execute(totals)).all()


async def turns_of(db: Session, names: Collection[str]) -> Sequence[Any]:
    """Of each: when, whether it was a question, its sources and its tokens."""
    tokens = TurnRecord.input_tokens + TurnRecord.output_tokens
    turns = select(TurnRecord.at, TurnRecord.is_question, TurnRecord.sources, tokens)
    return (await db.execute(turns.where(TurnRecord.person.in_(names)))).all()


async def grounds_of(db: Session, turns: Collection[str]) -> dict[str, Grounds]:
    """By turn. A sensitive or erased one has none."""
    rows = await db.execute(
        select(TurnRecord.id, TurnRecord.grounds).where(TurnRecord.id.in_(turns))
    )
    return {turn: grounds for turn, grounds in rows if grounds}


async def latest_turns(db: Session, limit: int, id: str | None = None) -> Sequence[TurnRecord]:
    latest = select(TurnRecord).order_by(TurnRecord.at.desc()).limit(limit)
    return (await db.scalars(latest.filter_by(id=id) if id else latest)).all()
