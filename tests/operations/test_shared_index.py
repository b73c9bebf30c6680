"""Replicas with one index, in PostgreSQL and Qdrant. Each has its own copy of the workspace."""

import asyncio
import os
import shutil
from collections import Counter
from contextlib import AsyncExitStack
from itertools import cycle
from types import SimpleNamespace

import psutil
import psycopg
import pytest
import yaml

from config.workspace import Workspace
from knowledge.holds.register import Register
from knowledge.index.compartments import Reach
from knowledge.index.probing import look_up
from knowledge.index.records import Probe
from knowledge.indexing import reading
from knowledge.opening import open_knowledge
from knowledge.replicas import board, team
from knowledge.text import keywords
from tests.emulators.sources.confluence import ConfluenceCloud
from tests.knowledge.company import FILES, OPEN, RESTRICTED, Company, best, counts, sources
from tests.knowledge.qdrant_server import qdrant_server
from tests.knowledge.sources.helpers import ANN, BOB, employee
from tests.knowledge.test_holds import PLAN
from tests.knowledge.test_hosted_models import provider  # noqa: F401
from tests.knowledge.test_reindex import until

MANY = {f"docs/room-{n}.md": f"Room R{n}X has {n} chairs." for n in range(40)}


class InTurn:
    """A queue that gives each task to the next replica. DBOS's is in `test_shared_work`."""

    def __init__(self, *replicas):
        self._next, self._tasks, self.done_by = cycle(replicas), {}, Counter()
        for replica in replicas:
            replica.share_work(self)

    async def add(self, stage, ids):
        for id in ids:
            self._tasks[id] = asyncio.create_task(self._do(next(self._next), stage, id))

    async def unfinished(self, stage):
        return {id for id, task in self._tasks.items() if not task.done() or task.result()}

    async def _do(self, replica, stage, id):
        self.done_by[replica, stage] += await replica.do_task(stage, id)


class Cluster:
    def __init__(self, company, settings, qdrant):
        self.company, self.settings, self.qdrant = company, settings, qdrant
        self._open = {}

    def copy(self, name):
        root, state = self.company.root, shutil.ignore_patterns(".askdesk")
        return Company(shutil.copytree(root, root.with_name(name), ignore=state))

    def workspace(self, copy, *, stale=False, **changes):
        copy.write({"askdesk.yaml": yaml.safe_dump(self.settings | changes)})
        if stale:
            os.utime(copy.root / "askdesk.yaml", (1, 1))
        return Workspace.load(copy.root)

    async def start(self, copy, serving=True, **changes):
        await self.stop(copy)
        opening = open_knowledge(self.workspace(copy, **changes), serving=serving)
        return await self._open.setdefault(copy, AsyncExitStack()).enter_async_context(opening)

    async def stop(self, *copies):
        for copy in self._open.keys() & (copies or self._open):
            await self._open.pop(copy).aclose()

    @property
    def collections(self):
        return [found.name for found in self.qdrant.engine.get_collections().collections]


@pytest.fixture
def company(tmp_path):
    (company := Company(tmp_path / "a")).write(FILES)
    return company


@pytest.fixture
async def cluster(company, provider, postgres, monkeypatch):  # noqa: F811
    monkeypatch.setattr(team, "POLL_SECONDS", 0.02)
    with qdrant_server() as qdrant:
        settings = {
            "collections": {"handbook": OPEN, "finance": RESTRICTED},
            "retrieval": provider.settings | {"watch": False},
            "database": postgres.new_database(),
            "qdrant": qdrant.url,
        }
        cluster = Cluster(company, settings, qdrant)
        cluster.embedded = provider.embedded
        yield cluster
        await cluster.stop()


@pytest.fixture
def read(monkeypatch):
    """How often each document has been read."""
    read, original = Counter(), reading.SourcePass._read

    async def counted(self, entry, *rest):
        read[entry.source] += 1
        await original(self, entry, *rest)

    monkeypatch.setattr(reading.SourcePass, "_read", counted)
    return read


async def test_each_document_is_handled_once_and_holds_for_all(cluster, company, read):
    twins = {"docs/z-twin.md": "A twin.", "secret/twin.md": "A twin."}
    company.write(MANY | twins | {"secret/plan.md": PLAN, "docs/broken.docx": "No."})
    copies = [company, cluster.copy("b")]
    a, b = [await cluster.start(copy) for copy in copies]
    queue = InTurn(a, b)
    results = await asyncio.gather(a.reindex(), b.reindex())
    assert sorted(map(counts, results)) == [(0, 0, 0, 49), (49, 0, 0, 0)]
    assert all([p.source for p in result.problems] == ["docs/broken.docx"] for result in results)
    assert set(read.values()) == {1} and len(cluster.embedded) <= (await a.state()).passages + 6
    assert queue.done_by[a, "reading"] and queue.done_by[b, "reading"]
    assert queue.done_by[a, "embedding"] + queue.done_by[b, "embedding"]

    cluster.embedded.clear()
    new = await cluster.start(cluster.copy("new"))
    assert (await new.state()).built and len((await new.state()).problems) == 1
    assert counts(await new.reindex()) == (0, 0, 0, 49)
    assert set(read.values()) == {1} and not cluster.embedded and len(cluster.collections) == 1
    assert (await best(new, "R7X", judge=False)).source == "docs/room-7.md"
    assert "secret/results.md" not in await sources(new, "ZEBRAFISH revenue")

    for copy in copies:  # Whichever replica reads a leak holds it.
        copy.write({f"docs/leak-{n}.md": f"{PLAN}{n}" for n in range(16)})
        copy.write({"docs/canteen.txt": "The canteen\0 has closed."})
        (copy.root / "docs/leave.md").unlink()
    assert counts(await b.reindex())[:3] == (0, 1, 1)
    assert len(Register(a.workspace).holds()) == 16
    assert "closed" in (await best(new, "canteen", judge=False)).text
    assert not [s for s in await sources(new, "zebrafish leave", limit=99) if "lea" in s]


async def test_a_replica_that_lacks_files_or_settings_changes_nothing_for_others(cluster, company):
    company.write(MANY | {"docs/share/gym.md": "The gym opens at six."})
    unmounted, stale = cluster.copy("unmounted"), cluster.copy("stale")
    shutil.rmtree(unmounted.root / "docs")
    unmounted.write({"docs/canteen.txt": FILES["docs/canteen.txt"]})
    (unmounted.root / "docs/share").mkdir()
    opened = {"handbook": {**OPEN, "sources": ["secret"]}}
    a, b = await cluster.start(company), await cluster.start(unmounted)
    c = await cluster.start(stale, stale=True, collections=opened)
    queue = InTurn(a, b, c)
    assert counts(await a.reindex()) == (47, 0, 0, 0) and not queue.done_by[c, "reading"]
    everything = await a.indexed()
    assert counts(await b.reindex()) == (0, 0, 0, 2)
    [problem] = (await c.reindex()).problems
    assert problem.source == "askdesk.yaml" and "other settings" in problem.reason
    assert await sources(c, "ZEBRAFISH revenue") == []
    command = await cluster.start(stale, serving=False, collections=opened)  # Saved last, too.
    assert (await command.reindex()).problems == [problem]
    assert await a.indexed() == everything and not Register(a.workspace).events()

    closed = {"finance": {**RESTRICTED, "sources": ["secret", "docs"]}}
    await a.use(cluster.workspace(company, collections=closed))
    assert await sources(b, "canteen") == [] and (await b.reindex()).problems == [problem]
    await b.use(cluster.workspace(unmounted, collections=closed))
    assert (await best(b, "R7X", "finance", judge=False)).source == "docs/room-7.md"

    # A file goes once no replica finds it, unless its folder may only be unmounted.
    await cluster.stop(company)
    (unmounted.root / "docs/canteen.txt").rename(unmounted.root / "docs/lunch.txt")

    async def only_those_stay():
        await b.reindex()
        return set(await b.indexed()) == {
            "docs/lunch.txt",
            "docs/share/gym.md",
            "secret/results.md",
        }

    await until(only_those_stay)
    assert [problem.source for problem in (await b.state()).problems] == ["docs/share"]


async def test_a_lone_new_replica_keeps_unmounted_shares_and_unwritten_answers(
    cluster, company, monkeypatch
):
    left_behind = {"kept": ".keep", "marked": "NOT_MOUNTED", "nested": "old/x", "nas": "README.md"}
    left_behind["bound"] = "README.md"  # A mount point here too, and the share has a README too.
    cluster.settings["collections"]["handbook"] = OPEN | {"sources": ["docs", "old"]}
    company.write({"old/fax.md": "The fax is in the hall.", "old/logo.xcf": "A logo."})
    new = cluster.copy("new")
    new.write({f"docs/{share}/{name}": "Mount it." for share, name in left_behind.items()})
    (new.root / "old/fax.md").unlink()
    absent = {f"docs/{share}/gym.md" for share in left_behind}
    absent |= {"docs/bound/README.md", "docs/bound/pool.md"}
    absent |= {"saved-answers/handbook/1.md", "saved-answers/handbook/added/pets.md"}
    company.write({source: f"This is {source}." for source in (*absent, "docs/deleted.md")})
    mounts = [company.root / "docs/nas", *(c.root / "docs/bound" for c in (company, new))]
    table = [SimpleNamespace(mountpoint=str(folder)) for folder in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    before = await cluster.start(company)
    await before.reindex()
    expected = (await before.indexed()).keys() - {"docs/deleted.md", "old/fax.md"}
    await cluster.stop()

    alone = await cluster.start(new, collections={"handbook": OPEN, "finance": RESTRICTED})

    async def only_those_go():  # The database may count the first replica for a moment longer.
        await alone.reindex()
        return (await alone._index.documents()).keys() == expected | {"docs/nas/README.md"}

    await until(only_those_go)
    assert absent <= expected and await only_those_go()
    assert {p.source for p in (await alone.state()).problems} == {f"docs/{s}" for s in left_behind}


async def test_a_leader_that_was_overtaken_writes_nothing(cluster, company, monkeypatch):
    frozen, thaw, original = asyncio.Event(), asyncio.Event(), reading.SourcePass._read

    async def freeze_once(self, entry, *rest):
        if not frozen.is_set():
            frozen.set()
            await thaw.wait()
        await original(self, entry, *rest)

    monkeypatch.setattr(reading.SourcePass, "_read", freeze_once)
    a, b = await cluster.start(company), await cluster.start(other := cluster.copy("b"))
    overtaken = asyncio.create_task(a.reindex())
    await frozen.wait()
    await b.use(cluster.workspace(other, collections={"finance": RESTRICTED}))
    thaw.set()
    assert [p.source for p in (await overtaken).problems] == ["askdesk.yaml"]
    assert "handbook" not in (await b.state()).documents

    async def carried_on():
        return (await b.state()).built

    await until(carried_on)
    assert await b.indexed() == {"secret/results.md": "finance"}


@pytest.mark.parametrize("before", ["embedded", "server"])
async def test_replicas_move_in_without_embedding_again(cluster, company, read, before):
    copies, own = [company, cluster.copy("b")], {"database": None}
    for copy in copies:
        alone = await cluster.start(copy, **own, **{"qdrant": None} if before == "embedded" else {})
        await alone.reindex()
    expected = await alone.search("annual leave for part-time staff", ["handbook"], judge=False)
    await cluster.stop()
    read.clear(), cluster.embedded.clear()
    replicas = [await cluster.start(copy) for copy in copies]
    for replica in replicas:
        assert counts(await replica.reindex()) == (0, 0, 0, 6)
    assert not read and not cluster.embedded and len(cluster.collections) == 1
    assert not any((copy.root / ".askdesk/index").exists() for copy in copies)
    found = await replica.search("annual leave for part-time staff", ["handbook"], judge=False)
    assert found == expected
    company.write({"docs/gym.md": "The gym opens at six."})
    assert counts(await replicas[0].reindex()) == (1, 0, 0, 6)


async def test_a_new_model_a_lost_collection_and_a_lost_connection(cluster, company, monkeypatch):
    company.write(MANY)
    a, b = await cluster.start(company), await cluster.start(other := cluster.copy("b"))
    InTurn(a, b)
    await a.reindex()
    retrieval = cluster.settings["retrieval"]
    retrieval["embeddings"] = retrieval["embeddings"] | {"name": "dashscope:another"}
    await a.use(cluster.workspace(company))
    await b.use(cluster.workspace(other))
    await a.reindex()
    assert (await b.state()).awaiting_vectors == 0 and "another" in b._index.space.model
    [name] = cluster.collections

    async def disk_is_full(*_):
        failed.set()
        raise OSError

    with monkeypatch.context() as patch:  # Standing by outlasts that.
        failed = asyncio.Event()
        patch.setattr(a._helper, "end_shifts", disk_is_full)
        await failed.wait()

    cluster.embedded.clear()
    cluster.qdrant.engine.delete_collection(name)
    await b.check(thorough=False)
    assert not cluster.embedded
    with psycopg.connect(cluster.settings["database"]) as db:
        db.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid != pg_backend_pid()"
        )
    assert len(await sources(a, "nothing in common")) > 10  # by meaning
    assert counts(await b.reindex()) == (0, 0, 0, 46)

    async def is_seen_again():  # So that one with old settings cannot think itself alone.
        return len(await b._board._run(board._OTHER_FOLLOWERS)) == 1

    await until(is_seen_again)


async def test_a_service_is_asked_by_one_replica_and_its_word_holds_for_all(cluster, company):
    async with ConfluenceCloud() as site:
        space = site.top()
        pages = [site.add(space, f"Bay {n}", f"Parking in bay {n}.") for n in range(16)]
        plan = site.add(space, "Plan", "Parking ends in May.", readers={ANN})
        wiki = site.collection | {"access": "source", "sources": [site.address(space)]}
        cluster.settings |= site.settings | {"collections": {"wiki": wiki}}
        secrets = "".join(f"{name}={value}\n" for name, value in site.secrets.items())
        company.write({".env": (company.root / ".env").read_text() + secrets})
        a, b = await cluster.start(company), await cluster.start(cluster.copy("b"))
        queue = InTurn(a, b)

        async def titles(person=None):
            reader = person and employee(person)
            found = await b.search("parking", ["wiki"], limit=99, judge=False, reader=reader)
            return {passage.title for passage in found.passages}

        await a.reindex()
        assert queue.done_by[b, "reading"]
        public = {f"Bay {n}" for n in range(16)}
        assert public <= await titles() == await titles(BOB) == await titles(ANN) - {"Plan"}
        assert "Plan" in await titles(ANN)
        plan.readers, pages[0].readers = {BOB}, {ANN}
        await a.reindex()
        assert await titles(ANN) - await titles() == {"Bay 0"}

        async def bob_is_known():  # Each replica looks up the people itself.
            return await titles(BOB) - await titles() == {"Plan"}

        await until(bob_is_known)

        for replica, is_its_turn in ((b, True), (a, False), (b, False)):
            async with replica._rota()("recheck", 600) as ours:
                assert ours == is_its_turn


async def test_a_search_never_meets_a_draft_nor_misses_a_document_that_is_swapped(
    cluster, company, monkeypatch
):
    a, b = await cluster.start(company), await cluster.start(cluster.copy("b"))
    await a.reindex()
    loop, drafted, may_publish = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()
    publish = a._writer._publish

    async def publish_later(*arguments):
        drafted.set()
        await may_publish.wait()
        return await publish(*arguments)

    async def finish():
        may_publish.set()
        await reindex

    def swap_first(*arguments):
        asyncio.run_coroutine_threadsafe(finish(), loop).result()
        return look_up(*arguments)

    async def canteen():
        found = await b.search("canteen", ["handbook"], judge=False)
        return [p.text for p in found.passages if "canteen" in p.text]

    monkeypatch.setattr(a._writer, "_publish", publish_later)
    company.write({"docs/canteen.txt": "The canteen has closed."})
    reindex = asyncio.create_task(a.reindex())
    await drafted.wait()
    assert await canteen() == [FILES["docs/canteen.txt"].strip()]
    monkeypatch.setattr("knowledge.index.index.look_up", swap_first)
    [hits] = await b._index.find(
        Reach(["handbook"]), b._index.space, [Probe(keywords.of_question("canteen"), 5)]
    )
    assert [passage.cut.text for passage in hits.passages] == ["The canteen has closed."]
