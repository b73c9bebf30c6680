"""DBOS's schedule."""

import asyncio
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from dbos import DBOS, DBOSClient
from sqlalchemy import create_engine, text

from bot.app.front_desk import FrontDesk
from bot.desk.settings_in_force import SettingsInForce
from bot.jobs import dispatcher, schedule
from bot.store.storage import Storage
from tests.emulators.platform import until


@pytest.fixture
def ticks(monkeypatch):
    ticks = []

    async def tick(desk):
        ticks.append(desk)

    monkeypatch.setattr(FrontDesk, "tick", tick)
    return ticks


async def test_ticks_go_on_after_the_clock_has_jumped_back(stored, ticks, monkeypatch):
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


async def test_ticks_that_have_piled_up_are_run_as_one(one_company, ticks):
    """As after a jump ahead, when DBOS queues every tick that the clock has passed over."""
    await one_company.start()
    now = datetime.now(UTC)
    piled = await asyncio.to_thread(DBOS.backfill_schedule, "tick", now - timedelta(hours=2), now)
    await until(lambda: len(ticks) > 1)
    assert len(piled) > 200 and not await DBOS.list_workflows_async(status="ENQUEUED")
    assert len(ticks) == 2


async def test_a_tick_that_a_replica_may_not_do_is_offered_again(one_company, ticks, monkeypatch):
    monkeypatch.setattr(dispatcher, "SWEEP_SECONDS", 0.2)
    await one_company.start()
    await asyncio.to_thread(DBOS.pause_schedule, "tick")
    with (
        patch.object(SettingsInForce, "are_ours", return_value=False),
        patch.object(
            DBOSClient, "trigger_schedule", autospec=True, side_effect=DBOSClient.trigger_schedule
        ) as offered,
    ):
        await asyncio.to_thread(DBOS.trigger_schedule, "tick")
        await until(lambda: offered.called)
        assert len(ticks) == 1  # The start's own.
    await until(lambda: len(ticks) == 2)
