"""With `access: source`, nothing of a document reaches anyone whom its service does not admit."""

import asyncio
import contextlib
import sqlite3

import pytest

from knowledge.holds.register import Register
from knowledge.index.compartments import Compartments, compartment
from knowledge.index.store import Scope
from knowledge.indexing import confirming
from knowledge.models.local import LocalEmbedder
from knowledge.opening import open_knowledge
from knowledge.permissions import enquiries
from knowledge.permissions.readers import EVERY_EMPLOYEE, UNKNOWN, Readers
from tests.emulators.platform import until
from tests.knowledge.company import FILES, OPEN, RESTRICTED
from tests.knowledge.qdrant_server import qdrant_server
from tests.knowledge.test_upgrading import AS_FORMAT_2, AS_FORMAT_3
from tests.knowledge.wiki import ANN, BEN, SITE, Page, Wiki

LEADS = Readers.of(["hr"], ["leads", "board"])
PLAN = (
    "# Parking plan\n\nThe Garage Closure Programme (GCP) shuts the Quillfeather car park in May."
    "\n\nForty people lose their parking space then.\n"
)
PUBLIC, LIMITED = {"parking.md"}, {"plan.md", "bays.csv", "parking 2099.md"}
BOTH = ["handbook", "wiki"]


@pytest.fixture
def wiki(monkeypatch):
    wiki = Wiki()
    parking = "# Parking\n\nStaff park behind the office. A parking space costs {} a month.\n"
    wiki.pages = {
        "parking.md": Page(parking.format(20)),
        "plan.md": Page(PLAN, LEADS),
        "bays.csv": Page("Parking bay,Holder\n" + "B7,Quillfeather\n" * 200, LEADS),
        "parking 2099.md": Page(parking.format(90), LEADS),
    }
    wiki.groups = {"ann@example.com": {"hr", "leads"}, "ben@example.com": {"leads", "board"}}
    monkeypatch.setattr("knowledge.sharing.owner.Catalog", wiki.catalog)
    monkeypatch.setattr("knowledge.index.compartments.time", wiki)
    return wiki


def workspace(company, access="source", **more):
    wiki = {"access": access, "sources": [SITE]}
    return company.workspace({"handbook": OPEN, "finance": RESTRICTED, "wiki": wiki}, **more)


@contextlib.asynccontextmanager
async def indexed(company, serving=False, **more):
    async with open_knowledge(workspace(company, **more), serving=serving) as knowledge:
        await knowledge.reindex()
        yield knowledge


async def pages(knowledge, reader=None):
    """What this person gets, which every way of asking must agree on."""
    findings = await knowledge.search("parking", ["wiki"], limit=200, judge=False, reader=reader)
    found = {passage.source for passage in findings.passages}
    names = [f"{SITE}/{name}" for name in PUBLIC | LIMITED]
    assert found == {s for s in names if await knowledge.document(s, ["wiki"], reader)}
    assert found == set(await knowledge.readable(["wiki"], reader, among=names, ask_services=True))
    return {source.removeprefix(f"{SITE}/") for source in found}


async def refresh(knowledge, wiki):
    return await knowledge._index.confirm(await wiki.permissions())


@pytest.mark.parametrize("store", ["embedded", "server"])
async def test_readers_change_without_reading_or_embedding(company, wiki, store, monkeypatch):
    with qdrant_server() as server:
        qdrant = server.url if store == "server" else None
        async with indexed(company, qdrant=qdrant) as knowledge:
            assert await pages(knowledge, ANN) == PUBLIC | LIMITED
            assert await pages(knowledge, BEN) == await pages(knowledge) == PUBLIC
            assert {s for s in await knowledge.indexed() if SITE in s} == {f"{SITE}/parking.md"}
            wiki.fetched.clear()
            monkeypatch.delattr(LocalEmbedder, "passages")
            wiki.pages["parking.md"].readers = Readers.of(["board"])
            wiki.pages["plan.md"].readers = EVERY_EMPLOYEE
            await knowledge.reindex()
            assert not wiki.fetched
        async with open_knowledge(workspace(company, qdrant=qdrant)) as knowledge:
            assert await pages(knowledge) == {"plan.md"}
            async with open_knowledge(workspace(company, qdrant=qdrant)) as other_process:
                assert await pages(other_process, BEN) == {"plan.md", "parking.md"}
                found = await other_process.search("parking", ["wiki"], reader=BEN)
                assert {p.title for p in found.passages if p.limited} == {"Parking"}


async def test_a_search_is_the_same_as_if_limited_documents_did_not_exist(company, wiki):
    questions = ["parking space cost", "Quilfeather", "What is GCP?", "parking plan", "bay holder"]

    async def answers(reader):
        return [await knowledge.search(q, BOTH, judge=False, reader=reader) for q in questions]

    limited = {name: wiki.pages.pop(name) for name in LIMITED}
    async with indexed(company) as knowledge:
        without = await answers(None)
        wiki.pages |= limited
        await knowledge.reindex()
        assert await answers(None) == await answers(BEN) == without
        _, respelt, spelt_out, *_ = await answers(ANN)
        assert "quillfeather" in respelt.question
        assert "garage closure" in spelt_out.question.lower()
        wiki.denied = {(name, "ann@example.com") for name in LIMITED}
        assert await answers(ANN) == without


async def test_each_hit_is_checked_again_whatever_qdrant_gives(company, wiki, monkeypatch):
    everything = Scope(
        (), numbers=tuple(compartment("wiki", r.key) for r in (LEADS, EVERY_EMPLOYEE))
    )
    async with indexed(company) as knowledge:
        monkeypatch.setattr(Compartments, "scope", lambda *_: everything)
        assert await pages(knowledge, BEN) == PUBLIC


async def test_whatever_is_unknown_stale_or_unanswered_means_no(company, wiki, monkeypatch):
    monkeypatch.setattr(enquiries, "PATIENCE_SECONDS", 0.01)
    wiki.pages["plan.md"].readers = None
    wiki.pages["bays.csv"].readers = UNKNOWN
    async with indexed(company) as knowledge:
        for trouble in (wiki.broken, wiki.stalled):
            for what in ("principals", "veto"):
                await knowledge.reindex()
                trouble.add(what)
                assert await pages(knowledge, ANN) == PUBLIC
                trouble.clear()
        monkeypatch.setattr(enquiries, "PATIENCE_SECONDS", 60)
        assert await pages(knowledge, ANN) == {"parking.md", "parking 2099.md"}
        assert (await knowledge.state()).unconfirmed == {"wiki": 2}
        for wiki.ahead in (15 * 60 + 1, -3600):
            assert await pages(knowledge, ANN) == set()
            assert (await knowledge.state()).unconfirmed == {"wiki": 4}
        await refresh(knowledge, wiki)
        assert await pages(knowledge) == PUBLIC


async def test_a_slow_scan_or_a_failing_store_gives_no_right_back(company, wiki):
    with qdrant_server() as server:
        async with indexed(company, qdrant=server.url) as knowledge:
            earlier = await wiki.permissions()
            wiki.pages["parking.md"].readers = LEADS
            server.down = True
            with pytest.raises(Exception, match="HTTP 503"):
                await refresh(knowledge, wiki)
            server.down = False
            assert await pages(knowledge) == set()
            await refresh(knowledge, wiki)
            await knowledge._index.confirm(earlier)
            assert await pages(knowledge) == set()
            assert await pages(knowledge, ANN) == PUBLIC | LIMITED


async def test_new_readers_get_no_text_from_before_they_were_let_in(company, wiki, monkeypatch):
    monkeypatch.setattr(confirming, "TRIES_BEFORE_STALE", 15 * 60 * 20)
    async with indexed(company, serving=True) as knowledge:
        read_again = []
        monkeypatch.setattr(knowledge._watcher, "refresh", lambda remote: read_again.append(remote))
        wiki.pages["plan.md"] = Page("# Parking plan\n\nNothing about parking changes this year.")
        wiki.pages["parking.md"].readers = LEADS
        await until(lambda: read_again)
        assert await pages(knowledge) == set()
        assert await pages(knowledge, ANN) == PUBLIC | LIMITED
        await knowledge.reindex()
        [passage] = await knowledge.document(f"{SITE}/plan.md", ["wiki"])
        assert "Nothing about parking" in passage.text
        assert read_again == [True]


async def test_a_command_with_no_server_confirms_the_readers_first(company, wiki, monkeypatch):
    async with indexed(company):
        wiki.ahead = 3600
    monkeypatch.setattr(confirming, "time", wiki)
    async with open_knowledge(workspace(company)) as knowledge:
        assert await pages(knowledge) == PUBLIC


async def test_no_change_of_access_and_no_copy_widens_a_documents_readers(company, wiki):
    wiki.pages["results.md"] = Page(FILES["secret/results.md"])
    async with indexed(company) as knowledge:
        company.write({"docs/plan.md": PLAN, "docs/parking.md": wiki.pages["parking.md"].text})
        await knowledge.reindex()
        holds = await asyncio.to_thread(Register(knowledge.workspace).holds)
        assert {hold.source for hold in holds} == {"docs/plan.md", f"{SITE}/results.md"}
        del wiki.pages["results.md"]

        await knowledge.use(workspace(company, "open"))
        assert await pages(knowledge) == set()
        await knowledge.reindex()
        assert await pages(knowledge) == PUBLIC
        assert "docs/plan.md" not in await knowledge.indexed()

        await knowledge.use(workspace(company, "restricted"))
        await knowledge.reindex()
        assert await pages(knowledge) == PUBLIC | LIMITED
        await knowledge.use(workspace(company, "source"))
        assert await pages(knowledge, ANN) == set()
        await knowledge.reindex()
        assert await pages(knowledge) == PUBLIC
        assert await pages(knowledge, ANN) == PUBLIC | LIMITED


@pytest.mark.parametrize("downgrade", [AS_FORMAT_2, AS_FORMAT_3], ids=["2", "3"])
async def test_an_earlier_ledger_keeps_its_documents_and_takes_readers(company, wiki, downgrade):
    with contextlib.closing(sqlite3.connect(company.root / ".askdesk/index/ledger.db")) as ledger:
        ledger.executescript(downgrade)
    async with open_knowledge(workspace(company)) as knowledge:
        assert set(await knowledge.indexed()) == set(FILES)
        found = await knowledge.search("canteen", BOTH, judge=False)
        assert found.passages[0].source == "docs/canteen.txt"
        await knowledge.reindex()
        assert await pages(knowledge, ANN) - await pages(knowledge, BEN) == LIMITED
