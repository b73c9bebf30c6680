"""The machine's clock is wrong, while the platforms' is right."""

import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from slack_sdk import signature
from sqlalchemy import select

from bot.desk import clock
from bot.desk.clock import SETTLE_SECONDS, Clock
from bot.store.conversations import Conversation
from bot.store.requests import Request
from knowledge.clients import platform_time
from tests.emulators.slack import SlackEmulator
from tests.operations.helpers import LEAVE, count
from tests.operations.save_state import lived_in
from tests.scenarios.company import company_on

YEARS = timedelta(days=730)


@pytest.fixture
def machine(monkeypatch):
    """Set its `error`, or let `passed` seconds go by."""
    machine = SimpleNamespace(error=timedelta(), passed=0)

    def machine_time():
        return datetime.now(UTC) + timedelta(seconds=machine.passed) + machine.error

    monkeypatch.setattr(clock, "machine_time", machine_time)
    monkeypatch.setattr(platform_time, "steady", lambda: time.monotonic() + machine.passed)
    monkeypatch.setattr(platform_time, "_ahead_of_steady", None)
    return machine


def told(company):
    return [dm.text for dm in company.ada.dms if "clock" in dm.text or "时钟" in dm.text]


@pytest.mark.parametrize("company", ["slack", "feishu"], indirect=True)
async def test_a_clock_that_is_two_hours_fast_from_the_start(company, machine):
    company._now, machine.error = None, timedelta(hours=2)
    company.settings["limits"]["stale_minutes"] = 60
    await company.start()
    assert "23 days" in (await company.eve.ask(LEAVE)).text
    await company.wait()
    assert ["+2.00" in text for text in told(company)] == [True]


async def test_slack_s_signed_requests_are_judged_by_slack_s_clock(root, monkeypatch):
    monkeypatch.setattr(signature, "time", lambda: time.time() + 7200)
    async with company_on(root, SlackEmulator("http")) as company:
        await company.start()
        assert "23 days" in (await company.eve.ask(LEAVE)).text


async def test_a_jump_erases_and_expires_nothing_even_across_a_restart(one_company, machine):
    company, company._now = one_company, None
    await lived_in(company)
    conversations = await count(company, Conversation)
    machine.error = YEARS
    await company.wait()
    assert len(told(company)) == 1
    await company.start()
    await company.wait()
    machine.error = timedelta()
    await company.wait()
    assert await count(company, Conversation) == conversations > 0
    assert await company.scalar(select(Request.state)) == "pending"
    assert max(entry.at for entry in await company.audit()) <= datetime.now(UTC)


def test_with_no_platform_to_ask_a_jump_is_believed_only_if_it_lasts(machine):
    def believed_ahead():
        return round((ours.now() - datetime.now(UTC)) / timedelta(days=1))

    ours = Clock()
    for error in (YEARS, timedelta(), -YEARS, timedelta(), YEARS):
        machine.error, ours.error = error, None
        assert believed_ahead() == 0 and bool(ours.error) == bool(error)
        machine.passed += SETTLE_SECONDS * 0.6
    assert believed_ahead() == 0
    machine.passed += SETTLE_SECONDS * 0.6
    assert believed_ahead() == 730


def test_downtime_counts_once_a_platform_confirms_it(machine):
    stopped = datetime.now(UTC) - timedelta(days=100)
    ours = Clock(stopped)
    for headers in ({}, {"Date": "soon"}):
        platform_time.note(headers)
        assert ours.now() - stopped < timedelta(hours=1)
    platform_time.note({"Date": f"{datetime.now(UTC):%a, %d %b %Y %H:%M:%S} GMT"})
    assert ours.now() - stopped >= timedelta(days=100) and ours.error is None
