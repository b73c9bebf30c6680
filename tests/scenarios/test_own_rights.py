"""A collection with `access: source`, as people meet it."""

import sqlite3
from contextlib import closing

import pytest

from knowledge.permissions.readers import EVERY_EMPLOYEE, UNKNOWN, Readers
from tests.console.client import Browsers
from tests.knowledge.wiki import SITE, Page, Wiki
from tests.scenarios.test_helpdesk import latest
from tests.scenarios.test_reports import BRUSH, started

SECRET = "CANARY-3301"
MOVE, PARKING = "When does the office move to Harbour Street?", "What does a parking space cost?"
BY_DM, AFRESH = "Ask by DM, with my access", "started this conversation afresh"
LEADS = Readers.of(["leads"])
on_one_platform = pytest.mark.parametrize("company", ["slack"], indirect=True)


@pytest.fixture
def wiki(company, monkeypatch):
    wiki = Wiki()
    wiki.pages = {
        "parking.md": Page("# Parking\n\nA parking space costs 20 dollars a month.\n"),
        "relocation.md": Page(
            f"# Relocation\n\nThe office moves to Harbour Street in May ({SECRET}).\n", LEADS
        ),
    }
    wiki.groups = {"eve@example.com": {"leads"}, "vic@example.com": {"leads"}}
    monkeypatch.setattr("knowledge.sharing.owner.Catalog", wiki.catalog)
    company.settings["collections"]["wiki"] = {"access": "source", "sources": [SITE]}
    company.model.script = quotes_the_wiki
    return wiki


def quotes_the_wiki(prompt):
    wanted = {MOVE: "Harbour", PARKING: "parking space"}.get(prompt.question, "nothing at all")
    found = [f"{text} [{n}]" for n, text in prompt.passages.items() if wanted in text]
    return "\n\n".join(found) or "The documents do not say."


async def start(company):
    await company.start()
    return await company.ada.ask("reindex")


async def test_a_channel_gets_what_everyone_may_read_and_a_button_for_the_rest(company, wiki):
    await start(company)
    eve, bob = company.eve, company.bob
    found, missed = await eve.mention(PARKING), await eve.mention(MOVE)
    assert "20 dollars" in found.text
    assert "do not say" in missed.text
    assert BY_DM in found.buttons
    assert BY_DM not in (await eve.mention("thanks!")).buttons

    assert "Only the person who asked" in (await bob.click(missed, BY_DM)).toast
    await eve.click(missed, BY_DM)
    await eve.click(missed, BY_DM)
    [answer] = [dm for dm in eve.dms if SECRET in dm.text]
    assert MOVE in answer.text
    assert "Your access was recorded" in answer.text
    assert BY_DM not in answer.buttons

    await bob.click(await bob.mention(MOVE), BY_DM)
    assert "do not say" in bob.dms[-1].text
    await company.vic.ask(MOVE)
    await company.vic.ask(PARKING)
    assert "20 dollars" not in "".join(dm.text for dm in company.vic.dms)
    assert SECRET not in company.everything_shown(except_to=[eve])
    [read] = [entry for entry in await company.audit() if entry.action == "read"]
    assert (read.subject, read.documents) == ("wiki", (f"{SITE}/relocation.md",))

    with closing(sqlite3.connect(company.root / ".askdesk/desk.sqlite")) as db:
        rows = [row for row in db.iterdump() if "Relocation" in row or "relocation.md" in row]
    assert {row.split('"')[1] for row in rows} == {"audit", "conversations"}

    async with Browsers() as browsers:
        ada = await browsers.signed_in(company.ada)
        for account, counts in ((eve, (2, 1)), (bob, (1, 0))):
            rights = await ada.get("/access/person", person=account.email)
            assert (
                "Documents: {}, of which not for every employee: {}.".format(*counts) in rights.text
            )


@on_one_platform
async def test_old_answers_and_follow_ups_are_hidden_once_their_page_is_limited(company, wiki):
    company.settings["collections"]["handbook"]["experts"] = ["gus@example.com"]
    await start(company)
    thread = await company.bob.mention(PARKING)
    await company.bob.click(thread, "Not helpful")
    await company.bob.click(latest(company, "Ask a person"), "Ask a person")
    await company.bob.click(latest(company, "Send"), "Send")
    card = company.gus.dms[-1]
    assert "20 dollars" in card.text and "parking.md" in card.text
    async with Browsers() as browsers:
        ada = await browsers.signed_in(company.ada)
        page = await ada.get("/knowledge/document", source=f"{SITE}/parking.md")
        await page.press("Exclude")  # So the follow-up has it only from its conversation.
        company.model.script = lambda prompt: "As I said, parking is **20 dollars**."
        await company.bob.ask("How many days of annual leave do I get?", under=thread)
        gap = await (await (await ada.get("/questions")).press("Refresh")).follow("annual leave")
        assert gap.texts(".quote strong") == ["20 dollars"] and "parking.md" not in gap.html
        wiki.pages["parking.md"].readers = LEADS
        await company.ada.ask("reindex")
        gap = await ada.get(gap.url)
        assert "annual leave" in gap.text and "20 dollars" not in gap.html
        question = await (await ada.get("/helpdesk")).follow(PARKING)
    await company.gus.click(card, "Claim")
    for shown in (question.html, card.text):
        assert PARKING in shown and "20 dollars" not in shown and "parking.md" not in shown


async def test_the_button_takes_the_thread_along_but_no_deleted_question(company, wiki):
    await start(company)
    eve, general = company.eve, company.general[company.platform]
    sent = await company.bob.send(MOVE, channel=general, mention=False)
    await eve.click(await eve.ask("can you answer this?", under=sent), BY_DM)
    assert f"Bob: {MOVE}" in company.model.prompts[-1].text
    assert SECRET in company.model.prompts[-1].text

    sent = await company.gus.send(MOVE, channel=general)
    await company.settled()
    answer = company.emulator.shown[-1]
    await company.emulator.delete(sent)
    await company.settled()
    assert "has ended" in (await company.gus.click(answer, BY_DM)).toast
    assert not company.gus.dms


@on_one_platform
async def test_a_conversation_is_restricted_only_by_what_it_used_and_ends_with_the_right(
    company, wiki
):
    await start(company)
    eve, model = company.eve, company.model
    assert "Restricted" not in (await eve.ask(PARKING)).text
    assert SECRET not in model.prompts[-1].text
    await eve.ask(MOVE)
    assert "Restricted" in (await eve.ask("And the rent?")).text
    wiki.denied.add(("relocation.md", eve.email))
    assert AFRESH in (await eve.ask("Say that again?")).text
    assert SECRET not in model.prompts[-1].text

    wiki.denied.clear()
    await eve.click(await eve.mention(PARKING), BY_DM)
    assert SECRET in model.prompts[-1].text  # She asked for all that she may read.

    thread = await company.bob.mention(PARKING)
    calls = len(model.prompts)
    assert "20 dollars" in (await company.fay.mention(PARKING)).text
    assert len(model.prompts) == calls  # from the cache
    wiki.pages["parking.md"].readers = LEADS
    await company.ada.ask("reindex")
    assert "20 dollars" not in (await company.gus.mention(PARKING)).text
    assert AFRESH in (await company.bob.ask("And for a year?", under=thread)).text
    assert "20 dollars" not in model.prompts[-1].text


@on_one_platform
async def test_quoting_with_no_model_follows_the_same_rights(company, wiki):
    del company.settings["model"]
    await start(company)
    await company.eve.click(await company.eve.mention(MOVE), BY_DM)
    await company.bob.ask(MOVE)
    assert SECRET in company.eve.dms[-1].text
    assert SECRET not in company.everything_shown(except_to=[company.eve])


@on_one_platform
async def test_a_reports_advice_comes_from_what_every_employee_may_read(company, wiki):
    page = wiki.pages["brush.md"] = Page(BRUSH, LEADS)
    await started(company)
    for page.readers, advised in ((LEADS, False), (EVERY_EMPLOYEE, True)):
        await company.ada.ask("reindex")
        assert ("Replace your side brush" in (await company.eve.ask("report")).text) == advised


@on_one_platform
async def test_admins_learn_how_many_are_hidden_or_unreadable_but_not_which(company, wiki, caplog):
    wiki.pages["relocation.md"].readers = UNKNOWN
    wiki.pages["layoffs.pdf"] = Page("This is no PDF.", LEADS)
    await start(company)
    await company.wait(hours=0.1)
    [alert] = [dm for dm in company.ada.dms if "cannot confirm who may read" in dm.text]
    assert "documents: 1" in alert.text
    told = (company.everything_shown() + caplog.text).lower()
    assert "relocation" not in told
    assert "layoffs" not in told
