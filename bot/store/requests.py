"""Requests for approval, and the cards that show them."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import String, select, update
from sqlalchemy.orm import Mapped, mapped_column

from agent.checkpoints.paused import Fork
from agent.clearance import Label
from bot.chat.events import Place
from bot.store.database import Session
from bot.store.table import JsonOf, Table
from config.language import Language
from knowledge.passages.statements import Statement
from knowledge.results import Passage

State = Literal["needs_reason", "pending", "approved", "rejected", "withdrawn", "expired"]
OPEN = ("needs_reason", "pending")
NO_TEXT: dict[str, Any] = {"passages": None, "choices": (), "left_out": ()}
"""The values of a request that holds nothing restricted any more."""


@dataclass(frozen=True)
class Choice:
    """A row or a sentence that an approver can release."""

    passage: int
    """Which of the search's passages it is from."""
    place: Passage
    """That passage, without its text."""
    position: int
    among: int
    """How many that passage has."""
    statement: Statement
    ticked: bool


def short_id(letter: str) -> str:
    """Short enough to type, with no letter that looks like a digit."""
    return f"{letter}-" + "".join(
        secrets.choice("23456789ABCDEFGHJKMNPQRSTVWXYZ") for _ in range(8)
    )


class Request(Table):
    __tablename__ = "requests"

    id: Mapped[str] = mapped_column(primary_key=True)
    fork: Mapped[Fork] = mapped_column(unique=True)
    asker: Mapped[str]
    asker_key: Mapped[str] = mapped_column(index=True)
    """The same on both platforms."""
    asker_name: Mapped[str]
    asker_role: Mapped[str]
    place: Mapped[Place] = mapped_column(JsonOf(Place))
    room: Mapped[str]
    language: Mapped[Language] = mapped_column(String)
    question: Mapped[str]
    reason: Mapped[str] = mapped_column(default="")
    label: Mapped[Label] = mapped_column(JsonOf(Label))
    """Of the conversation that it was forked from."""

    tool: Mapped[str]
    args: Mapped[dict[str, Any]] = mapped_column(JsonOf(dict[str, Any]))
    collection: Mapped[str | None]
    passages: Mapped[tuple[Passage, ...] | None] = mapped_column(JsonOf(tuple[Passage, ...]))
    """Exactly what approving releases. None before the search, and erased at the end."""
    choices: Mapped[tuple[Choice, ...]] = mapped_column(JsonOf(tuple[Choice, ...]), default=())
    """What Edit shows. The ticked ones make up `passages`."""
    left_out: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]), default=())
    """The wording of each statement that an approver has unticked."""
    revision: Mapped[int] = mapped_column(default=1)
    """Rises with each edit, so that nobody approves what they have not seen."""

    state: Mapped[State] = mapped_column(String, index=True)
    asked: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]))
    """The approvers' names."""
    reminded: Mapped[bool] = mapped_column(default=False)
    escalated: Mapped[bool] = mapped_column(default=False)
    stranded: Mapped[bool] = mapped_column(default=False)
    """No approver could be reached."""
    cards_behind: Mapped[bool] = mapped_column(default=False, index=True)
    """A platform was down when its cards were last brought up to date."""
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    decided_at: Mapped[datetime | None]
    decided_by: Mapped[str] = mapped_column(default="")
    granted_until: Mapped[datetime | None] = mapped_column(index=True)
    revoked_by: Mapped[str] = mapped_column(default="")
    unconfirmed: Mapped[bool] = mapped_column(default=False)
    """Its grant came back from a backup, and gives nothing until an approver confirms it."""

    @property
    def subject(self) -> str:
        return self.collection or self.tool

    @property
    def reference(self) -> str:
        """What a button carries and an approver types."""
        return self.id if self.revision == 1 else f"{self.id}.{self.revision}"


async def open_or_behind(db: Session) -> Sequence[Request]:
    return await Request.having(db, Request.state.in_(OPEN) | Request.cards_behind)


async def open_or_granted(db: Session, now: datetime) -> Sequence[Request]:
    """Those that need a decision come first."""
    current = select(Request).where(Request.state.in_(OPEN) | (Request.granted_until > now))
    order = Request.state.not_in(OPEN), ~Request.unconfirmed, Request.created_at
    return (await db.scalars(current.order_by(*order))).all()


async def grants_beyond(db: Session, moment: datetime, **equal: object) -> Sequence[Request]:
    return await Request.having(db, Request.granted_until > moment, **equal)


async def has_grant(db: Session, names: Collection[str], collection: str, now: datetime) -> bool:
    theirs = select(Request.id).filter_by(collection=collection, unconfirmed=False)
    live = theirs.where(Request.granted_until > now, Request.asker_key.in_(names))
    return await db.scalar(live) is not None


async def suspend_grants(db: Session, now: datetime) -> int:
    live = update(Request).where(Request.granted_until > now)
    suspended = live.values(unconfirmed=True, cards_behind=True, revision=Request.revision + 1)
    return len((await db.execute(suspended.returning(Request.id))).all())


async def change_as_seen(db: Session, seen: Request, values: Mapping[str, Any]) -> Request | None:
    """None, and no change, if someone else has changed it since."""
    unchanged = update(Request).filter_by(id=seen.id, state=seen.state, revision=seen.revision)
    return await db.scalar(unchanged.values(values).returning(Request))


async def erase_unclaimed_text(db: Session, decided_before: datetime) -> None:
    approved = update(Request).filter_by(state="approved").where(Request.passages.is_not(None))
    await db.execute(approved.where(Request.decided_at < decided_before).values(NO_TEXT))


async def request_states(db: Session, names: Collection[str]) -> list[tuple[datetime, State]]:
    theirs = select(Request.created_at, Request.state).where(Request.asker_key.in_(names))
    return [(at, state) for at, state in await db.execute(theirs)]
