"""How surely a question names a document, by the words of its file name and folders."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import islice

from knowledge.index.records import Stored, Version, unpack_keywords
from knowledge.search.view import View
from knowledge.text import keywords, names

NAMESAKES = 48
"""Documents whose names share the most with the question."""
SURELY_NAMED = 6.5
"""About two words that a few documents each have in their names."""
RIVALS = 12
"""The best passages of other documents, in which to see whether they use a name's word too."""


@dataclass(frozen=True)
class Namesakes:
    shared: dict[Version, Set[str]]
    """The words that each one's name has in common with the question."""

    def sureness(self, found: Sequence[Stored] = ()) -> dict[Version, float]:
        """From 0 to 1. A word names the more surely, the fewer have it in their name.

        It names less if the passages `found` in other documents, best first, use it too. It is then
        their common topic, as "dataset" is in a manual, and tells none of them apart.
        """
        holders = Counter(term for terms in self.shared.values() for term in terms)
        words_of = cache(unpack_keywords)

        def weight(term: str) -> float:
            # However many files bear a year, it tells apart those that have the rest in common.
            if keywords.YEAR.fullmatch(term):
                return SURELY_NAMED / 2
            rivals = islice((p for p in found if term not in names.terms_of(p.document)), RIVALS)
            number = keywords.number_of(term)
            own = 1 - statistics.fmean([number in words_of(p.keywords) for p in rivals] or [0])
            # Chinese terms are overlapping pairs, so a word has about two.
            return own * math.log(NAMESAKES / holders[term]) / (1 if term.isascii() else 2)

        weights = {term: weight(term) for term in holders}
        sums = {d: math.fsum(weights[term] for term in terms) for d, terms in self.shared.items()}
        surely = max([SURELY_NAMED, *sums.values()])
        # One shared word is often chance, and two seldom are.
        return {document: (total / surely) ** 3 for document, total in sums.items()}


async def namesakes_of(question: str, view: View) -> Namesakes:
    asked = names.terms_asked(question)
    [firsts] = await view.holding([(dict.fromkeys(map(names.mark_of, asked), 1), NAMESAKES)])
    return Namesakes({p.document: names.terms_of(p.document) & asked for p in firsts})
