"""Exclusions, outdated marks and added terms change the next search, and never the index."""

from knowledge.curation import Curation
from knowledge.opening import open_knowledge
from tests.knowledge.company import best, sources

LEAVE = "How many days of annual leave do full-time staff get?"
TWIN = "# Leave\n\n## Annual leave\n\nFull-time staff get 28 days of annual leave a year.\n"


async def test_each_process_searches_with_its_own_curation(company, knowledge):
    async with open_knowledge(company.workspace()) as guest:
        guest.curate(Curation(frozenset({"docs/leave.md"}), glossary=(("zorp", "canteen lunch"),)))
        assert "docs/leave.md" not in await sources(guest, LEAVE)
        assert (await best(guest, "When is zorp?")).source == "docs/canteen.txt"
        assert (await best(knowledge, LEAVE)).source == "docs/leave.md"

        knowledge.curate(Curation(excluded=frozenset({"docs/laptops.md"})))
        assert "docs/laptops.md" not in await sources(knowledge, "a new laptop")
        assert (await best(guest, "a new laptop")).source == "docs/laptops.md"


async def test_twins_that_disagree_are_found_and_the_marked_one_gives_way(company, knowledge):
    copy = (company.root / "docs/errors.md").read_text()
    company.write({"docs/holidays.md": TWIN, "docs/codes.md": copy})
    company.write({"secret/leave.md": TWIN.replace("28", "40")})
    await knowledge.reindex()
    async with open_knowledge(company.workspace()) as guest:
        listed = await guest.inventory(["handbook", "finance"])
        [pair] = await guest.disagreements(["handbook", "finance"])
    assert {document.collection for document in listed} == {"handbook"}
    twins = {document.source for document in pair.documents}
    assert twins == {"docs/leave.md", "docs/holidays.md"}
    assert set(pair.documents) < set(listed)

    for outdated in twins:
        knowledge.curate(Curation(outdated=frozenset({outdated})))
        passages = (await knowledge.search(LEAVE, ["handbook"])).passages
        assert {passages[0].source} == twins - {outdated}
        assert {p.source for p in passages if p.superseded} == {outdated}
