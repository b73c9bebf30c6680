"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Generic, TypeVar

from sqlalchemy import Select, func, select

from bot.store.database import Session

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    number: int
    """From 1."""
    size: int
    total: int
    """Of the whole list."""

    @property
    def last(self) -> int:
        return max(ceil(self.total / self.size), 1)

    def numbered(self) -> list[tuple[int, Item]]:
        """Each item with its place in the whole list, from 1."""
        return list(enumerate(self.items, (self.number - 1) * self.size + 1))


def page_of(items: Sequence[Item], number: int, size: int) -> Page[Item]:
    """A list may have shrunk since a page was linked to, so one past its end is its last."""
    number = _within(number, size, len(items))
    return Page(items[(number - 1) * size : number * size], number, size, len(items))


async def page_of_rows(db: Session, query: Select[Any], number: int, size: int) -> Page[Any]:
    """As `page_of`, for an ordered query of one table or column."""
    total = await db.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0
    number = _within(number, size, total)
    rows = await db.scalars(query.offset((number - 1) * size).limit(size))
    return Page(rows.all(), number, size, total)


def _within(number: int, size: int, total: int) -> int:
    return max(min(number, ceil(total / size)), 1)
