"""Chooses passages that differ from each other, as many as there is room for."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from knowledge.index.records import Stored, Version
from knowledge.models.base import Space
from knowledge.passages.cutting import size_of
from knowledge.passages.lean import lean
from knowledge.search.gathering import CANDIDATES
from knowledge.search.relevance import odds
from knowledge.search.scoring import Ranked, Ranking, best_first

SAME_DOCUMENT, MOST_FOR_SAME_DOCUMENT = 0.015, 0.1
"""What a passage loses for each better one from its document, and at most."""
SAME_SECTION, SAME_TABLE = 0.02, 0.03
"""And for each better one from its section, or its table, whose rows all match a question alike."""
LEADING, LIKE_THE_REST = 5, 0.4
"""Behind so many, a passage loses this share of its likeness to the other candidates."""
LEAST_ODDS = 1 / 8
"""Against those of the best. Where a few passages stand out, the room is not filled with others."""
FEWEST = 8
CAPTION = 40
"""Bytes around a passage that a model reads, beside its title, path and section."""


def diversified(ranking: Ranking, space: Space) -> Ranking:
    ranked = best_first(_discounted(ranking.best_first))
    return replace(ranking, best_first=best_first(_vague_ones_last(ranked, space)))


def distinct(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """Without a text that a better passage has word for word, under the same headings."""
    seen = set()
    for one in ranked:
        cut, document = one.passage.cut, one.passage.document
        wording = document.collection, " ".join(cut.under(document.title).split())
        if wording not in seen:
            seen.add(wording)
            yield one


def within(budget: int, ranked: Sequence[Ranked]) -> list[Ranked]:
    """The best is given whatever its size."""
    chosen: list[Ranked] = []
    introduced: set[Version] = set()
    for one in ranked:
        useful = odds(one.score) >= LEAST_ODDS * odds(ranked[0].score) or len(chosen) < FEWEST
        if chosen and not (useful and budget > CAPTION):
            break
        if (size := _size(one.passage, introduced)) <= budget or not chosen:
            chosen.append(one)
            introduced.add(one.passage.document)
            budget -= size
    return chosen


def _discounted(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    taken: Counter[object] = Counter()
    for one in ranked:
        cut, document = one.passage.cut, one.passage.document.source
        section = document, cut.block
        loss = min(SAME_DOCUMENT * taken[document], MOST_FOR_SAME_DOCUMENT) * (1 - one.named)
        loss += (SAME_TABLE if cut.header else SAME_SECTION) * taken[section]
        yield replace(one, score=one.score - loss)
        taken.update([document, section])


def _vague_ones_last(ranked: Sequence[Ranked], space: Space) -> Iterator[Ranked]:
    """What resembles all the other candidates is close to any question on their theme."""
    vectors = [r.passage.vector for r in ranked[:CANDIDATES] if r.passage.vector is not None]
    middle = np.mean(vectors, axis=0) if vectors else None
    yield from ranked[:LEADING]
    for one in ranked[LEADING:]:
        if middle is None or (vector := one.passage.vector) is None:
            yield one
            continue
        likeness = float(space.closeness(vector @ middle) - space.closeness(middle @ middle))
        score = one.score - LIKE_THE_REST * likeness * (1 - one.named)
        yield replace(one, score=min(score, math.nextafter(ranked[LEADING - 1].score, -math.inf)))


def _size(passage: Stored, introduced: Collection[Version]) -> int:
    """As a model reads it. A document's path and date are given once."""
    cut, document = passage.cut, passage.document
    whereabouts = "" if document in introduced else f"{document.source}, {document.date}, "
    text = lean(cut.shown, cut.section)
    return size_of(cut.heading(document.title) + whereabouts + text) + CAPTION
