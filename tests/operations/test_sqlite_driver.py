import asyncio
import sqlite3
from contextlib import closing
from unittest.mock import patch

import aiosqlite

from bot.store.counters import count_up, counters
from bot.store.database import open_database
from bot.store.storage import Storage


async def test_a_read_takes_one_trip_to_the_thread(tmp_path):
    trip = aiosqlite.Connection._execute
    async with open_database(Storage(tmp_path)) as database:
        async with database.begin() as db:
            await count_up(db, "calls")
        with patch.object(aiosqlite.Connection, "_execute", autospec=True, side_effect=trip) as spy:
            async with database() as db:
                assert await counters(db, "") == {"calls": 1}
    assert spy.call_count == 1


async def test_a_transaction_cancelled_at_any_point_is_whole_or_absent(tmp_path):
    storage = Storage(tmp_path)
    async with open_database(storage) as database:

        async def write():
            async with database.begin() as db:
                await count_up(db, "a")
                await count_up(db, "b")

        await write()
        for steps in range(60):
            writing = asyncio.create_task(write())
            for _ in range(steps):
                await asyncio.sleep(0)
            writing.cancel()
            await asyncio.wait([writing])
            async with asyncio.timeout(20), database() as db:
                counted = await counters(db, "")
            assert counted["a"] == counted["b"]
        with closing(sqlite3.connect(storage.desk_file)) as other:
            other.execute("BEGIN IMMEDIATE")  # No lock is left behind.
