"""DBOS's schedule, with a tick every second."""

import asyncio
from datetime import UTC, datetime, timedelta

from dbos import DBOS
from sqlalchemy import create_engine, text

from bot.app.front_desk import FrontDesk
from bot.jobs import dispatcher, schedule
from bot.store.storage import Storage
from tests.emulators.platform import until


async def test_ticks_go_on_after_the_clock_has_jumped_back(stored, monkeypatch):
    ticks = []

    async def tick(desk):
        ticks.append(desk)

    monkeypatch.setattr(FrontDesk, "tick", tick)
    monkeypatch.setattr(schedule, "TICK_SECONDS", 1)
    monkeypatch.setattr(dispatcher, "SWEEP_SECONDS", 0.2)
    await stored.start()
    await until(lambda: len(ticks) >= 2)  # The first is the start's own.
    storage = Storage.of(stored.server.desk.services.workspace)
    await stored.stop()

    # As if the clock had been a day fast, and were put right.
    engine = create_engine(storage.url(storage.queue_file))
    table = "dbos.workflow_schedules" if storage.postgres else "workflow_schedules"
    with engine.begin() as db:
        tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
        db.execute(text(f"UPDATE {table} SET last_fired_at = :at"), {"at": tomorrow})
    engine.dispose()
    ticks.clear()
    await stored.start()
    await until(lambda: len(ticks) >= 4)


async def test_ticks_that_have_piled_up_are_run_as_one(one_company, monkeypatch):
    """As after a jump ahead, when DBOS queues every tick that the clock has passed over."""
    ticks = []

    async def tick(desk):
        ticks.append(desk)

    monkeypatch.setattr(FrontDesk, "tick", tick)
    await one_company.start()
    now = datetime.now(UTC)
    piled = await asyncio.to_thread(DBOS.backfill_schedule, "tick", now - timedelta(hours=2), now)
    await until(lambda: len(ticks) > 1)
    assert len(piled) > 200 and not await DBOS.list_workflows_async(status="ENQUEUED")
    assert len(ticks) == 2
