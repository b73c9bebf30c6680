"""Retention, `forget`, `backup` and `restore`, on both kinds of database."""

from pathlib import Path

import pytest
from sqlalchemy import func, select

from bot.store.conversations import Contact, Conversation
from bot.store.erasing import personal_tables
from bot.store.jobs import Job
from bot.store.learning import Vote
from bot.store.requests import Request
from bot.store.turns import TurnRecord
from config.errors import SetupError
from tests.emulators.model import repeat_the_first_passage
from tests.operations.helpers import LEAVE, askdesk, count, edit_desk, half_answered, hold_answers
from tests.operations.save_state import lived_in
from tests.scenarios.company import REVENUE
from tests.scenarios.scripts import QUESTION, seeks_finance


def memory_of(company):
    return company.server.desk.services.agent.checkpoints


async def test_retention_spares_what_is_pending_or_granted_and_the_audit(stored):
    company = stored
    company.settings["retention"] = {"conversation_days": 2, "record_days": 3}
    company.settings["approvals"] = {"expire_hours": 24 * 13}
    company.finance["grant_days"] = 30
    pending = await lived_in(company)
    for asker, decide in ((company.bob, "Reject"), (company.gus, "30")):
        await asker.mention(QUESTION)
        card = company.fay.dms[-1]
        clicked = await company.fay.click(card, next(b for b in card.buttons if decide in b))
        if clicked.form:
            await company.fay.submit(clicked.form)
    await company.server.desk.services.agent.remember(
        "fork:left-by-a-crash:0", ["Why?", "Because."]
    )
    audited = len(await company.audit())

    await company.wait(days=2.5)
    await company.wait(hours=2)  # A request is spared while its cards are being updated.
    assert [await count(company, table) for table in (Conversation, Request, Vote)] == [0, 2, 1]
    assert len(await memory_of(company).threads()) == 1
    async with company.server.desk.services.database() as db:
        records = [row for table in personal_tables() for row in await db.execute(table.select())]
    assert await count(company, TurnRecord) and "Zanzibar" not in str(records)
    await company.wait(days=1)
    assert [await count(company, table) for table in (TurnRecord, Vote)] == [0, 0]
    assert len(await company.audit()) == audited
    await company.fay.click(pending, "Approve")
    assert REVENUE in company.eve.dms[-1].text
    last = await company.scalar(select(func.max(Job.created_at)))
    await company.wait(days=41)
    await company.wait(hours=2)
    assert await count(company, Request) == 0
    assert not await company.scalar(select(func.count()).where(Job.created_at <= last))


async def test_forget(stored):
    company = stored
    await lived_in(company)
    company.model.script = repeat_the_first_passage
    await company.eve.ask("subscribe")
    thread = await company.bob.mention("Which Wi-Fi do visitors use?")
    await company.eve.ask("Does it reach Zanzibar?", under=thread)
    await company.bob.ask(LEAVE)
    audited = len(await company.audit())

    assert company.eve.id in await askdesk(company.root, "forget", "Eve@example.com")
    assert await memory_of(company).threads() == {f"slack:dm:{company.bob.user}"}
    assert [await count(company, table) for table in (Conversation, Request, Contact)] == [1, 0, 1]
    async with company.server.desk.services.database() as db:
        rows = [row for table in personal_tables() for row in await db.execute(table.select())]
    assert {row.person for row in rows} == {"bob@example.com", company.bob.id}
    assert [entry.action for entry in await company.audit()][audited:] == ["withdrawn"]
    assert not [f for f in company.root.glob(".askdesk/*.sqlite*") if b"Zanzibar" in f.read_bytes()]

    release = hold_answers(company)
    await half_answered(company, company.bob)
    with pytest.raises(SetupError, match="unfinished"):
        await askdesk(company.root, "forget", company.bob.id)
    release.set()
    await company.settled()
    await askdesk(company.root, "forget", company.bob.id)
    assert await memory_of(company).threads() == set()


async def test_forget_finds_overheard_words_drafts_and_an_earlier_email(one_company):
    company = await one_company.start()
    general = company.general["slack"]
    said = await company.gus.send("Is there leave for Zanzibar?", channel=general, mention=False)
    answer = await company.bob.ask("can you answer this?", under=said)
    await company.ada.ask("Zanzibar counts as leave.", under=answer, mention=False)
    assert "leave for Zanzibar?" in (await company.ada.ask("save", under=answer)).text
    await company.eve.ask("Is Zanzibar far?")
    edit_desk(company, "UPDATE contacts SET key = 'old@example.com' WHERE key = 'eve@example.com'")

    for email in ("gus@example.com", "ada@example.com", "eve@example.com"):
        await askdesk(company.root, "forget", email)
    assert not [f for f in company.root.glob(".askdesk/*.sqlite*") if b"Zanzibar" in f.read_bytes()]
    assert await company.scalar(select(TurnRecord.person)) == "bob@example.com"


async def test_a_backup_taken_while_running_is_restored(stored, request, tmp_path):
    company, archive = stored, tmp_path / "backup.zip"
    card = await lived_in(company)
    release = hold_answers(company)
    reply = await half_answered(company, company.bob)
    await askdesk(company.root, "backup", archive)
    assert archive.stat().st_mode & 0o777 == 0o600
    with pytest.raises(SetupError, match="Stop it first"):
        await askdesk(company.root, "restore", archive)
    release.set()
    await company.settled()
    await askdesk(company.root, "forget", company.eve.id)
    await company.stop()

    if "database" in company.settings:
        with pytest.raises(SetupError, match="empty database"):
            await askdesk(company.root, "restore", archive)
        company.settings["database"] = request.getfixturevalue("postgres").new_database()
        company.write()
    await askdesk(company.root, "restore", archive)
    assert "requested" in (audit := await askdesk(company.root, "audit"))
    assert ("withdrawn" in audit) == ("database" not in company.settings)
    assert "restored" in audit.splitlines()[-1]
    await company.start()
    await company.settled()
    assert [dm for dm in company.bob.dms if "23 days" in dm.text] == [reply]
    assert await count(company, Vote) == 1
    company.model.script = seeks_finance
    await company.eve.ask("And sick leave?")
    assert "Zanzibar" in company.model.prompts[-1].text
    await company.fay.click(card, "Approve")
    assert REVENUE in company.eve.dms[-1].text


async def test_what_is_newer_or_damaged_is_refused_untouched(one_company, tmp_path):
    company, state = one_company, one_company.root / ".askdesk"
    company.write()
    good = await askdesk(company.root, "backup", f"{tmp_path}/nightly/")
    assert Path(good).parent == tmp_path / "nightly"
    edit_desk(company, "UPDATE alembic_version SET version_num = '9999'")
    newer = await askdesk(company.root, "backup", tmp_path / "newer.zip")
    (damaged := tmp_path / "damaged.zip").write_bytes(Path(good).read_bytes()[:-200])
    before = {file: file.read_bytes() for file in state.glob("*.sqlite")}
    with pytest.raises(SetupError, match="newer Askdesk"):
        await company.start()
    for file, why in ((newer, "newer Askdesk"), (damaged, "damaged")):
        with pytest.raises(SetupError, match=why):
            await askdesk(company.root, "restore", file)
    assert {file: file.read_bytes() for file in state.glob("*.sqlite")} == before
