"""Which collection each document belongs to, from what was listed and today's settings."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

from config.collections import Collection
from knowledge.permissions.readers import EVERY_EMPLOYEE, UNKNOWN, Readers
from knowledge.sources.claims import Claim, Patterns, best_claim
from knowledge.sources.library.listing import SHORTCUT, Item
from knowledge.sources.service import Source


class SourceScope:
    """What one source takes in."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._titles = Patterns(source.settings.exclude)

    def excludes(self, item: Item) -> bool:
        return bool(self.source.settings.exclude) and (
            not self.source.excluded.isdisjoint(item.lineage) or self._titles.match(item.path)
        )

    def claim(self, places: list[Item]) -> Claim | None:
        source, id = self.source, self.source.address.id
        below = [len(p.lineage) - p.lineage.index(id) for p in places if id in p.lineage]
        if not below:
            return None
        excluded = any(map(self.excludes, places))
        return Claim(source.collection, source.settings, -min(below), excluded)


@dataclass(frozen=True, slots=True)
class Placed:
    item: Item
    collection: str
    settings: Collection
    readers: Readers
    confirmed_at: float

    @property
    def taken(self) -> bool:
        """False when the collection is open but the document is not."""
        return not self.settings.open or self.readers == EVERY_EMPLOYEE


def place(items: Iterable[Item], scopes: list[SourceScope]) -> Iterator[Placed]:
    """Once for each document that a collection holds, wherever else it also appears."""
    documents: dict[str, list[Item]] = defaultdict(list)
    # A shortcut is never followed, but one in a restricted source restricts what it leads to.
    through_shortcuts: dict[str, list[Claim]] = defaultdict(list)
    for item in items:
        if item.kind != SHORTCUT:
            documents[item.id].append(item)
            continue
        for scope in scopes:
            if scope.source.settings.restricted and (claim := scope.claim([item])):
                farthest = Claim(claim.collection, claim.settings, -(10**6), claim.excluded)
                through_shortcuts[item.id].append(farthest)

    for places in documents.values():
        claims = [claim for scope in scopes if (claim := scope.claim(places))]
        if not best_claim(claims):
            continue
        claims += [c for p in places for id in p.lineage for c in through_shortcuts.get(id, ())]
        places = [place for place in places if place.name or place.unread]
        if places and (best := best_claim(claims)):
            # The same address each time, and a wiki's before one in a drive.
            item = min(places, key=lambda place: ("/wiki/" not in place.url, place.url))
            confirmed_at = max((p.confirmed_at for p in places if p.readers is not None), default=0)
            readers = _readers(places, best.settings)
            yield Placed(item, best.collection, best.settings, readers, confirmed_at)


def _readers(places: list[Item], settings: Collection) -> Readers:
    """Those whom every listing of the document admits."""
    told = [place for place in places if place.readers is not None]
    if settings.shared_with_everyone:
        each = [EVERY_EMPLOYEE if p.for_members else p.readers or UNKNOWN for p in told]
    else:
        each = [p.readers or UNKNOWN for p in told if not (p.for_members and p.readers == UNKNOWN)]
    return reduce(operator.and_, each) if each else UNKNOWN
