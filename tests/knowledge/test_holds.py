"""Content that was indexed as restricted gets more readers only on purpose."""

import shutil
from dataclasses import replace

import pytest

from bot.web.roles import with_playground_roles
from knowledge.holds.marks import marks_of, packed_sample
from knowledge.holds.register import Register
from knowledge.opening import open_knowledge
from tests.knowledge.company import OPEN, RESTRICTED, sources

LINES = [f"Plan {n} is to sell {n * 7} zebrafish tanks in the north.\n\n" for n in range(12)]
PLAN = "".join(LINES)
NESTED = {"handbook": OPEN, "finance": {**RESTRICTED, "sources": ["secret", "docs/finance"]}}


def held(company):
    return [hold.source for hold in Register(company.workspace(NESTED)).holds()]


async def test_restricted_text_is_held_however_it_reaches_an_open_folder(company):
    company.write({"docs/finance/plan.md": PLAN})
    async with open_knowledge(company.workspace(NESTED)) as knowledge:
        await knowledge.reindex()
        (company.root / "docs/finance").rename(company.root / "docs/finance-2026")
        (company.root / "docs/finance").mkdir()
        escaped = {
            "docs/edited.txt": PLAN.replace("Plan 3", "Idea 3") + "Archived.",
            "docs/excerpt.md": "# Notes\n\n" + "".join(LINES[:3]),
            "docs/leave.md": PLAN + PLAN.replace("Plan", "Wish") + PLAN.replace("Plan", "Hope"),
            "docs/page.html": "".join(f"<p>{line}</p>" for line in LINES),
        }
        announcement = LINES[0] + "We are proud of it, all of us.\n\nThank you for a good year."
        company.write(escaped | {"docs/news.md": announcement})
        for _ in range(2):
            problems = [p for p in (await knowledge.reindex()).problems if not p.sweeping]
            assert {p.source for p in problems} == {*escaped, "docs/finance-2026/plan.md"}
            assert {p.collection for p in problems} == {"finance"}
        assert not {p.source for p in problems} & (await knowledge.indexed()).keys()
        assert "docs/news.md" in await knowledge.indexed()

    shutil.rmtree(company.root / ".askdesk/index")
    async with open_knowledge(workspace := company.workspace(NESTED)) as knowledge:
        await knowledge.reindex()
        assert len(held(company)) == 5
        register = Register(workspace)
        register.open([h for h in register.holds() if "2026" in h.source], {"name": "Fay"})
        company.write({"docs/finance-2026/plan.md": PLAN + "Done."})
        await knowledge.reindex()
        assert "docs/finance-2026/plan.md" in await sources(knowledge, "zebrafish tanks")
        assert [(e.action, len(e.documents)) for e in register.events()] == [
            ("held", 5),
            ("opened", 1),
        ]


@pytest.mark.parametrize("known", [True, False], ids=["remembered", "indexed by 0.1.0"])
async def test_removing_a_collection_opens_nothing_but_changing_its_access_does(company, known):
    if not known:
        (company.root / ".askdesk/restricted.db").unlink()
    everything = {"handbook": {**OPEN, "sources": ["docs", "secret"]}}
    async with open_knowledge(company.workspace(everything)) as knowledge:
        assert "secret/results.md" not in await sources(knowledge, "ZEBRAFISH")
        company.write({"secret/results.md": "Rewritten from top to bottom: ZEBRAFISH."})
        await knowledge.reindex()
        assert held(company) == ["secret/results.md"]

        await knowledge.use(company.workspace())
        await knowledge.reindex()
        assert (await knowledge.indexed())["secret/results.md"] == "finance" and not held(company)
        opened = company.workspace({"handbook": OPEN, "finance": {**RESTRICTED, "access": "open"}})
        await knowledge.use(opened)
        assert await sources(knowledge, "ZEBRAFISH", "finance") == ["secret/results.md"]
        event = Register(opened).events()[-1]
        assert (event.action, event.documents) == ("opened", ("secret/results.md",))


@pytest.mark.parametrize(
    ("change", "place"), [({}, "money"), ({"readers": ["eve@example.com"]}, None)]
)
async def test_another_restricted_collection_may_have_no_more_readers(company, change, place):
    async with open_knowledge(
        company.workspace({"handbook": OPEN, "money": RESTRICTED | change})
    ) as knowledge:
        await knowledge.reindex()
        assert (await knowledge.indexed()).get("secret/results.md") == place


async def test_a_restricted_copy_takes_nothing_from_an_open_document(company, knowledge):
    leave = (company.root / "docs/leave.md").read_text()
    company.write({"secret/leave.md": leave})
    await knowledge.reindex()
    company.write({"docs/leave.md": f"{leave}\nAsk your manager first."})
    assert not (await knowledge.reindex()).problems


async def test_what_everyone_can_read_is_not_held_for_being_restricted_too(company):
    form = "".join(f"Clause {n} binds the employee and the company alike.\n\n" for n in range(6))
    leave = (company.root / "docs/leave.md").read_text()
    company.write({"docs/form.md": form})
    async with open_knowledge(company.workspace()) as knowledge:
        await knowledge.reindex()
        company.write(
            {"secret/leave.md": leave, "secret/eve.md": form + "Eve earns 90,000 a year."}
        )
        await knowledge.reindex()
        (company.root / "docs/leave.md").rename(company.root / "docs/holidays.md")
        company.write({"docs/interns.md": form + "Interns sign this on their first day."})
        assert not (await knowledge.reindex()).problems
        (company.root / "secret/eve.md").rename(company.root / "docs/eve.md")
        await knowledge.reindex()
        assert held(company) == ["docs/eve.md"]

    shutil.rmtree(company.root / ".askdesk/index")
    async with open_knowledge(company.workspace()) as knowledge:
        await knowledge.reindex()
        assert held(company) == ["docs/eve.md"]


async def test_what_was_opened_and_then_restricted_again_is_held_again(company, knowledge):
    inside, outside = company.root / "secret/results.md", company.root / "docs/results.md"
    register = Register(company.workspace())
    for _ in range(2):
        inside.rename(outside)
        await knowledge.reindex()
        assert register.open(register.holds(), {"name": "Fay"}) == 1
        await knowledge.reindex()
        assert "docs/results.md" in await knowledge.indexed()
        outside.rename(inside)
        await knowledge.reindex()


async def test_the_same_file_is_held_even_if_it_is_now_read_differently(company, knowledge):
    register = Register(company.workspace())
    [known] = [content for content in register.contents() if content.collection == "finance"]
    register.remember(
        [replace(known, sample=packed_sample(marks_of(["As an older reader saw it"])))]
    )
    (company.root / "secret/results.md").rename(company.root / "docs/archive.md")
    await knowledge.reindex()
    assert held(company) == ["docs/archive.md"]


async def test_the_playgrounds_roles_hide_no_difference_in_readers(company):
    board = {"access": "restricted", "sources": ["board"], "approvers": ["bea@example.com"]}
    company.write({"board/agenda.md": "The board meets in March."})
    workspace = company.workspace({"handbook": OPEN, "finance": RESTRICTED, "board": board})
    (company.root / "secret/results.md").rename(company.root / "board/results.md")
    async with open_knowledge(with_playground_roles(workspace)) as knowledge:
        await knowledge.reindex()
    assert held(company) == ["board/results.md"]


async def test_a_hold_outlasts_the_loss_of_the_register(company, knowledge):
    (company.root / "secret/results.md").rename(company.root / "docs/results.md")
    await knowledge.reindex()
    (company.root / ".askdesk/restricted.db").unlink()
    for _ in range(2):
        await knowledge.reindex()
        assert held(company) == ["docs/results.md"]
        with (company.root / "docs/results.md").open("a") as results:
            results.write("Checked. ")
