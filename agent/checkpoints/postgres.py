"""Checkpoints in PostgreSQL, where every replica finds them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg import AsyncConnection
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool

from agent.checkpoints.store import Checkpoints

Pool = AsyncConnectionPool[AsyncConnection[DictRow]]

_KEEP_ONLY = """
WITH others AS (
    DELETE FROM checkpoints WHERE thread_id = %(thread)s AND checkpoint_id <> %(kept)s
), writes AS (
    DELETE FROM checkpoint_writes WHERE thread_id = %(thread)s
)
DELETE FROM checkpoint_blobs WHERE thread_id = %(thread)s AND (channel, version) NOT IN (
    SELECT key, value FROM checkpoints, jsonb_each_text(checkpoint -> 'channel_versions')
    WHERE thread_id = %(thread)s AND checkpoint_id = %(kept)s
)
"""
_MAY_SET_UP = "SELECT 1 WHERE pg_try_advisory_lock(hashtext('askdesk checkpoints'))"


class _PostgresCheckpoints(Checkpoints):
    def __init__(self, pool: Pool) -> None:
        self.saver = AsyncPostgresSaver(pool)
        self._pool = pool

    async def threads(self) -> set[str]:
        return {row["thread_id"] for row in await self._run("SELECT thread_id FROM checkpoints")}

    async def latest(self, thread: str) -> str | None:
        [row] = await self._run(
            'SELECT max(checkpoint_id COLLATE "C") FROM checkpoints '
            "WHERE thread_id = %(thread)s AND checkpoint_ns = ''",
            thread=thread,
        )
        return str(row["max"]) if row["max"] else None

    async def keep_only(self, thread: str, checkpoint: str | None) -> None:
        await self._run(_KEEP_ONLY, thread=thread, kept=checkpoint or "")

    async def _run(self, query: str, **values: str) -> list[DictRow]:
        async with self._pool.connection() as connection:
            cursor = await connection.execute(query, values)
            return await cursor.fetchall() if cursor.description else []


@asynccontextmanager
async def open_postgres(url: str) -> AsyncIterator[Checkpoints]:
    options: dict[str, Any] = {"autocommit": True, "row_factory": dict_row, "connect_timeout": 5}
    async with await AsyncConnection[DictRow].connect(url, **options) as connection:
        # Replicas take turns. One that blocked on the lock would stall CREATE INDEX CONCURRENTLY.
        while not await (await connection.execute(_MAY_SET_UP)).fetchone():  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await AsyncPostgresSaver(connection).setup()
    pool: Pool = AsyncConnectionPool(
        url,
        kwargs=options | {"keepalives_idle": 10, "tcp_user_timeout": 20_000},
        min_size=1,
        max_size=4,
        timeout=10,
        reconnect_timeout=5,  # or its pauses grow to minutes, and outlast the outage
        open=False,
    )
    async with pool:
        yield _PostgresCheckpoints(pool)
