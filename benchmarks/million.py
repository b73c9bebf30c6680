"""Memory, search and opening, with a million passages in the embedded store.

python -m benchmarks.million [--passages 1000000] [--folder KEPT] [--vectors REAL.npy]

A thousand invented files are indexed over and over under new names, by the calls that a reindex
makes, while the index is compacted in the background. Each passage has a vector of its own, near
one of many topics, or near one of the real vectors that are given. Then a process that changes
documents is killed, once as a compaction falls due and once when it is long overdue.
Each step has a new process.
"""

import argparse
import asyncio
import contextlib
import multiprocessing
import os
import signal
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.indexing import SETTINGS, timed, words
from config.workspace import Workspace
from knowledge.index.compartments import Reach
from knowledge.index.filling import batches
from knowledge.index.ledger import SPAN
from knowledge.index.local import LocalIndex
from knowledge.index.records import Probe, Version
from knowledge.index.snapshots import LONG_JOURNAL, LONGEST_JOURNAL
from knowledge.indexing.compacting import keep_compact
from knowledge.indexing.embedding import adopt_model
from knowledge.indexing.preparing import prepare
from knowledge.models import Models
from knowledge.models.base import unit
from knowledge.search.gathering import CANDIDATES
from knowledge.search.query import query_for
from knowledge.search.searching import Wanted, search
from knowledge.setup import Setup
from knowledge.sources import Catalog

PATTERNS, SECTIONS, SEARCHES, TOPICS = 1000, 10, 200, 20_000


class Vectors:
    """Clustered, since no graph finds its way among vectors that are all equally far apart."""

    def __init__(self, dimensions, real):
        self._random = np.random.default_rng(1)
        if real:
            self._topics = np.load(real)
        else:
            fields = self._random.standard_normal((TOPICS // 100, dimensions), "f")
            topics = self._random.standard_normal((TOPICS, dimensions), "f")
            self._topics = unit(fields.repeat(100, axis=0) + topics)
        self._spread = (self._topics - self._topics.mean(axis=0)) * 0.5

    def near(self, topics):
        """Each is moved towards two other topics."""
        others = self._random.integers(len(self._topics), size=(2, len(topics)))
        return unit(self._topics[topics % len(self._topics)] + self._spread[others].sum(axis=0))


async def write(index, workspace, passages, real):
    texts = (
        "".join(f"## {words(3)}\n\n{words(90)}.\n\n" for _ in range(SECTIONS))
        for _ in range(PATTERNS)
    )
    size, vectors = workspace.settings.retrieval.passage_size, Vectors(index.space.dimensions, real)
    files = [prepare("a.md", "a.md", "", text.encode(), (), size).passages for text in texts]
    for number in range(passages // SECTIONS):
        source = f"docs/{number % 10}/{number}.md"
        collection = "handbook" if number % 10 else "finance"
        own = [passage._replace(key=os.urandom(16)) for passage in files[number % PATTERNS]]
        await index.put(Version(source, collection, str(number), True, *[""] * 5), own)
    for count, ids in enumerate(batches(await index.awaiting(()), 200)):
        stored = await index.passages(ids)
        made = vectors.near(200 * count + np.arange(len(ids)))
        await index.set_vectors(stored, {p.key: v for p, v in zip(stored, made, strict=True)})


@contextlib.asynccontextmanager
async def measured(what):
    most, began = [0, 0], np.array(os.times())

    async def watch_memory():
        while True:
            with contextlib.suppress(psutil.NoSuchProcess):
                for at, process in enumerate([psutil.Process(), *psutil.Process().children()[:1]]):
                    most[at] = max(most[at], process.memory_info().rss / 1e9)
            await asyncio.sleep(0.5)

    watching = asyncio.create_task(watch_memory())
    async with timed(what):
        yield
    watching.cancel()
    own, workers = (os.times() - began)[:4].reshape(2, 2).sum(axis=1)
    print(f"  CPU: {own:.1f} s, and {workers:.1f} s in workers")
    print(f"  Most resident memory: {most[0]:.2f} GB, and {most[1]:.2f} GB in a worker")


async def build(workspace, options):
    await (index := LocalIndex(workspace)).open()
    await adopt_model(index, Models(workspace))
    compacting = asyncio.create_task(keep_compact(index))
    async with measured("Indexing, without reading and embedding"):
        await write(index, workspace, options.passages, options.vectors)
        await index.compact()
    compacting.cancel()
    await index.close()


async def change_and_be_killed(journal, workspace, options):
    async with measured("Opening after a clean stop"):
        await (index := LocalIndex(workspace)).open()
    # Each is in the journal as the old passage and as the new one.
    changed = (journal - await index._on_thread(index._snapshots.changed)) // 2
    await write(index, workspace, min(changed, options.passages), options.vectors)
    os.kill(os.getpid(), signal.SIGKILL)


async def open_and_compact(workspace, options):
    async with measured("Opening after another kill"):
        await (index := LocalIndex(workspace)).open()
    print(f"  Passages in the journal: {await index._on_thread(index._snapshots.changed):,}")
    await Models(workspace).fetch(load=True)
    async with measured("Compacting"):
        await index.compact()
    await index.close()


async def open_and_search(workspace, options):
    async with measured("Opening after a kill"):
        await (index := LocalIndex(workspace)).open()
    print(f"Passages: {(await index.state((), {})).passages:,}")
    async with timed("The tidying that each reindex begins with"):
        await index.tidy()
    setup = Setup(workspace, Catalog(workspace), Models(workspace))
    await setup.models.fetch(load=True)
    await time_searches(index, setup, "A search from text", lambda: words(6))
    await time_searches(index, setup, "One with two parts", lambda: f"{words(3)} and {words(3)}")
    asked = Vectors(index.space.dimensions, options.vectors).near(np.arange(SEARCHES) * 7919)
    found = {name: await nearest(index, name, asked) for name in ("handbook", "finance")}
    memory = psutil.Process().memory_info()
    rss, files = memory.rss / 1e9, memory.shared / 1e9
    print(f"Resident memory with the models: {rss:.2f} GB, {files:.2f} GB of it mapped files")
    await report_recall(index, asked, found)
    await index.close()


async def time_searches(index, setup, what, question):
    clock, cpu = [], []
    for _ in range(SEARCHES):
        wanted = Wanted(query_for(question(), ()), frozenset({"handbook"}), None, judge=False)
        began = time.perf_counter(), time.process_time()
        assert (await search(index, setup, wanted)).passages
        clock.append(1000 * (time.perf_counter() - began[0]))
        cpu.append(1000 * (time.process_time() - began[1]))
    slow, (clock, cpu) = statistics.quantiles(cpu, n=20)[-1], map(statistics.median, (clock, cpu))
    print(f"{what}, median: {clock:.0f} ms, {cpu:.0f} ms of CPU (p95 {slow:.0f})")


async def nearest(index, collection, asked):
    found = []
    for vector in asked:
        probe = Probe({}, 0, vector, CANDIDATES)
        [hits] = await index.find(Reach([collection]), index.space, [probe])
        found.append({passage.id for passage in hits.passages})
    return found


async def report_recall(index, asked, found):
    """Against a scan of the ledger's exact vectors."""
    documents = (await index.documents()).values()
    for collection, sets in found.items():
        ids, scores = np.zeros((len(asked), 0), int), np.zeros((len(asked), 0))
        own = [
            d.id * SPAN + n
            for d in documents
            if d.collection == collection
            for n in range(SECTIONS)
        ]
        for some in batches(own, 10_000):
            stored = await index.passages(some)
            ids = np.hstack([ids, np.tile([p.id for p in stored], (len(asked), 1))])
            scores = np.hstack([scores, asked @ np.array([p.vector for p in stored]).T])
            best = np.argsort(-scores)[:, :CANDIDATES]
            ids, scores = (np.take_along_axis(of, best, 1) for of in (ids, scores))
        for count in (10, CANDIDATES):
            hits = [
                len(s & set(exact[:count])) for s, exact in zip(sets, ids.tolist(), strict=True)
            ]
            print(f"Found of the nearest {count} in {collection}: {np.mean(hits) / count:.1%}")


def run_step(step, root, options):
    sys.stdout.reconfigure(line_buffering=True)
    asyncio.run(step(Workspace.load(root), options))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, help="keeps the index, for the next run")
    parser.add_argument("--vectors", type=Path, help="an array of the model's own vectors")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = options.folder or Path(scratch)
        kills = [partial(change_and_be_killed, size) for size in (LONG_JOURNAL, LONGEST_JOURNAL)]
        steps = [kills[0], open_and_search, kills[1], open_and_compact]
        if not (root / "askdesk.yaml").exists():
            (root / "docs/0").mkdir(parents=True)
            (root / "askdesk.yaml").write_text(SETTINGS)
            steps.insert(0, build)
        for step in steps:
            spawning = multiprocessing.get_context("spawn")
            (process := spawning.Process(target=run_step, args=(step, root, options))).start()
            process.join()
            assert process.exitcode == (-signal.SIGKILL if step in kills else 0)
    print(f"Load: {os.getloadavg()[0]:.1f}")
