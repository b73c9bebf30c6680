"""Makes the store's points from the ledger's passages."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from knowledge.index.compartments import compartment
from knowledge.index.ledger import SPAN, Ledger
from knowledge.index.records import Stored, unpack_keywords
from knowledge.index.store import Point, Store

T = TypeVar("T")

BATCH = 100
COUNTED_AT_ONCE = 5000


def remove_hidden(ledger: Ledger, store: Store, place: str) -> bool:
    """Whether the store then has what the ledger says."""
    usable = ledger.fact("store") == place and store.intact()
    for version in ledger.hidden_versions():
        for ids in batches(ledger.passage_ids(version)):
            if usable:
                store.remove(ids)
            ledger.remove_passages(ids)
        ledger.remove_version(version)
    return usable and agree(ledger, store)


def agree(ledger: Ledger, store: Store) -> bool:
    live = sum(map(store.count, batches(ledger.live_version_ids(), COUNTED_AT_ONCE)))
    return store.count() == live == ledger.passage_count()


def fill(ledger: Ledger, store: Store, dimensions: int) -> None:
    store.reset(dimensions)
    for ids in batches(ledger.passage_ids()):
        store.add(list(map(point_of, ledger.passages(ids))))


def batches(items: Sequence[T], size: int = BATCH) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def point_of(passage: Stored) -> Point:
    document = passage.document
    return Point(
        passage.id,
        passage.id // SPAN,
        compartment(document.collection, document.readers),
        document.source,
        passage.cut.text,
        unpack_keywords(passage.keywords),
        None if passage.vector is None else passage.vector.tolist(),
    )
