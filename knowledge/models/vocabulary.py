"""What a local model's table of tokens tells without running the model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from knowledge.models.base import Vectors, unit
from knowledge.models.encoder import tokenizer_of

SAMPLE = 1000
"""Rows from which to estimate what all tokens have in common."""


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = tokenizer_of(folder)
        self._rows = np.load(folder / "words.npy", mmap_mode="r").view(np.ndarray)
        self._common = self._rows[:: len(self._rows) // SAMPLE + 1].mean(axis=0, dtype=np.float32)

    def knows(self, word: str) -> bool:
        """Whether it is common enough to be one token."""
        return len(self.tokens_of(word)) == 1

    def tokens_of(self, text: str) -> list[int]:
        plain = " ".join(text.lower().split())
        # The first word gets the token that it has within a text: in English, after a space.
        spaced = " " * plain[:1].isascii() + plain
        encoded = self._tokenizer.encode(
            spaced, add_special_tokens=False, padding=None, truncation=None
        )
        return list(encoded.ids) or [0]

    def vectors_of(self, tokens: NDArray[np.integer]) -> Vectors:
        return unit(self._rows[tokens] - self._common)


class TextTokens:
    """The tokens of several texts, in which to look for those of a question."""

    def __init__(self, vocabulary: Vocabulary, texts: Sequence[str]) -> None:
        self._vocabulary = vocabulary
        held = list(map(vocabulary.tokens_of, texts))
        self._starts = np.cumsum([0, *map(len, held[:-1])])
        tokens, self._places = np.unique(np.concatenate(held), return_inverse=True)
        self._vectors = vocabulary.vectors_of(tokens)

    def likeness(self, question: str) -> Vectors:
        """For each of its tokens and each text, the cosine with the most alike token there.

        So "daycare" is matched by "nursery", and in a multilingual model by "托儿所".
        """
        asked = np.unique(self._vocabulary.tokens_of(question.rstrip("?")))
        cosines = self._vocabulary.vectors_of(asked) @ self._vectors.T
        return np.maximum.reduceat(cosines.take(self._places, axis=1), self._starts, axis=1)
