"""aiosqlite, with one trip to its thread for each statement in place of four.

On a busy event loop, each trip takes longer than the statement, and others wait for the connection.
The checkpointer and the bot's records both use it.
"""

import sqlite3
from collections.abc import Iterable
from itertools import islice
from typing import Any, Self

import aiosqlite


async def connect(file: str) -> aiosqlite.Connection:
    def opened() -> sqlite3.Connection:
        connection = sqlite3.connect(file, check_same_thread=False)
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA secure_delete=ON")
        return connection

    connection = _Connection(opened, iter_chunk_size=64)
    connection._thread.daemon = True  # Or one that is left open would keep the process alive.
    return await connection


class _Connection(aiosqlite.Connection):
    def cursor(self) -> "_Cursor":  # type: ignore[override]
        return _Cursor(self, self._conn.cursor())

    async def commit(self) -> None:
        if self.in_transaction:
            await super().commit()

    async def rollback(self) -> None:
        if self.in_transaction:
            await super().rollback()


class _Cursor(aiosqlite.Cursor):
    """Runs each statement to its end, which leaves nothing to fetch or to close."""

    async def execute(self, sql: str, parameters: Any = ()) -> Self:
        run = self._cursor.execute
        rows: list[sqlite3.Row] = await self._execute(lambda: run(sql, parameters).fetchall())  # type: ignore[no-untyped-call]
        self._rows = iter(rows)
        return self

    async def fetchone(self) -> sqlite3.Row | None:
        return next(self._rows, None)

    async def fetchmany(self, size: int | None = None) -> Iterable[sqlite3.Row]:
        return list(islice(self._rows, size or self.arraysize))

    async def fetchall(self) -> Iterable[sqlite3.Row]:
        return list(self._rows)

    async def close(self) -> None:
        pass
