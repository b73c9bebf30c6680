"""The command line, as a subprocess."""

import asyncio
import csv
import io
import json
import signal
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp
import pytest
import yaml
from sqlalchemy import delete, update
from sqlalchemy.exc import DBAPIError

from bot.store.audit import AuditEntry
from config.workspace import Workspace
from tests.emulators.platform import until
from tests.scenarios.company import REVENUE, Account
from tests.scenarios.scripts import QUESTION, asked
from tests.speedups.processes import PYTHON

LEAVE = "How many days of annual leave do I get?"


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


async def askdesk(root, *arguments):
    ran = await PYTHON.run("-m", "bot", "-C", root, *arguments)
    assert b"Traceback" not in ran.stderr, ran.stderr.decode()
    return Ran(ran.returncode, ran.stdout.decode(), ran.stderr.decode())


@asynccontextmanager
async def running(root, *arguments):
    """In a new interpreter, which has nothing loaded beforehand."""
    command = [sys.executable, "-m", "bot", "-C", str(root), *map(str, arguments)]
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(*command, **pipes)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.send_signal(signal.SIGTERM)
        _, err = await process.communicate()
    assert process.returncode == 0, err.decode()


async def test_init_then_ask_builds_the_index_and_quotes(tmp_path):
    assert (await askdesk(tmp_path, "init", "new")).code == 0
    assert "would be overwritten" in (await askdesk(tmp_path, "init", "new")).err
    [line] = (await askdesk(tmp_path / "new", "ask", "--json", "What does error E04 mean?")).lines
    assert "E04" in line["answer"] and "[1]" in line["answer"]
    assert line["sources"][0]["source"] == "docs/support/error-codes.md"
    assert (tmp_path / "new/.askdesk").stat().st_mode & 0o777 == 0o700


async def test_search_answers_a_batch_from_the_open_collections_only(root):
    history = [
        {"role": "user", "text": "Do employees get sick days?"},
        {"role": "assistant", "text": "Yes."},
    ]
    batch = [
        {"id": 7, "question": "How many?", "history": history},
        {"id": "b", "question": QUESTION},
    ]
    (root / "batch.jsonl").write_text("\n".join(map(json.dumps, batch)))
    ran = await askdesk(root, "search", "--batch", "batch.jsonl", "-k", 1)
    follow_up, restricted = ran.lines
    [passage] = follow_up["passages"]
    assert follow_up["id"] == 7 and "12 paid sick days" in passage["text"]
    assert (passage["source"], passage["title"]) == ("docs/leave.md", "Leave policy")
    assert not restricted["found"] and "CANARY" not in ran.out


async def test_reindex_names_what_it_cannot_read_and_a_dry_run_changes_nothing(root):
    (root / "docs/broken.pdf").write_bytes(b"%PDF-1.7 nonsense")
    (root / "finance/plan.md").write_text("# Plan\n\nGrow.")
    dry = await askdesk(root, "reindex", "--dry-run")
    assert "finance: 1 would become readable by fay@example.com" in dry.out
    assert "finance/plan.md" in dry.out and "docs/leave.md" not in dry.out
    [report] = (await askdesk(root, "reindex", "--json")).lines
    [problem] = report.pop("problems")
    assert report == {"added": 1, "changed": 0, "removed": 0, "unchanged": 6, "skipped": {}}
    assert problem.keys() == {"source", "reason"} and problem["source"] == "docs/broken.pdf"


async def test_reindex_fails_when_a_whole_folder_is_gone(root):
    (root / "docs").rename(root / "unmounted")
    ran = await askdesk(root, "reindex", "--json")
    assert ran.code == 1 and "docs is not up to date" in ran.err
    assert json.loads(ran.out)["removed"] == 0


@pytest.mark.parametrize("name", ["desk", "checkpoints"])
async def test_a_damaged_database_is_explained(root, name):
    await askdesk(root, "forget", "eve@example.com")
    assert (await askdesk(root, "backup", "2027.01/")).out.startswith(f"{root}/2027.01/askdesk-")
    (root / f".askdesk/{name}.sqlite").write_text("damaged " * 1000)
    for command in ("doctor", "backup"):
        ran = await askdesk(root, command)
        assert ran.code == 1 and "`askdesk restore`" in ran.out + ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_secrets_are_read_as_any_editor_saves_them(root, encoding):
    (root / ".env").write_bytes("# 飞书凭证\r\nFEISHU_APP_ID=cli_a\r\n".encode(encoding))
    assert Workspace.load(root).secrets["FEISHU_APP_ID"] == "cli_a"
    (root / ".env").write_bytes(b"")
    assert "FEISHU_APP_ID" not in Workspace.load(root).secrets


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        (None, "askdesk init"),
        ("", "collections"),
        (
            "collections: {a: {acess: open, sources: [docs]}}",
            "collections.a.acess: no such setting; did you mean access?",
        ),
        ("collections:\n a:\n  access: restricted\n  access: open", "line 4: access is set twice"),
        (
            "collections: {a: {access: open, sources: [docs], approvers: [a@example.com]}}",
            "access: restricted",
        ),
        ("admins: [Ada]\ncollections: {a: {access: open, sources: [docs]}}", "write an email"),
    ],
)
async def test_wrong_settings_are_named_with_their_fix(tmp_path, settings, fix):
    if settings is not None:
        (tmp_path / "askdesk.yaml").write_text(settings)
    ran = await askdesk(tmp_path, "manifest", "slack")
    assert ran.code == 1 and fix in ran.err and not ran.out


async def test_manifests(root):
    slack = yaml.safe_load((await askdesk(root, "manifest", "slack")).out)
    assert "app_mentions:read" in slack["oauth_config"]["scopes"]["bot"]
    assert "im:message:send_as_bot" in (await askdesk(root, "manifest", "feishu")).out


@pytest.mark.parametrize("secret", ["SLACK_BOT_TOKEN", "FEISHU_APP_SECRET", "OPENAI_API_KEY"])
async def test_a_wrong_secret_stops_the_start_and_is_named(both, secret):
    both.settings["http"] = {"port": 0}
    both.secrets[secret] += "-wrong"
    both.write()
    ran = await askdesk(both.root, "serve")
    assert ran.code == 1 and secret in ran.err and "-wrong" not in ran.err


async def test_serve_answers_on_both_platforms_while_the_command_line_works(both, unused_tcp_port):
    both.settings["http"] = {"port": unused_tcp_port}
    both.write()
    url = f"http://127.0.0.1:{unused_tcp_port}"
    async with running(both.root, "serve"), aiohttp.ClientSession() as http:
        for platform, emulator in both.emulators.items():
            await emulator.attach(url)
            await both.on[platform]["eve"].send(LEAVE)
            await until(lambda: any("Helpful" in s.buttons for s in emulator.shown), 60)  # noqa: B023
            assert "23 days" in emulator.shown[0].text
        assert (await http.get(f"{url}/readyz")).status == 200
        (both.root / "docs/parking.md").write_text("# Parking\n\nCars park on level B2.")
        assert (await askdesk(both.root, "reindex", "--json")).lines[0]["added"] == 1
        assert "level B2" in (await askdesk(both.root, "ask", "Where do cars park?")).out


async def test_doctor_lists_whom_it_cannot_match_and_sends_test_cards(both):
    both.finance["approvers"].append("nobody@example.com")
    await both.start()
    ran = await askdesk(both.root, "doctor", "--send-test")
    [problem] = [line for line in ran.out.splitlines() if line.startswith("FIX")]
    assert ran.code == 1 and "collections.finance.approvers: nobody@example.com" in problem
    assert "Model openai:scripted" in ran.out and "Collection finance: 2 documents" in ran.out
    for fay in (both.fay, both.on["feishu"]["fay"]):
        [card] = fay.dms
        await fay.click(card, card.buttons[0])
        assert "It works" in card.text or "测试成功" in card.text


async def test_audit_exports_no_text_and_no_formula(one_company):
    company = one_company
    joker = Account(company, company.emulator, "=HYPERLINK(1)", email="joker@example.com")
    _, card = await asked(company)
    await company.fay.click(card, "Approve")
    await joker.ask("request finance budget")
    released = await askdesk(
        company.root, "audit", "--json", "--action", "released", "--person", "EVE@example.com"
    )
    assert [line["documents"][0] for line in released.lines] == ["finance/results.md"]
    sheet = (await askdesk(company.root, "audit", "--csv")).out
    rows = list(csv.DictReader(io.StringIO(sheet.lstrip("\ufeff"))))
    assert [row["name"] for row in rows] == ["Eve", "Fay", "Eve", "'=HYPERLINK(1)"]
    assert REVENUE not in sheet and QUESTION not in sheet
    for change in (delete(AuditEntry), update(AuditEntry).values(name="")):
        with pytest.raises(DBAPIError, match="append-only"):
            await company.scalar(change)
