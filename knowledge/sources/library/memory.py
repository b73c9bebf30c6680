"""What a library's listings have found, kept so that access is known straight after a restart."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, fields, replace
from typing import Any

from config.workspace import Workspace
from knowledge.permissions.readers import Readers
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Item
from knowledge.sources.scan_cache import ScanCache

_FIELDS = [field.name for field in fields(Item)]
_BLANK = Item("")


@dataclass(frozen=True)
class Shelf:
    """What is known of one address."""

    items: tuple[Item, ...] = ()
    refreshed_at: float | None = None
    """When it was last listed whole, for indexing."""
    missing: bool = False
    """The last look was told that it does not exist."""
    walked_at: float = 0
    """When the latest walk of it began, on any replica."""


class Memory:
    def __init__(self, workspace: Workspace, connector: Connector) -> None:
        name = re.sub(r"[^\w.]+", "-", connector.memory_name.lower())
        self.cache = ScanCache(workspace.state / f"{name}.json")
        self.shelves: dict[str, Shelf] = {}
        self.surveyed: frozenset[str] = frozenset()
        """Ids below which everything has been listed at some time."""
        self._connector = connector
        self._restore()

    def take(self, content: bytes) -> None:
        """Another replica's cache."""
        self.cache.take(content)
        self._restore()

    def save(self, shelves: dict[str, Shelf], surveyed: Iterable[str]) -> None:
        self.shelves, self.surveyed = shelves, frozenset(surveyed)
        numbers: dict[Readers, int] = {}  # thousands of documents share the same readers

        def stored(item: Item) -> dict[str, Any]:
            given = {f: v for f in _FIELDS if (v := getattr(item, f)) != getattr(_BLANK, f)}
            if item.readers is not None:
                given["readers"] = numbers.setdefault(item.readers, len(numbers))
            return given

        self.cache.replace(
            {
                "shelves": {
                    id: vars(shelf) | {"items": [stored(item) for item in shelf.items]}
                    for id, shelf in shelves.items()
                },
                "readers": [[sorted(level) for level in readers.levels] for readers in numbers],
                "surveyed": sorted(self.surveyed),
            }
        )
        self.cache.facts = {}

    def holding(self, ids: Set[str]) -> list[tuple[str, Item]]:
        """The documents of these ids, each with the id of an address that has it."""
        shelves = self.shelves.items()
        return [(top, i) for top, shelf in shelves for i in shelf.items if i.id in ids and i.name]

    def amend(self, now: Mapping[str, Item | None]) -> None:
        """Put these in the place of the documents of those ids, or take those out."""

        def amended(item: Item) -> Item | None:
            if item.id not in now:
                return item
            new = now[item.id]
            return new and replace(new, readers=item.readers, confirmed_at=item.confirmed_at)

        shelves = {
            top: replace(shelf, items=tuple(filter(None, map(amended, shelf.items))))
            for top, shelf in self.shelves.items()
        }
        self.save(shelves, self.surveyed)

    def _restore(self) -> None:
        # As safe as losing it.
        with contextlib.suppress(AttributeError, LookupError, TypeError, ValueError):
            self._load(self.cache.facts, self._connector)
        self.cache.facts = {}

    def _load(self, facts: dict[str, Any], connector: Connector) -> None:
        readers = [Readers.of(*levels) for levels in facts.get("readers", ())]

        def restored(stored: dict[str, Any]) -> Item:
            stored["lineage"] = tuple(stored.get("lineage", ()))
            if "readers" in stored:
                stored["readers"] = readers[stored["readers"]]
            return Item(**stored)

        def shelved(stored: dict[str, Any]) -> Shelf:
            stored["items"] = tuple(map(restored, stored["items"]))
            return Shelf(**{f.name: stored[f.name] for f in fields(Shelf) if f.name in stored})

        self.shelves = {
            id: Shelf(tuple(map(connector.upgraded, items)))
            for id, items in facts.get("items", {}).items()
        } | {id: shelved(shelf) for id, shelf in facts.get("shelves", {}).items()}
        self.surveyed = frozenset(facts["surveyed"])
