"""Which questions are one gap. Run with -s for the figures."""

import csv
from collections import Counter
from pathlib import Path

from bot.features.learning.gaps.filing import OpenGaps
from bot.features.learning.gaps.sameness import meanings_of
from config.workspace import Workspace
from knowledge.opening import open_knowledge

PAIRS = Path(__file__).with_name("question_pairs.csv")
"""Invented, and model-labelled. Most pairs that need two answers are near misses."""


async def test_under_a_twentieth_of_pairs_are_wrongly_merged(tmp_path):
    (tmp_path / "askdesk.yaml").write_text("collections: {docs: {access: open, sources: [docs]}}")
    pairs = list(csv.DictReader(PAIRS.read_text("utf-8").splitlines()))
    questions = [pair[which] for pair in pairs for which in ("first", "second")]
    async with open_knowledge(workspace := Workspace.load(tmp_path)) as knowledge:
        model = workspace.settings.retrieval.embeddings.name
        meanings = await meanings_of(knowledge, model, questions)
    for part in ("tuning", "held out"):
        found = Counter()
        for pair in (pair for pair in pairs if pair["part"] == part):
            gaps = OpenGaps([], meanings)
            first, second = gaps.place(pair["first"]), gaps.place(pair["second"])
            related = gaps.topics[first] == gaps.topics[second]
            verdict = "merged" if first == second else "related" if related else "apart"
            found[pair["one_answer"], verdict] += 1
        print(part, sorted(found.items()))
        same, different = (
            sum(n for (label, _), n in found.items() if label == wanted) for wanted in ("yes", "no")
        )
        assert found["no", "merged"] < 0.05 * different
        assert found["yes", "merged"] >= 0.4 * same
        assert found["yes", "apart"] <= 0.2 * same
