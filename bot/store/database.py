"""Opens the database, and gives out its sessions and transactions."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import cache, partial
from time import monotonic
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import (
    URL,
    ColumnElement,
    Insert,
    Select,
    TextClause,
    bindparam,
    delete,
    select,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession, create_async_engine

from agent.checkpoints import sqlite_driver
from bot.store.integrity import RESTORE, insist_on_sound
from bot.store.migrating import migrate
from bot.store.outages import STORAGE_ERRORS, means_full
from bot.store.priority_lock import PriorityLock
from bot.store.storage import Storage
from bot.store.table import Table
from bot.store.writer_locks import BESIDE_OTHERS, ONE_FOR_SUBJECT, ONE_WRITER
from config.errors import SetupError
from knowledge.damage import Damaged, means_damage

Session = AsyncSession
P = ParamSpec("P")
Result = TypeVar("Result")
Row = TypeVar("Row", bound=Table)

FULL_SECONDS = 30
"""How long a refused write counts as a full disk. Smaller writes may succeed meanwhile."""


class Database:
    """Await nothing else inside a session: there is one connection, and others wait for it."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._line = PriorityLock()
        self._full_until = 0.0

    @property
    def lately_full(self) -> bool:
        return monotonic() < self._full_until

    def note_failure(self, error: BaseException) -> None:
        if means_full(error):
            self._full_until = monotonic() + FULL_SECONDS

    @asynccontextmanager
    async def __call__(self) -> AsyncIterator[AsyncSession]:
        """A session to read in."""
        async with self._line.turn(), AsyncSession(self._engine, expire_on_commit=False) as db:
            try:
                yield db
            except STORAGE_ERRORS as error:
                self.note_failure(error)
                raise

    async def get(self, table: type[Row], key: object) -> Row | None:
        async with self() as db:
            values = key if isinstance(key, tuple) else (key,)
            named = zip(table.__table__.primary_key, values, strict=True)
            row: Row | None = await db.scalar(_by_key(table), {c.name: v for c, v in named})
        return row

    async def read(
        self,
        query: Callable[Concatenate[Session, P], Awaitable[Result]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Result:
        """Runs one query, in a session of its own."""
        async with self() as db:
            return await query(db, *args, **kwargs)

    def begin(self) -> AbstractAsyncContextManager[Session]:
        """A transaction beside which no other runs, on any replica: what it reads stays true."""
        return self._transaction(ONE_WRITER)

    def begin_shared(self, subject: str = "") -> AbstractAsyncContextManager[Session]:
        """For what every turn writes. It runs beside other replicas' shared transactions.

        It never runs beside `begin`, or beside another about the same subject, such as a lane.
        So change a row that other subjects change too only by a statement that needs no read.
        """
        return self._transaction(ONE_FOR_SUBJECT if subject else BESIDE_OTHERS, subject=subject)

    @asynccontextmanager
    async def _transaction(self, lock: TextClause, **values: str) -> AsyncIterator[Session]:
        async with self() as db:
            if self._engine.dialect.name == "postgresql":
                await db.execute(lock, values)
            yield db
            await db.commit()


@asynccontextmanager
async def open_database(storage: Storage) -> AsyncIterator[Database]:
    url = storage.url(storage.desk_file)
    await asyncio.to_thread(insist_on_sound, storage, only=storage.desk_file)
    try:
        await asyncio.to_thread(migrate, url)
    except DBAPIError as error:
        raise unusable(storage, error) from None
    engine = _engine(url)
    try:
        yield Database(engine)
    except DBAPIError as error:
        if means_damage(error.orig):
            raise unusable(storage, error) from None
        raise
    finally:
        await engine.dispose()


async def set_values(db: Session, table: type[Table], key: object, /, **values: Any) -> None:
    """Change the row with this primary key, if there is one."""
    [column] = table.__table__.primary_key
    await db.execute(update(table).where(column == key).values(values))


async def switch_on(db: Session, table: type[Table], key: object, flag: str) -> bool:
    """True for the one caller who finds that row's flag off."""
    [column] = table.__table__.primary_key
    off = update(table).where(column == key).filter_by(**{flag: False})
    return await db.scalar(off.values({flag: True}).returning(column)) is not None


async def delete_rows(
    db: Session, table: type[Table], /, *which: ColumnElement[bool], **equal: object
) -> None:
    await db.execute(delete(table).filter_by(**equal).where(*which))


async def insert_new(db: AsyncSession, table: type[Table], /, **values: Any) -> bool:
    """Insert a row unless its key is taken. Returns whether it was new."""
    return bool(await insert_all_new(db, table, [values]))


async def put(db: Session, row: Table) -> bool:
    """Like `merge`, but with no read first. Returns whether the row was new."""
    table, [key] = type(row), row.__table__.primary_key
    values = {name: value for name, value in vars(row).items() if name in row.__table__.c}
    if not (new := await insert_new(db, table, **values)):
        await set_values(db, table, values[key.name], **values)
    return new


async def insert_all_new(
    db: AsyncSession, table: type[Table], rows: Sequence[dict[str, Any]]
) -> int:
    """In one statement, and in this order. Returns how many were new."""
    if not rows:
        return 0
    inserted = await db.execute(_insertion(table, db.get_bind().dialect.name), rows)
    return len(inserted.all())


@cache
def _by_key(table: type[Table]) -> Select[Any]:
    """`Session.get` would build it anew each time, which costs more than to run it."""
    return select(table).where(*(c == bindparam(c.name) for c in table.__table__.primary_key))


@cache
def _insertion(table: type[Table], dialect: str) -> Insert:
    statement = insert_into(table, dialect).on_conflict_do_nothing()
    return statement.returning(*table.__table__.primary_key)


def insert_into(table: type[Table], dialect: str) -> sqlite.Insert | postgresql.Insert:
    """One that can be told what to do about a key that is taken."""
    insert = sqlite.insert if dialect == "sqlite" else postgresql.insert
    return insert(Table.metadata.tables[table.__tablename__])


def _engine(url: URL) -> AsyncEngine:
    driver = {}
    if url.drivername == "sqlite":
        url = url.set(drivername="sqlite+aiosqlite")
        driver["async_creator"] = partial(sqlite_driver.connect, str(url.database))
    # Queueing for the one connection is quicker and fairer than queueing for the writer's lock.
    return create_async_engine(
        url, pool_size=1, max_overflow=0, hide_parameters=True, json_serializer=_as_json, **driver
    )


def _as_json(value: object) -> str:
    """Half of a surrogate pair, which a platform's JSON can hold, is not UTF-8."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()


def unusable(storage: Storage, error: DBAPIError) -> SetupError:
    cause = str(error.orig).partition("\n")[0]
    if storage.postgres:
        return SetupError(
            f"database: PostgreSQL cannot be used ({cause}). "
            "Check that it runs, this address, and PGPASSWORD."
        )
    if means_damage(error.orig):
        return Damaged(f"{storage.desk_file} is damaged ({cause}). {RESTORE}")
    return SetupError(
        f"{storage.desk_file} cannot be used ({cause}). "
        "Check that the disk has room, or restore a backup."
    )
