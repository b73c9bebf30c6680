"""Scores search on labelled questions, through the same code that answers in chat."""

import asyncio
import math
import statistics
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from config.workspace import Workspace
from knowledge.base import KnowledgeBase
from knowledge.evaluation.question_sets import Question, read_questions
from knowledge.indexing.progress import Listener
from knowledge.opening import open_knowledge
from knowledge.passages.cutting import size_of
from knowledge.results import Findings, Problem

DEPTH = 10
PAGE_BYTES = 13_000


@dataclass(frozen=True)
class Outcome:
    question: Question
    sources: list[str]
    """The documents of the best passages, in order, each once."""
    found: bool
    milliseconds: float
    given: bool = False
    """Whether a right document is among a model's passages, which are not reranked."""
    pages: float | None = None


@dataclass(frozen=True)
class Evaluation:
    """Scores run from 0 to 1, and are None where no question of the kind they need was asked."""

    answerable: int
    unanswerable: int
    first: float | None
    among_three: float | None
    given_to_model: float | None
    mrr: float | None
    ndcg: float | None
    found_accuracy: float | None
    """Balanced: the mean of how often `found` is right on each kind of question."""
    evidence_pages: float | None
    """The mean share of a question's `pages` that the first `PAGE_BYTES` of passages come from."""
    median_ms: float
    p95_ms: float
    problems: list[Problem] = field(default_factory=list)


async def evaluate(
    folder: Path, workspace: Workspace, on_progress: Listener | None = None
) -> Evaluation:
    """Ask the folder's questions of what every employee may read."""
    questions = await asyncio.to_thread(read_questions, folder)
    collections = workspace.settings.unrestricted_collections
    async with open_knowledge(workspace) as knowledge:
        problems = (await knowledge.reindex(on_progress)).problems
        indexed = await knowledge.indexed()
        problems += [
            Problem(source, "a question names it, but no open collection holds it")
            for source in sorted({source for q in questions for source in q.relevant})
            if indexed.get(source) not in collections
        ]
        return summarize(await ask_all(knowledge, collections, questions), problems)


async def ask_all(
    knowledge: KnowledgeBase, collections: Collection[str], questions: Sequence[Question]
) -> list[Outcome]:
    await knowledge.search(questions[0].question, collections)  # loading the models is not timed
    outcomes = []
    for question in questions:
        began = time.perf_counter()
        findings = await knowledge.search(
            question.question, collections, history=question.history, limit=DEPTH
        )
        milliseconds = (time.perf_counter() - began) * 1000
        sources = list(dict.fromkeys(passage.source for passage in findings.passages))
        for_a_model = await knowledge.search(
            question.question, collections, history=question.history, judge=False
        )
        given = any(passage.source in question.relevant for passage in for_a_model.passages)
        pages = _pages_found(for_a_model, question) if question.pages else None
        outcomes.append(Outcome(question, sources, findings.found, milliseconds, given, pages))
    return outcomes


def _pages_found(findings: Findings, question: Question) -> float:
    totals = accumulate(size_of(passage.text) for passage in findings.passages)
    given = (p for p, total in zip(findings.passages, totals, strict=True) if total <= PAGE_BYTES)
    pages = {passage.page for passage in given if passage.source in question.relevant}
    return statistics.fmean(page in pages for page in question.pages)


def summarize(outcomes: Sequence[Outcome], problems: Sequence[Problem] = ()) -> Evaluation:
    answerable = [outcome for outcome in outcomes if outcome.question.relevant]
    firsts = [min(_ranks(outcome), default=math.inf) for outcome in answerable]
    accepted = _mean([outcome.found for outcome in answerable])
    declined = _mean([not o.found for o in outcomes if not o.question.relevant])
    times = sorted(outcome.milliseconds for outcome in outcomes)
    return Evaluation(
        answerable=len(answerable),
        unanswerable=len(outcomes) - len(answerable),
        first=_mean([rank == 1 for rank in firsts]),
        among_three=_mean([rank <= 3 for rank in firsts]),
        given_to_model=_mean([outcome.given for outcome in answerable]),
        mrr=_mean([1 / rank for rank in firsts]),
        ndcg=_mean(list(map(_ndcg, answerable))),
        found_accuracy=None if accepted is None or declined is None else (accepted + declined) / 2,
        evidence_pages=_mean([o.pages for o in outcomes if o.pages is not None]),
        median_ms=statistics.median(times),
        p95_ms=times[math.ceil(0.95 * len(times)) - 1],
        problems=list(problems),
    )


def _ranks(outcome: Outcome) -> list[int]:
    relevant = outcome.question.relevant
    return [rank for rank, source in enumerate(outcome.sources, 1) if source in relevant]


def _ndcg(outcome: Outcome) -> float:
    ideal = range(1, min(len(set(outcome.question.relevant)), DEPTH) + 1)
    gain, best = (sum(1 / math.log2(r + 1) for r in ranks) for ranks in (_ranks(outcome), ideal))
    return gain / best


def _mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None
