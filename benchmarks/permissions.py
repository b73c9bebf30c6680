"""Times the filter on readers: python -m benchmarks.permissions [--pages 10000] [--keep FOLDER]

The same invented pages, of ten passages each with random vectors, are indexed twice: in an open
collection, and with readers of their own. Each question is searched for in both, in turn.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path

import knowledge  # noqa: F401  # isort: skip  # It sets up numpy's threads, so it comes first.
import numpy as np

from benchmarks.indexing import words
from config.workspace import Workspace
from knowledge.index.local import LocalIndex
from knowledge.index.records import Version
from knowledge.indexing.embedding import adopt_model
from knowledge.indexing.preparing import prepare
from knowledge.models import Models
from knowledge.models.base import unit
from knowledge.permissions.authority import Permission
from knowledge.permissions.readers import EMPLOYEES, UNKNOWN, Readers, principal
from knowledge.permissions.rights import ANY_EMPLOYEE, Rights
from knowledge.search.query import query_for
from knowledge.search.searching import Wanted, search
from knowledge.setup import Setup
from knowledge.sources import Catalog

SITE = "http://127.0.0.1/wiki"
GROUPS = [principal("wiki", "example", "group", str(number)) for number in range(1000)]
OWN_GROUPS, SPACES, QUESTIONS = 200, 100, 100


class Unlisted(Setup):
    """No service lists these pages."""

    def places_of(self, documents):
        return {document: document.collection for document in documents}


def invented_readers(pages: int, groups: list[str]) -> list[Readers]:
    """A third of the spaces admit everyone, and three pages in ten have a list of their own."""
    chance = random.Random(2)
    spaces = [chance.sample(groups, 5) if n % 3 else [EMPLOYEES] for n in range(SPACES)]
    own = ([chance.sample(groups, 3)] if chance.random() < 0.3 else [] for _ in range(pages))
    return [Readers.of(chance.choice(spaces), *levels) for levels in own]


async def opened(root: Path, access: str) -> tuple[LocalIndex, Setup]:
    root.mkdir(parents=True, exist_ok=True)
    settings = f"collections: {{wiki: {{access: {access}, sources: ['{SITE}']}}}}"
    (root / "askdesk.yaml").write_text(settings)
    workspace = Workspace.load(root)
    index, setup = LocalIndex(workspace), Unlisted(workspace, Catalog(workspace), Models(workspace))
    await index.open()
    await setup.models.fetch(load=True)
    await adopt_model(index, setup.models)
    return index, setup


async def fill(plain: LocalIndex, filtered: LocalIndex, pages: int, size: int) -> None:
    numbers = np.random.default_rng(1)
    for number in range(len(await filtered.documents()), pages):
        source = f"{SITE}/{number}"
        text = "".join(f"## {words(3)}\n\n{words(90)}.\n\n" for _ in range(10))
        passages = prepare(source, "page.md", "", text.encode(), (), size).passages
        version = Version(source, "wiki", words(3), True, "", "", "", "", "")
        await plain.put(version, passages)
        await filtered.put(version._replace(readers=UNKNOWN.key), passages)
    waiting = await filtered.awaiting(())
    for start in range(0, len(waiting), 500):
        stored = await filtered.passages(waiting[start : start + 500])
        vectors = {p.key: unit(numbers.normal(size=plain.space.dimensions)) for p in stored}
        for index in (plain, filtered):
            await index.set_vectors(stored, vectors)


async def milliseconds(index: LocalIndex, setup: Setup, question: str, rights: Rights) -> float:
    began = time.process_time()
    wanted = Wanted(query_for(question, ()), frozenset({"wiki"}), None, False, rights)
    assert (await search(index, setup, wanted)).passages
    return (time.process_time() - began) * 1000


async def main(root: Path, pages: int) -> None:
    plain, filtered = await opened(root / "open", "open"), await opened(root / "source", "source")
    index, setup = filtered
    await fill(plain[0], index, pages, setup.workspace.settings.retrieval.passage_size)
    print(f"Passages: {(await index.state((), {})).passages:,}")
    principals = frozenset({EMPLOYEES, *GROUPS[:OWN_GROUPS]})
    for groups in (GROUPS, GROUPS[:750], GROUPS[:OWN_GROUPS]):
        readers = invented_readers(pages, groups)
        for what in ("Changing the readers of all", "Confirming them unchanged"):
            began, now = time.process_time(), time.time()
            await index.confirm(
                {f"{SITE}/{n}": Permission(r, now, "") for n, r in enumerate(readers)}
            )
            print(f"{what}: {time.process_time() - began:.1f} s of CPU")
        await index.tidy()
        for one in (plain[0], index):
            await one.compact()  # as a server does within seconds
        times = []
        for number in range(QUESTIONS):
            # Another person each time, so that nothing is remembered of them.
            question, rights = words(6), Rights(principals | {f"person {number}"})
            unfiltered = await milliseconds(*plain, question, ANY_EMPLOYEE)
            times.append((unfiltered, await milliseconds(*filtered, question, rights)))
        admitted = [r for r in readers if r.admit(principals)]
        without, within = map(statistics.median, zip(*times, strict=True))
        print(
            f"The person reads {len(admitted):,} pages, under {len(set(admitted)):,} of "
            f"{len(set(readers)):,} lists. Median CPU: {without:.1f} ms open, {within:.1f} ms "
            f"filtered, {statistics.median(b - a for a, b in times):+.1f} ms"
        )
    for index, setup in (plain, filtered):
        await setup.catalog.close()
        await index.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the indexes outlast the run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(arguments.keep or Path(folder), arguments.pages))
