"""Private channels, and messages that are edited or deleted."""

import sqlite3
from contextlib import closing, nullcontext
from unittest.mock import patch

from tests.emulators.feishu.tenant import Message
from tests.emulators.platform import until
from tests.operations.helpers import askdesk, hold_answers
from tests.scenarios.scripts import QUESTION, seeks_finance

LEAVE = "How many days of annual leave do I get?"
DISMISSAL = "How do we dismiss Quillon before the review?"


def stored(company):
    """Everything in the bot's databases."""
    dumps = []
    for file in (company.root / ".askdesk").glob("*.sqlite"):
        with closing(sqlite3.connect(file)) as db:
            tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            dumps += [repr(db.execute(f'SELECT * FROM "{name}"').fetchall()) for (name,) in tables]
    return "\n".join(dumps)


async def write(person, text, *, channel=None, under=None, **more):
    """Like `ask`, but returns the person's own message."""
    where = {"channel": under.channel, "thread": under.thread} if under else {"channel": channel}
    sent = await person.send(text, **where, **more)
    await person.company.settled()
    return sent


async def test_a_private_channel_needs_consent_as_a_dm_does(company):
    eve, bob, gus, ada, emulator = (
        company.eve,
        company.bob,
        company.gus,
        company.ada,
        company.emulator,
    )
    company.settings["collections"]["handbook"]["experts"] = ["fay@example.com"]
    leads = emulator.add_channel("reorg-leads", [eve.user, bob.user], private=True)
    huddle = emulator.add_group_dm([eve.user, bob.user, gus.user])
    company.model.script = seeks_finance
    await company.start()
    await company.wait()  # for this week's digest, which has nothing to say

    bobs = await write(bob, DISMISSAL, channel=leads, mention=False)
    pointed = await eve.ask("can you answer this?", under=bobs)
    assert "Quillon" in company.model.prompts[-1].text
    assert pointed.buttons == ["Helpful", "Not helpful"]  # Bob's words are not Eve's to share.
    gym = await eve.ask("Is there a gym discount?", channel=huddle)
    for label in ("Tell the admins (anonymously)", "Ask a person"):
        assert "Only the person" in (await gus.click(gym, label)).toast
    await eve.click(gym, "Ask a person")
    offer = emulator.shown[-1]
    await eve.mention("Can I work from Antarctica?")
    await company.wait(days=7)
    assert "Antarctica" in ada.dms[-1].text and "without consent: 2" in ada.dms[-1].text
    assert "I will send Fay" in offer.text and not company.fay.dms
    turns = await askdesk(company.root, "trace", "--json")
    assert "Antarctica" in turns and "Quillon" not in turns and "gym" not in turns

    await eve.click(offer, "Send")
    await eve.click(gym, "Tell the admins (anonymously)")
    await emulator.make_private(company.general[company.platform])
    gaps = (await ada.ask("gaps")).text
    assert "gym" in company.fay.dms[0].text and "gym" in gaps and "Antarctica" not in gaps

    await company.fay.ask(QUESTION, channel=company.general[company.platform])
    await eve.ask(QUESTION, channel=leads)
    card = company.fay.dms[-1]
    assert "Approve" in card.buttons and "reorg" not in card.text and "or group" in card.text
    assert "CANARY" not in company.everything_shown(except_to=[company.fay])
    assert "Quillon" not in company.everything_shown()


async def test_a_room_that_cannot_be_looked_up_is_private(both):
    both.model.script = lambda _: "The documents do not say."
    await both.start()
    for accounts in both.on.values():
        await accounts["eve"].mention(DISMISSAL)
        accounts["eve"].emulator.refuse("room")
        await accounts["eve"].mention(DISMISSAL)
    gaps = (await both.ada.ask("gaps")).text
    assert "without consent: 4" in gaps and "Quillon" not in gaps


async def test_deleting_a_message_erases_every_copy(company):
    eve, bob, general = company.eve, company.bob, company.general[company.platform]
    company.model.script = seeks_finance
    await company.start()
    aside = await write(bob, "Quillon is leaving.", channel=general, mention=False)
    await eve.ask(LEAVE, under=aside)
    request = await write(eve, f"{QUESTION} For the Zephyr deal.", under=aside)
    by_dm = await write(bob, "Is Marlowe away?", files={"rota.txt": b"Thistle covers Monday."})
    company.model.script = lambda prompt: f"Ibex gets 23. [{prompt.number_of('23 days')}]"
    cached = await write(company.gus, f"{LEAVE} I am Ibex.", channel=general)
    words, [card] = ("Quillon", "Zephyr", "Marlowe", "Thistle", "Ibex"), company.fay.dms
    assert all(word in stored(company) for word in words) and "Zephyr" in card.text

    await company.emulator.delete(aside)
    await company.settled()
    assert "Quillon" not in stored(company) and "Approve" in card.buttons
    for sent in (request, by_dm, cached):
        await company.emulator.delete(sent)
    await company.settled()
    assert [word for word in words if word in stored(company)] == []
    assert "Withdrawn" in card.text and "Zephyr" not in card.text and not card.buttons
    assert (await company.audit())[-1].action == "withdrawn"
    await bob.ask(LEAVE)
    assert not any(word in company.model.prompts[-1].text for word in words)


async def test_deleting_a_question_reaches_the_dm_that_its_answer_was_released_to(one_company):
    company = one_company
    company.model.script = seeks_finance
    await company.start()
    sent = await write(company.eve, f"{QUESTION} For Zephyr.", channel=company.general["slack"])
    await company.fay.click(company.fay.dms[0], "Approve")
    await company.emulator.delete(sent)
    await company.settled()
    assert "Zephyr" not in stored(company)


async def test_an_edit_keeps_the_old_words_from_the_model(company):
    eve, bob, prompts = company.eve, company.bob, company.model.prompts
    await company.start()
    root = await write(eve, f"{LEAVE} I am Quillon.", channel=company.general[company.platform])
    await company.emulator.edit(root, f"{LEAVE} I am new.")
    await eve.ask("And sick days?", under=root, mention=False)
    assert "Quillon" not in prompts[-1].text and "I am new." in prompts[-1].text
    await eve.ask("Do I need a note?", under=root)
    assert "And sick days?" in prompts[-1].text and len(prompts[-1].messages) > 3

    by_dm = await write(bob, f"{LEAVE} I am Quillon.")
    await company.emulator.edit(by_dm, LEAVE)
    await bob.ask("And sick days?")
    assert "Quillon" not in prompts[-1].text + stored(company)


async def test_an_edited_question_is_not_released_in_its_old_words(company):
    company.model.script = seeks_finance
    await company.start()
    general = company.general[company.platform]
    sent = await write(company.eve, f"{QUESTION} For Zephyr.", channel=general)
    await company.emulator.edit(sent, QUESTION)
    await company.settled()
    await company.fay.ask(f"approve {(await company.audit())[0].request}")
    assert len(company.model.prompts) == 1 and "Zephyr" not in stored(company)
    assert "CANARY" not in company.everything_shown(except_to=[company.fay])


async def test_deleting_a_forward_erases_what_it_forwarded(both):
    await both.start()
    shared = {"is_share": True, "author_id": both.gus.user, "text": "Quillon is leaving."}
    on_slack = await write(
        both.bob, "", channel=both.general["slack"], mention=False, attachments=[shared]
    )
    bob, general = both.on["feishu"]["bob"], both.general["feishu"]
    inner = bob.emulator.compose(bob.user, "Quillon is leaving.", channel=general, mention=False)
    on_feishu = await bob.emulator.send(
        Message(bob.user, general, "merge_forward", {}, forwarded=[inner])
    )
    for accounts, sent in zip(both.on.values(), (on_slack, on_feishu), strict=True):
        await accounts["eve"].ask(LEAVE, under=sent)
        assert "Bob: > Quillon is leaving." in both.model.prompts[-1].text
        await accounts["eve"].emulator.delete(sent)
    await both.settled()
    assert "Quillon" not in stored(both)


async def test_only_a_public_channel_may_go_to_a_tracing_service(one_company):
    company, allowed = one_company, []

    def spy(enabled):
        allowed.append(enabled is not False)
        return nullcontext()

    leads = company.emulator.add_channel("leads", [company.eve.user], private=True)
    await company.start()
    with patch("agent.tracing.langsmith.tracing_context", spy):
        for channel in (company.general["slack"], leads, None):
            await company.eve.ask(LEAVE, channel=channel)
    assert allowed == [True, False, False]


async def test_what_waits_behind_a_turn_is_sent_as_it_now_stands(one_company):
    company, eve, slack = one_company, one_company.eve, one_company.emulator
    await company.start()
    release = hold_answers(company)
    running = await eve.send(f"{LEAVE} I am Quillon.")
    await until(lambda: company.model.prompts)
    deleted, edited = await eve.send("Is Zephyr away?"), await eve.send("Is Marlowe ill?")
    late = slack.compose(eve.user, "Is Thistle away?")
    for sent in (running, deleted, late):
        await slack.delete(sent)
    await slack.edit(edited, "How many sick days are paid?")
    await slack.send(late)
    assert not any(word in stored(company) for word in ("Zephyr", "Marlowe", "Thistle"))
    release.set()
    await company.settled()
    _, last = company.model.prompts
    assert "sick days are paid" in last.question and "Quillon" not in last.text + stored(company)
