"""Who gets their report every month."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import String, delete, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.database import Session
from bot.store.table import Table
from config.language import Language


class Subscription(Table):
    __tablename__ = "subscriptions"

    person: Mapped[str] = mapped_column(primary_key=True)
    """`Person.key`, so that someone on both platforms gets one report."""
    account: Mapped[str]
    """`Person.id` of the account that it goes to."""
    language: Mapped[Language] = mapped_column(String)
    next_month: Mapped[str]
    """The first month that has not been sent, such as 2026-11."""
    check_at: Mapped[datetime] = mapped_column(index=True)
    """When to look for that month's rows again."""


async def end_subscription(db: Session, names: Collection[str], account: str) -> bool:
    theirs = Subscription.person.in_(names) | (Subscription.account == account)
    ended = await db.execute(delete(Subscription).where(theirs).returning(Subscription.person))
    return bool(ended.all())


async def due_subscriptions(db: Session, now: datetime, limit: int) -> Sequence[Subscription]:
    due = select(Subscription).where(Subscription.check_at <= now)
    return (await db.scalars(due.order_by(Subscription.check_at).limit(limit))).all()
