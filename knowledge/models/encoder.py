"""Runs a converted model. Each is loaded once in a process."""

import ctypes
import json
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from knowledge.models.base import Vectors, unit
from knowledge.models.tokenizing import Tokenizer, Tokens, open_tokenizer

# One text a core, not all cores on each text: threads that wait for each other are several times
# slower on a busy machine. It also spares padding, so a text's result never depends on its batch.
CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 4, 8)

_pool = ThreadPoolExecutor(CORES, "encoder")
_loading = threading.Lock()
_loaded: dict[Path | str, object] = {}

T = TypeVar("T")


@dataclass(frozen=True)
class Card:
    identity: str
    vocabulary: str
    window: int
    dimensions: int
    first_token: bool
    """Whether a text's vector is that of its first token, and not the mean of all."""
    typed_tokens: bool
    prefixes: tuple[str, str]
    head: list[float] | None


@cache
def card_of(folder: Path) -> Card:
    return Card(**json.loads((folder / "card.json").read_bytes()))


@cache
def words_of(folder: Path) -> NDArray[np.int8]:
    """The vocabulary's table. Only the rows in use are in memory."""
    return np.asarray(np.load(folder / "words.npy", mmap_mode="r"))


class Encoder:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        self._typed = card_of(folder).typed_tokens
        self._words = words_of(folder)
        self._scales = np.load(folder / "scales.npy")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for each length of text.
        options.enable_cpu_mem_arena = False  # It would keep what the longest text took.
        if not _has_vnni():  # Sums of int8 products would overflow. This takes half as long again.
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )

    def read(self, text: Tokens) -> Vectors:
        """The mean of the graph's rows, which are all the tokens' or the first one's alone."""
        inputs = {"words": (self._words[text.ids] * self._scales[text.ids, None])[None]}
        if self._typed:
            inputs["types"] = np.array(text.types, np.int64)
        [[rows]] = self._session.run(None, inputs)
        return np.asarray(rows.mean(axis=0))


def embed(folder: Path, texts: Sequence[str], prefix: str) -> Vectors:
    return vectors_of(folder, windows_of(folder, texts, prefix))


def windows_of(folder: Path, texts: Sequence[str], prefix: str) -> list[list[Tokens]]:
    """A text longer than the model's window is read in several, so that all of it counts."""
    longest = card_of(folder).window

    def windows(text: str) -> list[Tokens]:
        whole = _encode(folder, prefix + text, longest=longest if len(text) < 2 else None)
        if len(whole.ids) <= longest:
            return [whole]
        middle = len(text) // 2
        middle = max(text.rfind(" ", middle - middle // 4, middle), 0) or middle
        return windows(text[:middle]) + windows(text[middle:])

    return list(map(windows, texts))


def vectors_of(folder: Path, texts: Sequence[Sequence[Tokens]]) -> Vectors:
    """Needs no tokenizer, which would double the memory of a worker process."""
    model = _encoder_of(folder)
    each = _pool.map if len(texts) > 1 else map
    means = each(lambda text: np.mean([unit(model.read(w)) for w in text], axis=0), texts)
    return unit(np.array(list(means)).reshape(len(texts), card_of(folder).dimensions))


def score(folder: Path, question: str, texts: Sequence[str]) -> list[float]:
    return list(_pool.map(partial(_logit, folder, question), texts))


@lru_cache(maxsize=2048)  # for questions that are asked again
def _logit(folder: Path, question: str, text: str) -> float:
    card, model = card_of(folder), _encoder_of(folder)
    head = np.array(card.head)
    pooled = model.read(_encode(folder, question, text, longest=card.window))
    return float(pooled @ head[:-1] + head[-1])


def load(folder: Path) -> None:
    tokenizer_of(folder)
    _encoder_of(folder)


def tokenizer_of(folder: Path) -> Tokenizer:
    """Models with the same vocabulary share one."""
    return _once(card_of(folder).vocabulary, lambda: open_tokenizer(folder))


def _encoder_of(folder: Path) -> Encoder:
    return _once(folder, lambda: Encoder(folder))


def _once(key: Path | str, make: Callable[[], T]) -> T:
    if key not in _loaded:
        with _loading:
            if key not in _loaded:
                _loaded[key] = make()
                # Loading frees half of what it took, and glibc would hold on to that.
                if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
                    trim(0)
    return cast(T, _loaded[key])


def _has_vnni() -> bool:
    processors = Path("/proc/cpuinfo")
    return processors.exists() and "vnni" in processors.read_text()


def _encode(folder: Path, *texts: str, longest: int | None) -> Tokens:
    return tokenizer_of(folder).framed(*(" ".join(text.split()) for text in texts), longest=longest)
