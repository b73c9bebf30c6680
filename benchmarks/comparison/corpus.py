"""The indexed documents that both bots answer from. They are kept from one run to the next."""

import itertools
import json
import shutil
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.comparison.processes import BASELINE, output_of
from config.workspace import Workspace
from knowledge.evaluation.question_sets import corpus_workspace, read_questions
from knowledge.index.ledger import Ledger
from knowledge.index.ledger_file import LedgerFile
from knowledge.opening import open_knowledge
from tests.scenarios.company import write_workspace

COLLECTIONS = {"corpus": {"access": "open", "sources": ["sets"]}}


@dataclass
class Corpus:
    sets: list[Path]
    folder: Path

    @property
    def askdesk(self):
        return self.folder / "askdesk"

    @property
    def baseline(self):
        return self.folder / "baseline"

    async def prepare(self):
        """The baseline is given Askdesk's passages and vectors, which saves it ten minutes."""
        if not (self.askdesk / "askdesk.yaml").exists():
            for folder in self.sets:
                corpus_workspace(folder, self.askdesk / "sets" / folder.name, None)
            write_workspace(self.askdesk, {"collections": COLLECTIONS})
        async with open_knowledge(Workspace.load(self.askdesk)) as knowledge:
            if not (await knowledge.state()).built:
                print("Indexing the corpus, which takes minutes, once.", file=sys.stderr)
            await knowledge.reindex()
        texts = [(p.document.source, p.cut.under(p.document.title)) for p in self.passages]
        given = self.folder / "passages.json"
        if self.baseline.exists() and given.read_text() != json.dumps(texts):
            shutil.rmtree(self.baseline)  # This version cuts them differently.
        async with built_once(self.baseline) as root:
            if root:
                given.write_text(json.dumps(texts))
                np.save(self.folder / "vectors.npy", [p.vector for p in self.passages])
                await output_of(*BASELINE, "load", root, self.folder)

    @cached_property
    def passages(self):
        ledger = Ledger(LedgerFile(self.askdesk / ".askdesk/index/ledger.db"))
        try:
            return ledger.passages(ledger.passage_ids())
        finally:
            ledger.close()

    @cached_property
    def questions(self):
        """From each set in turn, and only those that have an answer and stand alone."""
        by_set = []
        for folder in self.sets:
            by_set.append([q for q in read_questions(folder) if q.relevant and not q.history])
            for question in by_set[-1]:
                question.question = " ".join(question.question.split())
                question.relevant = [f"sets/{folder.name}/{path}" for path in question.relevant]
        in_turn = filter(None, itertools.chain(*itertools.zip_longest(*by_set)))
        return list({question.question: question for question in in_turn}.values())


@asynccontextmanager
async def built_once(folder):
    """Gives a folder to fill, or None if that has been done. Half a build is not kept."""
    if folder.exists():
        yield None
        return
    shutil.rmtree(draft := folder.with_suffix(".draft"), ignore_errors=True)
    draft.mkdir(parents=True)
    yield draft
    draft.rename(folder)
