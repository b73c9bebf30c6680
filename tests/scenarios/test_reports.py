import logging
import socket
from datetime import UTC, datetime

import pytest

from config.errors import SetupError
from tests.emulators.model import Reply, call
from tests.scenarios.company import Account

HEADER = "email,month,Home,Coverage,Side brush left\n"
RECORDS = HEADER + (
    "eve@example.com,2026-09,EVE-HOME,90%,56%\n"
    "eve@example.com,2026-10,EVE-HOME,91%,41%\n"
    "Eve@Example.com,2026-11,EVE-HOME,87%,12%\n"
    "bob@example.com,2026-11,BOB-HOME,55%,99%\n"
    "vic@example.com,2026-11,VIC-HOME,55%,99%\n"
)
DECEMBER = "eve@example.com,2026-12,EVE-HOME,93%,98%\n"
BRUSH = "# Side brush\n\nWhen the side brush has under 20% left, replace it: undo its one screw.\n"


def adviser(prompt):
    if not prompt.results and "usage_report" in prompt.tools and "do" in prompt.question.split():
        return call("usage_report", month="November")
    if "undo its one screw" in prompt.text:
        return f"Replace your side brush. [{prompt.number_of('undo its one screw')}]"
    return "Your coverage was 100%."


def set_clock(company, *moment):
    company.ahead = datetime(*moment, tzinfo=UTC) - datetime.now(UTC)


async def started(company, records=RECORDS, advice=False):
    """On 10 December 2026, at noon."""
    (company.root / "usage.csv").write_text(records, "utf-8")
    columns = records.partition("\n")[0].split(",")[2:]
    company.settings["reports"] = {"records": "usage.csv", "columns": columns}
    company.model.script = adviser
    set_clock(company, 2026, 12, 10, 12)
    await company.start()
    if advice:
        (company.root / "docs/brush.md").write_text(BRUSH)
        await company.server.desk.services.knowledge.reindex()
    return company


async def at(company, *moment):
    set_clock(company, *moment)
    await company.wait()


def reports_to(account):
    return [dm for dm in account.dms if "Your usage report" in dm.text]


async def test_report_gives_figures_charts_and_cited_advice_in_one_message(company):
    await started(company, advice=True)
    report = await company.eve.ask("report")
    assert company.eve.dms == [report]
    for part in ("November 2026", "87% (▼ 4 pts)", "12% (▼ 29 pts)", "Replace your side brush"):
        assert part in report.text
    assert "Side brush" in report.text.partition("Replace your side brush")[2]
    drawn = [[value for value in chart if value is not None] for chart in report.charts]
    assert drawn == [[90, 91, 87], [56, 41, 12]]
    [prompt] = company.model.prompts
    assert "usage report is shown above" in prompt.system and "BOB-HOME" not in prompt.text


@pytest.mark.parametrize("text", ["report 2026-11", "how did I do in November?"])
async def test_a_report_asked_for_in_a_channel_goes_by_dm(company, text):
    await started(company)
    thread = await company.eve.mention(text)
    [report] = company.eve.dms
    assert "EVE-HOME" in report.text and report.charts
    await company.bob.ask("What were her figures?", under=thread)
    assert "EVE-HOME" not in company.everything_shown(except_to=[company.eve])
    assert "EVE-HOME" not in company.model.prompts[-1].text


@pytest.mark.parametrize("model", ["none", "down"])
async def test_without_a_model_the_figures_charts_and_quoted_advice_arrive(one_company, model):
    company = one_company
    if model == "none":
        del company.settings["model"]
    await started(company, advice=True)
    company.model.script = lambda prompt: Reply(status=400)
    report = await company.eve.ask("how did I do in November?")
    assert "87% (▼ 4 pts)" in report.text and "undo its one screw" in report.text
    assert len(report.charts) == 2
    await company.eve.mention("生成我上个月的使用报告")
    assert "你的使用报告 · 2026年11月" in company.eve.dms[-1].text
    for question in ("report a lost badge", "how do I file an expense report"):
        assert "EVE-HOME" not in (await company.eve.ask(question)).text


async def test_advice_waits_for_the_documents_level_and_is_not_counted_as_a_source(one_company):
    company = one_company
    del company.settings["model"]
    await started(company, RECORDS + "eve@example.com,2026-12,EVE-HOME,93%,61%\n", advice=True)
    assert "undo its one screw" in (await company.eve.ask("report 2026-11")).text
    december = (await company.eve.ask("report 2026-12")).text
    assert "61%" in december and "undo its one screw" not in december
    assert "Sources used most" not in december
    await company.eve.ask("How many days of annual leave do I get?")
    assert "Leave policy ×1" in (await company.eve.ask("report 2026-12")).text


@pytest.mark.parametrize("text", ["report", "how did I do in November?"])
async def test_follow_ups_have_the_figures(one_company, text):
    company = await started(one_company)
    await company.eve.ask(text)
    answer = await company.eve.ask("What was my coverage in September?")
    assert "Coverage (%): Sep 90, Oct 91, Nov 87" in company.model.prompts[-1].text
    assert not answer.charts


async def test_a_month_with_no_data_says_so_whatever_the_model_says(one_company):
    company = await started(one_company)
    report = await company.eve.ask("report March")
    assert "no usage records for you for March 2026" in report.text
    assert "2026-09, 2026-10, 2026-11" in report.text
    assert "100%" not in report.text and not report.charts
    assert "no usage records for you yet" in (await company.fay.ask("report")).text


async def test_outsiders_get_no_report(one_company):
    one_company.settings["collections"]["handbook"]["guests"] = True
    company = await started(one_company)
    company.model.script = lambda p: " ".join(p.results) or call("usage_report", month="")
    for text in ("report", "subscribe"):
        assert "employees only" in (await company.vic.ask(text)).text
    assert "not available" in (await company.vic.ask("how did I do?")).text
    assert "VIC-HOME" not in company.everything_shown()


async def test_figures_reach_no_log_and_none_of_the_desks_tables(one_company, caplog):
    caplog.set_level(logging.INFO)
    company = await started(one_company)
    company.model.script = lambda p: " ".join(p.results) or call("usage_report", month="")
    await company.eve.mention("how did I do?")
    await company.eve.ask("report")
    assert len(reports_to(company.eve)) == 2 and "EVE-HOME" not in caplog.text
    tables = list((company.root / ".askdesk").glob("desk.sqlite*"))
    assert tables and not [file for file in tables if b"EVE-HOME" in file.read_bytes()]


async def test_with_no_records_the_report_is_of_askdesk_itself(one_company):
    company = one_company
    set_clock(company, 2026, 11, 20, 12)
    await company.start()
    await company.eve.ask("Which Wi-Fi do visitors join?")
    await at(company, 2026, 12, 10, 12)
    for question in ("How much annual leave?", "How many sick days?"):
        await company.eve.mention(question)
    await company.bob.ask("Which Wi-Fi do visitors join?")
    await company.eve.ask("request finance What was our revenue?")
    await company.fay.fill(company.fay.dms[-1], "Reject")
    report = await company.eve.ask("report")
    assert "December 2026" in report.text and "Questions to Askdesk: 2 (▲ 1)" in report.text
    assert "Leave policy ×2" in report.text and "Wi-Fi" not in report.text
    assert "1 requested, 0 approved, 1 rejected" in report.text and "Tokens: " in report.text
    assert report.charts == [[1, 2]]


async def test_company_ids_match_through_the_people_file(one_company):
    (one_company.root / "people.csv").write_text("email,工号\neve@example.com,0042\n", "utf-8")
    one_company.settings["people"] = "people.csv"
    company = await started(one_company, RECORDS.replace("Eve@Example.com", "42"))
    assert "87% (▼ 4 pts)" in (await company.eve.ask("report")).text


async def test_cells_stay_text_and_a_wide_table_fits(company):
    columns = [f"Column {n}" for n in range(40)]
    cells = [
        "<!channel> <at id=all></at> ![x](https://example.com/x.png)",
        *["长" * 400] * 38,
        "END",
    ]
    records = f"email,month,{','.join(columns)}\neve@example.com,2026-11,{','.join(cells)}\n"
    await started(company, records)
    await company.eve.ask("report")
    assert "END" in company.everything_shown()
    assert not any(dm.pings or dm.fetched for dm in company.eve.dms)


async def test_admins_hear_of_bad_rows_once_and_see_no_figures(one_company):
    company = await started(one_company)
    (company.root / "usage.csv").write_text(RECORDS + "eve@example.com,2026-11,EVE-HOME,1%,2%\n")
    report = await company.eve.ask("report")
    assert "are unclear" in report.text and "87%" not in report.text
    await company.wait(minutes=1)
    await company.start()
    await company.wait(days=2)
    [notice] = company.ada.dms
    assert "row 4, usage.csv, row 7" in notice.text and "EVE-HOME" not in notice.text


async def test_records_that_vanish_are_reported_and_stop_the_next_start(one_company):
    company = await started(one_company)
    (company.root / "usage.csv").unlink()
    assert "cannot be read right now" in (await company.eve.ask("report")).text
    assert "reports.records: usage.csv cannot be read" in company.ada.dms[0].text
    with pytest.raises(SetupError, match=r"reports\.records"):
        await company.start()


async def test_a_subscription_waits_for_the_rows_and_for_daytime(company):
    await started(company)
    assert "December 2026" in (await company.eve.ask("subscribe")).text
    await at(company, 2027, 1, 2, 12)
    (company.root / "usage.csv").write_text(RECORDS + DECEMBER)
    await at(company, 2027, 1, 2, 23)
    assert not reports_to(company.eve)
    for hour in (10, 11):
        await at(company, 2027, 1, 3, hour)
    [report] = reports_to(company.eve)
    assert "December 2026" in report.text and "93% (▲ 6 pts)" in report.text and report.charts


async def test_a_subscription_catches_up_after_downtime_until_it_is_ended(one_company):
    company = await started(one_company, RECORDS + DECEMBER)
    await company.eve.ask("subscribe")
    assert "already" in (await company.eve.ask("subscribe")).text
    await at(company, 2026, 12, 31, 12)
    assert not reports_to(company.eve)
    await company.stop()
    set_clock(company, 2027, 1, 20, 12)
    for _ in range(2):
        await company.start()
        await company.wait(hours=1)
    assert len(reports_to(company.eve)) == 1
    assert "Unsubscribed" in (await company.eve.ask("unsubscribe")).text
    (company.root / "usage.csv").write_text(RECORDS + DECEMBER.replace("2026-12", "2027-01"))
    await at(company, 2027, 2, 2, 12)
    assert len(reports_to(company.eve)) == 1


async def test_daytime_and_language_are_the_subscribers_own(one_company):
    mei = Account(one_company, one_company.emulator, "Mei", language="zh")  # in Shanghai
    company = await started(one_company, HEADER + DECEMBER.replace("eve@", "mei@"))
    await mei.ask("订阅")
    await at(company, 2027, 1, 1, 12)
    assert len(mei.dms) == 1
    await at(company, 2027, 1, 2, 2)
    assert "你的使用报告 · 2026年12月" in mei.dms[1].text


async def test_a_database_that_is_down_does_not_stop_the_bot(one_company):
    pytest.importorskip("psycopg")
    company = one_company
    company.settings["reports"] = {"query": "SELECT * FROM usage WHERE email = :email"}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        company.secrets["REPORTS_DATABASE_URL"] = f"postgresql://me:hunter2@{address}/usage"
        await company.start()
        assert "cannot be read right now" in (await company.eve.ask("report")).text
    assert "does not answer" in company.ada.dms[0].text
    assert "hunter2" not in company.everything_shown()
