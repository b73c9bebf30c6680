"""What each turn did and cost. Never restricted or personal content."""

from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Mapped, mapped_column

from agent.tracing.trace import Step
from bot.store.table import JsonOf, Table


class TurnRecord(Table):
    __tablename__ = "turns"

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


TOKENS_SPENT = select(
    func.coalesce(func.sum(CallRecord.input_tokens), 0),
    func.coalesce(func.sum(CallRecord.output_tokens), 0),
    func.coalesce(func.sum(CallRecord.cached_tokens), 0),
)
"""The input includes the cached."""
