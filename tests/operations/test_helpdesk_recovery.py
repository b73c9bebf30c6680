"""A question for a person and a confirmed tool, on real servers that race and are killed."""

import asyncio

import pytest

from tests.emulators.platform import until
from tests.knowledge.qdrant_server import qdrant_server
from tests.operations.helpers import askdesk, edit_desk
from tests.operations.process import Replica
from tests.operations.traffic import UNKNOWN, Traffic
from tests.scenarios.test_confirmed_tools import BROKEN, service_desk, with_tickets
from tests.scenarios.test_helpdesk import DOGS, sent_on, with_teams


@pytest.fixture
async def desk(monkeypatch):
    async with service_desk(monkeypatch) as desk:
        yield desk


def cards(account, words):
    return [dm for dm in account.dms if words in dm.text and dm.buttons]


async def arrives(account, words):
    return (await until(lambda: cards(account, words), timeout=60))[-1]


def with_both(company, desk):
    opens_a_ticket = with_tickets(with_teams(company)).model.script
    company.secrets |= desk.secrets
    del company.settings["approvals"]  # Those of `Traffic`, whose tool is not used here.
    company.model.script = lambda prompt: (
        opens_a_ticket(prompt) if "ticket" in prompt.question else "The documents do not say."
    )


async def test_a_kill_as_each_card_arrives_loses_and_doubles_nothing(one_company, desk):
    company, traffic = one_company, Traffic(one_company)
    eve, bob, slack = company.eve, company.bob, company.emulator
    with_both(company, desk)
    async with Replica(company) as server:

        async def killed_at(condition):
            await until(condition, timeout=60)
            await server.kill()
            await server.start()
            await slack.attach("")
            await traffic.settled()

        await server.start()
        await eve.send(DOGS)
        await slack.click(eve.user, await arrives(eve, "do not say"), "Ask a person")
        await killed_at(lambda: cards(eve, "I will send"))
        [mine] = cards(eve, "I will send")
        await slack.click(eve.user, mine, "Send")
        await killed_at(lambda: bob.dms)
        [card], [other] = bob.dms, company.fay.dms
        form = (await slack.click(bob.user, card, "Reply")).form
        await slack.submit(bob.user, form, {"Your answer": "Fridays"})
        await killed_at(lambda: cards(eve, "Fridays"))
        assert len(cards(eve, "Fridays")) == 1
        assert all("Answered by Bob" in shown.text for shown in (mine, card, other))

        desk.answering.clear()
        await eve.send(BROKEN)
        await slack.click(eve.user, await arrives(eve, "Shall I"), "Confirm")
        await killed_at(lambda: desk.tickets)
        assert len(desk.tickets) == 1 and UNKNOWN in eve.dms[-1].text
        assert await traffic.reruns() > 0


async def test_clicks_that_reach_two_replicas_count_once(one_company, postgres, desk):
    company, traffic = one_company, Traffic(one_company)
    eve, bob, fay, slack = company.eve, company.bob, company.fay, company.emulator
    with_both(company, desk)
    company.settings["database"] = postgres.new_database()
    company.settings["helpdesk"] = {"day_starts": 0, "day_ends": 24, "remind_hours": 0.0001}
    company.settings["helpdesk"]["working_days"] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]

    async def at_once(shown, label, *accounts):
        clicks = [slack.click(account.user, shown, label) for account in accounts]
        await asyncio.gather(*clicks)
        await traffic.settled()

    with qdrant_server() as qdrant:
        company.settings["qdrant"] = qdrant.url
        async with Replica(company, "a") as a, Replica(company, "b") as b:
            await asyncio.gather(a.start(), b.start())
            await eve.send(DOGS)
            await at_once(await arrives(eve, "do not say"), "Ask a person", *[eve] * 4)
            [mine] = cards(eve, "I will send")
            await at_once(mine, "Send", *[eve] * 4)
            await eve.send(BROKEN)
            await at_once(await arrives(eve, "Shall I"), "Confirm", *[eve] * 4)
            assert len(desk.tickets) == 1
            await arrives(bob, "Reminder")
            await traffic.settled()
            assert [len(cards(expert, DOGS)) for expert in (bob, fay)] == [2, 2]
            await asyncio.gather(*(slack.click(e.user, e.dms[0], "Claim") for e in (bob, fay)))
            await traffic.settled()
            assert sum("Claimed by you" in cards(e, DOGS)[1].text for e in (bob, fay)) == 1
            assert "fell behind" not in a.output + b.output


async def test_a_card_that_went_out_unrecorded_is_found_again(company):
    await with_teams(company).start()
    mine = await sent_on(company, await company.eve.ask(DOGS))
    edit_desk(company, "DELETE FROM card_copies")
    edit_desk(company, "UPDATE escalations SET cards_behind = 1")
    await company.wait()
    [card] = company.bob.dms
    await company.bob.click(card, "Claim")
    assert "Claimed by Bob" in mine.text and len(cards(company.eve, DOGS)) == 1


async def test_a_restored_backup_cannot_run_a_call_again(one_company, desk, tmp_path):
    company, archive = with_tickets(one_company), tmp_path / "backup.zip"
    await company.start()
    card = await company.eve.ask(BROKEN)
    await askdesk(company.root, "backup", archive)
    await company.stop()
    await askdesk(company.root, "restore", archive)
    await company.start()
    await company.wait()
    assert "No longer offered" in card.text and not card.buttons and not desk.tickets
