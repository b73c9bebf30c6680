"""Scores the candidates by meaning, by keywords, by their documents' names and by the subject.

Closeness is 0 for unrelated texts and 1 for identical ones, whatever the embedding model, and
scores are on its scale. The weights were chosen on the tuning half of benchmarks/retrieval.py.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from config.language import language_of
from knowledge.index.records import Stored
from knowledge.models.base import Space
from knowledge.passages.cutting import size_of
from knowledge.passages.statements import has_table
from knowledge.search.gathering import CANDIDATES, Gathered, SearchedText
from knowledge.text.keywords import is_bare_phrase, word_count

Scores = NDArray[np.floating]

KEYWORD_WEIGHT = 0.22
STRONG_KEYWORD_SCORE = 12
"""When even the best BM25 score is below this, keywords count for less."""
USUAL_CLOSENESS = 0.5
"""That of the best keyword match. Where one score is missing, this estimates it from the other."""
ACROSS_LANGUAGES = 0.7
"""At most this share of the best keyword match, so that the asker's own language wins a tie."""
WORTH_CREDIT = (0.27, 0.37)
"""The closeness at which such credit begins, and at which it is whole."""
FOREIGN_CROWD = 10
CLEAR_LEAD = 0.07
"""In closeness, over the crowd in the other language."""
NAME_WEIGHT = 0.35
STUB_BYTES, STUB_WEIGHT = 50, 0.15
TABLE_WEIGHT = 0.1
"""Figures mean little to the model, so a table gains by its words or its document's name."""

NEARBY, NEARBY_WEIGHT = 3, 0.7
"""Passages so near to one on the subject are on it too, and may hold what is asked next."""
TELLING_WORDS = 2
"""A question of more words leans on the conversation that much less."""
MOST_LEANING = 1.3
LEFT_UNSAID = 0.2
"""A follow-up does not name its subject, so its match gets this share of the subject's."""
SOME_MATCH = 0.35
"""Below this on the subject, a question is more likely about something that no document covers."""
ON_THE_SUBJECT = 10
CHANGE_OF_SUBJECT = 0.55
"""A question has moved on if it matches so much better elsewhere than on the subject."""
SOME_WORDS = 0.3
"""A bare phrase names a subject of its own, unless its words match the old one so well."""

SHARED_PLACES = (4, 10)
"""The best two passages for a part of the question come no later than these, counted from 0."""
PLACES_OF_A_QUESTION = (1, 4)
"""For a part that finds a better match than the whole does, and so is a question of its own."""
FOLLOW_UP_PLACE = 2


@dataclass(frozen=True)
class Ranked:
    passage: Stored
    score: float
    match: float = 0
    """How well it matches the question, before any comparison with the others."""
    foreign: bool = False
    """Whether it is in the other language."""
    named: float = 0
    superseded: bool = False


@dataclass(frozen=True)
class Ranking:
    best_first: list[Ranked]
    leaning: float
    """From 0 up: how far the question was taken to go on with the conversation's subject."""


def rank(gathered: Gathered, space: Space) -> Ranking:
    passages, question = gathered.passages, gathered.question
    pool = _Pool(passages, space)
    named = np.array([gathered.named.get(p.document, 0.0) for p in passages])
    stubs = np.array(list(map(_is_stub, passages)))
    tables = np.array([has_table(p.cut.header + p.cut.text) for p in passages])
    alone, words = pool.match(question), pool.words(question)
    prior = NAME_WEIGHT * named - STUB_WEIGHT * stubs
    prior += TABLE_WEIGHT * tables * np.maximum(words, named)
    subject, leaning = np.zeros_like(alone), 0.0
    if gathered.subject:
        subject = pool.match(gathered.subject)
        subject += NEARBY_WEIGHT * (pool.best_nearby(subject) - subject)
        leaning = _leaning(question.text, alone, words, subject)
    context = prior + leaning * subject

    scores = alone + context
    for part in gathered.parts:
        own = pool.match(part)
        places = PLACES_OF_A_QUESTION if own.max() > alone.max() else SHARED_PLACES
        scores = _with_share(scores, own + context, places)
    if leaning:  # in case it is a new question after all, or wholly a follow-up
        scores = _with_share(scores, alone + prior, SHARED_PLACES)
        scores = _with_share(scores, alone + prior + subject, [FOLLOW_UP_PLACE])
    if words.max() > 0:  # A name or a code means nothing to the model.
        scores = _with_share(scores, words, SHARED_PLACES[:1])

    match = pool.own_match(question) + LEFT_UNSAID * min(leaning, 1) * subject
    foreign = pool.foreign_to(question.text)
    facts = zip(scores.tolist(), match.tolist(), foreign.tolist(), named.tolist(), strict=True)
    return Ranking(best_first(Ranked(p, *f) for p, f in zip(passages, facts, strict=True)), leaning)


def _is_stub(passage: Stored) -> bool:
    """A byline or a date under the title is little but the title, and matches all that does."""
    cut = passage.cut
    opening = not cut.section_under(passage.document.title) and not cut.header
    return passage.partial and opening and size_of(cut.text.strip()) < STUB_BYTES


def _standing_out(closeness: Scores, foreign: NDArray[np.bool_]) -> Scores:
    """What was not fetched is no closer than the last that was fetched by meaning."""
    last = np.sort(closeness)[::-1][:CANDIDATES][-1]
    crowd = np.sort(np.append(closeness[foreign], [last] * FOREIGN_CROWD))[-FOREIGN_CROWD]
    return np.asarray(ACROSS_LANGUAGES * np.clip((closeness - crowd) / CLEAR_LEAD, 0, 1))


def _with_share(scores: Scores, reading: Scores, places: Sequence[int]) -> Scores:
    """Raises the best passages for another reading of the question to these places."""
    shared, by_place = scores.copy(), np.sort(scores)[::-1]
    for leader, place in zip(np.argsort(-reading), places, strict=False):
        shared[leader] = max(scores[leader], by_place[min(place, len(scores) - 1)])
    return shared


def best_first(ranked: Iterable[Ranked]) -> list[Ranked]:
    """Ties go by source, so that the order in which files were indexed never shows."""
    return sorted(ranked, key=lambda r: (-r.score, r.passage.document.source, r.passage.id))


def _leaning(question: str, match: Scores, words: Scores, subject: Scores) -> float:
    """The less a question says, and the better the subject's passages answer it, the more."""
    on_the_subject = np.argsort(-subject)[:ON_THE_SUBJECT]
    best_there = float(match[on_the_subject].max())
    stays = max(1 - (float(match.max()) - best_there) / CHANGE_OF_SUBJECT, 0)
    stays *= float(np.clip(best_there / SOME_MATCH, 0, 1))
    if is_bare_phrase(question):
        stays *= min(float(words[on_the_subject].max()) / SOME_WORDS, 1)
    return MOST_LEANING * stays * TELLING_WORDS / max(word_count(question), TELLING_WORDS)


class _Pool:
    def __init__(self, passages: list[Stored], space: Space) -> None:
        self._space = space
        self._ids = [p.id for p in passages]
        self._embedded = np.array([p.vector is not None for p in passages])
        none = np.zeros(space.dimensions, np.float32)
        self._vectors = np.array([none if p.vector is None else p.vector for p in passages])
        self._languages = np.array([language_of(p.cut.text[:200]) for p in passages])

    def words(self, reading: SearchedText) -> Scores:
        scores = np.array([reading.keyword_scores.get(id, 0.0) for id in self._ids])
        return np.asarray(scores / max(scores.max(), STRONG_KEYWORD_SCORE))

    def own_match(self, reading: SearchedText) -> Scores:
        return self._closeness(reading) + KEYWORD_WEIGHT * self.words(reading)

    def match(self, reading: SearchedText) -> Scores:
        """The other language cannot share the words, so chance matches would bury it."""
        closeness, words = self._closeness(reading), self.words(reading)
        foreign = self.foreign_to(reading.text)
        credit = foreign * _standing_out(closeness, foreign) * words[~foreign].max(initial=0)
        credit *= np.interp(closeness, WORTH_CREDIT, [0, 1])
        return np.asarray(closeness + KEYWORD_WEIGHT * np.maximum(words, credit))

    def best_nearby(self, scores: Scores) -> Scores:
        """Passages of one document have consecutive ids."""
        near = np.abs(np.subtract.outer(self._ids, self._ids)) <= NEARBY
        return np.asarray(np.where(near, scores, -np.inf).max(axis=1))

    def foreign_to(self, text: str) -> NDArray[np.bool_]:
        return np.asarray(self._languages != language_of(text))

    def _closeness(self, reading: SearchedText) -> Scores:
        estimated = USUAL_CLOSENESS * self.words(reading)
        if reading.vector is None:
            return estimated
        measured = self._space.closeness(self._vectors @ reading.vector)
        return np.where(self._embedded, measured, estimated)
