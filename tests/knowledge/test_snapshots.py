"""The embedded store is what the ledger says, through compactions, kills and damage."""

import asyncio
import os
import random
import signal
from pathlib import Path
from threading import Timer

import numpy as np
import pytest
import qdrant_edge as edge

from config.workspace import Workspace
from knowledge.index import local, snapshots
from knowledge.index.filling import point_of
from knowledge.index.local import LocalIndex
from knowledge.index.records import Prepared, Version, pack_keywords
from knowledge.index.store import labels
from knowledge.indexing import compacting
from knowledge.models.base import Space, unit
from knowledge.opening import open_knowledge
from knowledge.passages.cutting import Cut
from knowledge.permissions.authority import Permission
from knowledge.permissions.readers import UNKNOWN, Readers
from tests.damage import overwrite
from tests.knowledge.company import Company, best
from tests.speedups.processes import PYTHON

SPACE = Space("invented", 64, 0.1, "")
KILLED = f"import sys, {__name__} as test; test.change_until_killed(*sys.argv[1:])"


@pytest.fixture(autouse=True)
def short_journal(monkeypatch):
    monkeypatch.setattr(snapshots, "LONG_JOURNAL", 10)
    monkeypatch.setattr(snapshots, "STEP", 20)


@pytest.fixture
async def index(tmp_path):
    await (index := LocalIndex(Company(tmp_path).workspace())).open()
    await index.head_for_space(SPACE)
    await index.enter_next_space()
    await change(index, random.Random(0), 60)
    await index.compact()
    yield index
    await index.close()


async def change(index, chance, times):
    for _ in range(times):
        source, collection = f"{chance.randrange(20)}.md", chance.choice("ab")
        kind, old = chance.randrange(7), await index.document(source)
        if kind < 2 or not old:
            readers = chance.choice(["", UNKNOWN.key])
            version = Version(source, collection, "", True, *[""] * 5, readers=readers)
            await index.put(version, [passage(chance) for _ in range(chance.randint(1, 9))])
        elif kind == 2:
            await index.remove(source)
        elif kind == 3:
            await index.amend(old, collection=collection)
        elif kind == 4:
            await index.confirm({source: Permission(Readers.of([chance.choice("xyz")]), 1, "")})
        elif some := await index.passages((await index.awaiting(["c"]))[-9:]):
            numbers = np.random.default_rng(chance.randrange(1000))
            await index.set_vectors(some, {p.key: unit(numbers.normal(size=64)) for p in some})


def passage(chance):
    cut = Cut(0, "", "", "text", None, "", None)
    return Prepared(cut, chance.randbytes(16), pack_keywords({chance.randrange(9): 0.5, 99: 1}))


async def assert_store_is_as_the_ledger(index):
    def compare():
        everything = edge.ScrollRequest(limit=10_000, with_payload=True, with_vector=True)
        records, _ = index._store._shard.scroll(everything)
        points = list(map(point_of, index._ledger.passages(index._ledger.passage_ids())))
        assert [record.id for record in records] == [point.id for point in points] != []
        for record, point in zip(records, points, strict=True):
            assert record.payload == labels(point.compartment) | {"version": point.version}
            keywords = record.vector["keywords"]
            assert dict(zip(keywords.indices, keywords.values, strict=True)) == point.keywords
            assert record.vector.get("meaning", []) == pytest.approx(point.vector or [], abs=0.02)

    await index._on_thread(compare)


def folders(root):
    return sorted((root / ".askdesk/index").glob("qdrant*"))


async def test_changes_during_and_after_a_compaction_are_kept(index, tmp_path):
    chance = random.Random(1)
    for _ in range(2):
        await change(index, chance, 30)
        await assert_store_is_as_the_ledger(index)
        before, compaction = folders(tmp_path), asyncio.create_task(index.compact())
        while not compaction.done():
            await change(index, chance, 1)
        await compaction
        await assert_store_is_as_the_ledger(index)
        assert len(folders(tmp_path)) == 2 and not {*before} & {*folders(tmp_path)}


async def test_indexing_waits_for_a_worker_that_is_far_behind(index, monkeypatch):
    monkeypatch.setattr(local, "LONGEST_JOURNAL", 15)
    version, passages = Version("a.md", "a", "", True, *[""] * 5), [passage(random.Random(5))] * 15
    before = await index.fact("snapshot")
    await index.put(version, passages)
    compaction = asyncio.create_task(index.compact())
    await index.remove("a.md")
    assert await index.fact("snapshot") == before
    await index.put(version, passages)
    assert compaction.done()
    await compaction
    assert await index.fact("snapshot") != before


def change_until_killed(root, seed, moment):
    """The signal comes from a thread, so that it may fall in the middle of any write."""

    async def work():
        snapshots.LONG_JOURNAL, snapshots.STEP, compacting.LOOK_SECONDS = 10, 20, 0
        await (index := LocalIndex(Workspace.load(Path(root)))).open()
        chance, original = random.Random(seed), getattr(snapshots.Snapshots, moment)

        def soon_killed(*arguments):
            Timer(chance.uniform(0, 0.03), os.kill, (os.getpid(), signal.SIGKILL)).start()
            return original(*arguments)

        await change(index, chance, 20)
        setattr(snapshots.Snapshots, moment, soon_killed)
        await asyncio.gather(compacting.keep_compact(index), change(index, chance, 10**6))

    asyncio.run(work())


async def test_after_a_kill_only_what_changed_is_put_in_again(index, tmp_path, monkeypatch):
    await index.put(Version("still.md", "c", "", True, *[""] * 5), [passage(random.Random(2))] * 10)
    await index.compact()
    still, put_again = (await index.document("still.md")).id, set()
    monkeypatch.delattr(local, "fill")
    monkeypatch.setattr(
        snapshots, "point_of", lambda p: put_again.add(p.document.id) or point_of(p)
    )
    kills = ["due", "catch_up", "adopt"] * int(os.environ.get("ROUNDS_OF_KILLS", 1))
    for seed, moment in enumerate(kills):
        await index._on_thread(index._close)
        assert (await PYTHON.run("-c", KILLED, tmp_path, str(seed), moment)).returncode == -9
        await index.open()
        await assert_store_is_as_the_ledger(index)
    assert put_again and still not in put_again


@pytest.mark.parametrize("damaged", [1, 2], ids=["the store", "its snapshot too"])
async def test_damage_is_mended_from_the_snapshot_or_else_the_ledger(index, tmp_path, damaged):
    await change(index, random.Random(3), 20)
    await index._on_thread(index._close)
    for folder in folders(tmp_path)[:damaged]:
        for file in folder.rglob("page_0.dat"):
            overwrite(file, b"damage")
    await index.open()
    await assert_store_is_as_the_ledger(index)
    assert bool(await index.fact("snapshot")) == (damaged == 1)
    assert len(folders(tmp_path)) == (2 if damaged == 1 else 1)


async def test_no_snapshot_outlives_its_model(index, monkeypatch):
    switch = index._switch

    async def change_the_model_first(*arguments):
        await index.head_for_space(SPACE._replace(model="another"))
        await index.enter_next_space()
        return await switch(*arguments)

    monkeypatch.setattr(index, "_switch", change_the_model_first)
    await change(index, random.Random(4), 20)
    await index.compact()
    await assert_store_is_as_the_ledger(index)
    assert not await index.fact("snapshot")


async def test_a_reindex_leaves_a_compact_store_that_answers_the_same(company):
    async with open_knowledge(company.workspace()) as knowledge:
        before = await knowledge.search("leave for part-time staff", ["handbook"])
        await knowledge.reindex()
        assert len(folders(company.root)) == 2
        assert await knowledge.search("leave for part-time staff", ["handbook"]) == before
    async with open_knowledge(company.workspace()) as knowledge:
        assert (await best(knowledge, "where can I eat at midday")).source == "docs/canteen.txt"
        assert not (await knowledge.state()).damage
