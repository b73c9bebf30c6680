import asyncio
import json
import logging
from datetime import timedelta

import pytest

from bot import logs
from config.workspace import Workspace
from knowledge.opening import open_knowledge
from tests.operations.helpers import LEAVE, askdesk, get
from tests.operations.process import Replica


async def test_metrics_count_messages_and_name_nobody(one_company):
    async def sample(name):
        lines = (await get(one_company, "/metrics"))[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    await one_company.start()
    names = (
        'askdesk_messages_total{outcome="stored",platform="slack"}',
        'askdesk_job_seconds_count{kind="message"}',
    )
    before = [await sample(name) for name in names]
    await one_company.eve.mention(LEAVE)
    await one_company.eve.mention("x" * 12_001)
    assert [await sample(name) for name in names] == [n + 1 for n in before]
    assert await sample("askdesk_jobs_waiting") == 0 and await sample("askdesk_ready") == 4
    assert one_company.eve.user not in (await get(one_company, "/metrics"))[1]


async def test_admins_hear_once_of_a_missing_scope_and_of_a_failing_source(one_company):
    company = one_company
    company.ahead = timedelta(days=15 - company._now().day)  # Well within one month.
    company.emulator.scopes.remove("channels:read")
    company.finance["sources"].append("./unmounted/")
    (company.root / "docs/broken.pdf").write_text("One bad file is not a failing source.")
    for _ in range(2):
        await company.start()
        await company.server.knowledge.reindex()
        await company.eve.mention(LEAVE)
        await company.wait(minutes=1)
        await company.wait(minutes=61)
    scope, source = company.ada.dms
    assert "add channels:read" in scope.text and "finance keeps failing" in source.text.replace(
        "`", ""
    )


async def test_reindex_counts_what_it_skips_for_those_who_may_know(company):
    for name in ("docs/a.svg", "docs/b.SVG", "docs/LICENSE", "finance/c.svg", "finance/d.dwg"):
        (company.root / name).write_text("Not a document")
    await company.start()
    card = (await company.ada.ask("reindex")).text
    assert ".svg × 2, no extension × 1" in card and "dwg" not in card
    assert ".svg × 3" in await askdesk(company.root, "reindex")
    report = json.loads(await askdesk(company.root, "reindex", "--json"))
    assert report["skipped"] == {".svg": 3, "": 1, ".dwg": 1}


@pytest.mark.parametrize("company", ["feishu"], indirect=True)
async def test_the_monthly_budget_of_feishu_calls(company):
    company.settings["feishu"]["monthly_calls"] = 60
    await company.start()
    while len(company.emulator.calls) < 55:
        assert (await company.eve.mention(LEAVE)).streamed and not company.ada.dms
    await company.wait(seconds=1)
    await company.start()
    await company.wait(seconds=1)
    reply = await company.eve.mention(LEAVE)
    assert "23 days" in reply.text and len(reply.versions) == 1
    assert ["of this month's 60 calls" in dm.text for dm in company.ada.dms] == [True]

    await company.wait(days=32)
    assert (await company.eve.mention(LEAVE)).streamed
    company.emulator.fail("quota")
    await company.eve.mention(LEAVE)
    await company.wait(seconds=1)
    assert "quota of API calls is spent" in company.ada.dms[-1].text


def test_log_files_rotate_and_hold_neither_secrets_nor_the_text_of_errors(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "FILE_BYTES", 2000)
    logs.log_to_files(tmp_path, {"SLACK_BOT_TOKEN": "xoxb-123456", "HOME": "/home/askdesk"})
    error = ValueError("What is my salary?")
    for _ in range(200):
        logging.getLogger("library").error("xoxb-123456 in /home/askdesk", exc_info=error)
    logging.root.handlers[-1].close()
    assert len(list(tmp_path.iterdir())) == logs.OLD_FILES + 1
    line = json.loads((tmp_path / "askdesk.log").read_text().splitlines()[-1])
    assert line["message"] == "$SLACK_BOT_TOKEN in /home/askdesk: ValueError\n"
    assert line.keys() == {"time", "level", "turn", "logger", "message"}


async def test_health_checks_answer_while_the_index_opens(one_company):
    async with Replica(one_company) as server:
        async with open_knowledge(Workspace.load(one_company.root)):  # The server waits for it.
            await asyncio.to_thread(server.launch)
            async with asyncio.timeout(60):
                while (await server.get("/healthz"))[0] != 200:
                    await asyncio.sleep(0.05)
            assert await server.get("/readyz") == (503, '{"index": false}')
        await server.ready()
