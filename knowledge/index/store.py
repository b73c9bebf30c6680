"""What the index needs from Qdrant, whether embedded or on a server.

A store blocks, and is only ever called on the index's own thread.
"""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from knowledge.text.keywords import Keywords

Scores = dict[int, float]
"""By point id."""
Compartment = str | int
"""A collection's name, or a number for the documents in one that have the same readers."""


@dataclass(frozen=True)
class Point:
    id: int
    version: int
    """Of the document: each reading of a document has a number of its own."""
    compartment: Compartment
    source: str
    text: str
    keywords: Keywords
    vector: list[float] | None


@dataclass(frozen=True)
class Scope:
    """What a search may see."""

    collections: tuple[str, ...]
    hidden_versions: tuple[int, ...] = ()
    only_versions: tuple[int, ...] = ()
    """If any, the hits come from these."""
    numbers: tuple[int, ...] = ()
    """The compartments beside `collections`."""
    shared: tuple[int, ...] = ()
    """Those of the `numbers` that every employee may read."""

    @property
    def public(self) -> "Scope":
        """Without the limited documents, whose thousands of numbers make a query slower."""
        return replace(self, numbers=self.shared) if self.shared else self

    def __post_init__(self) -> None:
        if not (self.collections or self.numbers):  # to Qdrant, no conditions mean everything
            raise ValueError("a search needs at least one compartment")


NOTHING = Scope((), numbers=(-1,))
"""As a corpus, it makes all keywords weigh the same."""


class KeywordQuery(NamedTuple):
    keywords: Keywords
    scope: Scope
    limit: int


def labels(compartment: Compartment) -> dict[str, str | int]:
    """Its payload. A point has both keys, so that setting them leaves nothing of the last."""
    if isinstance(compartment, str):
        return {"collection": compartment, "readers": 0}
    return {"collection": "", "readers": compartment}


def new_collection_name() -> str:
    return f"askdesk-{uuid.uuid4().hex[:12]}"


class Store(Protocol):
    def reset(self, dimensions: int) -> None:
        """Start again, empty."""

    def intact(self) -> bool:
        """If not, it must be reset before any other use."""

    def check(self, *, thorough: bool) -> None:
        """Raise `Damaged` if it has lost something, and `SetupError` if it is away."""

    def count(self, versions: Collection[int] | None = None) -> int:
        """How many points there are in all, or of these versions."""

    def add(self, points: Sequence[Point]) -> None: ...

    def set_vectors(self, vectors: dict[int, list[float]]) -> None: ...

    def set_compartment(self, ids: Sequence[int], compartment: Compartment) -> None: ...

    def remove(self, ids: Sequence[int]) -> None: ...

    def by_meaning(self, vector: list[float], scope: Scope, limit: int) -> Scores: ...

    def by_keywords(self, queries: Sequence[KeywordQuery], corpus: Scope) -> list[Scores]:
        """IDF is counted over `corpus`, which takes time for each passage in it."""

    def any_with(self, keyword: int, scope: Scope) -> Scores:
        """One point that has it, if there is any."""

    def close(self) -> None: ...
