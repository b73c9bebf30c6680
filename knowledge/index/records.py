"""What goes into the index, and what comes out."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from knowledge.models.base import Vectors
from knowledge.passages.cutting import Cut
from knowledge.permissions.readers import EVERY_EMPLOYEE
from knowledge.text.keywords import Keywords

_TERM = np.dtype([("term", "<u4"), ("weight", "<f2")])
_wording = lru_cache(maxsize=10_000)(Cut.under)


class Version(NamedTuple):
    """One reading of a document."""

    source: str
    collection: str
    """Empty while nobody may see it."""
    title: str
    named: bool
    """Whether the title is only the file's name. That is not embedded, so renaming is free."""
    warnings: str
    """What could not be read, although the rest could."""
    stamp: str
    etag: str
    digest: str
    recipe: str
    """Stands for all else that decides the passages: the readers, the cutting, the name."""
    id: int | None = None
    date: str = ""
    """Its own stated date, or else its source's."""
    readers: str = ""
    """The key of its own `Readers`. Empty where its collection decides who reads it."""

    @property
    def limited(self) -> bool:
        """Whether it has readers of its own, who are not known to be all employees."""
        return self.readers not in ("", EVERY_EMPLOYEE.key)


class Prepared(NamedTuple):
    """A passage that is ready to be stored."""

    cut: Cut
    key: bytes
    """The hash of the text to embed."""
    keywords: bytes


@dataclass(frozen=True)
class Stored:
    id: int
    document: Version
    cut: Cut
    key: bytes
    keywords: bytes
    vector: Vectors | None
    document_length: int
    """In passages."""

    @property
    def partial(self) -> bool:
        return self.document_length > 1

    @cached_property
    def wording(self) -> str:
        """With its headings, as the models and the keyword index read it."""
        return _wording(self.cut, self.document.title)


class Probe(NamedTuple):
    """Asks for so many passages by these keywords, and so many by this meaning."""

    keywords: Keywords
    by_keywords: int
    vector: Vectors | None = None
    by_meaning: int = 0
    versions: Collection[int] = ()
    """If any, only these documents are searched."""
    rough: bool = False
    """Its scores are not used, and if it asks for one passage with one keyword, any will do."""


class Hits(NamedTuple):
    passages: list[Stored]
    """In no order."""
    scores: dict[int, float]
    """BM25 by passage, for most of those that match any keyword well."""


def pack_keywords(keywords: Keywords) -> bytes:
    return np.array(sorted(keywords.items()), _TERM).tobytes()


def unpack_keywords(packed: bytes) -> Keywords:
    terms = np.frombuffer(packed, _TERM)
    return dict(zip(terms["term"].tolist(), terms["weight"].tolist(), strict=True))
