"""Questions as people type them, on one invented company's untidy documents."""

import asyncio
import os
from datetime import UTC, datetime

import pytest
import yaml

from config.workspace import Workspace
from knowledge.opening import open_knowledge
from knowledge.passages.cutting import size_of
from tests.knowledge.company import FILES, Company, best
from tests.speedups.copying import copy_workspace

PREMIUM = "# Health plan\n\n## Premiums\n\nStaff pay a premium of {} a month for the health plan.\n"
STIPEND = "# Stipend\n\nStaff get a stipend of {} a year for their desk and their chair.\n"
FILING = "# Annual report\n\n## Revenue\n\nTotal revenue for the year was {} million.\n"
STAFF = "Name,Office,Team,Extension\n" + "".join(
    f"Person {n},{'Shanghai' if n % 3 else 'Austin'},{'Sales' if n % 2 else 'Design'},{7000 + n}\n"
    for n in range(240)
)
DOCUMENTS = {
    **FILES,
    "docs/staff.csv": STAFF + "Zephyrine Quill,Austin,Design,6543\n",
    "docs/offices.md": "# Our sites\n\nThe Shanghai site is open from nine to six on weekdays.",
    "docs/vacation.md": "# Absence\n\nWe call this flexible rest days (FRD).\n\n"
    "## Amount\n\nEveryone has twelve flexible rest days.",
    "docs/sabbatical.md": "# Sabbatical\n\n## Who\n\nA sabbatical needs five years of service.\n\n"
    "## Length\n\nIt may last for up to six months.",
    "docs/abroad.md": "# Working from abroad\n\n## Approval\n\nYou may work from abroad if your "
    "manager agrees.\n\n## Limit\n\nA stay may last for up to four weeks.",
    "docs/home.md": "# Working from home\n\nYou may work from home on Mondays and Fridays.",
    "docs/brush.md": "# Side brush\n\n## Replacing\n\nPull the side brush off and press a new one "
    "on.\n\n## Price\n\nA new one costs $9.",
    "docs/parking.md": "# Parking\n\n## Price\n\nA space costs $40 a month.",
    "docs/滤网.md": "# 滤网\n\n## 更换\n\n打开尘盒，装入新滤网。\n\n## 价格\n\n每个 39 元。",
    "docs/班车.md": "# 班车\n\n## 价格\n\n每月 200 元。\n\n## 时间\n\n班车早上八点发车。",
    "docs/福利.md": "# 福利\n\n工作日每天发放午餐补贴 30 元。",
    "docs/benefits/health.md": PREMIUM.format("$120"),
    "docs/benefits/archive/health.md": PREMIUM.format("$95"),
    "docs/us/stipend.md": STIPEND.format("$500") + "\nUpdated: 2024-01-05\n",
    "docs/canada/stipend.md": STIPEND.format("$650") + "\nUpdated: 2025-02-06\n",
    "docs/filings/NORTHWINDTRADERS_2021.md": FILING.format(31),
    "docs/filings/NORTHWINDTRADERS_2022.md": FILING.format(44),
    "docs/filings/CONTOSO_2022.md": FILING.format(58),
    "secret/plans.md": "# Plans\n\nThe Kestrelwood deal is our big quiet merger (BQM).",
}
SETTINGS = {
    "collections": {
        "handbook": {"access": "open", "sources": ["docs"]},
        "finance": {"access": "restricted", "sources": ["secret"]},
    },
    "glossary": {"饭补": "午餐补贴", "zq": "canteen"},
}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    company = Company(tmp_path_factory.mktemp("untidy"))
    company.write({**DOCUMENTS, "askdesk.yaml": yaml.safe_dump(SETTINGS)})
    then = datetime(2025, 6, 7, 12, tzinfo=UTC).timestamp()
    for name in DOCUMENTS:
        os.utime(company.root / name, (then, then))

    async def build():
        async with open_knowledge(Workspace.load(company.root)) as knowledge:
            assert not (await knowledge.reindex()).problems

    asyncio.run(build())
    return company.root


@pytest.fixture
def company(indexed, tmp_path):
    return Company(copy_workspace(indexed, tmp_path / "company"))


@pytest.fixture
async def knowledge(company):
    async with open_knowledge(Workspace.load(company.root)) as knowledge:
        yield knowledge


async def found(knowledge, question, collections=("handbook",), **options):
    return (await knowledge.search(question, collections, judge=False, **options)).passages


async def test_typos_abbreviations_names_and_folders(knowledge):
    expected = {
        "whats zephirine quils extension": "6543",
        "sabatical?": "Sabbatical",
        "how many frd does everyone have": "flexible rest days",
        "zq": "canteen",
        "有饭补吗": "午餐补贴",
        "What was Northwind Traders' revenue in FY2021?": "31 million",
        "northwind traders revenue 2022": "44 million",
        "contoso revenue": "58 million",
        "stipend in canada": "$650",
    }
    first = {question: (await found(knowledge, question))[0] for question in expected}
    assert {q: p.text for q, p in first.items() if expected[q] not in p.title + p.text} == {}
    reworded = (await knowledge.search("sabatical or frd", ["handbook"], judge=False)).question
    assert reworded == "sabatical (sabbatical) or frd (flexible rest days)"


async def test_a_bare_word_finds_what_it_would_as_a_question(knowledge):
    for word in ("sabbatical", "班车"):
        assert await found(knowledge, word) == await found(knowledge, f"{word.title()}?")


async def test_nothing_is_learnt_from_what_the_asker_may_not_read(company, knowledge):
    questions = ["kestrelwod", "what is the BQM", "big quiet merger", "secret plans"]
    for question in questions:
        assert (await found(knowledge, question, ["handbook", "finance"]))[0].title == "Plans"
    before = [await found(knowledge, question) for question in questions]
    (company.root / "secret/plans.md").unlink()
    await knowledge.reindex()
    assert [await found(knowledge, question) for question in questions] == before


@pytest.mark.parametrize("judge", [True, False])
async def test_follow_ups_keep_their_subject_and_new_questions_drop_it(knowledge, judge):
    brush = ["How do I replace the side brush?", "Pull it off and press a new one on."]
    abroad = ["Can I work from abroad?", "Yes, if your manager agrees."]
    filters = ["滤网怎么换？", "打开尘盒，装入新滤网。"]
    expected = [
        (brush, "how much does it cost?", "$9"),
        (brush, "cost?", "$9"),
        (brush, "price", "$9"),
        (abroad, "for how long?", "four weeks"),
        (abroad, "duration?", "four weeks"),
        ([*abroad, "really?", "Yes."], "for how long?", "four weeks"),
        (["Can I take a sabbatical?", "After five years."], "for how long?", "six months"),
        (filters, "多少钱？", "39 元"),
        (abroad, "is it ok to work from home on friday?", "Mondays"),
        (brush, "how much is parking?", "$40"),
        (filters, "班车多少钱？", "200 元"),
        (brush, "parking?", "$40"),
        (brush, "stipend", "desk"),
        (["How much is the health plan?", "$120 a month."], "parking?", "$40"),
    ]
    wrong = [
        (question, passage.text)
        for history, question, text in expected
        if text
        not in (passage := await best(knowledge, question, history=history, judge=judge)).text
    ]
    assert wrong == []
    uncovered = ("Who painted the Mona Lisa?", "gross margin?", "dress code")
    for history, question in (*((abroad, new) for new in uncovered), (filters, "明天会下雨吗")):
        findings = await knowledge.search(question, ["handbook"], history=history, judge=judge)
        assert not findings.found
    alone = await best(knowledge, "gross margin?", judge=judge)
    assert await best(knowledge, "gross margin?", history=abroad, judge=judge) == alone
    for new, title in (("parking", "Parking"), ("班车", "班车")):
        assert (await best(knowledge, new, history=abroad, judge=judge)).title == title


async def test_the_room_is_shared(company, knowledge):
    passages = await found(knowledge, "what are the office hours in shanghai", limit=6)
    assert "docs/offices.md" in [passage.source for passage in passages]
    both = "what is the extension of person 12 in the austin office design team? also, parking?"
    assert {"docs/staff.csv", "docs/parking.md"} <= {
        passage.source for passage in await found(knowledge, both, limit=6)
    }

    company.write({"docs/copy/home.md": DOCUMENTS["docs/home.md"]})
    await knowledge.reindex()
    roomy = await found(knowledge, "working from home")
    assert len(roomy) == len({(p.title, p.text) for p in roomy}) > 5
    await knowledge.use(company.workspace(search_bytes=1000))
    tight = await found(knowledge, "working from home")
    assert 1 < len(tight) < len(roomy)
    assert sum(size_of(p.text + p.source + p.title) for p in tight) <= 1000


async def test_the_current_twin_comes_first(company, knowledge):
    async def twins(question):
        return [(p.source, p.date, p.superseded) for p in await found(knowledge, question, limit=2)]

    assert await twins("is the health plan premium $95?") == [
        ("docs/benefits/health.md", "2025-06-07", False),
        ("docs/benefits/archive/health.md", "2025-06-07", True),
    ]
    assert sorted(await twins("desk and chair stipend")) == [
        ("docs/canada/stipend.md", "2025-02-06", False),
        ("docs/us/stipend.md", "2024-01-05", False),
    ]
    company.write({"docs/parking-v2.md": DOCUMENTS["docs/parking.md"].replace("40", "55")})
    await knowledge.reindex()
    (new, _, _), old = await twins("is parking $40 a month?")
    assert (new, old) == ("docs/parking-v2.md", ("docs/parking.md", "2025-06-07", True))


async def test_a_saved_answer_outranks_what_it_corrects(company, knowledge):
    answer = "# What does parking cost?\n\nIt is $60 now.\n\nAnswered by Ada on 2026-01-05.\n"
    company.write({"saved-answers/handbook/1.md": answer})
    await knowledge.reindex()
    saved, stale = await found(knowledge, "price of a parking space a month", limit=2)
    assert "$60" in saved.text and "$40" in stale.text and stale.superseded
    assert not (await found(knowledge, "side brush price"))[0].superseded


async def test_a_table_is_described_and_its_document_can_be_read_whole(knowledge):
    [description] = [
        p for p in await found(knowledge, "how many staff in each team") if p.describes
    ]
    assert description.text == (
        "A table of 241 rows, with these columns: "
        "Name; Office (Austin, Shanghai); Team (Design, Sales); Extension"
    )
    [table] = await knowledge.document(description.source, ["handbook"])
    assert (table.block, table.partial, description.partial) == (description.block, False, True)
    assert len(table.text.splitlines()) == 2 + 241
    sections = await knowledge.document("docs/abroad.md", ["handbook"])
    assert [passage.section for passage in sections] == ["Approval", "Limit"]


async def test_a_document_is_read_under_the_same_check_as_a_search(company, knowledge):
    assert await knowledge.document("secret/plans.md", ["finance"])
    for collections in (["handbook"], [], [""]):
        assert await knowledge.document("secret/plans.md", collections) == []
    assert await knowledge.document("docs/../secret/plans.md", ["handbook"]) == []
    async with open_knowledge(Workspace.load(company.root)) as guest:
        assert await guest.document("docs/home.md", ["handbook"])
        (company.root / "docs/home.md").unlink()
        (company.root / "docs/home.md").symlink_to(company.root / "secret/plans.md")
        assert await guest.document("docs/home.md", ["handbook"]) == []
