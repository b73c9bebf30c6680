"""Finds the places that may answer a question, and in each the sentence or row that does."""

import asyncio
import logging
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agent.quoting.words import share_of_words, words_of
from agent.turn import Turn
from config.language import language_of
from knowledge.models.base import ModelUnavailable
from knowledge.passages.cutting import PATH_SEPARATOR, without_addresses
from knowledge.passages.statements import Statement, best_matches, statements_in
from knowledge.results import Passage
from knowledge.search.judging import CHINESE_BIAS

log = logging.getLogger(__name__)

Origin = Literal["documents", "file", "released"]

MOST_PLACES: dict[Origin, int] = {"documents": 6, "file": 4, "released": 3}
MOST_RATED = 12
"""Statements of one passage."""
RATING_WEIGHT = 0.12
UNRATED = -5.0
"""The reranker's usual verdict on a statement that is only on the same theme."""
FIRST_BONUS, WORDS_BONUS = 2, 4
"""In choosing what to lead with. A passage's first sentence tends to make its point."""
NO_WORD_MATCHES, ALL_WORDS_MATCH = -3.5, 4
"""About the log-odds that search gives a passage with none of the question's words, and all."""

_HEADING = re.compile(r"#{1,6} .*\s*")
_WRAPPED = re.compile(r".{40}[\w,] ?\n\Z", re.ASCII)


@dataclass(frozen=True)
class Place:
    passage: Passage
    origin: Origin
    statements: Sequence[Statement]
    """Without its headings, and of a table only the rows that the question singles out."""
    match: float
    """Search's log-odds that the passage is relevant, or an estimate if it is not indexed."""
    lead: int = 0
    """Which statement answers best."""
    rating: float = UNRATED
    """The reranker's log-odds for the best of them."""

    @property
    def score(self) -> float:
        return self.match + RATING_WEIGHT * self.rating

    @property
    def leading(self) -> Statement:
        return self.statements[self.lead]


async def places_for(question: str, asked_before: str, turn: Turn) -> list[Place]:
    """Best first."""
    offered: dict[Origin, Sequence[Passage]] = {
        "file": turn.attached,
        "released": turn.released,
        "documents": [p for p in turn.evidence.found if not p.describes][
            : MOST_PLACES["documents"]
        ],
    }
    # "What does it cost?" names no row, but the question before it may.
    wordings = [question, asked_before] if len(words_of(question)) < 2 else [question]
    citable = set(turn.evidence.passages)

    def read() -> list[tuple[Place, dict[int, str]]]:
        return [
            (place, _readings(question, place))
            for origin, passages in offered.items()
            for place in _candidates(
                wordings, origin, [p for p in passages if replace(p, score=0) in citable]
            )
        ]

    readings = await asyncio.to_thread(read)
    ratings = await _ratings(question, [t for _, texts in readings for t in texts.values()], turn)
    rated = (
        _with_lead(question, place, {index: ratings[text] for index, text in texts.items()})
        for place, texts in readings
    )
    return sorted(rated, key=lambda place: -place.score)


def _candidates(
    wordings: Sequence[str], origin: Origin, passages: Sequence[Passage]
) -> list[Place]:
    places = []
    for passage, statements in _narrowed(wordings, passages).items():
        if origin == "documents":
            match = math.log(max(passage.score, 1e-4) / max(1 - passage.score, 1e-4))
        else:
            share = share_of_words(wordings[0], _in_full(passage, statements))
            match = NO_WORD_MATCHES + (ALL_WORDS_MATCH - NO_WORD_MATCHES) * share
        places.append(Place(passage, origin, statements, match))
    return sorted(places, key=lambda place: -place.match)[: MOST_PLACES[origin]]


def _narrowed(
    wordings: Sequence[str], passages: Sequence[Passage]
) -> dict[Passage, list[Statement]]:
    """A table's rows compete with each other, in however many passages they lie."""
    body = {passage: list(_body(passage)) for passage in passages}
    tables: dict[tuple[str, str], list[tuple[Passage, Statement]]] = {}
    for passage, statements in body.items():
        for row in (statement for statement in statements if statement.header):
            tables.setdefault((passage.source, row.header.partition("\n")[0]), []).append(
                (passage, row)
            )
    beaten = set()
    for rows in tables.values():
        choices = (best_matches(wording, rows) for wording in wordings)
        if best := next((choice for choice in choices if 0 < len(choice) < len(rows)), None):
            beaten |= {row for index, row in enumerate(rows) if index not in best}
    kept = {p: [s for s in statements if (p, s) not in beaten] for p, statements in body.items()}
    return {passage: statements for passage, statements in kept.items() if statements}


def _body(passage: Passage) -> Iterator[Statement]:
    """Its statements. A block of code, or a sentence that was wrapped, is one."""
    first, _, rest = passage.text.partition("\n")
    headings = {passage.title, *passage.section.split(PATH_SEPARATOR)}
    whole: list[Statement] = []
    for one in statements_in(rest if first.strip("#* ") in headings else passage.text):
        before = whole[-1].text if whole and not whole[-1].header and not one.header else ""
        if before.count("```") % 2 or (
            _WRAPPED.search(before) and re.match(r"[^\W\d]|\d+ ", one.text)
        ):
            whole[-1] = Statement(before + one.text)
        elif re.search(r"\w", one.text) or "```" in one.text:
            whole.append(one)
    return (one for one in whole if not _HEADING.fullmatch(one.text))


def _readings(question: str, place: Place) -> dict[int, str]:
    """What the reranker is to read of each statement that is worth its time."""
    shares = [share_of_words(question, statement.alone) for statement in place.statements]
    likeliest = sorted(range(len(shares)), key=lambda index: -shares[index])[:MOST_RATED]
    return {index: _in_full(place.passage, [place.statements[index]]) for index in likeliest}


async def _ratings(question: str, texts: Sequence[str], turn: Turn) -> dict[str, float]:
    try:
        ratings = await turn.knowledge.rate(question, texts)
    except ModelUnavailable as error:
        log.warning("Quoting without reranking. %s", error)
        return dict.fromkeys(texts, UNRATED)
    bias = CHINESE_BIAS * (language_of(question) == "en")
    pairs = zip(texts, ratings, strict=True)
    return {text: rating - bias * (language_of(text) == "zh") for text, rating in pairs}


def _with_lead(question: str, place: Place, ratings: Mapping[int, float]) -> Place:
    def merit(index: int) -> float:
        statement = place.statements[index]
        first = index == 0 and not statement.header
        words = share_of_words(question, statement.alone)
        return ratings[index] + FIRST_BONUS * first + WORDS_BONUS * words

    rating, match = max(ratings.values()), place.match
    if place.origin != "documents":  # Words alone miss a paraphrase, and the other language.
        match = max(match, min(rating, ALL_WORDS_MATCH))
    return replace(place, lead=max(ratings, key=merit), rating=rating, match=match)


def _in_full(passage: Passage, statements: Sequence[Statement]) -> str:
    names = dict.fromkeys(filter(None, [passage.title, passage.sheet, passage.section]))
    said = " ".join(statement.alone for statement in statements)
    return f"{PATH_SEPARATOR.join(names)}\n{without_addresses(said)}"
