"""Decides whether the best place is the answer, and which places are worth showing.

The constants were chosen on the tuning half of benchmarks/quoting.py.
"""

import re
from collections.abc import Sequence

from agent.quoting.places import Place
from agent.quoting.words import share_of_words
from config.language import language_of
from knowledge.passages.statements import statements_in

SURE = 0.4
MATCH_WEIGHT, MARGIN_WEIGHT, WIDEST_MARGIN = 0.5, 2, 3
BEYOND_DOUBT = 5
"""A rating."""
MOST_ROWS = 4
"""More that match alike are a list, or a count, of which other passages may hold the rest."""
FAINT = -3.9
"""A place with a lower score is not shown."""
CLOSE_BEHIND, FAR_BEHIND = 1, 2

_QUESTION_WORD = re.compile(
    r"\b(?:how|what|when|where|who|which|why)s?\b|\b(?:and|also) (?:can|do|does|is|are)\b"
    r"|吗|多少|多久|几|哪|谁|什么|怎么|如何|咋|啥",
    re.IGNORECASE,
)
_COMPARING_OR_LISTING = re.compile(
    r"\b(?:vs|versus|differen(?:t|ce)|compared?|list|all the)\b|区别|不同|对比|列出|所有",
    re.IGNORECASE,
)


def is_sure(question: str, places: Sequence[Place]) -> bool:
    """Search and the reranker must both rate it well, and no other place nearly as well."""
    best = places[0]
    leads = (best.score - rival.score for rival in _rivals(question, places))
    margin = min([WIDEST_MARGIN, *leads])
    certainty = best.rating + MATCH_WEIGHT * best.match + MARGIN_WEIGHT * margin
    return certainty >= SURE and _suffices(question, best)


def runner_up(question: str, places: Sequence[Place]) -> Place | None:
    """One so near to the answer that it may hold the rest of it."""
    best = places[0]
    near = (p for p in _rivals(question, places) if p.score > best.score - CLOSE_BEHIND)
    return next((place for place in near if place.origin == best.origin), None)


def _rivals(question: str, places: Sequence[Place]) -> list[Place]:
    """Behind a place in the asker's language, one in the other may be its translation."""
    languages = {language_of(question), language_of(places[0].passage.text)}
    return [place for place in places[1:] if language_of(place.passage.text) in languages]


def closest(places: Sequence[Place]) -> list[Place]:
    return [p for p in places if p.score >= max(FAINT, places[0].score - FAR_BEHIND)]


def _suffices(question: str, place: Place) -> bool:
    """Whether one quotation could be all that was asked for. A row can answer several things."""
    if _COMPARING_OR_LISTING.search(question):
        return False
    # The rest of its collection was not searched, so a new word may well be answered there.
    if place.origin == "released" and place.rating < BEYOND_DOUBT:
        return share_of_words(question, f"{place.passage.title} {place.passage.text}") == 1
    if header := place.leading.header:
        kept = sum(row.header == header for row in place.statements)
        rows = sum(row.header == header for row in statements_in(place.passage.text))
        return kept == 1 or kept <= min(rows - 1, MOST_ROWS)
    return len(_QUESTION_WORD.findall(question)) < 2
