"""A Slack channel as a source, from the platform's events to the index."""

import time
from types import SimpleNamespace

import pytest

from bot.app import missed_edits
from tests.knowledge.test_reindex import until


@pytest.mark.parametrize("company", ["slack"], indirect=True)
async def test_edits_are_followed_also_through_a_break_in_listening(company, monkeypatch):
    monkeypatch.setattr(missed_edits, "BEAT_SECONDS", 0.05)
    slack, where = company.emulator, {"channel": company.general["slack"], "mention": False}
    source = f"https://example.slack.com/archives/{where['channel']}"
    company.settings["collections"]["chat"] = {"access": "open", "sources": [source]}
    opener = slack.compose(company.eve.user, "Where do bikes go?", **where)
    reply = slack.compose(company.bob.user, "In the cellar.", thread=opener.thread, **where)

    async def says(words):
        found = await company.server.knowledge.search("bikes", ["chat"], judge=False)
        return any(words in passage.text for passage in found.passages)

    await company.start()
    assert await says("cellar")
    await slack.edit(reply, "In the yard.")
    await until(lambda: says("yard"))

    await company.stop()
    slack.team.channels[where["channel"]].messages[reply.id]["text"] = "On the roof."  # no event
    read, clock = len(slack.calls_to("conversations.replies")), SimpleNamespace(now=time.time())
    monkeypatch.setattr(missed_edits, "time", SimpleNamespace(time=lambda: clock.now))
    await company.start()
    await company.ada.ask("reindex")
    since = await missed_edits._listening_since(services := company.server.desk.services, 240)
    for _ in range(3):  # Slack sends again what it could not deliver for so short a time.
        clock.now += 200
        assert await missed_edits._listening_since(services, 240) == since
    assert await says("yard") and len(slack.calls_to("conversations.replies")) == read

    clock.now += 300
    await until(lambda: says("roof"))
