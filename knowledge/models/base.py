"""What search needs from its two models."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from config.errors import SetupError
from knowledge.worker_process import WorkerProcess

Vectors = NDArray[np.float32]


class Space(NamedTuple):
    """The kind of vectors that one model makes."""

    model: str
    dimensions: int
    unrelated: float
    """The usual cosine of texts that have nothing in common."""
    local_name: str = ""
    """By which to load the model when the settings name another. Empty for a provider's."""

    def closeness(self, cosines: NDArray[np.floating]) -> NDArray[np.floating]:
        """0 for unrelated texts and 1 for identical ones, whatever the model."""
        return (cosines - self.unrelated) / (1 - self.unrelated)


class ModelUnavailable(SetupError):
    """A provider refused or did not answer. Search carries on without that model."""


class Embedder(Protocol):
    hosted: bool

    async def identity(self) -> str:
        """Vectors can be compared only if this is the same. A local model is fetched if need be."""

    async def questions(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors, one a row."""

    async def passages(self, texts: Sequence[str], worker: WorkerProcess | None) -> Vectors:
        """Unit vectors, one a row. Any heavy work is done in `worker`."""


class Reranker(Protocol):
    hosted: bool

    async def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """For each text, the log-odds that it answers the question."""


def unit(vectors: NDArray[np.floating]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
