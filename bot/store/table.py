"""The base of every table, and the column types that they share."""

import pkgutil
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, Self

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    ColumnElement,
    DateTime,
    Dialect,
    MetaData,
    String,
    TypeDecorator,
    cast,
    select,
)
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import DeclarativeBase

import bot.store
from agent.checkpoints.paused import Fork


class Moment(TypeDecorator[datetime]):
    """Stored in UTC, since SQLite keeps no time zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class JsonOf(TypeDecorator[Any]):
    """A typed value, stored as JSON."""

    impl = JSON
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__(none_as_null=True)
        self.kind = kind
        self._adapter = TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.dump_python(value, mode="json")

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_python(value)


class ForkThread(TypeDecorator[Fork]):
    """A fork, stored as the name of its thread."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: Fork | None, dialect: Dialect) -> str | None:
        return value.thread if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> Fork | None:
        return Fork.of_thread(value or "")


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={"ix": "ix_%(column_0_label)s", "uq": "uq_%(column_0_label)s"}
    )
    type_annotation_map = {datetime: Moment, Fork: ForkThread}
    in_order_of: ClassVar[str | None] = None
    """The column by which `having` sorts."""

    @classmethod
    async def having(
        cls, db: AsyncSession, /, *which: ColumnElement[bool], **equal: object
    ) -> Sequence[Self]:
        """The rows that meet these conditions and have these values."""
        rows = select(cls).filter_by(**equal).where(*which).order_by(cls.in_order_of)
        return (await db.scalars(rows)).all()

    @classmethod
    async def containing(cls, db: AsyncSession, column: str, id: str) -> Sequence[Self]:
        """The rows whose fork or list in this column has that id in it."""
        written = cast(cls.__table__.c[column], String)
        return (await db.scalars(select(cls).where(written.contains(id)))).all()


def storable(typed: str) -> str:
    """PostgreSQL takes no NUL, and half of a surrogate pair is not UTF-8."""
    return typed.replace("\0", "").encode(errors="replace").decode().strip()


@cache
def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(bot.store.__path__, "bot.store."):
        import_module(module.name)
    return Table.metadata
