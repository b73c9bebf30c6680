"""Numbers that replicas share: heartbeats, orders, and the month's calls to a platform."""

from sqlalchemy import select, update
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.database import Session
from bot.store.table import Table


class Counter(Table):
    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[int]


async def count_up(db: Session, name: str, by: int = 1) -> int:
    """Returns the new value."""
    raised = update(Counter).filter_by(name=name).values(value=Counter.value + by)
    if (value := await db.scalar(raised.returning(Counter.value))) is None:
        db.add(Counter(name=name, value=by))
    return value or by


async def counters(db: Session, prefix: str) -> dict[str, int]:
    """By the rest of their names."""
    rows = await db.execute(
        select(Counter.name, Counter.value).where(Counter.name.startswith(prefix))
    )
    return {name.removeprefix(prefix): value for name, value in rows}
