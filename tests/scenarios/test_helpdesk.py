"""Questions for a person: the offer, the experts' work, the queue and the clock."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

from sqlalchemy import func, select

from bot.chat.cards import Button, Card
from bot.desk.feature import Refusal
from bot.features.helpdesk.operations import Helpdesk
from bot.features.helpdesk.upgrading import ESCALATE, OFFER
from bot.store.card_copies import CardCopy
from bot.store.database import set_values
from bot.store.escalations import Escalation, EscalationEvent
from bot.store.forgetting import forget
from bot.store.learning import GivenAnswer
from bot.store.pruning import Pruner
from config.operations import Retention
from tests.emulators.model import call

DOGS = "Can I bring my dog to the office?"
SHARE = r"Print to \\print01\floor3, *not* <b>. The Wi-Fi password: Sunny-Day-2027!"


def with_teams(company):
    """Bob and Fay answer for the handbook, and Gus for IT."""
    collections = company.settings["collections"]
    collections["handbook"]["experts"] = ["bob@example.com", "fay@example.com"]
    (company.root / "it").mkdir()
    (company.root / "it/vpn.md").write_text("# VPN\n\nThe VPN client is called Tunnelbird.")
    collections["it"] = {"access": "open", "description": "Laptops", "sources": ["it"]}
    collections["it"]["experts"] = ["gus@example.com"]
    company.model.script = lambda _: "The documents do not say."
    return company


def latest(company, label):
    return next(s for s in reversed(company.emulator.shown) if label in s.buttons)


async def sent_on(company, answer, asker=None):
    """Presses Ask a person, then Send. Returns the asker's card."""
    asker = asker or company.eve
    await asker.click(answer, "Ask a person")
    await asker.click(card := latest(company, "Send"), "Send")
    return card


async def count(company, table):
    return await company.scalar(select(func.count()).select_from(table))


async def test_a_question_goes_from_the_offer_to_the_close_and_back(company):
    await with_teams(company).start()
    eve, bob, fay, gus = company.eve, company.bob, company.fay, company.gus
    await eve.ask("My manager is on leave, by the way")
    await eve.ask("How do I get a new laptop charger?")
    answer = await eve.ask("And the battery?")
    await eve.click(answer, "Not helpful")
    await eve.fill(eve.dms[-1], "Add a comment", {"What was wrong or missing?": "It is swollen"})
    await eve.click(answer, "Ask a person")
    mine = eve.dms[-1]
    told = ("laptop charger?\nAnd the battery?", "It is swollen", "The documents do not say.")
    assert all(words in mine.text for words in (*told, "I will send Bob, Fay", "handbook"))
    assert "manager" not in mine.text and not bob.dms
    await eve.click(mine, "Send")
    [bobs], [fays] = bob.dms, fay.dms
    assert (
        all(words in bobs.text for words in (*told, "Eve")) and "Waiting for Bob, Fay" in mine.text
    )

    await bob.click(bobs, "Claim")
    assert "Claimed by Bob" in mine.text and "Claimed by you" in bobs.text
    assert fays.buttons == ["Take over"]
    await bob.click(bobs, "Pass on")
    await bob.fill(bobs, "it", {"A note, which the asker sees too": "Hardware, so yours"})
    [card] = gus.dms
    assert "Bob passed you" in card.text and "Hardware, so yours" in card.text
    assert "Waiting for Gus" in mine.text
    assert all("battery" not in old.text and not old.buttons for old in (bobs, fays))

    assert "write something" in (await gus.fill(card, "Ask back", {"Your question": " "})).toast
    await company.wait(minutes=31)
    await gus.fill(await reopened(company, gus), "Ask back", {"Your question": "Which model?"})
    assert "Gus has a question" in eve.dms[-1].text and "Which model?" in eve.dms[-1].text
    assert "Gus is waiting for your answer" in (await eve.ask("It is an X1")).text
    await eve.fill(eve.dms[-2], "Answer back", {"Your message": "An X1"})
    card = gus.dms[-1]
    assert "Eve has answered back" in card.text and "An X1" in card.text
    await gus.fill(card, "Reply", {"Your answer": SHARE})
    reply = eve.dms[-1]
    assert SHARE in reply.text and SHARE in card.text and "And the battery?" in card.text
    assert "Answered by Gus" in mine.text and SHARE not in mine.text

    await eve.click(reply, "That solved it")
    assert "Closed by Eve" in card.text and mine.buttons == ["Reopen"]
    await eve.fill(mine, "Reopen", {"What do you still need?": "It came back"})
    assert "Eve has reopened" in gus.dms[-1].text and "It came back" in gus.dms[-1].text
    await gus.fill(gus.dms[-1], "Close", {"A note for the asker": "Replaced it"})
    assert "Gus has closed" in eve.dms[-1].text and "Replaced it" in eve.dms[-1].text
    assert not company.ada.dms and not [s for s in company.emulator.shown if s.pings]


async def reopened(company, account):
    await account.click(await account.ask("queue"), "Open 1")
    return account.dms[-1]


async def test_in_a_channel_and_in_chinese(company):
    await with_teams(company).start()
    eve, gus = company.eve, company.gus
    await gus.mention("Where is the printer?")  # His cards are in his own language.
    answer = await eve.mention("笔记本坏了找谁修？")
    assert "Only the person" in (await gus.click(answer, "请教专家")).toast
    assert "私信" in (await eve.click(answer, "请教专家")).toast
    mine = eve.dms[-1]
    await eve.click(mine, "更换主题")
    await eve.click(mine, "it")
    await eve.fill(mine, "修改", {"补充说明": "屏幕不亮"})
    assert "原话题" in mine.text and "发给 Gus" in mine.text and not gus.dms
    await eve.click(mine, "发送")
    assert company.emulator.shown[-1].pings == [gus.user] and "屏幕不亮" in gus.dms[0].text
    await gus.fill(gus.dms[0], "Reply", {"Your answer": "送到三楼"})
    reply = latest(company, "已解决")
    assert "Gus 回复了你" in reply.text and reply.thread == answer.thread
    assert reply.pings == [eve.user]
    assert "已回答" in (await eve.ask("待办")).text

    await eve.fill(mine, "继续回复", {"你的消息": "是我摔的"})
    await eve.click(reply, "更换主题")
    assert all(words in mine.text for words in ("屏幕不亮", "送到三楼", "是我摔的"))
    in_thread = "".join(v for s in company.emulator.shown if s.channel for v in s.versions)
    assert "屏幕不亮" not in in_thread and "是我摔的" not in in_thread
    assert "是我摔的" in gus.dms[-1].text
    asked = await gus.mention("can i talk to a human")
    assert "See my DM" in asked.text and "Write" in gus.dms[-1].text


async def test_a_follow_up_takes_a_colleagues_question_along_only_in_public(one_company):
    company = await with_teams(one_company).start()
    eve, gus, services = company.eve, company.gus, company.server.desk.services
    private = company.emulator.add_channel("cases", [eve.user, gus.user], private=True)
    for channel in (private, company.general["slack"]):
        first = await gus.ask("How do I appeal a warning?", channel=channel)
        await sent_on(company, await eve.ask("And a second one?", under=first))
    assert ["appeal" in card.text for card in company.bob.dms] == [False, True]
    await forget(services.database, services.agent.checkpoints, [gus.email])
    await company.wait(minutes=1)
    assert not [card for card in (*company.bob.dms, *eve.dms) if "appeal" in card.text]


async def test_asking_for_a_human_works_with_a_model_and_without(one_company):
    company = await with_teams(one_company).start()
    eve, bob = company.eve, company.bob
    await eve.ask(DOGS)
    company.model.script = lambda p: "See the card." if p.results else call("ask_a_person")
    assert (await eve.ask("this is hopeless, I give up on bots")).text.startswith("See the card.")
    tools = company.model.prompts[0].body["tools"]
    [schema] = [json.dumps(tool) for tool in tools if "ask_a_person" in str(tool)]
    assert len(schema) < 250 and f"{DOGS}\nthis is hopeless" in eve.dms[-1].text and not bob.dms
    await eve.click(eve.dms[-1], "Cancel")
    assert eve.dms[-1].text == "Nothing was sent." and not await count(company, Escalation)

    del company.settings["model"]
    await company.reload()
    await company.gus.ask("Is there a gym discount?")
    assert "Of course" in (await company.gus.ask("can i talk to a human")).text
    assert "gym discount" in company.gus.dms[-1].text and "human" not in company.gus.dms[-1].text
    await eve.ask("我的社保基数好像不对")
    assert "好的" in (await eve.ask("有没有人能帮我看看啊，我要找人工")).text
    assert "社保基数" in eve.dms[-1].text
    await company.fay.ask("转人工")
    blank = company.fay.dms[-1]
    assert "发送" not in blank.buttons
    refused = await company.fay.fill(blank, "填写问题", {"问题": "门禁" * 501})
    assert "1,002" in refused.toast and refused.form.inputs["问题"] == "门禁" * 501
    await company.fay.submit(refused.form, {"问题": "门禁卡丢了"})
    await company.fay.click(blank, "发送")
    assert "门禁卡丢了" in bob.dms[0].text and "已发给 Bob，" in blank.text

    for collection in ("handbook", "it"):
        del company.settings["collections"][collection]["experts"]
    await company.reload()
    assert "no expert" in (await eve.ask("can i talk to a human")).text
    assert any("No expert can take" in dm.text and "门禁卡" in dm.text for dm in company.ada.dms)


async def test_after_a_report_only_the_askers_words_go_along(one_company):
    company = with_teams(one_company)
    company.settings["reports"] = {"records": "usage.csv"}
    (company.root / "usage.csv").write_text("email,month,Coverage\neve@example.com,2026-11,87%\n")
    await company.start()
    assert "87%" in (await company.eve.ask("report 2026-11")).text
    company.model.script = lambda _: "The documents do not say, but your coverage is 87%."
    await sent_on(company, await company.eve.ask(DOGS))
    assert DOGS in company.bob.dms[0].text
    assert "87%" not in company.everything_shown(except_to=[company.eve])


async def test_a_reply_waits_out_an_outage_and_a_guest_is_offered_nobody(one_company):
    company = with_teams(one_company)
    company.settings["collections"]["handbook"]["guests"] = True
    await company.start()
    await company.vic.ask("can i talk to a human")
    assert "ask_a_person" not in company.model.prompts[0].tools
    assert not await count(company, Escalation)

    await sent_on(company, await company.eve.mention(DOGS))
    form = (await company.bob.click(company.bob.dms[0], "Reply")).form
    company.emulator.fail("chat.postMessage", "bad_gateway", times=100)
    await company.bob.submit(form, {"Your answer": "Fridays"})
    assert not [s for s in company.emulator.shown if company.eve.user in s.pings]
    company.emulator.recover()
    await company.wait(minutes=1)
    await company.wait(minutes=1)
    [reply] = [s for s in company.emulator.shown if s.channel and "Fridays" in s.text]
    assert reply.pings == [company.eve.user]


async def test_the_queue_has_pages_and_shows_each_their_own(company):
    await with_teams(company).start()
    services, bob = company.server.desk.services, company.bob
    admin = Helpdesk(services, await services.people.get(company.ada.id))
    await sent_on(company, await company.eve.ask(DOGS))
    for number in range(9):
        await admin.assign(str(number % 8), "handbook", f"Gap {number}?")
    await company.settled()
    listing = await bob.ask("queue")
    assert "Open questions: 9" in listing.text and "1. Eve · handbook · waiting" in listing.text
    await bob.click(listing, "Next")
    assert "Gap 7?" in listing.text and DOGS not in listing.text
    await bob.click(listing, "Open 9")
    await bob.fill(bob.dms[-1], "Close")
    await bob.click(listing, "Answered and closed")
    assert "Gap 7?" in listing.text and "Gap 6?" not in listing.text
    assert "No questions" in (await company.gus.ask("queue")).text
    assert DOGS in (await company.ada.ask("queue")).text
    await company.eve.click(await company.eve.ask("queue"), "Open 1")
    assert "Gap" not in company.eve.dms[-2].text and "Add details" in company.eve.dms[-1].buttons


async def test_each_step_checks_rights_and_happens_once(one_company):
    company = await with_teams(one_company).start()
    services = company.server.desk.services
    await sent_on(company, await company.eve.ask(DOGS))
    id = await company.scalar(select(Escalation.id))
    eve, bob, fay, gus = [
        Helpdesk(services, await services.people.get(account.id))
        for account in (company.eve, company.bob, company.fay, company.gus)
    ]
    wrong = [gus.read(id), gus.reply(id, "No"), eve.claim(id), bob.reopen(id), gus.close(id)]
    wrong += [bob.pass_on(id, "finance"), bob.reply(id, "x" * 3001), eve.assign("", "it", "?")]
    assert {type(r) for r in await asyncio.gather(*wrong, return_exceptions=True)} == {Refusal}
    claims = await asyncio.gather(bob.claim(id), fay.claim(id), return_exceptions=True)
    assert sorted(type(result).__name__ for result in claims) == ["Escalation", "Refusal"]
    await asyncio.gather(bob.reply(id, "Fridays"), bob.reply(id, "Fridays"))
    await company.settled()
    assert company.everything_shown().count("Bob has replied") == 1
    for letter in "abcde":
        await eve.answer_back(id, letter * 3000)
    await company.settled()
    card = await reopened(company, company.bob)
    assert "e" * 3000 in card.text and "Fridays" not in card.text
    before = len(company.bob.dms)
    await company.bob.click(card, "Earlier messages")
    history = "".join(dm.text for dm in company.bob.dms[before:])
    assert all(words in history for words in ("Fridays", "a" * 3000, "e" * 3000))


async def test_a_reply_that_is_being_typed_is_not_wiped(company):
    await with_teams(company).start()
    await sent_on(company, await company.eve.ask(DOGS))
    [card] = company.bob.dms
    form = (await company.bob.click(card, "Reply")).form
    await company.fay.click(company.fay.dms[0], "Claim")
    assert ("Claimed by Fay" in card.text) == (company.platform != "feishu")
    await company.bob.submit(form, {"Your answer": "Fridays"})
    assert "Fridays" in company.eve.dms[-1].text and "Answered by Bob" in company.fay.dms[0].text


async def test_reminders_keep_working_hours_then_reach_the_admins(one_company):
    company, now = with_teams(one_company), datetime.now(UTC)
    eve, bob, fay, ada = company.eve, company.bob, company.fay, company.ada
    for account, zone in ((bob, "UTC"), (fay, "Asia/Shanghai"), (ada, "UTC")):
        company.emulator.team.users[account.user]["tz"] = zone
    friday = now + timedelta(days=11 - now.weekday())
    company.ahead = friday.replace(hour=16, minute=0) - now
    company.settings["gaps"] = {"weekly_digest": False}
    await company.start()
    mine = await sent_on(company, await eve.ask(DOGS))

    async def told(**time):
        await company.wait(**time)
        await company.wait(minutes=21)
        return [len(account.dms) for account in (bob, fay, ada)]

    assert await told(days=2) == [1, 1, 0]  # Sunday
    assert await told(hours=13) == [1, 2, 0]  # Monday, 13:42 in Shanghai
    assert await told(hours=6) == [2, 2, 0]  # Monday, 12:03
    assert "Reminder" in bob.dms[1].text and "Reply" in bob.dms[1].buttons
    assert await told(hours=18) == [2, 2, 0]  # Overdue, but Ada is not at work yet.
    assert await told(hours=3) == [2, 2, 1]
    assert await told(days=2) == [2, 2, 1] and "Overdue" in ada.dms[0].text
    assert "Waiting for Bob, Fay" in ada.dms[0].text
    await ada.fill(ada.dms[0], "Ask back", {"Your question": "Which office?"})
    assert await told(days=7) == [2, 2, 1]  # It waits for Eve.
    await ada.fill(ada.dms[0], "Reply", {"Your answer": "Fridays"})
    await company.wait(days=8)
    assert "Closed" in mine.text and mine.buttons == ["Reopen"]


async def test_a_change_of_experts_reroutes_what_is_open(one_company):
    company = await with_teams(one_company).start()
    eve, bob, gus = company.eve, company.bob, company.gus
    cards = [await sent_on(company, await eve.ask(q)) for q in (DOGS, "Where do visitors park?")]
    await bob.click(bob.dms[0], "Claim")
    company.settings["collections"]["handbook"]["experts"] = ["gus@example.com"]
    await company.reload()
    assert len(gus.dms) == 2 and all("Waiting for Gus" in card.text for card in cards)
    assert all("with other people" in dm.text for dm in (*bob.dms, *company.fay.dms))
    assert "No questions" in (await bob.ask("queue")).text

    company.emulator.refuse("dm")
    card = await sent_on(company, await eve.mention("Is there a gym discount?"))
    assert "could reach nobody" in card.text
    company.emulator.recover()
    await company.wait(hours=5)
    assert "Waiting for Gus" in card.text and "gym" in gus.dms[-1].text


async def test_deleting_forgetting_and_retention_erase_it(one_company):
    company = await with_teams(one_company).start()
    eve, bob, services = company.eve, company.bob, company.server.desk.services
    first = await eve.send("How do I report my manager Quillon?")
    await company.settled()
    mine = await sent_on(company, await eve.ask("And anonymously?"))
    assert "Quillon" in bob.dms[0].text
    await company.emulator.delete(first)
    await company.settled()
    assert "Quillon" not in bob.dms[0].text + mine.text and "withdrawn" in eve.dms[-1].text
    assert await company.scalar(select(Escalation.question)) == ""
    await eve.fill(mine, "Reopen", {"Question": "Is there a hotline?"})
    await bob.fill(bob.dms[-1], "Ask back", {"Your question": "For Zebulon?"})

    await forget(services.database, services.agent.checkpoints, [bob.email])
    await company.wait(minutes=1)
    assert "Zebulon" not in eve.dms[-1].text and "Waiting" in mine.text
    await company.gus.click(
        await sent_on(company, await company.gus.ask(DOGS), company.gus), "Close"
    )
    pruner = Pruner(services.database, services.agent.checkpoints)
    await pruner.prune(services.now() + timedelta(days=100), Retention(conversation_days=30))
    assert await count(company, Escalation) == 1  # The open one stays.
    await forget(services.database, services.agent.checkpoints, [eve.email])
    assert [await count(company, t) for t in (Escalation, EscalationEvent, CardCopy)] == [0, 0, 0]
    assert "no longer kept" in (await eve.click(mine, "Close")).toast


async def test_the_first_release_s_cards_and_jobs_carry_on(one_company):
    company = await with_teams(one_company).start()
    eve, bob, services = company.eve, company.bob, company.server.desk.services
    questions = (DOGS, "Is there a gym discount?", "Where do visitors park?", "When is payday?")
    ids = []
    for question in questions:
        await eve.ask(question)
        ids.append(await company.scalar(select(GivenAnswer.id).filter_by(question=question)))

    async def old_card(account, label, action, answer):
        place = (await services.people.get(account.id)).dm
        await services.chats["slack"].post(
            place, Card(buttons=(Button(label, action, answer),)), answer
        )
        return account.dms[-1]

    async with services.database.begin() as db:
        for id in ids[:2]:
            await set_values(db, GivenAnswer, id, escalated=True)
    await company.reload()
    assert not bob.dms and "Open questions: 2" in (await bob.ask("queue")).text
    assert "No questions" in (await company.ada.ask("queue")).text  # Eve agreed to experts only.
    card = await old_card(bob, "Reply", "reply", ids[0])
    await bob.fill(card, "Reply", {"Your answer": "Fridays"})
    assert "Fridays" in eve.dms[-1].text and DOGS in card.text
    async with services.database.begin() as db:
        await services.inbox.add(db, ESCALATE, ids[1])
        await services.inbox.add(db, OFFER, ids[2])
    await company.settled()
    assert "gym" in bob.dms[-1].text and "park" in latest(company, "Send").text
    await eve.click(await old_card(eve, "Send", "share with experts", ids[3]), "Send")
    assert "payday" in bob.dms[-1].text and "Waiting for Bob" in eve.dms[-1].text
