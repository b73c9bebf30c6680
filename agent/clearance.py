"""What a turn may see, and what its conversation has seen."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from config.collections import Collection as CollectionSettings
from knowledge.base import KnowledgeBase
from knowledge.permissions.authority import Employee
from knowledge.results import Passage

MOST_ASKED_ABOUT = 50
"""Each document takes a call. With more, a lost right is noticed at the next refresh."""


@dataclass(frozen=True)
class Label:
    """The collections, documents and personal data that a conversation has seen. It only grows."""

    open: frozenset[str] = frozenset()
    restricted: frozenset[str] = frozenset()
    """Seen by right, as a reader."""
    released: frozenset[str] = frozenset()
    """Seen in part, through an approval."""
    personal: bool = False
    shared: frozenset[str] = frozenset()
    """The sources of documents with readers of their own, who were all employees."""
    limited: frozenset[str] = frozenset()
    """And of those that only some employees could read."""

    @property
    def sensitive(self) -> bool:
        return bool(self.restricted or self.released or self.personal or self.limited)

    def __or__(self, other: "Label") -> "Label":
        return Label(
            self.open | other.open,
            self.restricted | other.restricted,
            self.released | other.released,
            self.personal or other.personal,
            self.shared | other.shared,
            self.limited | other.limited,
        )


@dataclass(frozen=True)
class Clearance:
    """What everyone who will see an answer may read. Code works this out, never the model."""

    open: frozenset[str] = frozenset()
    restricted: frozenset[str] = frozenset()
    """Restricted collections that are simply searched."""
    requestable: frozenset[str] = frozenset()
    """Restricted collections that are reached only through the desk."""
    per_document: frozenset[str] = frozenset()
    """Collections with `access: source`, searched for what every employee, or `reader`, reads."""
    reader: Employee | None = None
    private: bool = False
    """Only the asker will see the answer."""
    outsider: bool = False
    public: bool = False
    """Any employee can read what is said here. Elsewhere, showing it to anyone takes consent."""

    @classmethod
    def over(cls, collections: Mapping[str, CollectionSettings]) -> Self:
        """For people who may use these collections, with no rights of their own."""
        return cls(
            open=frozenset(name for name, c in collections.items() if c.open),
            requestable=frozenset(name for name, c in collections.items() if c.restricted),
            per_document=frozenset(name for name, c in collections.items() if c.per_document),
        )

    @property
    def unrestricted(self) -> frozenset[str]:
        return self.open | self.per_document

    @property
    def searchable(self) -> frozenset[str]:
        return self.unrestricted | self.restricted

    @property
    def whole(self) -> frozenset[str]:
        """The collections of which every document may be read, and so named."""
        return self.open | self.restricted

    def within(self, collections: Collection[str]) -> Self:
        return replace(
            self,
            open=self.open.intersection(collections),
            restricted=self.restricted.intersection(collections),
            requestable=self.requestable.intersection(collections),
            per_document=self.per_document.intersection(collections),
        )

    def is_for_everyone(self, passage: Passage) -> bool:
        return passage.collection in self.unrestricted and not passage.limited

    def label_of(self, passages: Collection[Passage]) -> Label:
        own = [p for p in passages if p.limited or p.collection in self.per_document]
        whole = frozenset(p.collection for p in passages if p not in own)
        return Label(
            open=whole & self.open,
            restricted=whole - self.open,
            shared=frozenset(p.source for p in own if not p.limited),
            limited=frozenset(p.source for p in own if p.limited),
        )

    async def covers(self, label: Label, knowledge: KnowledgeBase, *, ask_services: bool) -> bool:
        """A shared document that has become limited is not covered, not even for its readers."""

        async def readable(sources: frozenset[str], reader: Employee | None) -> bool:
            ask = ask_services and len(sources) <= MOST_ASKED_ABOUT
            return not sources or sources == set(
                await knowledge.readable(self.per_document, reader, among=sources, ask_services=ask)
            )

        return (
            label.open <= self.open
            and label.restricted <= self.whole
            and label.released <= self.whole | self.requestable
            and (self.private or not label.sensitive)
            and await readable(label.shared, None)
            and await readable(label.limited, self.reader)
        )
