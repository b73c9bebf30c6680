"""Puts what is current ahead of its older twins, of what it corrects, and of chat."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from knowledge.index.records import Stored, Version, unpack_keywords
from knowledge.models.base import Space
from knowledge.search.ranking import Ranked
from knowledge.sources.scan import is_url
from knowledge.text import keywords, names

COMPARED = 40
SHARED_WORDS = 0.6
SAME_MATTER = 0.55
"""The closeness of a saved answer to a passage that it may correct."""
ALSO_ASKED_FOR = 0.65
"""A saved answer goes ahead of such a passage if it has this share of its match."""

_SET_ASIDE = re.compile(
    r"(?<![a-z])(?:archived?|archives|old|outdated|obsolete|deprecated|superseded|previous|legacy"
    r"|backup|drafts?)(?![a-z])|归档|存档|旧版?|作废|废止|历史版本|草稿",
    re.IGNORECASE,
)
FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")


class _Edition(NamedTuple):
    words: frozenset[str]
    """Of its path and title, without what tells one edition from another."""
    set_aside: bool
    year: str
    """In its name, or else of its date."""
    date: str


def current_first(
    ranked: Sequence[Ranked],
    space: Space,
    is_saved: Callable[[Version], bool],
    is_chat: Callable[[str], bool],
    outdated: Collection[str] = (),
) -> list[Ranked]:
    """The current passage and the one that it replaces keep their scores in order."""
    order = list(ranked[:COMPARED])
    marked = {r.passage.id for r in order if r.passage.document.source in outdated}
    saved = {r.passage.id for r in order if is_saved(r.passage.document)} - marked
    said = {r.passage.id for r in order if is_chat(r.passage.document.source)}
    later = _later_editions({r.passage.document for r in order})
    for old in [r for r in order if r.passage.id not in saved]:
        editions, is_marked = later[old.passage.document], old.passage.id in marked
        if not (editions or saved or is_marked):
            continue
        current = [r for r in order if r.passage.id not in marked and r.passage.id not in said]
        answers = [r for r in current if r.passage.id in saved and _takes_over(r, old, space)]
        newer = (r for r in current if r.passage.id not in saved and r.passage.document in editions)
        twins = [r for r in newer if overlap(r.passage, old.passage) >= SHARED_WORDS]
        at = order.index(old)
        corrected = any(_differ(answer.passage, old.passage) for answer in answers)
        order[at] = old._replace(superseded=bool(twins) or corrected or is_marked)
        # A question that names the older edition, by its year for one, is about that.
        ahead = [*answers, *(twin for twin in twins if twin.named >= old.named)]
        ahead += (
            r for r in current if is_marked and r not in ahead and _may_replace(r, old, space)
        )
        if behind := [r for r in ahead if order.index(r) > at]:
            order[at:] = behind + [r for r in order[at:] if r not in behind]
    _put_chat_behind(order, said, space)
    scored = (r._replace(score=place.score) for r, place in zip(order, ranked, strict=False))
    return [*scored, *ranked[COMPARED:]]


def _put_chat_behind(order: list[Ranked], said: set[int], space: Space) -> None:
    """However new, it follows the documents on its matter. Other figures than theirs mark it."""
    written = [r for r in order if r.passage.id not in said and not r.superseded]
    for chat in [r for r in order if r.passage.id in said]:
        at, ahead = order.index(chat), [r for r in written if _may_replace(r, chat, space)]
        stated = set[str]().union(*(figures_in(r.passage.cut.prose) for r in ahead))
        differs = bool(stated and figures_in(chat.passage.cut.prose) - stated)
        order[at] = chat._replace(superseded=chat.superseded or differs)
        behind = [r for r in order[at:] if r in ahead]
        order[at:] = behind + [r for r in order[at:] if r not in behind]


def _takes_over(answer: Ranked, other: Ranked, space: Space) -> bool:
    as_recent = answer.passage.document.date >= other.passage.document.date
    return as_recent and _may_replace(answer, other, space)


def _may_replace(answer: Ranked, other: Ranked, space: Space) -> bool:
    ours, theirs = answer.passage, other.passage
    if ours.vector is None or theirs.vector is None:
        return False
    same_matter = space.closeness(ours.vector @ theirs.vector) >= SAME_MATTER
    return bool(same_matter) and answer.match >= ALSO_ASKED_FOR * other.match


def _differ(answer: Stored, other: Stored) -> bool:
    """Whether both give figures, and the answer one that the other lacks. Its byline aside."""
    body = answer.cut.text.strip().rpartition("\n\n")[0]
    ours, theirs = figures_in(body), figures_in(other.cut.prose)
    return bool(theirs and ours - theirs)


def _later_editions(documents: Collection[Version]) -> dict[Version, set[Version]]:
    """For each, the others that replace it wherever they say nearly the same."""
    editions, this_year = [(d, _edition(d)) for d in documents], str(datetime.now(UTC).year)

    def replaces(ours: _Edition, theirs: _Edition) -> bool:
        if ours.set_aside != theirs.set_aside:
            return theirs.set_aside
        later = (ours.year, ours.date) > (theirs.year, theirs.date) and bool(theirs.year)
        # Two offices' versions of a policy are alike too, but each has a word of its own.
        namesakes = ours.words <= theirs.words or theirs.words <= ours.words
        return later and namesakes and ours.year <= this_year

    return {
        old: {new for new, ours in editions if replaces(ours, theirs)} for old, theirs in editions
    }


def figures_in(text: str) -> set[str]:
    return set(FIGURE.findall(text))


def overlap(*pair: Stored) -> float:
    """The share of their keywords that two passages have in common."""
    first, second = (unpack_keywords(passage.keywords).keys() for passage in pair)
    return 2 * len(first & second) / (len(first) + len(second) or 1)


@lru_cache(maxsize=4096)
def _edition(document: Version) -> _Edition:
    name = names.name_of(document.source, document.title)
    # An address often holds an id, which two editions never share.
    plain = keywords.normalized(document.title) if is_url(document.source) else name
    terms = keywords.terms(
        re.sub(r"[\d_.-]+年?|(?<![a-z])v(?=\d)", " ", _SET_ASIDE.sub(" ", plain))
    )
    year = max(keywords.YEAR.findall(name), default=document.date[:4])
    return _Edition(frozenset(terms), bool(_SET_ASIDE.search(name)), year, document.date)
