"""Lists the documents that every employee may read, and finds those that contradict each other."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knowledge.index.index import Index
from knowledge.index.records import Stored, Version, unpack_keywords
from knowledge.permissions.rights import ANY_EMPLOYEE
from knowledge.search.freshness import SHARED_WORDS, figures_in, overlap
from knowledge.search.view import View
from knowledge.setup import Setup

BANDS, ROWS = 16, 3
"""Of MinHash. Passages that have 80% of their words in common meet 99 times in 100."""
MOST_DISAGREEMENTS = 500
_MIXERS = np.random.default_rng(0).integers(0, 2**63, (BANDS * ROWS, 1), np.uint64) * 2 + 1


class ListedDocument(NamedTuple):
    source: str
    collection: str
    title: str
    date: str
    warnings: str
    digest: str
    """Of its content."""


@dataclass(frozen=True)
class Disagreement:
    """Passages of two documents in nearly the same words, each with a figure of its own."""

    documents: tuple[ListedDocument, ListedDocument]
    texts: tuple[str, str]


async def list_documents(
    index: Index, setup: Setup, collections: Collection[str]
) -> list[ListedDocument]:
    return list(map(_listed, await _open_documents(index, setup, collections)))


async def find_disagreements(
    index: Index, setup: Setup, collections: Collection[str]
) -> list[Disagreement]:
    """One for each pair of documents. A passage is compared only with the few that hash alike."""
    first_with: dict[int, int] = {}
    found: dict[tuple[str, str], Disagreement] = {}
    for document in await _open_documents(index, setup, collections):
        own = await index.passages_of(document)
        alike = await asyncio.to_thread(_earlier_alike, own, first_with)
        for other in await index.passages(list(alike)) if alike else ():
            if ours := await asyncio.to_thread(_contradicting, other, alike[other.id]):
                documents = _listed(other.document), _listed(document)
                pair = Disagreement(documents, (other.cut.shown, ours.cut.shown))
                found.setdefault((other.document.source, document.source), pair)
        if len(found) >= MOST_DISAGREEMENTS:
            break
    return list(found.values())


async def _open_documents(
    index: Index, setup: Setup, collections: Collection[str]
) -> list[Version]:
    """Those of open collections as the index has them, since a look at each path takes long."""
    whole = setup.workspace.settings.open_collections.intersection(collections)
    documents = (await index.documents()).values()
    with_readers = [d for d in documents if d.readers and d.collection in collections]
    return [
        *(d for d in documents if d.collection in whole and not d.readers),
        *await View(index, setup, collections, ANY_EMPLOYEE).readable(with_readers),
    ]


def _listed(d: Version) -> ListedDocument:
    return ListedDocument(d.source, d.collection, d.title, d.date, d.warnings, d.digest)


def _earlier_alike(own: Sequence[Stored], first_with: dict[int, int]) -> dict[int, list[Stored]]:
    """By each earlier document's passage, those that share a band with it. Adds to `first_with`."""
    hashed = [(band, p) for p in own if figures_in(p.cut.prose) for band in _bands(p)]
    alike: dict[int, dict[int, Stored]] = defaultdict(dict)
    for band, passage in hashed:
        if band in first_with:
            alike[first_with[band]][passage.id] = passage
    for band, passage in hashed:
        first_with.setdefault(band, passage.id)
    return {id: list(passages.values()) for id, passages in alike.items()}


def _bands(passage: Stored) -> Iterator[int]:
    if not passage.cut.describes and (terms := unpack_keywords(passage.keywords)):
        least = (_MIXERS * np.fromiter(terms, np.uint64)).min(axis=1)
        yield from least.reshape(BANDS, ROWS).sum(axis=1).tolist()


def _contradicting(other: Stored, candidates: Sequence[Stored]) -> Stored | None:
    theirs = figures_in(other.cut.prose)
    for passage in candidates:
        ours = figures_in(passage.cut.prose)
        if ours - theirs and theirs - ours and overlap(passage, other) >= SHARED_WORDS:
            return passage
    return None
