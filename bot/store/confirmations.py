"""Calls to a tool that wait for their asker's click."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, String, delete, update
from sqlalchemy.orm import Mapped, mapped_column

from agent.checkpoints.paused import Fork
from agent.clearance import Label
from bot.chat.events import Message
from bot.store.card_copies import drop_copies
from bot.store.database import Session
from bot.store.table import JsonOf, Table
from config.language import Language

State = Literal["waiting", "confirmed", "cancelled", "expired"]


class Confirmation(Table):
    __tablename__ = "confirmations"

    id: Mapped[str] = mapped_column(primary_key=True)
    fork: Mapped[Fork] = mapped_column(unique=True)
    asker: Mapped[str] = mapped_column(index=True)
    asker_name: Mapped[str]
    message: Mapped[Message | None] = mapped_column(JsonOf(Message))
    """The one that led to the call. Kept only while it waits."""
    direct: Mapped[bool]
    language: Mapped[Language] = mapped_column(String)
    label: Mapped[Label] = mapped_column(JsonOf(Label))
    tool: Mapped[str]
    args: Mapped[dict[str, Any]] = mapped_column(JsonOf(dict[str, Any]))
    state: Mapped[State] = mapped_column(String, index=True)
    cards_behind: Mapped[bool] = mapped_column(default=False, index=True)
    created_at: Mapped[datetime]


async def expire_confirmations(db: Session, before: datetime | None = None) -> None:
    waiting = update(Confirmation).filter_by(state="waiting")
    if before:
        waiting = waiting.where(Confirmation.created_at < before)
    await db.execute(waiting.values(state="expired", message=None, cards_behind=True))


async def erase_confirmations(db: Session, which: ColumnElement[bool]) -> int:
    ids = (await db.scalars(delete(Confirmation).where(which).returning(Confirmation.id))).all()
    await drop_copies(db, ids)
    return len(ids)
