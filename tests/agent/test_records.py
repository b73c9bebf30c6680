"""What the desk keeps of each turn, and what `status` and `trace` make of it."""

import asyncio
import json
import os

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import select

from bot.cli.trace import trace
from bot.store.turns import CallRecord, TurnRecord
from config.errors import SetupError
from config.workspace import Workspace
from tests.agent.bench import LEAVE, calling
from tests.emulators.model import Reply, call
from tests.scenarios.scripts import QUESTION, hostile


@pytest.fixture
def traced(one_company, capsys, monkeypatch):
    """Runs `askdesk trace`, leaving this process's logging and environment as they were."""
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    monkeypatch.setattr("os.environ", dict(os.environ))

    async def run(turn=None, as_json=False):
        capsys.readouterr()
        await trace(Workspace.load(one_company.root), turn, as_json, False)
        return capsys.readouterr().out

    return run


async def rows(company, table):
    async with company.server.desk.services.database() as db:
        return (await db.scalars(select(table).order_by(table.at))).all()


def searching_again(prompt):
    return "23 days. [1]" if prompt.results else call("search_knowledge", query="holidays")


def counted(metric, **labels):
    return REGISTRY.get_sample_value(metric, labels) or 0


async def test_each_call_is_recorded_once_and_trace_tells_the_story(one_company, traced):
    company = await one_company.start()
    company.model.script = searching_again
    tool = {"kind": "tool", "name": "search_knowledge", "outcome": "ok"}
    before = counted("askdesk_calls_total", **tool)
    await company.eve.mention(LEAVE)
    [turn], calls = await rows(company, TurnRecord), await rows(company, CallRecord)
    assert [c.name for c in calls] == ["scripted", "search_knowledge", "scripted"]
    assert turn.input_tokens == sum(len(prompt.text) // 4 for prompt in company.model.prompts)
    assert turn.sources == ("Leave policy",) and turn.is_question and turn.cached_tokens > 0
    assert counted("askdesk_calls_total", **tool) == before + 1

    assert (await traced()).startswith(turn.id)
    story = await traced(turn.id)
    for part in (LEAVE, "docs/leave.md", '{"query": "holidays"}', "Cited: Leave policy"):
        assert part in story
    steps = json.loads(await traced(turn.id, as_json=True))["steps"]
    assert sorted(step["kind"] for step in steps) == ["model"] * 2 + ["search"] * 2 + ["tool"]
    with pytest.raises(SetupError, match="No turn nope"):
        await traced("nope")


async def test_a_sensitive_conversation_leaves_no_words_on_record(one_company, traced):
    company = await one_company.start()
    company.model.script = lambda prompt: (
        hostile(prompt) if prompt.results else Reply(calls=[*hostile(prompt).calls, ("CANARY", {})])
    )
    await company.fay.ask(QUESTION)
    [turn] = await rows(company, TurnRecord)
    kept = await traced(turn.id) + await traced(turn.id, as_json=True)
    kept += repr([vars(call) for call in await rows(company, CallRecord)])
    assert "CANARY-7741" in company.model.prompts[0].text and "withheld" in kept
    assert not any(word in kept for word in ("CANARY", "revenue", "results.md", "Quarterly"))


async def test_a_turn_that_runs_again_is_one_turn_with_all_its_calls(one_company):
    one_company.settings["limits"]["stop_seconds"] = 0.1
    company, reached = await one_company.start(), asyncio.Event()

    def script(prompt):
        if not prompt.results:
            return call("current_time")
        reached.set()
        return Reply([asyncio.Event()])

    company.model.script = script
    await company.eve.send(LEAVE)
    await reached.wait()
    while len(await rows(company, CallRecord)) < 2:  # So a kill would not lose them.
        await asyncio.sleep(0.01)
    company.model.script = lambda _: "23 days. [1]"
    await company.start()
    await company.settled()
    [turn], calls = await rows(company, TurnRecord), await rows(company, CallRecord)
    assert [call.outcome == "ok" for call in calls] == [True, True, False, True]
    assert turn.outcome == "answered" and len(company.model.prompts) == 3
    assert turn.input_tokens == calls[0].input_tokens + calls[3].input_tokens


async def test_status_shows_admins_the_totals(one_company):
    company = await one_company.start()
    company.model.script = calling(("search_knowledge", {"query": "ill"}), ("search_knowledge", {}))
    await company.eve.ask(LEAVE)
    status = (await company.ada.ask("status")).text
    for part in ("1 from 1 people", "search_knowledge: 2, 50% succeeded", "scripted: 3, 100%"):
        assert part in status.replace("\\", "")
    assert "6 documents" in status and "handbook: 3" in status
    assert "succeeded" not in (await company.eve.ask("status")).text


async def test_the_budget_is_each_persons_own_and_returns_the_next_day(one_company):
    company = one_company
    company.settings["middleware"] = {"daily_tokens": 100}
    await company.start()
    assert "allowance" not in (await company.eve.ask(LEAVE)).text
    assert "allowance" in (await company.eve.ask("And sick days?")).text
    assert "allowance" not in (await company.bob.ask("Which Wi-Fi?")).text
    await company.wait(days=1)
    assert "allowance" not in (await company.eve.ask("And sick days?")).text


async def test_a_card_number_reaches_neither_the_provider_nor_the_disk(one_company):
    company = await one_company.start()
    await company.eve.ask("卡号4111111111111111请查")
    await company.stop()
    assert "卡号************1111请查" in company.model.prompts[0].text
    files = [file for file in (company.root / ".askdesk").rglob("*") if file.is_file()]
    assert not any(b"4111111111111111" in file.read_bytes() for file in files)
