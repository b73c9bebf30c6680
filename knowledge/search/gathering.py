"""Fetches the candidates, and how well each matches every text of the query."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.index.records import Probe, Stored, Version
from knowledge.models.base import Embedder, ModelUnavailable, Vectors, unit
from knowledge.search.naming import namesakes_of
from knowledge.search.query import Query
from knowledge.search.view import View
from knowledge.text import keywords

log = logging.getLogger(__name__)

CANDIDATES = 64
"""By meaning for the question."""
SOME, FEW = 24, 16
"""By its keywords, and for each of the other texts."""
MOST_NAMED = 3
NAMED = 0.2
"""From this sureness on, a document is also searched alone."""


@dataclass(frozen=True)
class SearchedText:
    """One text that is searched for."""

    text: str
    vector: Vectors | None
    keyword_scores: dict[int, float]
    """BM25, by passage."""


@dataclass(frozen=True)
class Gathered:
    passages: list[Stored]
    question: SearchedText
    parts: list[SearchedText]
    subject: SearchedText | None
    named: dict[Version, float]
    """From 0 to 1: how surely the question names a document."""


async def gather(query: Query, view: View, embedder: Embedder | None, least: int) -> Gathered:
    parts = query.parts
    texts = [query.question, *parts, *filter(None, [query.subject])]
    vectors, namesakes = await asyncio.gather(
        _vectors([query.as_a_question, *texts[1:]], embedder), namesakes_of(query.question, view)
    )
    named = namesakes.sureness()
    count, asked = max(CANDIDATES, 2 * least), vectors[0]
    terms = list(map(keywords.of_question, texts))
    probes = [Probe(terms[0], max(SOME, least), asked, count)]
    probes += [Probe(t, FEW, v, FEW) for t, v in zip(terms[1:], vectors[1:])]  # noqa: B905
    if query.subject:
        both = None if asked is None or vectors[-1] is None else unit(asked + vectors[-1])
        probes[-1] = Probe(terms[-1], FEW, both, SOME)
    # In a long document that is named, the best passages may be far down among all documents'.
    surest = sorted(named, key=lambda document: (-named[document], document.source))[:MOST_NAMED]
    if versions := [d.id for d in surest if d.id and named[d] >= NAMED]:
        probes.append(Probe(terms[0], SOME, asked, SOME, versions))
    found = await view.find(probes)
    readings = [SearchedText(t, v, hits.scores) for t, v, hits in zip(texts, vectors, found)]  # noqa: B905
    if versions:
        readings[0].keyword_scores.update(found[-1].scores)
    by_words = sorted(found[0].passages, key=lambda p: (-found[0].scores.get(p.id, 0), p.key))
    return Gathered(
        list({p.id: p for hits in found for p in hits.passages}.values()),
        readings[0],
        readings[1 : 1 + len(parts)],
        readings[-1] if query.subject else None,
        namesakes.sureness(by_words),
    )


async def _vectors(texts: Sequence[str], embedder: Embedder | None) -> Sequence[Vectors | None]:
    if embedder is None:
        log.warning("Searching by keyword alone until a reindex: the embedding model has changed")
        return [None] * len(texts)
    try:
        return list(await embedder.questions(texts))
    except ModelUnavailable as error:
        log.warning("Searching by keyword alone. %s", error)
        return [None] * len(texts)
