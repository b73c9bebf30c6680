"""Two replicas' transactions on one PostgreSQL."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import psycopg
import pytest

from bot.jobs.dispatcher import RETRY_AFTER, LaneDispatcher
from bot.jobs.inbox import DESK_QUEUE, Inbox, JobKind, Superseded
from bot.store.citations import citation_counts, count_citations
from bot.store.database import open_database
from bot.store.jobs import admit_jobs, digest, start_oldest_job
from bot.store.storage import Storage

NOW, ORDER, LANE = datetime.now(UTC), JobKind("order", str), digest("shop")


@asynccontextmanager
async def two_replicas(postgres, folder):
    """Their databases, and a way to start a transaction and learn whether it has to wait."""
    storage = Storage(folder, postgres.new_database())
    async with (
        asyncio.timeout(60),
        open_database(storage) as a,
        open_database(storage) as b,
        await psycopg.AsyncConnection.connect(storage.postgres, autocommit=True) as watcher,
    ):

        async def attempt(transaction, work=lambda db: asyncio.sleep(0)):
            async def run():
                async with transaction as db:
                    return await work(db)

            task = asyncio.create_task(run())
            while not task.done():
                if await (
                    await watcher.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
                ).fetchone():
                    return True, task
            return False, task

        yield a, b, attempt


async def test_only_shared_transactions_about_different_subjects_overlap(postgres, tmp_path):
    def begin(database, subject):
        return database.begin() if subject is None else database.begin_shared(subject)

    async with two_replicas(postgres, tmp_path) as (a, b, attempt):
        overlapping = []
        for first in (None, "", "x"):
            for second in (None, "", "x", "y"):
                async with begin(a, first):
                    waited, task = await attempt(begin(b, second))
                await task
                overlapping += [(first, second)] * (not waited)
    assert overlapping == [("", ""), ("", "x"), ("", "y"), ("x", ""), ("x", "y")]


async def test_what_two_replicas_do_at_once_happens_once(postgres, tmp_path):
    async with two_replicas(postgres, tmp_path) as (a, b, attempt):
        inbox = Inbox(a, lambda: NOW)

        async def on_both(work, subject=""):
            async with a.begin_shared(subject) as db:
                first = await work(db)
                _, second = await attempt(b.begin_shared(subject), work)
            return first, await second

        def add(db):
            return inbox.add(db, ORDER, "a laptop", lane="shop", once="order 1")

        def start(db):
            return start_oldest_job(db, LANE)

        assert await on_both(add) == (True, False)
        admitted = await on_both(lambda db: admit_jobs(db, (DESK_QUEUE,), 4, NOW))
        assert admitted == ([(DESK_QUEUE, LANE)], [])
        old, new = await on_both(start, LANE)
        with pytest.raises(Superseded):
            await inbox.note(old, side_effect="place_order")
        async with a.begin_shared(LANE) as db:
            await inbox.finish(db, new)
            _, again = await attempt(b.begin_shared(LANE), start)
        assert await again is None

        await on_both(lambda db: count_citations(db, ["leave.md", "wifi.md"], NOW))
        async with a() as db:
            assert await citation_counts(db) == {"leave.md": 2, "wifi.md": 2}


async def test_a_replica_that_refuses_work_leaves_the_queueing_to_others(tmp_path):
    async def may_start(db):
        return willing

    async def queued():
        await dispatcher._sweep()
        return [lane.id for lane in await dispatcher._admit()]

    async with open_database(Storage(tmp_path)) as database:
        inbox, idle = Inbox(database, lambda: now), SimpleNamespace(active=set, prune=list)
        idle.schedule = SimpleNamespace(mend=list)
        dispatcher = LaneDispatcher(inbox, idle, (DESK_QUEUE,), 4, None, may_start)
        now = NOW
        async with database.begin() as db:
            await inbox.add(db, ORDER, "a laptop", lane="shop")
        for _ in ("new", "left undone"):
            willing = False
            assert await queued() == []
            willing = True
            assert await queued() == [LANE]
            now += 2 * RETRY_AFTER
