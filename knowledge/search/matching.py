"""How well each candidate matches one text, by meaning and by words.

Closeness is 0 for unrelated texts and 1 for identical ones, whatever the embedding model, and
scores are on its scale.
"""

import numpy as np
from numpy.typing import NDArray

from config.language import language_of
from knowledge.models.base import Space
from knowledge.models.vocabulary import Vocabulary
from knowledge.search.gathering import CANDIDATES, Gathered, SearchedText

Scores = NDArray[np.floating]

KEYWORD_WEIGHT, ALIKE_WEIGHT = 0.16, 0.2
"""For the question's own words, and for words that are like them."""
STRONG_KEYWORD_SCORE, STRONG_ALIKE_SCORE = 12, 8
"""When even the best score is below this, the words count for less."""
ALIKE = (0.15, 0.6)
"""The cosines at which a token begins to stand for another, and at which it does so wholly."""
KEYWORD_WEIGHT_ALONE = 0.22
USUAL_CLOSENESS = 0.5
"""That of the best keyword match. Where one score is missing, this estimates it from the other."""
ACROSS_LANGUAGES = 0.8
"""At most this share of the best keyword match, so that the asker's own language wins a tie."""
WORTH_CREDIT = (0.27, 0.37)
"""The closeness at which such credit begins, and at which it is whole."""
FOREIGN_CROWD = 10
CLEAR_LEAD = 0.07
"""In closeness, over the crowd in the other language."""
NEARBY = 3


class Candidates:
    def __init__(self, gathered: Gathered, space: Space, vocabulary: Vocabulary | None) -> None:
        passages = gathered.passages
        self._space = space
        self._ids = [p.id for p in passages]
        self._embedded = np.array([p.vector is not None for p in passages])
        none = np.zeros(space.dimensions, np.float32)
        self._vectors = np.array([none if p.vector is None else p.vector for p in passages])
        asked = [
            text.text for text in (gathered.question, *gathered.parts, gathered.subject) if text
        ]
        alike = vocabulary.likeness(asked, [p.wording for p in passages]) if vocabulary else []
        self._likeness = dict(zip(asked, alike, strict=False))
        self._languages = np.array([language_of(p.cut.text[:200]) for p in passages])

    def words(self, reading: SearchedText) -> Scores:
        scores = np.array([reading.keyword_scores.get(id, 0.0) for id in self._ids])
        return np.asarray(scores / max(scores.max(), STRONG_KEYWORD_SCORE))

    def own_match(self, reading: SearchedText) -> Scores:
        """Without what only a comparison with the other candidates gives."""
        return self._closeness(reading) + KEYWORD_WEIGHT_ALONE * self.words(reading)

    def match(self, reading: SearchedText) -> Scores:
        """The other language cannot share the words, so chance matches would bury it."""
        closeness, foreign = self._closeness(reading), self.foreign_to(reading.text)
        words = KEYWORD_WEIGHT * self.words(reading) + ALIKE_WEIGHT * self.alike(reading)
        credit = foreign * _standing_out(closeness, foreign) * words[~foreign].max(initial=0)
        credit *= np.interp(closeness, WORTH_CREDIT, [0, 1])
        return np.asarray(closeness + np.maximum(words, credit))

    def alike(self, reading: SearchedText) -> Scores:
        """As BM25, where a token counts by how alike it is, and by how few candidates match it."""
        if not self._likeness:
            return self.words(reading)
        matched = np.interp(self._likeness[reading.text], ALIKE, [0, 1])
        scores = np.log((len(self._ids) + 1) / (matched.sum(axis=1) + 0.5)) @ matched
        return np.asarray(scores / max(scores.max(), STRONG_ALIKE_SCORE))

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


def _standing_out(closeness: Scores, foreign: NDArray[np.bool_]) -> Scores:
    """What was not fetched is no closer than the last that was fetched by meaning."""
    last = np.sort(closeness)[::-1][:CANDIDATES][-1]
    crowd = np.sort(np.append(closeness[foreign], [last] * FOREIGN_CROWD))[-FOREIGN_CROWD]
    return np.asarray(ACROSS_LANGUAGES * np.clip((closeness - crowd) / CLEAR_LEAD, 0, 1))
