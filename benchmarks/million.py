"""Memory, search and opening, with a million passages in the embedded store.

python -m benchmarks.million [--passages 1000000] [--folder KEPT]

The ledger is written directly: a thousand invented files, over and over under new names, each
passage with a random vector of its own. Opening and searching go the real way, each in a new
process. Times are CPU time as well as the clock's, since a busy machine stretches the clock.
"""

import argparse
import asyncio
import multiprocessing
import os
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks.indexing import SETTINGS, words
from config.workspace import Workspace
from knowledge.index.ledger import SPAN, Ledger
from knowledge.index.ledger_file import LedgerFile, ledger_path
from knowledge.index.local import LocalIndex
from knowledge.index.records import Version
from knowledge.indexing.embedding import adopt_model
from knowledge.indexing.preparing import prepare
from knowledge.models import Models
from knowledge.models.base import unit
from knowledge.search.query import query_for
from knowledge.search.searching import Wanted, search
from knowledge.setup import Setup
from knowledge.sources import Catalog

PATTERNS, SECTIONS, SEARCHES = 1000, 10, 40


async def write_ledger(workspace, passages):
    await (index := LocalIndex(workspace)).open()
    await adopt_model(index, Models(workspace))
    await index.close()
    texts = (
        "".join(f"## {words(3)}\n\n{words(90)}.\n\n" for _ in range(SECTIONS))
        for _ in range(PATTERNS)
    )
    size, numbers = workspace.settings.retrieval.passage_size, np.random.default_rng(1)
    files = [prepare("a.md", "a.md", "", text.encode(), (), size).passages for text in texts]
    with closing(LedgerFile(ledger_path(workspace))) as db, db.transaction():
        ledger = Ledger(db)
        for number in range(passages // SECTIONS):
            source = f"docs/{number % 10}/{number}.md"
            collection = "handbook" if number % 10 else "finance"
            id = ledger.draft(Version(source, collection, str(number), True, *[""] * 5))
            own = [
                passage._replace(key=(id * SPAN + n).to_bytes(16))
                for n, passage in enumerate(files[number % PATTERNS])
            ]
            vectors = unit(numbers.standard_normal((len(own), index.space.dimensions), "f"))
            ledger.add_vectors({p.key: vector for p, vector in zip(own, vectors, strict=True)}, [])
            ledger.add_passages(range(id * SPAN, id * SPAN + len(own)), own)
            ledger.publish(source, id)
        ledger.note(store="")


@contextmanager
def timed(what):
    clock, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - clock:.1f} s, {time.process_time() - cpu:.1f} s of CPU")


async def crash_while_writing(workspace):
    """The store cannot be trusted then. It serves for a while afterwards, and is killed again."""
    (workspace.state / "index/qdrant/closed-cleanly").unlink(missing_ok=True)
    with timed("Opening after a crash during a reindex"):
        await (index := LocalIndex(workspace)).open()
    with timed("The server's thorough check"):
        await index.check(thorough=True)


async def crash_at_rest(workspace):
    with timed("Opening after a crash at rest"):
        await (index := LocalIndex(workspace)).open()
    print(f"Passages: {(await index.state((), {})).passages:,}")
    setup, clock, cpu = Setup(workspace, Catalog(workspace), Models(workspace)), [], []
    await setup.models.fetch(load=True)
    for _ in range(SEARCHES):
        wanted = Wanted(query_for(words(6), ()), frozenset({"handbook"}), None, judge=False)
        began = time.perf_counter(), time.process_time()
        assert (await search(index, setup, wanted)).passages
        clock.append(1000 * (time.perf_counter() - began[0]))
        cpu.append(1000 * (time.process_time() - began[1]))
    clock, cpu = map(statistics.median, (clock, cpu))
    print(f"A search from text, median: {clock:.0f} ms, {cpu:.0f} ms of CPU")
    memory = psutil.Process().memory_info()
    rss, files = memory.rss / 2**30, memory.shared / 2**30
    print(f"Memory with the models: {rss:.2f} GB, of which {files:.2f} GB are mapped files")


def run_and_die(step, root, *arguments):
    asyncio.run(step(Workspace.load(root), *arguments))
    print(end="", flush=True)
    os._exit(0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, help="keeps the ledger, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, steps = options.folder or Path(scratch), [[crash_while_writing], [crash_at_rest]]
        if not (root / "askdesk.yaml").exists():
            (root / "docs/0").mkdir(parents=True)
            (root / "askdesk.yaml").write_text(SETTINGS)
            steps.insert(0, [write_ledger, options.passages])
        for step, *arguments in steps:
            spawning = multiprocessing.get_context("spawn")
            (process := spawning.Process(target=run_and_die, args=(step, root, *arguments))).start()
            process.join()
            assert process.exitcode == 0
    print(f"Load: {os.getloadavg()[0]:.1f}")
