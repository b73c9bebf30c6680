"""Fetches the candidates, and how well each matches every text of the query."""

import asyncio
import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.index.records import Probe, Stored, Version
from knowledge.models.base import Embedder, ModelUnavailable, Vectors, unit
from knowledge.search.query import Query
from knowledge.search.view import View
from knowledge.text import keywords, names

log = logging.getLogger(__name__)

CANDIDATES = 48
"""By meaning for the question. Half as many come by keywords, and for each of the other texts."""
NAMESAKES = 48
"""Documents whose names share the most with the question."""
MOST_NAMED = 3
NAMED = 0.2
"""From this sureness on, a document is also searched alone."""
SURELY_NAMED = 6.5
"""About two words that a few documents each have in their names."""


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
    vectors, named = await asyncio.gather(_vectors(texts, embedder), _named(query.question, view))
    count, asked = max(CANDIDATES, 2 * least), vectors[0]
    terms = list(map(keywords.of_question, texts))
    probes = [Probe(terms[0], count // 2, asked, count)]
    probes += [Probe(t, count // 6, v, count // 4) for t, v in zip(terms[1:], vectors[1:])]  # noqa: B905
    if query.subject:
        both = None if asked is None or vectors[-1] is None else unit(asked + vectors[-1])
        probes[-1] = Probe(terms[-1], count // 4, both, count // 2)
    # In a long document that is named, the best passages may be far down among all documents'.
    surest = sorted(named, key=lambda document: (-named[document], document.source))[:MOST_NAMED]
    if versions := [d.id for d in surest if d.id and named[d] >= NAMED]:
        probes.append(Probe(terms[0], count // 2, asked, count // 2, versions))
    found = await view.find(probes)
    readings = [SearchedText(t, v, hits.scores) for t, v, hits in zip(texts, vectors, found)]  # noqa: B905
    if versions:
        readings[0].keyword_scores.update(found[-1].scores)
    return Gathered(
        list({p.id: p for hits in found for p in hits.passages}.values()),
        readings[0],
        readings[1 : 1 + len(parts)],
        readings[-1] if query.subject else None,
        named,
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


async def _named(question: str, view: View) -> dict[Version, float]:
    """A word names a document the more surely, the fewer have it in their name."""
    asked = names.terms_asked(question)
    [firsts] = await view.holding([(dict.fromkeys(map(names.mark_of, asked), 1), NAMESAKES)])
    shared = {p.document: names.terms_of(p.document) & asked for p in firsts}
    holders = Counter(term for terms in shared.values() for term in terms)
    # Chinese terms are overlapping pairs, so a word has about two.
    weights = {t: math.log(NAMESAKES / n) / (1 if t.isascii() else 2) for t, n in holders.items()}
    # However many files bear a year, it tells apart those that have the rest in common.
    weights |= dict.fromkeys(filter(keywords.YEAR.fullmatch, weights), SURELY_NAMED / 2)
    sums = {d: math.fsum(weights[term] for term in terms) for d, terms in shared.items()}
    surely = max([SURELY_NAMED, *sums.values()])
    # One shared word is often chance, and two seldom are.
    return {document: (total / surely) ** 3 for document, total in sums.items()}
