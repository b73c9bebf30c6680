"""Orders the candidates by their match, by their documents and by the conversation's subject.

The weights here and in matching.py were chosen on the tuning half of benchmarks/retrieval.py.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knowledge.index.records import Stored
from knowledge.models.base import Space
from knowledge.models.vocabulary import Vocabulary
from knowledge.passages.cutting import size_of
from knowledge.passages.statements import has_table
from knowledge.search.gathering import Gathered
from knowledge.search.matching import Candidates, Scores
from knowledge.text.keywords import is_bare, normalized, of_question, word_count

NAME_WEIGHT = 0.35
LENGTH_WEIGHT, MIDDLING_LENGTH = 0.08, 8
"""A document twice as long is not asked about twice as often, so its passages are less likely."""
STUB_BYTES, STUB_WEIGHT = 50, 0.15
TABLE_WEIGHT = 0.1
"""Figures mean little to the model, so a table gains by its words or its document's name."""
LANGUAGE_GAP = 0.04
"""The model rates texts in two languages less close, so the other language gains this."""

NEARBY_WEIGHT = 0.7
"""Passages near to one on the subject are on it too, and may hold what is asked next."""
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


class Ranked(NamedTuple):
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


def rank(gathered: Gathered, space: Space, vocabulary: Vocabulary | None) -> Ranking:
    passages, question = gathered.passages, gathered.question
    candidates = Candidates(gathered, space, vocabulary)
    named = np.array([gathered.named.get(p.document, 0.0) for p in passages])
    stubs = np.array(list(map(_is_stub, passages)))
    tables = np.array([has_table(p.cut.header + p.cut.text) for p in passages])
    lengths = np.array([p.document_length for p in passages])
    alone, words = candidates.match(question), candidates.words(question)
    foreign = candidates.foreign_to(question.text)
    prior = NAME_WEIGHT * named - STUB_WEIGHT * stubs + LANGUAGE_GAP * foreign
    prior -= LENGTH_WEIGHT * lengths / (lengths + MIDDLING_LENGTH) * (1 - named)
    prior += TABLE_WEIGHT * tables * np.maximum(words, named)
    subject, leaning = np.zeros_like(alone), 0.0
    if gathered.subject:
        subject = candidates.match(gathered.subject)
        subject += NEARBY_WEIGHT * (candidates.best_nearby(subject) - subject)
        if not _names_another_document(question.text, passages, words, subject):
            leaning = _leaning(question.text, alone, words, subject)
    context = prior + leaning * subject

    scores = alone + context
    for part in gathered.parts:
        own = candidates.match(part)
        places = PLACES_OF_A_QUESTION if own.max() > alone.max() else SHARED_PLACES
        scores = _with_share(scores, own + context, places)
    if leaning:  # in case it is a new question after all, or wholly a follow-up
        scores = _with_share(scores, alone + prior, SHARED_PLACES)
        scores = _with_share(scores, alone + prior + subject, [FOLLOW_UP_PLACE])
    # The asker's own language may have much on the topic, and only the other one the answer.
    in_the_other = np.where(foreign, alone + context, -np.inf)
    scores = _with_share(scores, in_the_other, SHARED_PLACES[: foreign.sum()])
    if words.max() > 0:  # A name or a code means nothing to the model.
        scores = _with_share(scores, words, SHARED_PLACES[:1])

    match = candidates.own_match(question) + LEFT_UNSAID * min(leaning, 1) * subject
    facts = zip(scores.tolist(), match.tolist(), foreign.tolist(), named.tolist(), strict=True)
    return Ranking(best_first(Ranked(p, *f) for p, f in zip(passages, facts, strict=True)), leaning)


def _is_stub(passage: Stored) -> bool:
    """A byline or a date under the title is little but the title, and matches all that does."""
    cut = passage.cut
    short = passage.partial and not cut.header and size_of(cut.text.strip()) < STUB_BYTES
    return short and not cut.section_under(passage.document.title)


def _with_share(scores: Scores, reading: Scores, places: Sequence[int]) -> Scores:
    """Raises the best passages for another reading of the question to these places."""
    shared, by_place = scores.copy(), np.sort(scores)[::-1]
    for leader, place in zip(np.argsort(-reading), places, strict=False):
        shared[leader] = max(scores[leader], by_place[min(place, len(scores) - 1)])
    return shared


def best_first(ranked: Iterable[Ranked]) -> list[Ranked]:
    """Ties go by source, so that the order in which files were indexed never shows."""
    return sorted(ranked, key=lambda r: (-r.score, r.passage.document.source, r.passage.id))


def _names_another_document(
    question: str, passages: Sequence[Stored], words: Scores, subject: Scores
) -> bool:
    """As "pension?" does after a question on holidays, and "cost?" seldom does.

    All its words are in one title, and the document on the subject has none of them.
    """
    ours = passages[int(subject.argmax())].document
    holders = {p.document for p, share in zip(passages, words, strict=True) if share > 0}
    asked = of_question(question).keys()
    titles = (of_question(normalized(document.title)).keys() for document in holders)
    return ours not in holders and any(asked <= title for title in titles)


def _leaning(question: str, match: Scores, words: Scores, subject: Scores) -> float:
    """The less a question says, and the better the subject's passages answer it, the more."""
    on_the_subject = np.argsort(-subject)[:ON_THE_SUBJECT]
    best_there = float(match[on_the_subject].max())
    stays = max(1 - (float(match.max()) - best_there) / CHANGE_OF_SUBJECT, 0)
    stays *= float(np.clip(best_there / SOME_MATCH, 0, 1))
    if is_bare(question) and word_count(question) > 1:
        stays *= min(float(words[on_the_subject].max()) / SOME_WORDS, 1)
    return MOST_LEANING * stays * TELLING_WORDS / max(word_count(question), TELLING_WORDS)
