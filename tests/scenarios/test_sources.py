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
