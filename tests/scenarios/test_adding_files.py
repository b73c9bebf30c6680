"""`add`: files that an expert sends become documents."""

import shutil

import pytest
from sqlalchemy import func, select

from bot.chat.protocol import Unreachable
from bot.features.learning.uploads.files import safe_name
from bot.store.uploads import UploadPart
from tests.emulators.platform import until
from tests.operations.helpers import askdesk
from tests.scenarios.test_learning import DOGS, DOGS_ANSWER, with_expert

PETS = {"pets.md": f"# Pets\n\n{DOGS_ANSWER}\n".encode()}


async def parts_kept(company):
    return await company.scalar(select(func.count()).select_from(UploadPart))


async def test_a_file_is_confirmed_cited_replaced_and_removed(company):
    await with_expert(company).start()
    eve, bob = company.eve, company.bob
    assert "only experts and admins" in (await eve.ask("add", files=PETS)).text
    assert "Choose one of: handbook" in (await bob.ask("add finance", files=PETS)).text
    card = await bob.mention("add", files=PETS | {"leave.md": b"# Notes\n\nTea.", "a.exe": b"MZ"})
    for part in ("Every employee", "pets.md (1 KB)", "cannot read a.exe", "docs/leave.md has the"):
        assert part in card.text
    assert DOGS_ANSWER not in (await eve.mention(DOGS)).text
    assert "Only the person" in (await company.ada.click(card, "Add")).toast
    await bob.click(card, "Add")
    assert "I now cite them" in card.text and DOGS_ANSWER in eve.dms[-1].text
    assert DOGS_ANSWER in (await eve.mention(DOGS)).text

    newer = {"PETS.md": PETS["pets.md"].replace(b"Fridays.", b"Fridays and Mondays.")}
    card = await bob.ask("添加 handbook", files=newer)
    assert "全体员工" in card.text and "将替换 Bob" in card.text
    await bob.click(card, "添加")
    assert "and Mondays" in (await eve.mention(DOGS)).text
    folder = company.root / "saved-answers/handbook/added"
    assert {file.name for file in folder.iterdir()} == {"PETS.md", "leave.md"}

    card = await company.ada.ask("added")
    await company.ada.click(card, "Remove 1")
    assert "has been removed" in (await company.ada.click(card, "Remove")).toast
    assert "Fridays" not in (await eve.mention(DOGS)).text and await parts_kept(company) == 1
    trail = [(entry.action, entry.name, entry.subject) for entry in await company.audit()]
    assert trail[1:] == [
        ("added", "Bob", "handbook"),
        ("replaced", "Bob", "handbook"),
        ("removed", "Ada", "handbook"),
    ]


async def test_add_may_follow_its_files_and_offers_other_collections(company):
    company.settings["collections"]["visitors"] = {
        "access": "open",
        "sources": ["v"],
        "guests": True,
    }
    await with_expert(company).start()
    ada = company.ada
    assert "I see no file" in (await ada.ask("add")).text
    assert "add [COLLECTION]" in (await ada.ask("add hanbook")).text
    assert "Helpful" in (await ada.ask("add me to the VPN group")).buttons
    await ada.ask("", files=PETS)
    card = await ada.ask("add this to handbook")
    assert "pets.md" in card.text and "guests" not in card.text
    await ada.click(card, "Use visitors")
    assert "and guests" in card.text
    company.settings["collections"]["visitors"]["guests"] = False
    await company.reload()
    assert "have changed" in (await ada.click(card, "Add")).toast and "guests" not in card.text
    await ada.click(card, "Cancel")
    assert "Nothing was added" in card.text and not await parts_kept(company)


async def test_added_files_are_in_backups_and_unconfirmed_ones_are_erased(one_company, tmp_path):
    company = await with_expert(one_company).start()
    bob = company.bob
    large = {"pets.html": f"<!-- {'padding ' * 300_000}--><p>{DOGS_ANSWER}</p>".encode()}
    await bob.click(await bob.ask("add", files=large), "Add")
    assert await parts_kept(company) == 3

    sent = await bob.send("add", files=PETS)
    await company.settled()
    assert await parts_kept(company) == 4
    await company.emulator.delete(sent)
    await company.settled()
    assert "no longer have" in (await bob.click(bob.dms[-1], "Add")).toast
    await bob.ask("add", files=PETS)
    await company.wait(days=2)
    assert await parts_kept(company) == 3
    await bob.ask("add", files=PETS)
    await askdesk(company.root, "forget", bob.email)
    assert await parts_kept(company) == 3

    await askdesk(company.root, "backup", tmp_path / "backup.zip")
    await company.stop()
    for folder in ("saved-answers", ".askdesk"):
        shutil.rmtree(company.root / folder)
    await askdesk(company.root, "restore", tmp_path / "backup.zip")
    await company.start()
    assert DOGS_ANSWER in (await company.eve.mention(DOGS)).text


async def test_unconfirmed_files_go_with_the_earlier_message_that_brought_them(one_company):
    company = await with_expert(one_company).start()
    for channel in (None, company.general["slack"]):
        sent = await company.bob.send("", channel=channel, mention=False, files=PETS)
        await company.settled()
        await company.bob.ask("add", under=sent if channel else None)
        assert await parts_kept(company)
        await company.emulator.delete(sent)
        await company.settled()
        assert not await parts_kept(company)


@pytest.mark.parametrize("later_audit", ["kept", "lost"])
async def test_a_restore_brings_back_no_removed_file_and_loses_no_later_one(
    one_company, tmp_path, later_audit
):
    company = await with_expert(one_company).start()
    bob = company.bob
    await bob.click(await bob.ask("add", files={"mistake.md": b"Bonuses are cut."}), "Add")
    await askdesk(company.root, "backup", tmp_path / "backup.zip")
    await bob.click(card := await bob.ask("added"), "Remove 1")
    await bob.click(card, "Remove")
    await bob.click(await bob.ask("add", files=PETS), "Add")
    await company.stop()
    if later_audit == "lost":  # As on PostgreSQL, where a restore goes into an empty database.
        shutil.rmtree(company.root / ".askdesk")
    await askdesk(company.root, "restore", tmp_path / "backup.zip")
    await company.start()
    listed = (await bob.ask("added")).text
    assert "pets.md" in listed and "mistake.md" not in listed and await parts_kept(company) == 1
    assert [file.name for file in company.root.glob("saved-answers/*/added/*")] == ["pets.md"]


async def test_among_guests_add_moves_to_the_dm_with_the_threads_files(company):
    bob = with_expert(company).bob
    partners = company.emulator.add_channel("partners", [bob.user, company.vic.user], external=True)
    await company.start()
    sent = await bob.send("", channel=partners, mention=False, files=PETS)
    await bob.ask("add", under=sent)
    assert "pets.md" in bob.dms[-1].text
    assert "handbook" not in company.everything_shown(except_to=[bob])


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../askdesk.md", "askdesk.md"),
        ("C:\\Users\\bob\\~$休假 制度.docx", "休假 制度.docx"),
        (".hidden\u202e\x00\n.md", "hidden .md"),
        ("..", "file"),
        ("a:b?.pdf. ", "a_b_.pdf"),
        ("长" * 200 + ".pdf", "长" * 60 + ".pdf"),
    ],
)
def test_a_name_is_safe_on_any_disk(sent, kept):
    assert safe_name(sent) == kept


async def test_an_add_that_runs_twice_leaves_its_confirmed_card_alone(one_company, monkeypatch):
    company, runs = one_company, []
    await with_expert(company).start()

    async def fail_once_confirmed(services, message):
        runs.append(message)
        if len(runs) == 1:
            card = company.bob.dms[-1]
            await company.emulator.click(company.bob.user, card, "Add")
            await until(lambda: "I now cite them" in card.text, timeout=60)
            raise Unreachable("The job stays in the inbox.")

    monkeypatch.setattr("bot.app.router.note_starter", fail_once_confirmed)
    await company.bob.send("add", files=PETS)
    await until(lambda: len(runs) == 2, timeout=60)
    assert "I now cite them" in company.bob.dms[-1].text
