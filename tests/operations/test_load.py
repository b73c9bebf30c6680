"""Bursts and limits. `benchmarks/burst.py` is the long form."""

import asyncio
import re

from bot.chat.cards import Card
from bot.chat.events import Place
from bot.desk.notices import notify
from bot.store.jobs import LANES_PER_PERSON
from tests.emulators.model import Reply
from tests.emulators.platform import until
from tests.operations.helpers import LEAVE
from tests.operations.traffic import Traffic


async def test_a_noisy_person_is_limited_and_holds_up_nobody(one_company):
    company, release = one_company, asyncio.Event()
    company.settings["limits"] |= {"concurrent_turns": 4, "waiting_per_person": 6}
    company.model.script = lambda p: Reply([release, "Noise."] if "noise" in p.question else ["Hi"])
    await company.start()
    general = company.general["slack"]
    sent = await asyncio.gather(
        *(company.eve.send(f"noise {n}?", channel=general) for n in range(30))
    )
    await until(lambda: len(company.model.prompts) >= LANES_PER_PERSON)
    await company.bob.send(LEAVE)
    await until(lambda: any(dm.text.startswith("Hi") for dm in company.bob.dms))
    assert len(company.model.prompts) == LANES_PER_PERSON + 1
    await company.emulator.redeliver(sent[0])
    release.set()
    await company.settled()
    texts = [shown.text for shown in company.emulator.shown]
    assert sum("Noise." in text for text in texts) == 6
    assert sum("skipping new ones" in text for text in texts) in (1, 2)  # One a minute.


async def test_a_burst_is_answered_in_order(stored):
    traffic = Traffic(stored, pause=0)
    await stored.start()

    async def converse(account):
        for _ in range(3):
            await traffic.send(traffic.plan(account))

    accounts = traffic.hire(4, stored.emulator)
    await asyncio.gather(*map(converse, accounts))
    await stored.settled()
    assert await traffic.problems() == []
    for account in accounts:
        answered = re.findall(r"A\d+A", " ".join(dm.text for dm in account.dms))
        assert answered == [asked.answer for asked in traffic.asked if asked.account is account]
    # Neither database can hold these as they are.
    last = traffic.plan(stored.eve)
    assert last.answer in (await stored.eve.ask(f"\0 \ud83d {last.text}")).text


async def test_a_job_added_by_a_slow_transaction_starts_without_a_sweep(stored, monkeypatch):
    monkeypatch.setattr("bot.jobs.dispatcher.SWEEP_SECONDS", 3600)
    services = (await stored.start()).server.desk.services
    async with services.database.begin() as db:
        await notify(services, db, Place.dm("slack", stored.eve.user), Card(text="Hello"), "once")
        await asyncio.sleep(0.1)
    await until(lambda: stored.eve.dms)
