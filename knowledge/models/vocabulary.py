"""What a local model's table of tokens tells without running the model."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from knowledge.models.base import Vectors, unit
from knowledge.models.encoder import tokenizer_of, words_of
from knowledge.models.tokenizing import TokenIds

SAMPLE = 1000
"""Rows from which to estimate what all tokens have in common."""
REMEMBERED_TEXTS = 10_000
"""The same passages are candidates again and again."""


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = tokenizer_of(folder)
        self._rows = words_of(folder)
        self._common = self._rows[:: len(self._rows) // SAMPLE + 1].mean(axis=0, dtype=np.float32)
        self._lengths = np.zeros(len(self._rows), np.float32)
        """Filled in as tokens are met, so that the rest of the table stays on disk."""
        self._tokens_of = lru_cache(REMEMBERED_TEXTS)(self._tokenize)

    def knows(self, word: str) -> bool:
        """Whether it is common enough to be one token."""
        return len(self._tokens_of(word)) == 1

    def likeness(self, questions: Sequence[str], texts: Sequence[str]) -> list[Vectors]:
        """For each question, its tokens by the texts: the cosine with the most alike token there.

        So "daycare" is matched by "nursery", and in a multilingual model by "托儿所".
        """
        asked = [np.unique(self._tokens_of(question.rstrip("?"))) for question in questions]
        held = list(map(self._tokens_of, texts))
        tokens, places = np.unique(np.concatenate(held), return_inverse=True)
        cosines = np.ascontiguousarray(self._cosines(np.concatenate(asked), tokens).T)
        best = np.maximum.reduceat(cosines.take(places, axis=1), _starts(held), axis=1)
        return np.split(best, _starts(asked)[1:])

    def _tokenize(self, text: str) -> TokenIds:
        plain = text.lower().replace("\n", " ")
        # The first word gets the token that it has within a text: in English, after a space.
        ids = self._tokenizer.pieces(" " * plain[:1].isascii() + plain)
        return ids if len(ids) else np.zeros(1, np.int32)

    def _cosines(self, few: TokenIds, many: TokenIds) -> Vectors:
        """A row for each of `many`, leaving aside what all tokens have in common."""
        new = many[self._lengths[many] == 0]
        self._lengths[new] = np.linalg.norm(self._rows[new] - self._common, axis=1) + 1e-6
        ours = unit(self._rows[few] - self._common).T
        products = self._rows.take(many, axis=0).astype(np.float32) @ ours - self._common @ ours
        return np.asarray(products / self._lengths[many, None])


def _starts(runs: Sequence[TokenIds]) -> TokenIds:
    return np.cumsum([0, *map(len, runs[:-1])])
