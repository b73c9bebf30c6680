import io
import os
from datetime import datetime

import openpyxl
import pytest

from agent.phrases.months import Month
from bot.features.reports.records.dates import read_months
from config.errors import SetupError

CLEAN = 'email,month,Home,Runs\neve@example.com,2026-11,"两居室, 一只猫",22\n'
NOVEMBER = {"2026-11": {"Home": "两居室, 一只猫", "Runs": "22"}}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("gbk"),
        CLEAN.replace("Runs\n", "Runs\n,,(m2),times\n"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        "email;month;Home;Runs\neve@example.com;2026/11;两居室, 一只猫;22\n",
        f"Usage export,,,\n\n{CLEAN}\nTotal,,,22\nExported by IT\n",
        CLEAN.replace("eve@example.com", " Eve@Example.COM ").replace(
            "email,month", "E-mail,Month"
        ),
        CLEAN.replace("eve@example.com", "Eve Ng <eve@example.com>"),
    ],
)
async def test_records_as_people_save_them(records, content):
    assert await records.load(content, columns=["Home", "Runs"]) == []
    assert await records.rows() == NOVEMBER
    assert await records.rows("bob@example.com") == {}


async def test_a_workbook_with_dates_percentages_and_other_sheets(records):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "Ask IT"])
    for year in (2025, 2026):
        sheet = book.create_sheet(str(year))
        sheet.append(["工号", "月份", "覆盖率"])
        sheet.append([42, datetime(year, 11, 30), 0.85])  # noqa: DTZ001
        sheet["C2"].number_format = "0%"
    book.save(saved := io.BytesIO())
    assert await records.load(saved.getvalue(), "usage.xlsx", person="工号", month="月份") == []
    rows = await records.rows(employee_number="00042")
    assert rows == {"2025-11": {"覆盖率": "85%"}, "2026-11": {"覆盖率": "85%"}}


@pytest.mark.parametrize(
    "written",
    [
        "2026-11",
        "2026/11",
        "2026.11",
        "2026年11月",
        "2026年11月30日",
        "２０２６－１１",
        "202611",
        "20261130",
        "11/2026",
        "46327",
        "2026-11-01 00:00:00",
        "2026-11-30T23:00:00+08:00",
        "Nov-26",
        "Nov 2026",
        "November 30, 2026",
        "30-Nov-26",
        "30/11/2026",
        "11/30/26",
        "11.11.2026",
    ],
)
def test_ways_to_write_november(written):
    assert read_months([written]) == {written: Month(2026, 11)}


@pytest.mark.parametrize(
    ("column", "months"),
    [
        (["01/10/2026", "01/11/2026"], ["2026-10", "2026-11"]),
        (["10/1/2026", "11/1/2026"], ["2026-10", "2026-11"]),
        (["05/10/2026", "25/11/2026"], ["2026-10", "2026-11"]),
        (["2026.1", "2026.10"], ["2026-01", "2026-10"]),
        (["2026.1", "2026.11"], ["None", "2026-11"]),
        (["01/11/2026", "2026-13", "11月", "26-Nov", ""], ["None"] * 5),
    ],
)
def test_the_column_settles_a_date_or_nothing_does(column, months):
    assert [str(read_months(column)[cell]) for cell in column] == months


async def test_people_match_by_email_platform_id_or_employee_number(records):
    names = ["eve@example.com", "U024BE7LH", "feishu:ou_7d8a", "E-17", "U024BE7LX"]
    await records.load(
        "email,month,Runs\n" + "".join(f"{n},2026-0{i},1\n" for i, n in enumerate(names, 1))
    )
    ids = {"ids": frozenset({("slack", "U024BE7LH")}), "accounts": frozenset({"feishu:ou_7d8a"})}
    rows = await records.rows(employee_number="e-17", **ids)
    assert sorted(rows) == ["2026-01", "2026-02", "2026-03", "2026-04"]
    assert await records.rows("") == {}


async def test_numbers_that_differ_only_in_zeros_never_share_rows(records):
    twins = "email,employee number\neve@example.com,007\nbob@example.com,7\n"
    assert await records.load("email,month,Runs\n7,2026-11,1\n", people=twins) == []
    assert await records.rows(employee_number="007") == {}
    assert await records.rows("bob@example.com", employee_number="7") == {"2026-11": {"Runs": "1"}}

    [problem] = await records.load("email,month,Runs\n7,2026-10,1\n007,2026-11,2\n")
    assert problem.startswith("usage.csv, row 2, usage.csv, row 3: the ids differ only in")
    assert await records.rows(employee_number="007") == {"2026-11": {"Runs": "2"}}


async def test_two_people_with_one_employee_number_are_refused(records):
    with pytest.raises(SetupError, match=r"eve@example\.com and bob@example\.com have the same"):
        await records.load(CLEAN, people="email,工号\neve@example.com,7\nbob@example.com,7\n")


async def test_doubtful_rows_are_named_and_left_out(records):
    problems = await records.load(
        "email,month,Home,Runs\n"
        "eve@example.com,2026-08,Flat,7771\n"
        "eve@example.com,2026-08,Flat,7771\n"
        "eve@example.com,2026-09,Flat,7772\n"
        "EVE@example.com,2026/9,Flat,7773\n"
        "eve@example.com,2026-10,Flat, one cat,7774\n"
        "eve@example.com,soon,Flat,7775\n"
        "1.23457E+17,2026-11,Flat,7776\n"
    )
    assert [problem.partition(". ")[0] for problem in problems] == [
        "usage.csv, row 2, usage.csv, row 3: the same row twice, counted once",
        "usage.csv, row 4, usage.csv, row 5: different rows for one person and month, "
        "so neither is used",
        "usage.csv, row 6: it has more cells than the header",
        "usage.csv, row 7: its month is missing or ambiguous",
        "usage.csv, row 8: it names nobody, or its id has been rounded",
    ]
    assert await records.rows() == {"2026-08": {"Runs": "7771"}}
    assert (await records.history()).unclear == {Month(2026, 9), Month(2026, 10)}


async def test_rows_under_two_of_a_persons_names_can_conflict(records):
    await records.load("email,month,Runs\neve@example.com,2026-11,1\nU1,2026-11,2\n")
    history = await records.history(ids=frozenset({("slack", "U1")}))
    assert (history.months, history.unclear) == ({}, {Month(2026, 11)})
    assert "row 2, usage.csv, row 3: different rows" in str(*history.problems)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"records": "gone.csv"}, "reports.records: gone.csv cannot be read: No such file"),
        ({"person": "id"}, r"reports.person: usage.csv has no column called id.*email, month"),
        ({"month": "when"}, "reports.month: usage.csv has no column called when"),
        ({"columns": ["Walks"]}, "reports.columns: usage.csv has no column called Walks"),
        ({"query": "SELECT 1"}, "records or query, not both"),
    ],
)
async def test_wrong_settings_name_their_fix(records, settings, message):
    with pytest.raises(SetupError, match=message):
        await records.load(CLEAN, **settings)


async def test_a_change_is_seen_even_at_the_same_size_and_time(records):
    await records.load(CLEAN)
    file = records.root / "usage.csv"
    before = file.stat()
    (new := file.with_suffix(".new")).write_text(CLEAN.replace("22", "23"), "utf-8")
    os.utime(new, ns=(before.st_atime_ns, before.st_mtime_ns))
    new.replace(file)
    assert (await records.rows())["2026-11"]["Runs"] == "23"


async def test_a_large_file_is_read_like_a_small_one(records):
    others = "".join(f"person{n}@example.com,2026-11,Flat,{n}\n" for n in range(5000))
    [problem] = await records.load(CLEAN + others + "bob@example.com,never,Flat,1\n")
    assert "row 5003" in problem and await records.rows() == {"2026-11": {"Runs": "22"}}
    with pytest.raises(SetupError, match="no column called id"):
        await records.load(CLEAN + others, person="id")


async def test_a_link_that_is_moved_to_another_file_is_followed(records):
    link = records.root / "usage.csv"
    link.symlink_to("first.csv")
    await records.load(CLEAN)
    (records.root / "second.csv").write_text(CLEAN.replace("22", "23"), "utf-8")
    link.unlink()
    link.symlink_to("second.csv")
    assert (await records.rows())["2026-11"]["Runs"] == "23"


async def test_only_figures_are_shown_unless_columns_are_named(records):
    book = openpyxl.Workbook()
    for row in (
        ["email", "month", "Runs · 次数", "Parts", "Manager note", "Salary"],
        ["eve@example.com", "2026-10", "ask HR", "n/a", "Late 3 times; warning: 2", 9000],
        ["eve@example.com", "2026-11", 22, "brush: 40%, filter: 9 days", "3", 9000],
        ["bob@example.com", "2026-11", 7, "brush: 10%", "Missed 2 of 5", 8000],
    ):
        book.active.append(row)
    book.active.column_dimensions["F"].hidden = True
    book.active.row_dimensions[3].hidden = True  # as a filter does
    book.save(saved := io.BytesIO())
    assert await records.load(saved.getvalue(), "usage.xlsx") == []
    figures = {"Runs · 次数": "22", "Parts": "brush: 40%, filter: 9 days"}
    assert await records.rows() == {"2026-11": figures}

    await records.load(saved.getvalue(), "usage.xlsx", columns=["manager note", "runs"])
    assert (await records.rows())["2026-11"] == {"Manager note": "3", "Runs · 次数": "22"}

    [problem] = await records.load("email,month,Note\neve@example.com,2026-11,Tidy\n")
    assert "reports.columns" in problem
