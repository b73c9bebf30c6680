"""Sums over the turns of a period, read from indexes alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, func, select, true

from bot.store.database import Session
from bot.store.escalations import Escalation
from bot.store.learning import Vote
from bot.store.turns import TurnRecord


class Sums(NamedTuple):
    """All but `people` can be added up over periods."""

    people: int
    questions: int
    answered: int
    judged: int
    """The turns that are known to have been answered or not."""
    turns: int
    ms: int
    tokens: int
    cost: float
    helpful: int
    votes: int


@dataclass(frozen=True)
class TurnFilter:
    """Empty for any."""

    office: str
    collection: str

    async def sums(self, db: Session, start: datetime, end: datetime) -> Sums:
        row = (await db.execute(self._sums, {"start": start, "end": end})).one()
        return Sums(*(value or 0 for value in row))

    async def people(self, db: Session, start: datetime, end: datetime) -> int:
        people = select(func.count(TurnRecord.person.distinct()))
        during = people.where(_during(TurnRecord.at), *self._wanted)
        return await db.scalar(during, {"start": start, "end": end}) or 0

    async def hand_overs(self, db: Session, since: datetime) -> Sequence[Any]:
        """When each was sent, and when it had its first reply."""
        sent = select(Escalation.sent_at, Escalation.first_reply_at)
        sent = sent.where(Escalation.sent_at >= since)
        if self.collection:
            sent = sent.filter_by(topic=self.collection)
        if self.office:
            asked_there = select(TurnRecord.id).filter_by(id=Escalation.answer, office=self.office)
            sent = sent.where(asked_there.exists())
        return (await db.execute(sent)).all()

    @property
    def _wanted(self) -> list[ColumnElement[bool]]:
        equal = (TurnRecord.office, self.office), (TurnRecord.collection, self.collection)
        return [column == value for column, value in equal if value]

    @cached_property
    def _sums(self) -> Select[*tuple[Any, ...]]:
        turns = select(
            func.count(TurnRecord.person.distinct()),
            func.count().filter(TurnRecord.is_question),
            func.count().filter(TurnRecord.answered.is_(True)),
            func.count(TurnRecord.answered),
            func.count(),
            func.sum(TurnRecord.ms),
            func.sum(TurnRecord.input_tokens + TurnRecord.output_tokens),
            func.sum(TurnRecord.cost),
        ).where(_during(TurnRecord.at), *self._wanted)
        votes = select(func.count().filter(Vote.helpful), func.count()).where(_during(Vote.at))
        if self._wanted:
            theirs = select(TurnRecord.id).where(TurnRecord.id == Vote.answer, *self._wanted)
            votes = votes.where(theirs.exists())
        left, right = turns.subquery(), votes.subquery()
        return select(left, right).select_from(left.join(right, true()))


async def anyone_has_asked(db: Session) -> bool:
    return await db.scalar(select(TurnRecord.id).limit(1)) is not None


def _during(moment: Any) -> Any:
    return (moment >= bindparam("start")) & (moment < bindparam("end"))
