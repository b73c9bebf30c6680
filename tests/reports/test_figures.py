import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.phrases.months import Month
from agent.tools.report_source import Concern
from bot.chat.cards import Chart
from bot.features.reports.figures import figures_from
from bot.features.reports.records.by_person import UsageHistory

OCTOBER, NOVEMBER = Month(2026, 10), Month(2026, 11)


def shown(before, now, language="en", decimal="."):
    history = UsageHistory({OCTOBER: {"A": before}, NOVEMBER: {"A": now}}, decimal=decimal)
    return figures_from(history, NOVEMBER, language).fields[0].value


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ("89%", "93 %", "93% (▲ 4 pts)"),
        ("0.3", "0.1", "0.1 (▼ 0.2)"),
        ("925", "1,028", "1028 (▲ 103)"),
        ("$12.50", "-$2.00", "-$2.00 (▼ $14.50)"),
        ("40㎡", "４５㎡", "45㎡ (▲ 5㎡)"),
        ("22", "22", "22"),
        ("1.25E+01", "14.0", "14 (▲ 1.5)"),
        ("2.5-", "(3)", "-3 (▼ 0.5)"),
        ("1%", "2%", "2% (▲ 1 pt)"),
        ("Top-5%", "Top-9%", "Top-9%"),
        ("同比: -5%", "同比: -9%", "同比: -9% (▼ 4 pts)"),
        ("2 h", "90 min", "90 min"),
        ("n/a", "12", "12"),
        ("007", "008", "008"),
        ("13800138000", "13900139000", "13900139000"),
        ("E04", "E09", "E09"),
        ("2026-10-02", "2026-11-05", "2026-11-05"),
        ("Start: 9:30", "Start: 10:45", "Start: 10:45"),
        ("上次保养:10月", "上次保养:11月", "上次保养:11月"),
        ("runs: 9 area: 40 m²", "runs: 12 area: 38 m²", "runs: 12 (▲ 3) area: 38 m² (▼ 2 m²)"),
        ("Beats 57% of homes", "Beats 73% of homes", "Beats 73% of homes (▲ 16 pts)"),
        ("a: 1, b: 5", "b: 6, a: 1", "b: 6 (▲ 1), a: 1"),
        ("a: 1, a: 5", "a: 2, a: 9", "a: 2, a: 9"),
    ],
)
def test_changes_from_last_month(before, now, expected):
    assert shown(before, now) == expected


async def test_records_that_are_all_prose(records):
    await records.load(
        "用户ID,特征,清洁效率,耗材,对比,时间\n"
        '1001,65㎡公寓 | 单身,"覆盖率:83%，日均清扫:48㎡",主刷寿命:剩余60天\\nHEPA滤网:剩余40%,'
        "优于60%同面积用户（每周3次）,2026年10月\n"
        '1001,65㎡公寓 | 单身,"覆盖率:85%，日均清扫:45㎡",主刷寿命:剩余30天\\nHEPA滤网:剩余12%,'
        "优于65%同面积用户（每周4次）,2026年11月\n",
        person="用户ID",
        month="时间",
        columns=["特征", "清洁效率", "耗材", "对比"],
    )
    figures = figures_from(await records.history(employee_number="1001"), NOVEMBER, "zh")
    assert {field.label: field.value for field in figures.fields} == {
        "特征": "65㎡公寓 | 单身",
        "清洁效率": "覆盖率:85% (▲ 2 个百分点)，日均清扫:45㎡ (▼ 3㎡)",
        "耗材": "主刷寿命:剩余30天 (▼ 30天)；HEPA滤网:剩余12% (▼ 28 个百分点)",
        "对比": "优于65%同面积用户 (▲ 5 个百分点)（每周4次）",
    }
    months = ("6月", "7月", "8月", "9月", "10月", "11月")
    assert figures.trends[:2] == (
        Chart("覆盖率", months, (None, None, None, None, 83, 85), "%"),
        Chart("HEPA滤网 剩余", months, (None, None, None, None, 40, 12), "%"),
    )
    assert figures.concerns == (Concern("HEPA滤网 剩余", "HEPA滤网 剩余: 12%", 12),)


def test_a_missing_month_is_a_gap_and_gives_no_change():
    history = UsageHistory({Month(2026, 9): {"Runs": "5"}, NOVEMBER: {"Runs": "9"}})
    figures = figures_from(history, NOVEMBER, "en")
    assert figures.fields[0].value == "9"
    assert figures.trends[0].values == (None, None, None, 5, None, 9)


@pytest.mark.parametrize(
    ("other", "settings", "expected"),
    [
        ("12,5", {}, "1028 (▲ 103)"),
        ("12.5", {}, "1.028 (▼ 923.972)"),
        ("12", {"decimal": ","}, "1028 (▲ 103)"),
        ("12", {}, "1.028"),
    ],
)
async def test_the_decimal_mark_is_never_guessed(records, other, settings, expected):
    rows = f"eve@example.com;2026-10;925\neve@example.com;2026-11;1.028\nbob@x.com;2026-11;{other}"
    problems = await records.load(f"email;month;Area\n{rows}", **settings)
    assert figures_from(await records.history(), NOVEMBER, "en").fields[0].value == expected
    assert ["row 3" in p and "reports.decimal" in p for p in problems] == [True] * (
        expected == "1.028"
    )


def test_only_a_column_named_in_both_languages_is_shown_by_halves():
    row = {"Home · 家": "Flat · 公寓", "City": "Beijing · 朝阳区"}
    fields = figures_from(UsageHistory({NOVEMBER: row}), NOVEMBER, "zh").fields
    assert [(f.label, f.value) for f in fields] == [("家", "公寓"), ("City", "Beijing · 朝阳区")]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789,.:%-$ (）a剩，²", max_size=24).map(lambda text: f"x{text}".strip()))
def test_prose_that_has_not_changed_is_shown_as_written(cell):
    assert shown(cell, cell) == cell
