"""SQL on tables, as people really fill them in."""

import json
import re
import shutil
from pathlib import Path

import pytest

from config.workspace import Workspace
from knowledge.document import Document, Part
from knowledge.opening import open_knowledge
from knowledge.passages.excerpts import passages_of
from knowledge.tables.sql import BadQuery, select
from tests.agent.bench import ON_THE_BENCH
from tests.emulators.model import call
from tests.scenarios.company import write_workspace

TOWNS = ["Aldby", "Brill", "Brill", "Corfe"]
STAFF = "| Name | Town | Joined | Pay | 部门 |\n|---|---|---|---|---|\n" + "".join(
    f"| P{n} | {TOWNS[n % 4]} | {1 + n % 28} Mar {2000 + n % 25} | "
    f"£{900 + n * 10:,} | {'研发' if n % 5 else '销售'} |\n"
    for n in range(300)
)


def run(sql, *texts, at=0, room=20_000):
    parts = tuple(
        Part(text, page=page if len(texts) > 1 else None) for page, text in enumerate(texts, 1)
    )
    passages = passages_of(Document("Sheet", parts), "", "sheet.md")
    table, remarks = select(sql, passages[at], passages, room)
    return "; ".join(
        row.strip("| ").replace(" | ", " ") for row in table.split("\n")[2:]
    ), " ".join(remarks)


def column(*cells):
    return "| Item | X |\n|---|---|\n" + "".join(f"| i | {cell} |\n" for cell in cells)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT count(*) FROM t WHERE Town = 'brill'", "150"),
        ("SELECT count(*) FROM t WHERE Town = 'Aldby' AND 部门 = '销售';", "15"),
        (
            "SELECT Town, count(*) FROM t GROUP BY 1 ORDER BY 2 DESC, 1",
            "Brill 150; Aldby 75; Corfe 75",
        ),
        ("SELECT Name, min(Joined) FROM t", "P0 2000-03-01"),
        ("SELECT count(*) FROM t WHERE strftime('%Y', Joined) = '2024'", "12"),
        ("SELECT Name FROM t ORDER BY Pay DESC LIMIT 3", "P299; P298; P297"),
        ("SELECT Name FROM t WHERE Pay > '3,870' OR Pay < '910'", "P0"),
        ("SELECT count(*) / (SELECT count(*) FROM t) * 100 FROM t WHERE 部门 = '销售'", "20"),
        ('SELECT sum("Pay"), sum(Pay - 900) FROM t', "718500 448500"),
        (
            "WITH s AS (SELECT Town, sum(Pay) p FROM t GROUP BY 1) SELECT Town, max(p) FROM s",
            "Brill 359250",
        ),
        ("SELECT 'a/b \"c\"' /* d/e */", 'a/b "c"'),
    ],
)
def test_a_query_sees_the_whole_table_from_any_of_its_passages(sql, expected):
    assert run(sql, STAFF, at=3)[0] == expected


@pytest.mark.parametrize(
    ("cells", "values", "remark"),
    [
        (["$1,200.50", "(300)", "**−7**", ""], "1200.5; -300; -7; ", ""),
        (["1.234,5", "2,5"], "1234.5; 2.5", ""),
        (["12%", "7.5 %"], "12; 7.5", ""),
        (["1 day", "3 days"], "1; 3", ""),
        (["$1.2M", "$300k", "$50"], "1200000; 300000; 50", ""),
        (["1.5万元", "８００元"], "15000; 800", ""),
        (["5 m", "7 m"], "5; 7", ""),
        (["10", "20", "TBD"], "10; 20; ", "NULL: 'TBD'"),
        (["$5", "€7"], "$5; €7", "cannot be added up"),
        (["007", "120", "121"], "007; 120; 121", ""),
        (
            ["2026年3月1日", "March 2nd, 2026", "2026/3/3 09:30"],
            "2026-03-01; 2026-03-02; 2026-03-03 09:30",
            "",
        ),
        (["03/04/2026", "25/04/2026"], "2026-04-03; 2026-04-25", ""),
        (["03/04/2026", "04/25/2026"], "2026-03-04; 2026-04-25", ""),
        (["03/04/2026", "05/04/2026"], "03/04/2026; 05/04/2026", ""),
        ([r"a \| b"], r"a \| b", ""),
    ],
)
def test_cells_are_read_as_people_write_them(cells, values, remark):
    result, remarks = run("SELECT X FROM t", column(*cells))
    assert result == values and remark in remarks


def test_names_without_quotes_and_the_files_own_name_are_understood():
    table = "| Seats | Seats in use |\n|---|---|\n| 12 | 9 |\n"
    for name in ("sheet", '"sheet.md"', "table"):
        assert (
            run(
                f"SELECT Seats - seats in use + 0 * Seats_in_use, 'Seats in use' FROM {name}", table
            )[0]
            == "3 Seats in use"
        )
    assert run("WITH sheet AS (SELECT 5) SELECT * FROM sheet", table)[0] == "5"


def test_a_table_runs_on_over_pages_but_not_into_its_neighbour_or_its_total():
    pages = (
        column(1, 2),
        f"Report, page two\n\n{column(4)}| **Total** | 7 |\n\nLast year:\n\n{column(90)}",
    )
    result, remarks = run("SELECT sum(X) FROM t", *pages)
    assert result == "7" and "totals are not in t" in remarks
    two = f"{column(1)}\nAnd:\n\n| A | A | |\n|---|---|---|\n| 2 | 3 | 4 |\n"
    assert run('SELECT A + "A 2" + "column 3" FROM t', two)[0] == "9"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM t WHERE \"Twon\" = 'Brill'",
        "SELECT count(*) FROM staff",
        "SELECT 1; SELECT 2",
        "",
        "DELETE FROM t",
        "WITH x AS (SELECT 1) UPDATE t SET Pay = 0",
        "PRAGMA table_info(t)",
        "ATTACH '{file}' AS other",
        "VACUUM INTO '{file}'",
        "SELECT load_extension('{file}')",
        "SELECT zeroblob(2000000)",
    ],
)
def test_anything_but_a_good_select_is_answered_with_the_columns(sql, tmp_path):
    with pytest.raises(BadQuery, match=r"Town.: text \('Aldby', 'Brill', 'Corfe'\).*number £"):
        run(sql.format(file=tmp_path / "other.db"), STAFF)
    assert not list(tmp_path.iterdir())


def test_a_result_says_when_it_is_cut_and_helps_when_it_is_empty():
    assert "first 200 rows" in run("SELECT Name FROM t", STAFF)[1]
    result, remarks = run("SELECT * FROM t", STAFF, room=1000)
    assert len(result) < 1000 and "Only the first" in remarks
    assert "'研发'" in run("SELECT count(*) FROM t WHERE 部门 = 'R&D'", STAFF)[1]


WORKPLACE = next(
    (
        set_
        for folder in Path(__file__).parents[2:]
        if (set_ := folder / "shared/eval/workplace").is_dir()
    ),
    None,
)
COST = '"Annual cost GBP"'
QUERIES = {
    "t01": "SELECT count(*) FROM t WHERE Office = 'leeds'",
    "t02": "SELECT count(*) FROM t WHERE Office = 'Beijing' AND Department = 'Engineering'",
    "t03": "SELECT Department, count(*) FROM t GROUP BY 1 ORDER BY 2 DESC",
    "t04": 'SELECT Name, "Start date" FROM t ORDER BY 2 LIMIT 1',
    "t05": "SELECT count(*) FROM t WHERE strftime('%Y', \"Start date\") = '2025'",
    "t06": "SELECT count(*) FROM t WHERE Manager = 'Bridget Okonedo'",
    "t07": "SELECT Office, count(*) FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
    "t08": "SELECT Name FROM t WHERE \"Job title\" = 'User Researcher' AND Office = 'London'",
    "t09": "SELECT 中文名, \"Start date\" FROM t WHERE Office = 'Beijing' ORDER BY 2 DESC LIMIT 3",
    "t10": "SELECT n / m * 100, n, m FROM (SELECT sum(Office = 'Remote UK') n, count(*) m FROM t)",
    "t11": f"SELECT sum({COST}) FROM t",
    "t12": f"SELECT Product, {COST} FROM t ORDER BY 2 DESC LIMIT 3",
    "t13": "SELECT Product FROM t WHERE \"Renewal date\" LIKE '2027-03%'",
    "t14": f"SELECT sum({COST}) FROM t WHERE Category = 'Security'",
    "t15": 'SELECT sum(Seats - "Seats in use") FROM t',
    "t16": f"SELECT Vendor, sum({COST}) FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
    "t17": "SELECT count(*) FROM t WHERE \"Auto-renews\" = 'No'",
    "t18": f"SELECT Product FROM t WHERE {COST} > 100000",
    "t19": "SELECT sum(天数) FROM t",
    "t20": "SELECT count(*) FROM t WHERE Weekday = 'Monday'",
}


def facts(text):
    """Its numbers, dates and names."""
    return sorted(
        re.findall(r"\d[\d.-]*|[A-Z]\w+|[一-鿿]{2,}", re.sub(r"(?<=\d),", "", text), re.ASCII)
    )


@ON_THE_BENCH
@pytest.mark.skipif(not WORKPLACE, reason="needs the question set ../shared/eval/workplace")
async def test_the_workplace_questions_on_tables_are_answered_through_the_tool(bench, tmp_path):
    def script(prompt):
        if prompt.results:
            return prompt.passages[max(prompt.passages)].partition("--- |\n")[2]
        sql = QUERIES[asked["id"]]
        sheet = {"t19": "天数", "t20": "Weekday"}.get(asked["id"], "")
        passages = prompt.passages.items()
        number = next(n for n, text in passages if asked["relevant"][0] in text and sheet in text)
        return call("query_table", passage=number, sql=sql)

    root = tmp_path / "workplace"
    shutil.copytree(WORKPLACE / "docs/company", root / "docs/company")
    write_workspace(root, {"collections": {"handbook": {"access": "open", "sources": ["docs"]}}})
    bench.knowledge = await bench.serve(open_knowledge(Workspace.load(root)))
    await bench.knowledge.reindex()
    bench.model.script = script
    await bench.open()
    questions = list(map(json.loads, (WORKPLACE / "tables.jsonl").read_text("utf-8").splitlines()))
    assert len(questions) == len(QUERIES)
    for asked in questions:
        await bench.ask(asked["question"], thread=asked["id"])
        assert facts(bench.model.script(bench.model.prompts[-1])) == facts(asked["answer"]), asked
