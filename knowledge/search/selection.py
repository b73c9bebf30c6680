"""Chooses passages that differ from each other, as many as there is room for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from knowledge.index.records import Stored
from knowledge.passages.cutting import size_of
from knowledge.search.relevance import odds
from knowledge.search.scoring import Ranked, Ranking, best_first

SAME_DOCUMENT, MOST_FOR_SAME_DOCUMENT = 0.005, 0.1
"""What a passage loses for each better one from its document, and at most."""
SAME_TABLE = 0.03
"""And for each better one from its table, whose rows all match a question alike."""
LEAST_ODDS = 1 / 13
"""Against those of the best. Where a few passages stand out, the room is not filled with others."""
FEWEST = 8
CAPTION = 40
"""Bytes around a passage that a model reads, beside its title, path and section."""


def diversified(ranking: Ranking) -> Ranking:
    return replace(ranking, best_first=best_first(_discounted(ranking.best_first)))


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
    for one in ranked:
        useful = odds(one.score) >= LEAST_ODDS * odds(ranked[0].score) or len(chosen) < FEWEST
        if ((size := _size(one.passage)) <= budget and useful) or not chosen:
            chosen.append(one)
            budget -= size
    return chosen


def _discounted(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    taken: Counter[object] = Counter()
    for one in ranked:
        cut, document = one.passage.cut, one.passage.document.source
        table = document, cut.block
        loss = min(SAME_DOCUMENT * taken[document], MOST_FOR_SAME_DOCUMENT) * (1 - one.named)
        yield replace(one, score=one.score - loss - SAME_TABLE * taken[table] * bool(cut.header))
        taken.update([document, table] if cut.header else [document])


def _size(passage: Stored) -> int:
    cut, document = passage.cut, passage.document
    caption = document.source + cut.heading(document.title) + document.date
    return size_of(caption + cut.shown) + CAPTION
