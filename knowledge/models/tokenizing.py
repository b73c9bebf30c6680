"""Cuts texts into a model's tokens."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import tokenizers
from numpy.typing import NDArray

TokenIds = NDArray[np.integer]

SENTENCEPIECE_FILE = "sentencepiece.bpe.model"
XLMR_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]
"""XLM-R's first tokens. The pieces of its SentencePiece model follow, each one place further on."""
START, _, END, UNKNOWN = range(len(XLMR_SPECIALS))


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]


class Tokenizer(Protocol):
    def pieces(self, text: str) -> TokenIds:
        """The text's own tokens."""

    def framed(self, *texts: str, longest: int | None) -> Tokens:
        """One text or a pair, as the model reads them. The longer of a pair is cut first."""


def open_tokenizer(folder: Path) -> Tokenizer:
    pieces = folder / SENTENCEPIECE_FILE
    return _Xlmr(pieces) if pieces.exists() else _Any(folder / "tokenizer.json")


class _Any:
    def __init__(self, file: Path) -> None:
        self._encode = tokenizers.Tokenizer.from_file(file).compile().encode

    def pieces(self, text: str) -> TokenIds:
        encoded = self._encode(text, add_special_tokens=False, padding=None, truncation=None)
        return np.from_dlpack(encoded.ids_dlpack).astype(np.int32)

    def framed(self, *texts: str, longest: int | None) -> Tokens:
        encoded = self._encode(
            texts if len(texts) > 1 else texts[0],
            encode_special_tokens=True,
            padding=None,
            truncation=tokenizers.Truncation(longest) if longest else None,
        )
        return Tokens(list(encoded.ids), list(encoded.type_ids))


class _Xlmr:
    """The same tokens as from its `tokenizer.json`, in 60 MB of memory and not 310."""

    def __init__(self, file: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._model = SentencePieceProcessor(str(file))

    def pieces(self, text: str) -> TokenIds:
        pieces = np.array(self._model.encode(text), np.int32)
        return np.where(pieces, pieces + 1, UNKNOWN)

    def framed(self, *texts: str, longest: int | None) -> Tokens:
        runs = [self.pieces(text).tolist() for text in texts]
        while longest and sum(len(run) + 2 for run in runs) > longest:
            max(reversed(runs), key=len).pop()
        ids = [START, *runs[0], END, *(id for run in runs[1:] for id in (END, *run, END))]
        return Tokens(ids, [0] * len(ids))
