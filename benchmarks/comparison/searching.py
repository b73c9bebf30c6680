"""The rows about hybrid search: from a question's text to its fused ranking."""

import json
import statistics
from contextlib import asynccontextmanager

from benchmarks.comparison.corpus import COLLECTIONS, built_once
from benchmarks.comparison.processes import BASELINE, output_of, seconds_of
from benchmarks.comparison.table import row
from config.workspace import Workspace
from knowledge.index.local import LocalIndex
from knowledge.index.records import Prepared
from knowledge.models import Models
from knowledge.search.query import query_for
from knowledge.search.searching import Wanted
from knowledge.search.searching import search as search_index
from knowledge.setup import Setup
from knowledge.sources import Catalog
from tests.scenarios.company import write_workspace

COPIES = 10
PASSAGES_A_DOCUMENT = 20


async def search(inputs):
    """Hybrid search before reranking, on the corpus and on ten copies of it."""
    corpus = await inputs.corpus()
    async with built_once(large := corpus.folder / "large") as root:
        if root:
            await _fill_with_copies(root, corpus)
    for root, copies, count in ((corpus.askdesk, 1, 40), (large, COPIES, 10)):
        # The first one only warms up.
        questions = [question.question for question in corpus.questions[: count + 1]]
        ours = await _time_searches(root, questions)
        command = "time_searches", corpus.folder, str(copies), *questions
        theirs = json.loads(await output_of(*BASELINE, *command))
        medians = (1000 * statistics.median(seconds[1:]) for seconds in (ours, theirs))
        row(f"Hybrid search, {copies * len(corpus.passages):,} passages", "ms", *medians, times=20)


async def _time_searches(root, questions):
    workspace = Workspace.load(root)
    setup = Setup(workspace, Catalog(workspace), Models(workspace))

    async def find(question):
        wanted = Wanted(query_for(question, ()), frozenset(COLLECTIONS), None, judge=False)
        assert (await search_index(index, setup, wanted)).passages

    async with _index_of(root) as index:
        return [await seconds_of(find(question)) for question in questions]


async def _fill_with_copies(root, corpus):
    write_workspace(root, {"collections": COLLECTIONS})
    passages = corpus.passages
    async with _index_of(corpus.askdesk) as original, _index_of(root) as index:
        await index.head_for_space(original.space)
        await index.enter_next_space()
        for copy in range(COPIES):
            for start in range(0, len(passages), PASSAGES_A_DOCUMENT):
                some = passages[start : start + PASSAGES_A_DOCUMENT]
                version = some[0].document._replace(id=None, source=f"sets/{copy}/{start}.md")
                await index.put(version, [Prepared(p.cut, p.key, p.keywords) for p in some])
            if awaiting := await index.passages(await index.awaiting(())):
                await index.set_vectors(awaiting, {p.key: p.vector for p in passages})


@asynccontextmanager
async def _index_of(root):
    index = LocalIndex(Workspace.load(root))
    await index.open()
    try:
        yield index
    finally:
        await index.close()
