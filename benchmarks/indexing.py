"""Times a large index: python -m benchmarks.indexing [--files 10000]

Each invented file makes ten passages. Embedding them all would take minutes, so the passages get
random vectors; everything else, and the one changed file, goes the real way.
"""

import argparse
import asyncio
import contextlib
import itertools
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from config.workspace import Workspace
from knowledge.index.local import LocalIndex
from knowledge.models import Models
from knowledge.models.base import unit
from knowledge.opening import open_knowledge
from knowledge.search.query import query_for
from knowledge.search.searching import Wanted, search
from knowledge.setup import Setup
from knowledge.sources import Catalog

SETTINGS = """
collections:
  handbook: {access: open, sources: [docs]}
  finance: {access: restricted, sources: [docs/0]}
"""
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices(SYLLABLES, k=RANDOM.randint(2, 4))) for _ in range(50_000)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(10, len(WORDS) + 10)))


def words(count: int) -> str:
    return " ".join(RANDOM.choices(WORDS, cum_weights=ZIPF, k=count))


def write_workspace(root: Path, files: int) -> Workspace:
    (root / "askdesk.yaml").write_text(SETTINGS)
    for number in range(files):
        file = root / "docs" / str(number % 10) / f"{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"## {words(3)}\n\n{words(90)}.\n\n" for _ in range(10)))
    return Workspace.load(root)


@contextlib.asynccontextmanager
async def timed(what: str):
    """Also reports the longest time for which the event loop could not run."""
    longest = 0.0

    async def tick() -> None:
        nonlocal longest
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.002)
            longest = max(longest, time.perf_counter() - before)

    ticking, began = asyncio.create_task(tick()), time.perf_counter()
    yield
    ticking.cancel()
    seconds = time.perf_counter() - began
    print(f"{what}: {seconds:.2f} s (longest stall {longest * 1000:.0f} ms)", flush=True)


async def read_everything(workspace: Workspace) -> None:
    async with open_knowledge(workspace) as knowledge:
        await knowledge.embed(["Load the model"])
        reached = {"reading": asyncio.Event(), "embedding": asyncio.Event()}
        rate = []

        def note(progress) -> None:
            if progress.stage == "embedding":
                reached["embedding"].set()
                rate.append((time.perf_counter(), progress.done))
            elif progress.stage == "reading" and progress.done:
                reached["reading"].set()

        run = asyncio.create_task(knowledge.reindex(note))
        async with timed("First file searchable by keyword"):
            await reached["reading"].wait()
        async with timed("All the others"):
            await reached["embedding"].wait()
        async with timed("Embedding for a while"):
            await asyncio.sleep(15)
        (began, first), (ended, last) = rate[min(1, len(rate) - 2)], rate[-1]
        print(f"Embedding: {(last - first) / (ended - began):.0f} passages a second")
        run.cancel()


async def fill_vectors_and_search(workspace: Workspace) -> None:
    index, numbers = LocalIndex(workspace), np.random.default_rng(1)
    await index.open()
    waiting = await index.awaiting(())
    for start in range(0, len(waiting), 500):
        passages = await index.passages(waiting[start : start + 500])
        vectors = {p.key: unit(numbers.normal(size=index.space.dimensions)) for p in passages}
        await index.set_vectors(passages, vectors)
    print(f"Passages: {(await index.state((), {})).passages:,}")

    setup, times = Setup(workspace, Catalog(workspace), Models(workspace)), []
    await setup.models.fetch(load=True)
    for _ in range(200):
        began = time.perf_counter()
        wanted = Wanted(query_for(words(6), ()), frozenset({"handbook"}), None, judge=False)
        assert (await search(index, setup, wanted)).passages
        times.append((time.perf_counter() - began) * 1000)
    p95 = statistics.quantiles(times, n=20)[-1]
    print(f"Hybrid search, from text: median {statistics.median(times):.1f} ms, p95 {p95:.1f} ms")
    await index.close()


async def serve(workspace: Workspace) -> None:
    async with contextlib.AsyncExitStack() as stack:
        async with timed("Opening"):
            knowledge = await stack.enter_async_context(open_knowledge(workspace, serving=True))
        await knowledge.reindex()
        async with timed("Reindex with no change"):
            result = await knowledge.reindex()
        assert result.added == result.changed == 0
        async with timed("One changed file noticed, read and embedded"):
            (workspace.root / "docs/1/1.md").write_text("The zebra crossing is closed.")
            while True:
                best = (await knowledge.search("zebra crossing", ["handbook"])).passages[0]
                if "zebra" in best.text and not (await knowledge.state()).awaiting_vectors:
                    break
                await asyncio.sleep(0.2)
        print(f"Memory: {psutil.Process().memory_info().rss / 2**20:.0f} MB")


async def reopen_after_a_crash(workspace: Workspace) -> None:
    for seal in workspace.state.glob("index/qdrant*/closed-cleanly"):
        if seal.parent.suffix != ".snapshot":
            seal.unlink()
    async with contextlib.AsyncExitStack() as stack, timed("Opening after a crash"):
        await stack.enter_async_context(open_knowledge(workspace))


def run_step(step, root: Path) -> None:
    asyncio.run(step(Workspace.load(root)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder:
        made = write_workspace(Path(folder), parser.parse_args().files)
        for step in (read_everything, fill_vectors_and_search, serve, reopen_after_a_crash):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                fresh.submit(run_step, step, made.root).result()
    print(f"Load: {os.getloadavg()[0]:.1f}")
