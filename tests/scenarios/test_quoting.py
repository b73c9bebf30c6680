"""Answers with no model, or with one that is down."""

import shutil

import pytest
import yaml

from bot.cli.init import STARTER
from tests.emulators.model import Reply
from tests.scenarios.company import BUDGET, REVENUE

QUESTION = "What was our revenue in Q4?"

CONTRACT = """# Supply agreement

## Prices

Each bumper costs $3.10. The minimum order is 6,000 bumpers.

## Annual leave

The supplier's factory takes its annual leave in the first week of August.
"""
ORDERS = "order,city,status\n" + "".join(
    f"PO-{700 + n},Town {n % 7},{'shipped' if n % 3 else 'pending'}\n" for n in range(150)
)
ROTA = "姓名,值班日期\n" + "".join(
    f"{n}小雨,2027-05-{d + 10}\n" for d, n in enumerate("赵钱孙李周吴")
)


async def without_a_model(company):
    del company.settings["model"]
    return await company.start()


async def test_a_request_is_offered_and_only_its_asker_can_make_it(company):
    await without_a_model(company)
    offer = await company.eve.mention(QUESTION)
    assert "finance" in offer.text and offer.buttons[0] == "Request access"
    assert "Only the person who asked" in (await company.bob.click(offer, "Request access")).toast
    assert not company.fay.dms and not await company.audit()

    await company.eve.click(offer, "Request access")
    status = next(s for s in company.emulator.shown if "I have asked Fay" in s.text)
    assert status.thread == offer.thread
    assert "already" in (await company.eve.click(offer, "Request access")).toast
    [card] = company.fay.dms
    await company.fay.click(card, "Approve")
    assert REVENUE in company.eve.dms[-1].text

    follow_up = await company.eve.ask("How many million dollars was revenue in Q4?")
    assert REVENUE in follow_up.text and "Request access" not in follow_up.buttons
    assert REVENUE not in (await company.eve.ask("is there a gym")).text
    new = await company.eve.ask("What is the marketing budget?")
    assert REVENUE not in new.text and len(company.fay.dms) == 1
    await company.eve.click(new, "Request access")
    assert BUDGET in company.fay.dms[-1].text


async def test_an_offer_is_the_same_whatever_the_collection_holds(one_company):
    company = await without_a_model(one_company)
    before = await company.eve.mention("第四季度的营收是多少？")
    for file in (company.root / "finance").iterdir():
        file.write_text("# Plants\n\nWater the ferns on Fridays.")
    await company.ada.ask("reindex")
    after = await company.eve.mention("第四季度的营收是多少？")
    assert (before.text, before.buttons) == (after.text, after.buttons)
    assert after.buttons[0] == "申请查阅"


async def test_the_request_for_a_follow_up_holds_the_question_before_it(one_company):
    eve = (await without_a_model(one_company)).eve
    await eve.ask(QUESTION)
    await eve.click(await eve.ask("and in Europe?"), "Request access")
    assert f"{QUESTION} and in Europe?" in one_company.fay.dms[-1].text


async def test_an_offer_and_its_request_end_with_their_question(one_company):
    company = one_company
    company.model.script = lambda _: Reply(status=400)
    await company.start()
    sent = await company.eve.send(QUESTION)
    await company.settled()
    offer = company.eve.dms[-1]
    await company.eve.click(offer, "Request access")
    await company.emulator.delete(sent)
    await company.settled()
    assert [entry.action for entry in await company.audit()][-1] == "withdrawn"
    assert "ask again" in (await company.eve.click(offer, "Request access")).toast


async def test_a_reader_needs_no_button(one_company):
    company = await without_a_model(one_company)
    assert "by DM" in (await company.fay.mention(QUESTION)).text
    assert REVENUE in company.fay.dms[-1].text


@pytest.mark.parametrize("model", ["none", "down"])
async def test_what_is_no_question_gets_no_quotation(one_company, model):
    company = one_company
    company.model.script = lambda _: Reply(status=400)
    await (without_a_model(company) if model == "none" else company.start())
    replies = {"ok": "All right", "yes please": "All right", "好的": "好的", "总结一下": "总结需要"}
    replies |= {"summarise this thread": "to summarise", "what can you do?": "for examples"}
    for text, expected in replies.items():
        reply = await company.eve.ask(text)
        assert expected in reply.text and not reply.buttons
    assert "23 days" in (await company.eve.ask("summary of annual leave")).text


async def test_it_looks_in_files_and_in_the_documents_and_says_which_answered(company):
    eve = (await without_a_model(company)).eve
    files = {"contract.md": CONTRACT, "orders.csv": ORDERS, "值班.csv": ROTA}
    await eve.ask("", files={name: text.encode() for name, text in files.items()})
    minimum = (await eve.ask("what's the minimum order")).text
    assert "the attached contract.md says" in minimum
    assert minimum.index("6,000") < minimum.index("$3.10")
    row = (await eve.ask("what is the status of PO-821?")).text
    assert "attached orders.csv" in row and row.count("PO-") == 1
    assert row.index("status") < row.index("PO-821") < row.index("shipped")
    duty = (await eve.ask("孙小雨哪天值班")).text
    assert "附件 值班.csv" in duty and "2027-05-12" in duty and duty.count("2027") == 1
    assert "may not answer" in (await eve.ask("which orders are pending")).text
    sick = (await eve.ask("how many sick days do i get")).text
    assert "what the documents say" in sick and "12 paid" in sick and "August" not in sick
    assert "bumper" not in (await eve.ask("where do i park")).text


async def test_an_answer_brings_a_place_that_is_nearly_as_good(one_company):
    sites = {"north": "14", "south": "27"}
    for site, gate in sites.items():
        text = f"# Loading dock, {site} site\n\nLorries deliver at gate {gate}."
        (one_company.root / "docs" / f"{site}.md").write_text(text)
    eve = (await without_a_model(one_company)).eve
    await one_company.ada.ask("reindex")
    both = (await eve.ask("At which gate do lorries deliver?")).text
    assert both.startswith("Here is what the documents say") and "This may bear on it too" in both
    assert all(f"gate {gate}" in both for gate in sites.values())
    assert "bear on it" not in (await eve.ask("how many sick days do i get")).text


async def test_what_a_newcomer_asks_of_the_starter(one_company):
    company, eve, bob = one_company, one_company.eve, one_company.bob
    shutil.rmtree(company.root / "docs")
    shutil.copytree(STARTER, company.root, dirs_exist_ok=True)
    starter = yaml.safe_load((STARTER / "askdesk.yaml").read_text("utf-8"))
    company.settings |= {key: starter[key] for key in ("collections", "offices")}
    company.settings["people"] = "people.csv"
    (company.root / "people.csv").write_text(f"email,office\n{eve.email},Shanghai\n{bob.email},US")
    await without_a_model(company)
    await company.ada.ask("reindex")

    for person, question, *said, unsaid in (
        (eve, "how many vacation days do i get", "12 vacation days", "June 30", "18"),
        (bob, "how much pto do i get", "18 days", "Sick leave"),
        (bob, "上海员工每年有几天年假？", "12 天", "病假"),
        (eve, "what are the office hours in shanghai", "8:30", "Extension"),
        (eve, "What does error E04 mean?", "Meaning", "E04", "main brush", "E05"),
        (eve, "what's bo tan's extension", "Extension", "4412", "4413"),
        (eve, "谭博的分机是多少", "Extension", "4412", "4413"),
        (eve, "how do i connect to the vpn", "Install", "Sign in", "gateway", "Wi-Fi"),
        (eve, "hotel limit in new york", "$280", "(outdated)", "$240", "Meals"),
    ):
        answer = await person.mention(question)
        assert answer.text.startswith(("Here is what the documents say", "以下是文档中")), question
        places = [answer.text.index(words) for words in said]
        assert places == sorted(places) and unsaid not in answer.text, question

    for question in (
        "how much notice do i need to give if i quit",
        "how much does the d7 cost",
        "do i get a raise this year",
        "Does the company offer pet insurance?",
        "how many engineers are in shanghai",
        "公司有股票期权吗",
    ):
        guess = await eve.mention(question)
        assert any(words in guess.text for words in ("may not", "could not", "不一定", "没有找到"))
        assert {"Ask a person", "请教专家"} & set(guess.buttons), question
        assert not {"Request access", "申请查阅"} & set(guess.buttons), question
    for question in ("Who painted the Mona Lisa?", "explain quantum entanglement"):
        assert "could not find" in (await eve.mention(question)).text
    for question in ("市场预算是多少", "are we profitable"):
        assert (await eve.mention(question)).buttons[0] in ("Request access", "申请查阅")
    assert "requested" not in [entry.action for entry in await company.audit()]

    steps = await eve.mention("How do I replace the side brush?")
    price = (await eve.ask("how much does it cost?", under=steps)).text
    assert "$9" in price and "$14" not in price
