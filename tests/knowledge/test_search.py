import asyncio
import dataclasses
import os
import threading

import pytest

from bot.cli.init import write_starter
from config.workspace import Workspace
from knowledge.models import encoder
from knowledge.models.encoder import CORES
from knowledge.opening import open_knowledge
from knowledge.results import Findings, Passage
from knowledge.search import scheduling
from tests.knowledge.company import OPEN, RESTRICTED, best, sources


async def test_a_passage_says_where_it_is_from(company):
    linked = {"handbook": {**OPEN, "link": "https://wiki.example.com/{path}"}}
    async with open_knowledge(company.workspace(linked, passage_count=2)) as knowledge:
        findings = await knowledge.search("How often is my laptop replaced?", ["handbook"])
    first, second = findings.passages
    assert findings.found
    assert 1 > first.score > second.score > 0
    assert dataclasses.replace(first, score=0) == Passage(
        "handbook",
        "docs/laptops.md",
        "Laptops",
        "Replacement\n\nStaff get a new laptop every three years.",
        section="Replacement",
        link="https://wiki.example.com/laptops.md",
        date=first.date,
        partial=True,
        block=3,
    )


async def test_only_a_judged_search_waits_for_the_reranker_and_load_changes_nothing(company):
    company.write({f"docs/{town}.md": f"The {town} gym opens at six." for town in ("X", "Y")})
    async with open_knowledge(company.workspace(hurry=True)) as knowledge:  # as once documented
        await knowledge.reindex()
        before = encoder._logit.cache_info()
        assert (await knowledge.search("When does the gym open?", ["handbook"], judge=False)).found
        assert not (await knowledge.search("Who won the cup?", ["handbook"], judge=False)).found
        assert encoder._logit.cache_info() == before
        alone = await knowledge.search("gym hours", ["handbook"])
        assert encoder._logit.cache_info() != before
        crowd = (knowledge.search("gym hours", ["handbook"]) for _ in range(10))
        assert set(await asyncio.gather(*crowd)) == {alone}


async def test_finds_what_people_really_type(knowledge):
    expected = {
        "where can I eat at midday": "canteen",
        "住酒店最多能报多少钱": "五百元",
        "發票要在幾天內提交？": "三十天",
        "全职员工有几天年假": "25 days",
        "What is the hotel limit on a business trip?": "五百元",
        "laptop 多久换一次": "three years",
        "E04": "brush",
        "ｅ４０是什么意思": "bin",
        "xr200": "XR-200",
        "XR 200": "XR-200",
    }
    texts = {question: (await best(knowledge, question)).text for question in expected}
    assert {q: text for q, text in texts.items() if expected[q] not in text} == {}


async def test_found_tells_whether_the_documents_answer(knowledge):
    expected = {
        "E04": True,
        "When is lunch?": True,
        "Who won the cup?": False,
        "明天会下雨吗": False,
    }
    findings = {question: await knowledge.search(question, ["handbook"]) for question in expected}
    assert {question: f.found for question, f in findings.items()} == expected
    assert all(f.passages for f in findings.values())


@pytest.mark.parametrize(
    ("history", "source"),
    [
        (["How much annual leave do I get?", "25 days a year."], "docs/leave.md"),
        (["When do I get a new laptop?", "Every three years."], "docs/laptops.md"),
    ],
)
async def test_a_follow_up_takes_its_subject_from_the_conversation(knowledge, history, source):
    passage = await best(knowledge, "and for part-timers?", history=history)
    assert (passage.source, passage.section) == (source, "Part-timers")


async def test_a_new_subject_is_not_pulled_back_to_the_old(knowledge):
    history, question = (
        ["When do I get a new laptop?", "Every three years."],
        "When is the canteen open for lunch?",
    )
    assert (await best(knowledge, question, history=history)).source == "docs/canteen.txt"


async def test_odd_questions_do_no_harm(knowledge):
    assert await knowledge.search(" \n", ["handbook"]) == Findings(False)
    for question in ("?", "\ud800\0", "<s></s>", "the", "lunch " * 100_000):
        assert (await knowledge.search(question, ["handbook"], history=["", ""])).passages


async def test_a_passage_comes_with_its_table_header(company):
    rows = "".join(f"| Part P{n:03} | {n + 500} euros |\n" for n in range(60))
    company.write({"docs/prices.md": f"# Prices\n\n| Part | Price |\n| --- | --- |\n{rows}"})
    async with open_knowledge(company.workspace(passage_size=200)) as knowledge:
        await knowledge.reindex()
        passages = (await knowledge.search("P031", ["handbook"], limit=20)).passages
    assert "| Part | Price |" in passages[0].text
    assert "| Part P031 | 531 euros |" in passages[0].text
    shown = [line for p in passages for line in p.text.splitlines() if "euros" in line]
    assert len(shown) == len(set(shown))


async def test_embed_compares_by_meaning(knowledge):
    ours, same, other = await knowledge.embed(["reset my password", "重置密码", "lunch menu"])

    def cosine(a, b):
        return sum(x * y for x, y in zip(a, b, strict=True))

    assert cosine(ours, ours) == pytest.approx(1)
    assert cosine(ours, same) > cosine(ours, other)
    assert await knowledge.embed([]) == []


async def test_only_the_named_collections_are_searched(knowledge):
    assert "secret/results.md" not in await sources(knowledge, "ZEBRAFISH revenue")
    assert await sources(knowledge, "ZEBRAFISH revenue", "finance") == ["secret/results.md"]
    assert (await knowledge.search("What was the revenue?", ["finance"])).found
    for none in ([], ["unknown"], [""]):
        assert await knowledge.search("revenue", none) == Findings(False)


async def test_restricted_text_leaves_no_trace_in_open_scores(company, knowledge):
    before = await knowledge.search("canteen lunch", ["handbook"])
    company.write({f"secret/{n}.md": f"The canteen stops lunch in week {n}." for n in range(5)})
    assert (await knowledge.reindex()).added == 5
    assert await knowledge.search("canteen lunch", ["handbook"]) == before


async def test_a_change_of_access_needs_no_reindex(company, knowledge):
    closed = {**RESTRICTED, "sources": ["secret", "docs/canteen.txt"]}
    await knowledge.use(company.workspace({"handbook": OPEN, "finance": closed}))
    assert "docs/canteen.txt" not in await sources(knowledge, "canteen")
    assert "docs/canteen.txt" in await sources(knowledge, "canteen", "finance")


async def test_access_that_changed_while_it_was_closed_holds_at_once(company):
    collections = {"handbook": {**OPEN, "exclude": ["canteen.txt"]}}
    async with open_knowledge(company.workspace(collections)) as knowledge:
        assert "docs/canteen.txt" not in await sources(knowledge, "canteen")
        assert (await knowledge.state()).documents == {"handbook": 4}


async def test_each_hit_is_checked_again(company, knowledge):
    (company.root / "docs/canteen.txt").unlink()
    (company.root / "docs/canteen.txt").symlink_to(company.root / "secret/results.md")
    assert "docs/canteen.txt" not in await sources(knowledge, "canteen")
    (company.root / "docs").rename(company.root / "secret/moved")
    (company.root / "docs").symlink_to(company.root / "secret/moved")
    assert await sources(knowledge, "leave") == []


async def test_a_restricted_version_is_not_kept_as_the_last_good_one_of_an_open_file(
    company, knowledge
):
    company.write({"secret/results.md": ""})
    opened = {
        "handbook": {**OPEN, "sources": ["docs", "secret/results.md"]},
        "finance": {**RESTRICTED, "sources": ["other"]},
    }
    await knowledge.use(company.workspace(opened))
    assert "secret/results.md" not in await sources(knowledge, "ZEBRAFISH")
    assert "secret/results.md" in [p.source for p in (await knowledge.reindex()).problems]
    assert "secret/results.md" not in await sources(knowledge, "ZEBRAFISH")


async def test_chance_matches_do_not_hide_the_answer_in_the_other_language(company):
    chance = ["安全帽的发放", "生产安全培训", "食品安全报告", "事件相机的用法", "年度报告怎么排版"]
    company.write({f"docs/{title}.md": f"# {title}\n\n{title}，由行政部负责。" for title in chance})
    company.write({"docs/breach.md": "Report a security incident by paging the on-call engineer."})
    async with open_knowledge(company.workspace()) as knowledge:
        await knowledge.reindex()
        assert (await best(knowledge, "怎么报告安全事件")).source == "docs/breach.md"
        company.write({"docs/值班.md": "发现安全事件，请呼叫值班工程师报告。"})
        await knowledge.reindex()
        assert (await sources(knowledge, "怎么报告安全事件"))[:2] == [
            "docs/值班.md",
            "docs/breach.md",
        ]


async def test_an_expected_search_runs_once_and_only_for_who_may_see_it(company, knowledge):
    async def passes(collection):
        before = sum(encoder._logit.cache_info()[:2])
        found = await sources(knowledge, "revenue", collection, limit=None)
        return found, sum(encoder._logit.cache_info()[:2]) - before

    async def expect():
        knowledge.expect("revenue", ["finance"])
        await knowledge._searcher.close()

    await expect()
    assert "secret/results.md" not in (await passes("handbook"))[0]
    assert await passes("finance") == (["secret/results.md"], 0)
    assert (await passes("finance"))[1] > 0

    await expect()
    (company.root / "secret/results.md").rename(company.root / "secret/moved.md")
    await knowledge.reindex()
    assert (await passes("finance"))[0] == ["secret/moved.md"]

    await expect()
    await knowledge.use(company.workspace({"finance": {**RESTRICTED, "exclude": ["moved.md"]}}))
    assert await passes("finance") == ([], 0)


@pytest.mark.parametrize(
    ("finance", "deleted", "opened"),
    [
        ({}, True, False),
        ({"finance": {**OPEN, "sources": ["docs/pay"]}}, True, False),
        ({"renamed": {**RESTRICTED, "sources": ["docs/misspelt"]}}, False, False),
        ({"finance": {**OPEN, "sources": ["docs/pay"]}}, False, True),
    ],
)
async def test_settings_open_only_the_files_that_are_there_now(company, finance, deleted, opened):
    company.write({"docs/pay/salaries.md": "The director's salary is ZEBRAFISH."})
    before = {"handbook": OPEN, "finance": {**RESTRICTED, "sources": ["docs/pay"]}}
    async with open_knowledge(company.workspace(before)) as knowledge:
        await knowledge.reindex()
    if deleted:
        (company.root / "docs/pay/salaries.md").unlink()
    after = company.workspace({"handbook": OPEN, **finance})
    async with open_knowledge(after) as knowledge:
        findings = await knowledge.search("salary", after.settings.open_collections)
    assert ("ZEBRAFISH" in str(findings)) == opened


async def test_the_other_language_neither_invents_an_answer_nor_wins_a_tie(tmp_path):
    write_starter(tmp_path)
    async with open_knowledge(Workspace.load(tmp_path)) as knowledge:
        await knowledge.reindex()
        collections = knowledge.workspace.settings.open_collections
        for question in ("离职流程是什么", "公司的调薪政策", "公司的股票期权政策是什么"):
            assert not (await knowledge.search(question, collections)).found
        findings = await knowledge.search("酒店住宿标准是多少", collections)
        assert "差旅报销办法" in findings.passages[0].source


async def test_searches_that_are_stuck_on_one_drive_hold_up_no_other(knowledge, monkeypatch):
    answering, is_link = threading.Event(), os.path.islink
    monkeypatch.setattr(scheduling, "LONGEST_WAIT", 0.05)
    monkeypatch.setattr(
        os.path, "islink", lambda p: ("/secret/" not in str(p) or answering.wait()) and is_link(p)
    )
    stuck = asyncio.gather(*(sources(knowledge, "revenue", "finance") for _ in range(CORES)))
    try:
        async with asyncio.timeout(30):
            assert "docs/leave.md" in await asyncio.create_task(sources(knowledge, "leave"))
        assert not stuck.done()
    finally:
        answering.set()
        await stuck
