"""Finds the passage that a sentence was taken from."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from agent.checking.figures import Figure, Figures, claimed_in
from config.language import Language, language_of
from knowledge.results import Passage
from knowledge.text import keywords

FEWEST_TERMS = 3


class _Source:
    """Read only when needed: most answers cite, and take their figures from the first passages."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def terms(self) -> set[str]:
        return _terms(self._text)

    @cached_property
    def language(self) -> Language:
        return language_of(self._text)

    def holds(self, figure: Figure) -> bool:
        return self._figures.hold(figure)

    @cached_property
    def _figures(self) -> Figures:
        return Figures(self._text)


class Support:
    def __init__(
        self, passages: Sequence[Passage], besides: str, computed: Collection[int]
    ) -> None:
        """`besides` is whatever else the model read: the conversation and tools' results."""
        self._passages = [
            _Source(f"{p.title} {p.sheet or ''} {p.section}\n{p.text}") for p in passages
        ]
        self._computed = computed
        self._besides = _Source(besides)
        self._labels = _Source(" \n".join({f"{p.date} {p.source} {p.page}" for p in passages}))

    def holds(self, figure: Figure) -> bool:
        return any(s.holds(figure) for s in (*self._passages, self._besides, self._labels))

    def numbers_for(self, sentence: str) -> list[int]:
        """Of the passages that could be its source, the likeliest first.

        Such a passage has all of its own figures, and most of its words, by their rarity. A figure
        makes up for half of those words, or for all of them in a translation.
        """
        figures = [f for f in claimed_in(sentence) if not self._besides.holds(f)]
        weights = {term: self._rarity(term) for term in _terms(sentence)}
        if not (figures or len(weights) >= FEWEST_TERMS):
            return []

        def share(source: _Source) -> float:
            return sum(weights[t] for t in weights.keys() & source.terms) / sum(weights.values())

        language = language_of(sentence)
        least = 0.25 if figures else max(0.5, share(self._besides))
        shares = {
            number: share(passage) if weights else 0
            for number, passage in enumerate(self._passages, 1)
            if all(map(passage.holds, figures))
        }
        if figures and (results := [n for n in shares if n in self._computed]):
            return results  # A query's result has hardly any words.
        likely = [number for number, share in shares.items() if share > least]
        if figures and not likely and len(shares) == 1:
            return [
                n
                for n in shares
                if self._passages[n - 1].language != language or len(weights) < FEWEST_TERMS
            ]
        return sorted(likely, key=lambda number: -shares[number])

    @cached_property
    def _holders(self) -> Counter[str]:
        return Counter(term for passage in self._passages for term in passage.terms)

    def _rarity(self, term: str) -> float:
        """A word that no passage has is the model's own wording, and says little."""
        everywhere = len(self._passages)
        return (
            math.log(1 + everywhere / self._holders[term]) if term in self._holders else math.log(2)
        )


def _terms(text: str) -> set[str]:
    return set(keywords.terms(keywords.normalized(text)))
