"""Questions, the helpdesk, saved answers and uploads, over HTTP."""

from bot.store.escalations import Escalation
from tests.console.test_pages import LEAVE, MARKUP, cites_leave, figures
from tests.scenarios.test_helpdesk import DOGS, latest, sent_on, with_teams

TOOL = '''
def order(thing: str) -> str:
    """Order something."""
    return "Ordered."
'''


async def gaps_of(browser):
    return await (await browser.get("/questions")).press("Refresh")


async def test_a_bad_answer_shows_its_grounds_to_those_who_may_see_it(one_company, browsers):
    company = with_teams(one_company)
    company.model.script = cites_leave
    (company.root / "console_shop.py").write_text(TOOL)
    company.settings["tools"] = {"python": ["console_shop:order"], "confirm": ["order"]}
    await company.start()
    await company.eve.click(await company.eve.mention(f"{LEAVE} {MARKUP}"), "Not helpful")
    comment = {"What was wrong or missing?": "It is 25 now."}
    await company.eve.fill(latest(company, "Add a comment"), "Add a comment", comment)
    private = await company.eve.ask("Is sick pay due for Quillon fever?")
    ada, gus = [await browsers.signed_in(account) for account in (company.ada, company.gus)]

    listed = await ada.get("/questions")
    assert "Not helpful: 1" in listed.text and "Quillon" not in listed.html
    assert "docs/leave.md 1" in (await listed.follow("By document")).text
    gap = await listed.follow(LEAVE)
    assert "It is 25 now." in gap.text and MARKUP in gap.text and not gap.all("main img")
    assert "docs/leave.md Annual leave Match" in gap.text and "Cited" in gap.texts("tbody tr")[0]
    assert LEAVE not in (await gus.get("/questions")).text  # It is the handbook's, and he has IT.
    assert LEAVE not in (await gus.get(gap.url)).text

    gap = await gap.press("Mark outdated", "docs/leave.md")
    assert "older version" in (await gap.press("Ask again")).text.lower()
    in_chat, again = company.model.prompts[-2:]
    assert "order" in in_chat.tools and "order" not in again.tools
    assert figures(await ada.get("/"))["Questions"] == "2"
    dismissed = await gap.press("Dismiss")
    assert LEAVE not in (await gaps_of(ada)).text
    await (await dismissed.press("Reopen")).press("Ask the experts")
    await company.settled()
    assert LEAVE in company.bob.dms[-1].text

    await company.eve.click(private, next(label for label in private.buttons if "admin" in label))
    shared = await (await gaps_of(ada)).follow("Quillon")
    assert shared.fields("Save the answer")[1]["question"] == ""  # It is not for the company.


async def test_the_first_gap_is_listed_at_once(one_company, browsers):
    company = await with_teams(one_company).start()
    ada = await browsers.signed_in(company.ada)
    await company.eve.mention(DOGS)
    assert DOGS in (await ada.get("/questions")).text


async def test_an_expert_works_the_queue_and_keeps_the_answer(one_company, browsers):
    company = await with_teams(one_company).start()
    await sent_on(company, await company.eve.ask(DOGS))
    bob, gus = [await browsers.signed_in(account) for account in (company.bob, company.gus)]
    question = await (await (await bob.get("/helpdesk")).follow(DOGS)).press("Claim")
    assert "claimed by Bob" in question.text
    assert DOGS not in (await gus.get(question.url)).text
    await question.press("Ask back", text="How big is it?")
    await company.settled()
    assert "How big is it?" in company.everything_shown(except_to=[company.bob, company.fay])
    too_long = await question.press("Reply", text="Woof. " * 900)
    assert too_long.status == 400 and "Woof. " * 899 in too_long.text

    await question.press("Pass on", topic="it")
    await company.wait(hours=2)
    question = await (await gus.get("/helpdesk")).follow(DOGS)
    question = await question.press("Reply", text=f"On Fridays. {MARKUP}")
    assert MARKUP in question.text and not question.all("main img")
    answers = await question.press("Save the answer", question="Are dogs allowed?")
    await question.press("Close")
    assert "closed" in (await gus.get("/helpdesk/ended")).texts("tbody tr")[0]
    assert (
        figures(await (await browsers.signed_in(company.ada)).get("/"))["Handed to a person"] == "1"
    )

    assert "dogs" not in (await bob.get("/helpdesk/answers")).text
    editing = await answers.follow("Are dogs allowed?")
    answers = await editing.press("Save the answer", text="On Mondays.")
    assert (await editing.press("Save the answer", text="From an old page.")).status == 400
    await company.settled()
    await company.eve.mention("Are dogs allowed?")
    assert "On Mondays." in company.model.prompts[-1].text
    assert not (await answers.press("Retract")).all("tbody tr")


async def test_a_file_is_uploaded_replaced_and_removed(one_company, browsers):
    company = await with_teams(one_company).start()
    gus = await browsers.signed_in(company.gus)
    uploads, printers = await gus.get("/knowledge/uploads"), b"# Printers\n\nUse Inkwell-3.\n"
    good = {"file": ("../打印机.md", printers)}
    assert (await uploads.press("Upload", collection="handbook", **good)).status == 400
    broken = await uploads.press("Upload", **good, second=("plan.docx", b"PK\x03\x04"))
    assert broken.status == 400 and "plan.docx" in broken.text
    assert "Choose a file" in (await uploads.press("Upload")).text
    assert not (await gus.get("/knowledge/uploads")).all("tbody tr")

    await uploads.press("Upload", **good)
    uploads = await gus.finished("/knowledge/uploads")
    assert "Inkwell-3" in (await uploads.follow("打印机.md")).text
    assert (await uploads.press("Replace", file=("new.txt", printers))).status == 400
    await uploads.press("Replace", file=("new.md", printers.replace(b"3", b"4")))
    uploads = await gus.finished("/knowledge/uploads")
    read = await uploads.follow("打印机.md")
    assert "Inkwell-4" in read.text
    await uploads.press("Remove")
    await gus.finished("/knowledge/uploads")
    assert (await gus.get(read.url)).status == 404

    await uploads.press("Upload", file=("bands.md", (company.root / "pay/bands.md").read_bytes()))
    assert "bands.md Not indexed" in (await gus.finished("/knowledge/uploads")).text
    uploads = await (await browsers.signed_in(company.ada)).get("/knowledge/uploads")
    for seen in (uploads, await uploads.press("Replace", file=("new.txt", printers))):
        assert "bands" not in seen.html


async def test_an_admin_cannot_join_experts_to_read_what_was_for_them_alone(one_company, browsers):
    company = await with_teams(one_company).start()
    await sent_on(company, await company.eve.ask(DOGS))
    async with company.server.desk.services.database.begin() as db:
        [question] = await Escalation.having(db)
        question.experts_only = True  # as the first release's are
    ada = await browsers.signed_in(company.ada)
    sources, topic = await ada.get("/knowledge"), {"collection": question.topic}
    assert (await sources.press("Add an expert", person="ada@example.com", **topic)).status == 403
    assert (await sources.press("Add an expert", person="gus@example.com", **topic)).status == 200
    assert DOGS not in (await ada.get("/helpdesk")).text
