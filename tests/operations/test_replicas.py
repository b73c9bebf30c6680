"""Two real servers on one PostgreSQL. The emulator gives each event to either."""

import asyncio
import json
import re
import signal
from datetime import UTC, datetime, timedelta

from tests.console.client import Browsers, crawl
from tests.emulators.platform import until
from tests.knowledge.qdrant_server import qdrant_server
from tests.operations.helpers import askdesk, half_answered, hold_answers
from tests.operations.process import Replica
from tests.operations.traffic import Traffic
from tests.scenarios import scripts

TAKEOVER = 5


async def test_two_replicas_are_one_bot(one_company, postgres):
    company, traffic = one_company, Traffic(one_company, pause=0)
    company.settings["database"] = postgres.new_database()
    company.finance["readers"] = ["eve@example.com"]
    company.settings["limits"]["takeover_seconds"] = TAKEOVER
    with qdrant_server() as qdrant:
        company.settings["qdrant"] = qdrant.url
        async with Replica(company, "a") as a, Replica(company, "b") as b:
            await asyncio.gather(a.start(), b.start())
            await order_and_decisions_hold(company, traffic)
            await new_stops_a_turn_on_either(company, traffic)
            await orders_reach_both(company, traffic, a, b)
            await an_added_file_reaches_both(company, traffic, a, b)
            await a_console_session_works_on_both(a, b)
            await a_replica_that_cannot_follow_stops_answering(company, traffic, a, b)
            survivor = await only_a_silent_replica_loses_its_work(company, traffic, a, b)
            await a_stopping_server_finishes_its_turn(company, survivor)
    lines = (survivor.root / ".askdesk/logs/askdesk.log").read_text().splitlines()
    assert any(re.fullmatch(r"[0-9a-f]{16}", json.loads(line)["turn"]) for line in lines)
    assert not re.search("annual leave|CANARY|xoxb", "".join([*lines, a.output, b.output]))


async def test_replicas_with_their_own_indexes_send_once_and_all_reindex(one_company, postgres):
    company, traffic = one_company, Traffic(one_company)
    eve, now = company.eve, datetime.now(UTC)
    company.settings["database"] = postgres.new_database()
    company.settings["reports"] = {"records": "usage.csv"}
    # Replicas keep real time, so Eve acts in the past, and lives where it is now noon.
    company.emulator.team.users[eve.user]["tz"] = f"Etc/GMT{now.hour - 12:+}"
    company.ahead = timedelta(days=-35)
    records = company.root / "usage.csv"
    records.write_text(f"email,month,Coverage\nbob@example.com,{now + company.ahead:%Y-%m},87%\n")
    await company.start()
    await eve.ask("subscribe")
    company.ahead = timedelta(hours=-25)
    await scripts.asked(company)
    await company.stop()
    records.write_text(records.read_text().replace("bob@", "eve@"))

    def sent():
        reports = sum("87%" in dm.text for dm in eve.dms)
        return reports, sum("Reminder" in dm.text for dm in company.fay.dms)

    assert sent() == (0, 0)
    async with Replica(company, "a") as a, Replica(company, "b") as b:
        await asyncio.gather(a.start(), b.start())
        await until(lambda: all(sent()), timeout=90)
        for replica in (a, b):
            (replica.root / "docs/parking.md").write_text("# Parking\n\nPark on level 7.\n")
        await company.ada.send("reindex")
        await followed_a_reindex(a, b)
        await traffic.settled()
        for replica in (a, b):
            assert "level 7" in await askdesk(replica.root, "search", "Where do I park?")
        assert await asyncio.gather(a.stop(), b.stop()) == [0, 0]
    assert sent() == (1, 1) and "fell behind" not in a.output + b.output


async def followed_a_reindex(*replicas):
    said = "Followed another replica's reindex"
    await until(lambda: any(said in replica.output for replica in replicas), timeout=90)


async def order_and_decisions_hold(company, traffic):
    slack, general = company.emulator, company.general["slack"]
    for _ in range(6):
        await traffic.send(traffic.plan(company.bob))
    await traffic.send(traffic.plan(company.eve, "order", channel=general))
    card = (await until(lambda: company.gus.dms, timeout=60))[0]
    await traffic.settled()
    await asyncio.gather(*(slack.click(company.gus.user, card, "Approve") for _ in range(6)))
    await traffic.settled()
    assert await traffic.problems() == []
    answered = re.findall(r"A\d+A", " ".join(dm.text for dm in company.bob.dms))
    assert answered == [asked.answer for asked in traffic.asked[:6]]


async def new_stops_a_turn_on_either(company, traffic):
    script, asked = company.model.script, len(company.model.prompts)
    hold_answers(company)
    await company.ada.send("How many sick days?")
    await until(lambda: len(company.model.prompts) > asked)
    await company.ada.send("new")
    await traffic.settled()
    assert "I stopped this answer" in company.ada.dms[-2].text
    company.model.script = script


async def orders_reach_both(company, traffic, *replicas):
    company.settings["approvals"]["open_per_person"] = 2
    for replica in replicas:
        replica.write()
        (replica.root / "docs/parking.md").write_text("# Parking\n\nPark on level 7.\n")
    await company.ada.send("reload")
    said = "Followed another replica's reload"
    await until(lambda: any(said in replica.output for replica in replicas), timeout=90)
    await company.ada.send("reindex")
    await followed_a_reindex(*replicas)
    await traffic.settled()
    assert "1 added" in " ".join(dm.text for dm in company.ada.dms)
    for replica in replicas:
        assert "level 7" in await askdesk(replica.root, "search", "Where do I park?")

    # The reloaded cap holds although the requests are filed at once, on both replicas.
    requests = (f"request finance budget of year {year}" for year in range(2020, 2026))
    general = company.general["slack"]
    await asyncio.gather(*(company.ada.send(text, channel=general) for text in requests))
    await traffic.settled()
    assert sum("Approve" in dm.buttons for dm in company.fay.dms) == 2


async def an_added_file_reaches_both(company, traffic, *replicas):
    ada, slack = company.ada, company.emulator
    await ada.send("add", files={"pets.md": b"# Pets\n\nDogs are welcome on Fridays."})
    [card] = await until(lambda: [dm for dm in ada.dms if "Add" in dm.buttons], timeout=90)
    await asyncio.gather(*(slack.click(ada.user, card, "Add") for _ in replicas))
    said = "Followed another replica's publish"
    await until(lambda: any(said in replica.output for replica in replicas), timeout=90)
    await traffic.settled()
    for replica in replicas:
        assert "on Fridays" in await askdesk(replica.root, "search", "Can I bring my dog?")
    assert (await askdesk(replicas[0].root, "audit")).count("pets.md") == 1


async def a_console_session_works_on_both(a, b):
    links = [await askdesk(replica.root, "console", "ada@example.com") for replica in (a, b)]
    here, there = (link.partition("/console")[0] for link in links)
    async with Browsers() as browsers:
        ada = await browsers.new(here)
        await (await ada.get(links[0])).press("Sign in")
        await (await ada.get("/knowledge/document", source="docs/wifi.md")).press("Exclude")
        ada.origin = there
        pages = await crawl(ada)  # and each page's queries suit PostgreSQL
    assert {page.status for page in pages.values()} == {200}
    assert "Office Wi-Fi Excluded" in pages["/console/knowledge/documents"].text


async def a_replica_that_cannot_follow_stops_answering(company, traffic, a, b):
    """Only the first gets the settings that remove a reader."""
    company.finance["readers"] = []
    a.write()
    await company.ada.send("reload")
    async with asyncio.timeout(90):
        while (await b.get("/readyz"))[0] == 200:
            await asyncio.sleep(0.1)
    assert "settings" in json.loads((await b.get("/readyz"))[1])["problems"]
    script, company.model.script = company.model.script, lambda prompt: prompt.text
    for _ in range(4):
        await company.eve.send(scripts.QUESTION)
    await traffic.settled()
    assert len(company.eve.dms) >= 4 and not any("CANARY" in dm.text for dm in company.eve.dms)
    company.model.script = script
    b.write()
    await b.ready()


async def only_a_silent_replica_loses_its_work(company, traffic, a, b):
    release, asked = hold_answers(company), len(company.model.prompts)
    reply = await half_answered(company, company.gus, channel=company.general["slack"])
    await asyncio.sleep(TAKEOVER * 1.6)
    assert len(company.model.prompts) == asked + 1
    busy, other = (a, b) if await a.metric("askdesk_jobs_running") else (b, a)
    busy.signal(signal.SIGSTOP)
    await until(lambda: len(company.model.prompts) == asked + 2, timeout=60)
    release.set()
    await traffic.settled()
    versions = list(reply.versions)
    busy.signal(signal.SIGCONT)
    await busy.ready()
    assert await busy.stop() == 0
    assert "23 days" in reply.text and not reply.streaming and reply.versions == versions
    return other


async def a_stopping_server_finishes_its_turn(company, server):
    release, asked = hold_answers(company), len(company.model.prompts)
    await company.bob.send("How many sick days?")
    await until(lambda: len(company.model.prompts) > asked)
    stopping = asyncio.create_task(server.stop())
    while (await server.get("/readyz"))[0] == 200:
        await asyncio.sleep(0.05)
    release.set()
    assert await stopping == 0 and "23 days" in company.bob.dms[-1].text
