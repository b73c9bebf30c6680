"""Chooses passages that differ from each other, as many as there is room for."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from knowledge.index.records import Stored, Version
from knowledge.passages.cutting import size_of
from knowledge.passages.lean import lean
from knowledge.search.ranking import Ranked, Ranking, best_first
from knowledge.search.relevance import odds

SAME_DOCUMENT, MOST_FOR_SAME_DOCUMENT = 0.005, 0.1
"""What a passage loses for each better one from its document, and at most."""
SAME_SECTION, SAME_TABLE = 0.01, 0.03
"""And for each better one from its section, or its table, whose rows all match a question alike."""
SHARPNESS = 2
"""The likelihood that a passage is the one that is needed goes by this power of its odds."""
LEAST_PER_BYTE = 8e-6
"""Of that likelihood. Where a few passages stand out, the room is not filled with others."""
FEWEST = 8
CAPTION = 40
"""Bytes around a passage that a model reads, beside its title, path and section."""


def diversified(ranking: Ranking) -> Ranking:
    return replace(ranking, best_first=best_first(_discounted(ranking.best_first)))


def distinct(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """Without a text that a better passage has word for word, under the same headings."""
    seen = set()
    for one in ranked:
        wording = one.passage.document.collection, " ".join(one.passage.wording.split())
        if wording not in seen:
            seen.add(wording)
            yield one


def within(budget: int, ranked: Sequence[Ranked]) -> list[Ranked]:
    """The best few, and then those that are likeliest for their size. The first always fits."""
    weights = [odds(one.score) ** SHARPNESS for one in ranked]
    least = LEAST_PER_BYTE * math.fsum(weights)
    worth = [
        math.inf if at < FEWEST else weights[at] / (size_of(one.passage.wording) + CAPTION)
        for at, one in enumerate(ranked)
    ]
    taken: list[int] = []
    introduced: set[Version] = set()
    for at in sorted(range(len(ranked)), key=lambda at: -worth[at]):
        if worth[at] < least or budget <= CAPTION:
            break
        if (size := _size(ranked[at].passage, introduced)) <= budget or not taken:
            taken.append(at)
            introduced.add(ranked[at].passage.document)
            budget -= size
    return [ranked[at] for at in sorted(taken)]


def _discounted(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    taken: Counter[object] = Counter()
    for one in ranked:
        cut, document = one.passage.cut, one.passage.document.source
        section = document, cut.block
        loss = min(SAME_DOCUMENT * taken[document], MOST_FOR_SAME_DOCUMENT) * (1 - one.named)
        loss += (SAME_TABLE if cut.starts_in_table else SAME_SECTION) * taken[section]
        yield one._replace(score=one.score - loss) if loss else one
        taken.update([document, section])


def _size(passage: Stored, introduced: Collection[Version]) -> int:
    """As a model reads it. A document's path and date are given once."""
    cut, document = passage.cut, passage.document
    whereabouts = "" if document in introduced else f"{document.source}, {document.date}, "
    text = lean(cut.shown, cut.section)
    return size_of(cut.heading(document.title) + whereabouts + text) + CAPTION
