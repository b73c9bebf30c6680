import time

import pytest

from agent.answering.evidence import location
from knowledge.opening import open_knowledge
from knowledge.sources.library import rereading
from knowledge.sources.slack.addresses import parse_address
from tests.emulators.sources.service import EVERYONE
from tests.emulators.sources.slack import BOT, SlackHistory
from tests.knowledge.sources.conftest import on
from tests.knowledge.sources.helpers import ANN, BOB, FAY, employee

slack = on(SlackHistory)
BY_BOB, BY_THE_BOT = {"user": "UBOB", "bot_id": None}, {"user": BOT, "bot_id": "B0BOT"}


def test_addresses_from_the_browser():
    for url, id in {
        "https://example.slack.com/archives/C024BE91L": "C024BE91L",
        "https://app.slack.com/client/T0HOME/C024BE91L": "C024BE91L",
        "https://example.slack.com/archives/C1/p1780000000000200": "C1/1780000000.000200",
        "https://example.slack.com/archives/C1/p1780000009000300?thread_ts=1780000000.000200": (
            "C1/1780000000.000200"
        ),
    }.items():
        assert parse_address(url).id == id
    assert parse_address("https://api.slack.com/methods") is None


@slack
async def test_a_thread_is_a_document_without_the_bot_and_chatter(site, reader_of):
    site.page_size = 2
    channel = site.top("IT")

    def post(text, *replies, **more):
        opener = site.add(channel, "", text, more=more)
        for reply, fields in replies:
            site.add(opener, "", reply, more=fields)
        return opener

    shared = {"attachments": [{"is_msg_unfurl": True, "text": "from a private channel"}]}
    thread = post(
        "<!here> Which port does the <https://vpn.example.com|VPN page> use, <@UBOB>?",
        ("I could not find that.", BY_THE_BOT),
        ("Nor could I, on second thought.", {"user": BOT}),
        ("+1 :tada:", {}),
        ("443 &amp; 8443\n# not a heading", BY_BOB | shared | {"subtype": "thread_broadcast"}),
    )
    notice = post("周五下午三点机房停电，请提前保存。")
    post("Morning all :wave: <!channel>")
    post("Does anybody know where the projector went?")
    post("<@UFAY> has joined the channel, at long last", subtype="channel_join")
    post("Here is this week's report on questions.", **BY_THE_BOT)
    post(f"<@{BOT}> tell me about annual leave", ("23 days", BY_THE_BOT), ("and sick leave", {}))
    reader = reader_of(open=[channel])
    found = await reader.refresh()
    assert found.keys() == {thread, notice}
    assert (
        found[thread].title == "#it: Which port does the VPN page (https://vpn.example.com) use, ?"
    )
    assert (await reader.text(found[thread])).split("\n\n") == [
        "Ann: here Which port does the VPN page (https://vpn.example.com) use, Bob?",
        "Bob: 443 & 8443\n\\# not a heading",
    ]
    assert await reader.text(found[notice]) == f"Ann: {notice.text}" and notice not in site.fetched
    assert reader.catalog.is_chat(found[thread].source) and not reader.catalog.is_chat("docs/a.md")


@slack
async def test_a_refresh_reads_no_thread_and_a_break_has_each_read_once(
    site, reader_of, monkeypatch
):
    monkeypatch.setattr(rereading, "AT_A_TIME", 3)
    channel = site.top()
    threads = [site.add(channel, "", f"Question {n}") for n in range(4)]
    replies = [site.add(thread, "", "An answer", more=BY_BOB) for thread in threads]
    site.add(channel, "", "A statement that nobody has replied to.")
    reader, began = reader_of(open=[channel]), time.time()
    before = await reader.refresh()

    async def changed():
        nonlocal before
        site.fetched.clear()
        old, before = before, await reader.refresh()
        assert site.fetched == []
        return {thread for thread in threads if before[thread] != old[thread]}

    async def read_again(listening_since):
        site.fetched.clear()
        await reader.catalog.follow_missed(listening_since)
        return [threads.index(thread) for thread in site.fetched]

    late = site.add(threads[0], "", "A correction", more=BY_BOB)
    assert await changed() == {threads[0]}
    site.delete(late)
    assert await changed() == {threads[0]}
    threads[2].more = {"subtype": "tombstone", "text": "This message was deleted."}
    assert await changed() == {threads[2]}
    assert await changed() == set() and await read_again(began) == []

    site.edit(replies[0], "An old answer, edited while nothing listened")
    back = time.time()
    site.fail("replies", 403)
    assert await read_again(back) == []
    site.faults.clear()
    assert await read_again(back) == [3, 2, 1]
    reader = reader_of(open=[channel])  # as after a kill
    assert [await read_again(back) for _ in range(2)] == [[0], []]
    [entry] = (await reader.catalog.scan(remote=False)).entries
    assert "nothing listened" in await reader.text(entry)
    assert await changed() == {threads[0]}

    channel.hidden = True  # the bot is put out of the channel, and so gets no events
    assert await read_again(time.time()) == []
    await reader.catalog.recheck()
    channel.hidden = False
    assert await changed() == set() and await read_again(back) == [3, 2, 1]


@slack
@pytest.mark.parametrize(
    "flag", ["is_ext_shared", "is_pending_ext_shared", "is_mpim", "is_archived"]
)
async def test_a_channel_with_outsiders_or_a_direct_message_is_never_indexed(site, reader_of, flag):
    thread = site.add(channel := site.top(), "", "The allowance is 23 days in each year.")
    reader = reader_of(open=[channel])
    source = (await reader.refresh())[thread].source
    channel.more[flag] = True
    site.calls.clear()
    await reader.catalog.recheck()
    assert reader.catalog.collection_of(source, "open") is None
    reader = reader_of(hr=[channel, "https://example.slack.com/archives/D024BE91L"])
    assert await reader.refresh() == {} and not reader.scan.may_still_exist(source)
    assert len(reader.scan.problems) == 2 and not any("history" in call for call in site.calls)


@slack
async def test_leaving_a_private_channel_holds_at_once(site, reader_of):
    channel = site.top(readers={ANN, BOB})
    thread = site.add(channel, "", "We will buy our rival in the spring.")
    reader = reader_of(source=[channel])
    await reader.refresh()
    channel.readers = {ANN}
    assert await reader.vetoed(thread) == {BOB, FAY}
    site.lacks_scope = {"users.lookupByEmail": "users:read.email"}
    assert "add users:read.email" in (await reader.catalog.diagnose())[-1].problem


@slack
async def test_a_document_outranks_a_thread_that_disagrees(site, workspace_with, root):
    channel = site.top("People")
    leave = site.add(channel, "", "How many days of annual leave do we get?")
    site.add(leave, "", "We get 30 days of annual leave.", more=BY_BOB)
    printer = site.add(channel, "", "How do I unjam the printer on floor 3?")
    site.add(printer, "", "Open tray 2 and pull the green lever.", more=BY_BOB)
    (root / "docs").mkdir()
    (root / "docs/leave.md").write_text(
        "# Time off\n\nUpdated 2025-01-10.\n\n## Entitlement\n\n"
        "Full-time employees are entitled to 23 days of paid annual leave.\n"
    )
    workspace = workspace_with(site.settings, site.secrets, open=["docs", site.address(channel)])
    async with open_knowledge(workspace) as knowledge:
        await knowledge.reindex()
        for judge in (False, True):
            first, second, *_ = (await knowledge.search(leave.text, ["open"], judge=judge)).passages
            assert "23 days" in first.text and not first.superseded
            assert "30 days" in second.text and "overruled by a document" in location(second, "en")
        first = (await knowledge.search("printer is jammed", ["open"], judge=False)).passages[0]
        assert (first.link, first.date) == (site.address(printer), "2026-05-28")
        assert not first.superseded


@slack
@pytest.mark.parametrize("name", ["open", "source"])
async def test_an_event_has_one_old_thread_read_again(site, workspace_with, name):
    channel = site.top(readers=EVERYONE if name == "open" else {ANN})
    thread, other = (site.add(channel, "", f"What is the {x} password?") for x in ("wifi", "safe"))
    reply = site.add(thread, "", "The password is hunter2.", more=BY_BOB)
    site.add(other, "", "Ask at the desk for the password.", more=BY_BOB)
    workspace = workspace_with(site.settings, site.secrets, **{name: [site.address(channel)]})
    async with open_knowledge(workspace) as knowledge:
        await knowledge.reindex()

        async def after_an_event(reader=ANN):
            site.calls.clear()
            site.fetched.clear()
            await knowledge.follow(site.address(thread))
            assert other not in site.fetched and not any("history" in c for c in site.calls)
            found = await knowledge.search("password", [name], judge=False, reader=employee(reader))
            return " ".join(f"{passage.title} {passage.text}" for passage in found.passages)

        site.edit(reply, "The password is on the fridge.")
        assert "fridge" in (text := await after_an_event()) and "hunter2" not in text
        assert ("fridge" in await after_an_event(BOB)) == (name == "open")

        site.edit(reply, "The password is in the drawer.")
        site.fail("replies", 403)
        assert "fridge" in await after_an_event()
        site.faults.clear()
        assert (await knowledge.reindex()).changed == 1

        site.delete(reply)
        assert "wifi" not in (text := await after_an_event()) and "desk" in text
        assert len(await knowledge.readable([name], employee(ANN))) == 1
