"""Chooses passages that differ from each other, as many as there is room for."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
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
    return replace(ranking, best_first=_vague_ones_last(ranked, space))


def distinct(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """Without a text that a better passage has word for word, under the same headings."""
    seen = set()
    for one in ranked:
        cut, document = one.passage.cut, one.passage.document
        wording = document.collection, " ".join(cut.under(document.title).split())
        if wording not in seen:
            seen.add(wording)
            yield one


def within(budget: int, ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """The best is given whatever its size."""
    taken, least = 0, 0.0
    introduced: set[Version] = set()
    for one in ranked:
        if not taken:
            least = LEAST_ODDS * odds(one.score)
        elif budget <= CAPTION or (taken >= FEWEST and odds(one.score) < least):
            return
        if (size := _size(one.passage, introduced)) <= budget or not taken:
            yield one
            introduced.add(one.passage.document)
            taken, budget = taken + 1, budget - size


def _discounted(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    taken: Counter[object] = Counter()
    for one in ranked:
        cut, document = one.passage.cut, one.passage.document.source
        section = document, cut.block
        loss = min(SAME_DOCUMENT * taken[document], MOST_FOR_SAME_DOCUMENT) * (1 - one.named)
        loss += (SAME_TABLE if cut.header else SAME_SECTION) * taken[section]
        yield replace(one, score=one.score - loss) if loss else one
        taken.update([document, section])


def _vague_ones_last(ranked: list[Ranked], space: Space) -> list[Ranked]:
    """What resembles all the other candidates is close to any question on their theme."""
    vectors = [r.passage.vector for r in ranked[:CANDIDATES] if r.passage.vector is not None]
    if len(vectors) <= LEADING:
        return ranked
    middle, rest = np.mean(vectors, axis=0), ranked[LEADING:]
    own = np.array([middle if r.passage.vector is None else r.passage.vector for r in rest])
    likeness = (space.closeness(own @ middle) - space.closeness(middle @ middle)).tolist()
    ceiling = math.nextafter(ranked[LEADING - 1].score, -math.inf)
    moved = (
        replace(r, score=min(r.score - LIKE_THE_REST * like * (1 - r.named), ceiling))
        for r, like in zip(rest, likeness, strict=True)
    )
    return best_first([*ranked[:LEADING], *moved])


def _size(passage: Stored, introduced: Collection[Version]) -> int:
    """As a model reads it. A document's path and date are given once."""
    cut, document = passage.cut, passage.document
    whereabouts = "" if document in introduced else f"{document.source}, {document.date}, "
    text = lean(cut.shown, cut.section)
    return size_of(cut.heading(document.title) + whereabouts + text) + CAPTION
