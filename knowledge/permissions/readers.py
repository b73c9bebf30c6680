"""A document's readers, in the terms of the service that holds it."""

import hashlib
import json
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from urllib.parse import quote

EMPLOYEES = "employees"
"""The principal that every employee has, and no guest. It is the same for all services."""


def principal(service: str, site: str, kind: str, id: str) -> str:
    """A user, group or the like. Give the id that the service never reuses, not a name."""
    return ":".join(quote(part, safe="@") for part in (service, site, kind, id))


@dataclass(frozen=True)
class Readers:
    """To read, a person needs one principal from every level.

    A page may have three levels: its space, a restricted parent and its own restriction.
    With no levels the readers are unknown, and nobody may read.
    """

    levels: frozenset[frozenset[str]] = frozenset()

    @classmethod
    def of(cls, *levels: Iterable[str]) -> Self:
        """Leave out a level that restricts nothing: an empty one admits nobody."""
        everyone = frozenset({EMPLOYEES})
        limiting = frozenset(level for level in map(frozenset, levels) if EMPLOYEES not in level)
        return cls(limiting or frozenset({everyone} if levels else ()))

    @property
    def as_json(self) -> str:
        return json.dumps(sorted(map(sorted, self.levels)))

    @cached_property
    def key(self) -> str:
        """Short, and the same for the same levels."""
        return hashlib.sha256(self.as_json.encode()).hexdigest()[:32]

    def admit(self, principals: Set[str]) -> bool:
        return bool(self.levels) and not any(map(principals.isdisjoint, self.levels))

    def __and__(self, other: "Readers") -> "Readers":
        """Those who are among both."""
        return Readers.of(*self.levels, *other.levels) if self.levels and other.levels else UNKNOWN


UNKNOWN = Readers()
NOBODY = Readers.of([])
EVERY_EMPLOYEE = Readers.of([EMPLOYEES])
