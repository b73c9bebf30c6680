"""One final reply, whatever fails on the way."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select, text

from bot.jobs.inbox import Inbox, JobKind, Superseded
from bot.store.database import open_database
from bot.store.jobs import MOST_FAILURES, Job, digest, start_oldest_job
from bot.store.storage import Storage
from tests.emulators.model import DIE, Reply
from tests.emulators.platform import until
from tests.emulators.slack.delivery import NotAcknowledged
from tests.knowledge.qdrant_server import qdrant_server
from tests.operations.helpers import LEAVE, edit_desk, get, half_answered, hold_answers
from tests.operations.traffic import Traffic


async def cut_off_halfway(company, **where):
    company.settings["limits"]["stop_seconds"] = 0
    release = hold_answers(company)
    await company.start()
    reply = await half_answered(company, company.eve, **where)
    await company.stop()
    release.set()
    return reply


@pytest.mark.parametrize("company", ["slack", "feishu"], indirect=True)
@pytest.mark.parametrize(("streams", "in_channel"), [(True, False), (False, True)])
async def test_a_reply_that_went_out_unrecorded_is_found_again(company, streams, in_channel):
    if not streams:
        company.emulator.refuse("stream")
    channel = company.general[company.platform] if in_channel else None
    reply = await cut_off_halfway(company, channel=channel)
    assert reply.streaming == streams
    edit_desk(company, "UPDATE jobs SET replies = '[]'")
    await company.start()
    await company.settled()
    [final] = [s for s in company.emulator.shown if "You get" in s.text]
    # On Feishu, a stream whose id is lost can only be recalled.
    assert reply.deleted if streams and company.platform == "feishu" else final is reply
    assert "23 days" in final.text and not any(s.streaming for s in company.emulator.shown)


async def test_the_welcome_is_stored_before_the_first_answer_ends(one_company):
    one_company.settings["welcome"] = True
    await cut_off_halfway(one_company)
    waiting = "SELECT kind FROM jobs WHERE finished_at IS NULL ORDER BY number"
    assert edit_desk(one_company, waiting) == [("message",), ("notice",)]
    await one_company.start()
    await one_company.settled()
    assert ["Questions to try" in dm.text for dm in one_company.eve.dms] == [False, True]


async def test_a_message_that_keeps_crashing_the_bot_is_given_up_in_words(one_company):
    reply = await cut_off_halfway(one_company)
    edit_desk(one_company, f"UPDATE jobs SET attempts = {MOST_FAILURES}")
    await one_company.start()
    await one_company.settled()
    assert "went wrong" in reply.text and not reply.streaming


@pytest.mark.parametrize("days", [1, 30])
async def test_a_reply_cut_off_by_long_downtime_ends_in_an_apology(one_company, days):
    reply = await cut_off_halfway(one_company)
    one_company.settings["limits"]["stale_minutes"] = 60
    one_company.ahead = timedelta(days=days)
    await one_company.start()
    await one_company.settled()
    assert "offline" in reply.text and not reply.streaming


async def test_stale_questions_get_one_apology_a_person(one_company):
    company = one_company
    company.settings["limits"]["stale_minutes"] = 60
    company.ahead = timedelta(hours=3)
    company.ahead -= timedelta(minutes=company._now().minute)  # Well within one hour of the clock.
    await company.start()
    for account in (company.eve, company.bob):
        for channel in (company.general["slack"], company.general["slack"], None):
            await account.send(LEAVE, channel=channel)
    await company.settled()
    assert ["offline" in shown.text for shown in company.emulator.shown] == [True, True]


async def test_faults_of_both_platforms(both):
    slack, feishu = both.emulators["slack"], both.emulators["feishu"]
    channels = both.general
    release = hold_answers(both)
    await both.start()
    slack.drop_socket()
    feishu.drop_sockets()
    sent = {p: await both.on[p]["eve"].send(LEAVE, channel=channels[p]) for p in channels}
    await until(lambda: all(e.shown and "You get" in e.shown[0].text for e in (slack, feishu)))
    slack.expire_streams()
    slack.fail("chat.update", "ratelimited")
    slack.fail("chat.update", "bad_gateway", 4)
    feishu.expire_streams()
    feishu.revoke_token()
    feishu.fail(429)
    feishu.fail(502, 2)
    release.set()
    await both.settled()

    feishu.gateway.lost_answers["reply"] = 2  # The stream's, and then the placeholder's.
    slack.fail("chat.startStream", "lost_answer")
    await both.wait(hours=30)
    for platform, emulator in both.emulators.items():
        await emulator.redeliver(sent[platform])
        await both.on[platform]["eve"].ask("And for part-timers?", under=sent[platform])
        standing = [s for s in emulator.shown if s.channel and not s.deleted]
        answers = [(s.text.count("23 days"), s.streaming) for s in standing]
        assert answers == [(1, False), (1, False)]


@pytest.mark.parametrize("fault", [DIE, 3600], ids=["dies", "hangs"])
async def test_a_provider_that_fails_halfway(one_company, fault):
    one_company.settings["model"]["timeout"] = 0.3
    one_company.model.script = lambda _: Reply(["You get ninety ", fault, "days."])
    await one_company.start()
    reply = await one_company.eve.mention(LEAVE)
    assert "unavailable" in reply.text and "23 days" in reply.text
    assert "ninety" not in reply.text and not reply.streaming


async def test_qdrant_away(one_company):
    with qdrant_server() as qdrant:
        one_company.settings["qdrant"] = qdrant.url
        await one_company.start()
        qdrant.down = True
        reply = await one_company.eve.mention(LEAVE)
        assert "try again" in reply.text and not reply.streaming
        qdrant.down = False
        assert "23 days" in (await one_company.eve.mention(LEAVE)).text
        await one_company.stop()


async def test_postgres_away(one_company, postgres):
    company = one_company
    company.settings["database"] = postgres.new_database()
    release = hold_answers(company)
    await company.start()
    reply = await half_answered(company, company.eve)
    await asyncio.to_thread(postgres.crash)
    try:
        release.set()
        unheard = company.emulator.compose(company.bob.user, LEAVE)
        with pytest.raises(NotAcknowledged):
            await company.emulator.send(unheard)
        await until(lambda: "storage is unavailable" in reply.text)
        assert ["cannot take this in" in dm.text for dm in company.bob.dms] == [True]
        assert [(await get(company, path))[0] for path in ("/healthz", "/readyz")] == [200, 503]
    finally:
        await asyncio.to_thread(postgres.start)
    await company.emulator.redeliver(unheard)
    await until(lambda: "23 days" in reply.text, timeout=90)
    await until(lambda: any("23 days" in dm.text for dm in company.bob.dms), timeout=90)
    await company.settled()
    assert company.everything_shown().count("cannot take this in") == 1
    assert sum("23 days" in shown.text for shown in company.emulator.shown) == 2


async def test_a_full_disk(one_company):
    company = await one_company.start()

    async def allow_pages(count):
        async with company.server.desk.services.database() as db:
            await db.execute(text(f"PRAGMA max_page_count = {count}"))

    await allow_pages(1)  # SQLite takes that as the pages that it has.
    message = company.emulator.compose(company.eve.user, f"{LEAVE} {'请告诉我。' * 2000}")
    with pytest.raises(NotAcknowledged):
        await company.emulator.send(message)
    assert "存储暂时不可用" in (await until(lambda: company.eve.dms))[0].text
    status, body = await get(company, "/readyz")
    assert status == 503 and "disk is full" in body
    await allow_pages(2**30)
    await company.emulator.redeliver(message)
    await company.settled()
    assert len(company.model.prompts) == 1 and len(company.eve.dms) > 1


async def test_a_disk_that_is_full_for_checkpoints_is_tried_ever_more_rarely(one_company):
    company = await one_company.start()
    checkpoints = company.server.desk.services.agent.checkpoints.saver.conn
    await checkpoints.execute("PRAGMA max_page_count = 1")
    company.model.script = lambda _: "23 days. [1] " + "Enjoy them. " * 900
    await company.eve.send(LEAVE)
    for failures in range(1, 5):
        while await company.scalar(select(Job.excused).filter_by(kind="message")) < failures:
            company.ahead += timedelta(seconds=0.5)
            await asyncio.sleep(0.05)
    next_try = await company.scalar(select(Job.queued_at).filter_by(kind="message"))
    assert next_try > company._now() + timedelta(seconds=15)
    assert "storage is unavailable" in company.eve.dms[0].text
    assert "disk is full" in (await get(company, "/readyz"))[1]
    await checkpoints.execute(f"PRAGMA max_page_count = {2**30}")
    await company.wait(minutes=1)
    assert "23 days" in company.eve.dms[0].text and len(company.model.prompts) <= 5


async def test_a_follow_up_without_a_mention_outlasts_an_outage(one_company):
    company = await one_company.start()
    answer = await company.eve.mention(LEAVE)
    company.emulator.fail("conversations.replies", "bad_gateway", 3)
    assert await company.eve.ask("And sick leave?", under=answer, mention=False)


async def test_a_failed_reindex_at_the_start_leaves_the_bot_answering(one_company, caplog):
    company = one_company
    (company.root / "docs/gym.md").write_text("The gym opens at six.")
    with closing(sqlite3.connect(company.root / ".askdesk/index/ledger.db")) as ledger:
        ledger.execute("CREATE TRIGGER no BEFORE INSERT ON passages BEGIN SELECT broken(); END")
    await company.start()
    assert "23 days" in (await company.eve.ask(LEAVE)).text
    assert "Reindexing failed" in caplog.text


async def test_a_tool_that_was_cut_off_is_not_run_again(one_company):
    company, traffic = one_company, Traffic(one_company)
    company.settings["limits"]["stop_seconds"] = 0
    await company.start()
    await traffic.send(traffic.plan(company.eve, "order"))
    await company.settled()
    await company.emulator.click(company.gus.user, company.gus.dms[0], "Approve")
    await until(lambda: traffic.orders)
    await company.stop()
    await company.start()
    await company.settled()
    assert traffic.orders == {0: 1} and traffic.unknown_outcomes == 1
    assert await traffic.problems() == []


async def test_a_run_that_was_taken_over_can_record_nothing(tmp_path):
    async with open_database(Storage(tmp_path)) as database:
        inbox, runs = Inbox(database, lambda: datetime.now(UTC)), []
        for _ in range(2):
            async with database.begin() as db:
                await inbox.add(db, JobKind("order", str), "a laptop", lane="shop", once="order 1")
                runs.append(await start_oldest_job(db, digest("shop")))
        with pytest.raises(Superseded):
            await inbox.note(runs[0], side_effect="place_order")
        await inbox.note(runs[1], side_effect="place_order")
