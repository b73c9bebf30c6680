"""What one look at a source finds."""

import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from knowledge.clients.errors import Refused, ServiceError, Unavailable
from knowledge.clients.lanes import in_lanes
from knowledge.permissions.readers import Readers
from knowledge.readers import SUFFIXES, suffix_of
from knowledge.sources.service import Address

T = TypeVar("T")

MAX_ITEMS = 200_000
SHORTCUT = "shortcut"


@dataclass(frozen=True, slots=True)
class Item:
    """A page, file, folder or shortcut, at one place in a source."""

    id: str
    """Of the document itself, or of what a shortcut leads to."""
    url: str = ""
    """What the index knows it by, so it should outlast a new title or place."""
    kind: str = ""
    """`SHORTCUT`, or the connector's own word."""
    title: str = ""
    name: str = ""
    """A file name, whose extension tells the format. Empty for what has no content to read."""
    stamp: str = ""
    """Changes when the content may have."""
    modified: float | None = None
    link: str = ""
    """Where people open it, if not at `url`."""
    lineage: tuple[str, ...] = ()
    """The ids that an address could give for what lies above it, and last for itself."""
    path: str = ""
    """The titles from the source down to it."""
    readers: Readers | None = None
    """None if they were not looked up."""
    confirmed_at: float = 0
    """When the service last gave it, with those readers. The library sets it."""
    for_members: bool = False
    """All members of its space may read it, and the service cannot tell if that is everyone."""
    unread: str = ""
    """Why it has no `name`, if someone would miss its content."""
    read_at: float | None = None
    """Only if it can change without a listing showing that: when its content was last looked at."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """The connector's own."""

    @property
    def is_read(self) -> bool:
        return suffix_of(self.name) in SUFFIXES


class Withdrawn(Refused):
    """The service says that the whole source is not to be read: it is archived, for one."""


class Listing:
    """A connector fills it. Look-ups of readers cost calls, so it says which are wanted."""

    def __init__(
        self,
        address: Address,
        before: Sequence[Item],
        wants_readers: Callable[[Item], bool],
        wants_people: bool,
    ) -> None:
        self.address = address
        self.before = before
        self.wants_readers = wants_readers
        self.wants_people = wants_people
        """Otherwise it only matters whether every employee may read."""
        self.asked_at = time.time()
        self.walked = True
        """False if only `common_readers` were asked for."""
        self.common_readers: Readers | None = None
        self.items: list[Item] = []
        self.failures: dict[str, ServiceError] = {}
        """By the id at and below which the listing is incomplete."""
        self.warnings: dict[str, None] = {}

    @property
    def incomplete(self) -> bool:
        return not all(isinstance(error, Withdrawn) for error in self.failures.values())

    def add(self, item: Item) -> None:
        if len(self.items) >= MAX_ITEMS:
            raise Unavailable(f"it has more than {MAX_ITEMS:,} pages and files; name parts of it")
        self.items.append(item)

    def warn(self, reason: str) -> None:
        self.warnings[reason] = None

    async def if_allowed(self, look_up: Awaitable[T]) -> T | None:
        """A refusal is an answer, which an admin hears of. No answer fails the listing."""
        try:
            return await look_up
        except Refused as refusal:
            self.warn(str(refusal))
            return None

    async def descend(
        self, top: Iterable[Item], children: Callable[[Item], Awaitable[Iterable[Item]]]
    ) -> None:
        """Opens each item, then those that it gives. One that fails does not stop the others."""

        async def below(item: Item) -> Iterable[Item]:
            try:
                return await children(item)
            except ServiceError as error:
                self.failures[item.id] = error
                return ()

        level = list(top)
        while level:
            level = [item for found in await in_lanes(below, level) for item in found]


def seconds_of(timestamp: str | None) -> float | None:
    """Of a time in ISO 8601."""
    return datetime.fromisoformat(timestamp).timestamp() if timestamp else None
