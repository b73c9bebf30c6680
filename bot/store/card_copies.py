"""The messages that show a request, a question or the like, so that each can be kept true."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete
from sqlalchemy.orm import Mapped, mapped_column

from bot.chat.events import Posted
from bot.store.database import Session
from bot.store.table import JsonOf, Table

Span = tuple[int, int]


class CardCopy(Table):
    __tablename__ = "card_copies"
    in_order_of = "id"

    id: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(index=True)
    """The id of what it shows."""
    holder: Mapped[str | None]
    """The approver or expert in whose DM it is. None for the asker's."""
    posted: Mapped[Posted] = mapped_column(JsonOf(Posted))
    shows: Mapped[str]
    """A digest of the card."""
    span: Mapped[Span] = mapped_column(JsonOf(Span), default=(0, 0))
    """Of a subject with a history: the revision that it starts at, and the one it was sent at."""
    withheld: Mapped[bool] = mapped_column(default=False)
    """Its holder has lost the right to see it."""
    clicked_at: Mapped[datetime | None]
    """When the reaction to a click last redrew it."""
    has_form: Mapped[bool] = mapped_column(default=False)
    """That reaction put a form into it, in which someone may be typing."""


async def drop_copies(db: Session, subjects: Collection[str]) -> None:
    await db.execute(delete(CardCopy).where(CardCopy.subject.in_(subjects)))
