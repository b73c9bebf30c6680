"""From an address that was pasted into the settings, to a citation."""

import asyncio

import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from tests.emulators.sources.confluence import ConfluenceCloud

LEAVE, MOVE = "How long is a sabbatical?", "When does the office move to Harbour Street?"


@pytest.fixture
async def site():
    async with ConfluenceCloud() as site:
        yield site


@pytest.mark.parametrize("company", ["slack"], indirect=True)
async def test_a_confluence_space_is_cited_to_those_who_may_read_each_page(company, site):
    site.groups = {"staff": {"eve@example.com", "bob@example.com"}, "leads": {"eve@example.com"}}
    space = site.top()
    leave = site.add(space, "Sabbaticals", "A sabbatical lasts 12 weeks.")
    plans = site.add(space, "Plans", "For leads.", readers={"leads"})
    site.add(plans, "Relocation", "The office moves to Harbour Street in May.")
    company.settings["collections"]["wiki"] = {"access": "source", "sources": [site.address(space)]}
    company.settings |= site.settings
    company.secrets |= site.secrets

    def quotes(prompt):
        wanted = "sabbatical" if prompt.question == LEAVE else "Harbour"
        found = [f"{text} [{n}]" for n, text in prompt.passages.items() if wanted in text]
        return "\n\n".join(found) or "The documents do not say."

    company.model.script = quotes
    await company.start()
    await company.ada.ask("reindex")
    answer = await company.bob.mention(LEAVE)
    assert "12 weeks" in answer.text and "2026-05-28" in answer.text
    assert site.address(leave) in answer.links
    assert "in May" in (await company.eve.ask(MOVE)).text
    assert "in May" not in (await company.bob.ask(MOVE)).text
    assert "in May" not in (await company.eve.mention(MOVE)).text

    site.fetched.clear()
    site.edit(leave, "A sabbatical lasts 16 weeks.")
    await company.ada.ask("reindex")
    assert site.fetched == [leave]
    assert "16 weeks" in (await company.bob.mention(LEAVE)).text

    site.lacks_scope = "/memberof"
    doctor = await asyncio.to_thread(CliRunner().invoke, app, ["-C", str(company.root), "doctor"])
    assert f"ok    {site.address(space)}: 3 documents (Confluence)" in doctor.stdout
    assert "FIX   Confluence: people and groups" in doctor.stdout
    assert "read:group:confluence" in doctor.stdout


@pytest.mark.parametrize("company", ["slack"], indirect=True)
async def test_edits_and_deletions_in_an_indexed_channel_need_no_reindex(company):
    general = company.general["slack"]
    sources = [f"https://app.slack.com/client/T0HOME/{general}"]
    company.settings["collections"]["chat"] = {"access": "open", "sources": sources}
    await company.start()
    knowledge = company.server.desk.services.knowledge

    async def send(text, **how):
        return await company.bob.send(text, channel=general, mention=False, **how)

    async def indexed():
        await company.settled()
        await knowledge.reindex(remote=False)  # which waits for a run that is under way
        found = await knowledge.search("wifi password", ["chat"], judge=False)
        return " ".join(passage.text for passage in found.passages)

    opener = await send("The guest wifi has a new password from today.")
    reply = await send("It is hunter2.", thread=opener.thread)
    await company.ada.ask("reindex")
    assert "hunter2" in await indexed()
    await company.emulator.edit(reply, "It is on the fridge.")
    assert "fridge" in (text := await indexed()) and "hunter2" not in text
    await company.emulator.delete(reply)
    assert "fridge" not in (text := await indexed()) and "guest wifi" in text
    await company.emulator.delete(opener)
    assert await indexed() == ""
