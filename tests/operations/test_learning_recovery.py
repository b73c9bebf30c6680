"""Gaps, saved answers and added files, across kills and the upgrade from the first release."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from zipfile import ZipFile

from sqlalchemy import select

from bot.chat.cards import Button, Card
from bot.chat.events import Place
from bot.store.gaps import Gap
from tests.emulators.platform import until
from tests.operations.helpers import askdesk, edit_desk
from tests.operations.process import Replica
from tests.operations.save_state import SAVED_STATE
from tests.operations.traffic import Traffic
from tests.scenarios import test_gaps
from tests.scenarios.test_adding_files import PETS
from tests.scenarios.test_gaps import DENTAL, told
from tests.scenarios.test_learning import DOGS, with_expert


async def test_a_kill_after_each_click_loses_and_doubles_nothing(one_company):
    company, traffic = one_company, Traffic(one_company)
    eve, bob, slack = with_expert(company).eve, company.bob, company.emulator

    async def card_with(label):
        return (await until(lambda: [dm for dm in bob.dms if label in dm.buttons], timeout=60))[-1]

    async with Replica(company) as server:

        async def killed():
            await server.kill()
            await server.start()
            await slack.attach("")
            await traffic.settled()

        await server.start()
        for question in (DOGS, DENTAL):
            await eve.send(question, channel=company.general["slack"])
        await traffic.settled()
        await bob.send("add", files=PETS)
        await slack.click(bob.user, added := await card_with("Add"), "Add")
        await killed()
        assert "I now cite them" in added.text and len(told(eve)) == 1

        await bob.send("gaps")
        await slack.click(bob.user, gap := await card_with("Open 1"), "Open 1")
        form = (await slack.click(bob.user, gap, "Answer")).form
        await slack.submit(bob.user, form, {"Answer": "Yes, with Molar Mutual."})
        await killed()
        assert len(told(eve)) == 2 and "Molar" in await askdesk(company.root, "search", DENTAL)
    assert edit_desk(company, "SELECT action FROM audit") == [("added",), ("saved",)]


async def test_gaps_are_counted_the_same_on_postgres(one_company, postgres):
    one_company.settings["database"] = postgres.new_database()
    scenario = test_gaps.test_private_questions_are_counted_by_document_and_comments_need_consent
    await scenario(one_company)
    await one_company.wait(hours=2)
    assert await one_company.scalar(select(Gap.checked_at)) > datetime.now(UTC)


async def test_the_first_release_s_comments_answers_jobs_and_buttons_go_on(one_company, tmp_path):
    company, folder = with_expert(one_company), one_company.root / "saved-answers/handbook"
    with ZipFile(SAVED_STATE) as saved:
        desk = saved.extract("desk.sqlite", tmp_path)
    with closing(sqlite3.connect(desk)) as db, db:
        [(made,)] = db.execute("SELECT created_at FROM requests")
        db.execute("UPDATE votes SET helpful = 0, comment = 'It is 25 now'")
        for id in ("edited", "queued"):
            db.execute(
                "INSERT INTO saved_answers (id, state, author, author_name, collection, question,"
                " text, revision, written_at)"
                " VALUES (?, 'saved', ?, 'Bob', 'handbook', ?, ?, 1, ?)",
                [id, company.bob.id, f"Is it {id}?", "As saved.", made],
            )
        db.execute(
            "UPDATE jobs SET kind = 'publish answer', payload = ? WHERE finished_at IS NULL",
            [json.dumps("queued")],
        )
    folder.mkdir(parents=True)
    (folder / "edited.md").write_text("# Is it edited?\n\nBy hand.\n")
    for old in (company.root / ".askdesk").glob("desk.sqlite*"):
        old.unlink()
    shutil.copy(desk, company.root / ".askdesk")
    company.ahead = datetime.fromisoformat(made).replace(tzinfo=UTC) - datetime.now(UTC)
    await company.start()
    await company.settled()
    assert edit_desk(company, "SELECT text FROM comments") == [("It is 25 now",)]
    assert "As saved." in (folder / "queued.md").read_text()
    assert "By hand." in (await company.bob.ask("saved")).text

    old_card = Card(text="Saved answer", buttons=(Button("Retract", "retract answer", "queued.1"),))
    chat = company.server.desk.services.chats["slack"]
    await chat.post(Place.dm("slack", company.bob.user), old_card, "old")
    for _ in ("ask", "confirm"):
        await company.bob.click(company.bob.dms[-1], "Retract")
    assert [file.name for file in folder.iterdir()] == ["edited.md"]
