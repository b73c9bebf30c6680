import asyncio

from tests.scenarios.company import DOCUMENTS


async def test_reindex_reports_what_changed_in_one_message(company):
    await company.start()
    (company.root / "docs/parking.md").write_text("# Parking\n\nCars park on level B2.")
    (company.root / "docs/leave.md").write_text(DOCUMENTS["docs/leave.md"].replace("23", "25"))
    (company.root / "docs/wifi.md").unlink()
    (company.root / "docs/broken.pdf").write_bytes(b"%PDF-1.7 nonsense")
    (company.root / "finance/takeover-of-acme.pdf").write_bytes(b"%PDF-1.7 nonsense")
    (company.root / "docs/desks.adoc").write_text("Desks are shared.\n\ninclude::more.adoc[]")
    [report] = [await company.ada.ask("/reindex")]
    assert "Reindexing" in report.versions[0] and company.ada.dms == [report]
    counts = "2 added, 1 changed, 1 removed, 4 unchanged, 2 unreadable, 0 held, 1 with a warning"
    assert counts in report.text and "docs/desks.adoc" in report.text.partition("Warnings")[2]
    assert "docs/broken.pdf" in report.text and "takeover" not in report.text
    assert "level B2" in (await company.eve.ask("Where do cars park?")).text


async def test_only_admins_may_reindex(company):
    await company.start()
    assert "only admins" in (await company.eve.mention("reindex")).text
    assert "只有管理员" in (await company.eve.ask("重建索引")).text


async def test_two_reindexes_at_once_make_one_run(one_company):
    company = await one_company.start()
    (company.root / "docs/parking.md").write_text("# Parking\n\nCars park on level B2.")
    slack, ada = company.emulator, company.ada
    await asyncio.gather(slack.command(ada.user, "/reindex"), ada.send("reindex"))
    await company.settled()
    assert ["1 added" in dm.text for dm in ada.dms if "Reindexed" in dm.text] == [True, True]


async def test_help_new_and_whoami(company):
    await company.start()
    help = (await company.eve.ask("help")).text
    assert "Leave, travel and the office" in help and "Salaries and pay bands" in help
    assert "whoami" in help and "reindex" not in help
    assert "reindex" in (await company.ada.ask("/HELP")).text
    assert "可以申请的内容" in (await company.eve.ask("帮助")).text
    assert company.eve.id in (await company.eve.ask("whoami")).text
    await company.eve.ask("How much annual leave?")
    await company.eve.ask("new")
    await company.eve.ask("Which Wi-Fi?")
    assert "How much annual leave?" not in company.model.prompts[-1].text


QUESTIONS = (
    "help me book leave|new laptop?|request a new badge|approve my leave|report a lost badge|news"
    "|report to who?|report jury|status of my claim|safe|withdraw from the pension|request access"
    "|reports on travel|申请年假|审批流程|审批怎么办|报告丢失的工牌|保存发票要多久"
)
SLIPS = {
    "request COLLECTION QUESTION": "request|request finance|request finanse revenue|/request hr x"
    "|requst finance what was revenue?",
    "approve REQUEST": "approve|approve it|Approve R-12|aprove R-ABCD2345|approve 7",
    "withdraw REQUEST": "withdraw|withdraw request",
    "unsubscribe": "unsubscribe me|unsubcribe|unsubscribe me, please!",
    "report [month]": "report novmber|report 2026-13|reprot november|report last mnoth|report Q3",
    "help": "hlep",
    "申请 知识库 问题": "申请|申请 finance|申请finance",
    "批准 申请编号": "批准|批准一下",
    "报告 [月份]": "报告 13月|报告十三月",
    "取消订阅": "取消订阅吧",
}


async def test_a_sentence_that_starts_with_a_command_word_is_a_question(one_company):
    company = await one_company.start()
    for text in QUESTIONS.split("|"):
        await company.eve.ask(text)
        assert company.model.prompts[-1].question == text


async def test_a_mistyped_or_incomplete_command_gets_its_usage_and_does_nothing(company):
    await company.start()
    for usage, slips in SLIPS.items():
        for slip in slips.split("|")[: None if company.platform == "web" else 1]:
            reply = (await company.eve.ask(slip)).text
            assert usage in reply and ("Write it like" in reply or "请这样写" in reply), slip
    assert not company.model.prompts and not await company.audit()


async def test_help_shows_a_description_in_its_readers_language(one_company):
    one_company.settings["collections"]["handbook"]["description"] = "Time off · 休假"
    eve = (await one_company.start()).eve
    english, chinese = (await eve.ask("help")).text, (await eve.ask("帮助")).text
    assert "Time off" in english and "休假" not in english
    assert "休假" in chinese and "Time off" not in chinese
