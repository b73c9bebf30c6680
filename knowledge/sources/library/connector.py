"""What a library needs to know about its service."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from typing import Any
from urllib.parse import unquote

from knowledge.permissions.authority import Employee
from knowledge.permissions.readers import UNKNOWN, Readers, principal
from knowledge.sources.library.listing import Item, Listing
from knowledge.sources.scan import Fetched
from knowledge.sources.service import Address, Finding


class Connector(ABC):
    """One site of a service. Raises `ServiceError`, and keeps no track of what is indexed."""

    service: str
    site: str
    addresses: str
    """What an admin may paste."""
    opening: str
    """How documents come to count as readable by every employee."""
    has_common_readers = False
    """All of a source has the same readers, which are checked without listing it."""
    takes_declared_audience = False
    """Some of its items are `for_members`, so `shared_with_everyone` counts."""
    metered = False
    """Calls count against a monthly quota, so open collections wait for their refresh."""

    @abstractmethod
    async def list(self, listing: Listing) -> None:
        """Everything at and below its address that is neither archived nor in the trash."""

    @abstractmethod
    async def fetch(self, item: Item) -> Fetched: ...

    @abstractmethod
    async def is_in_place(self, item: Item) -> bool:
        """Whether a listing should have found it. May raise `NotFound` instead of saying no."""

    @abstractmethod
    async def close(self) -> None: ...

    async def look_again(self, item: Item) -> Item | None:
        """As it is now, if at all. For a service that tells of changes, or sets `read_at`."""
        return item

    async def common_readers(self, address: Address) -> Readers:
        """Needed with `has_common_readers`."""
        return UNKNOWN

    async def principals_of(self, employee: Employee, in_use: Set[str]) -> frozenset[str]:
        """Only those `in_use` matter, which the readers of some document name."""
        return frozenset()

    async def learn_people(self, in_use: Set[str]) -> None:  # noqa: B027
        """Work that would make `principals_of` too slow. Called when readers were refreshed."""

    async def vetoes(self, item: Item, employee: Employee) -> bool:
        return False

    async def diagnose_people(self, in_use: Set[str], sample: Item) -> Sequence[Finding]:
        """Try what `principals_of` and `vetoes` need."""
        return ()

    def upgraded(self, stored: dict[str, Any]) -> Item:
        """An item as Askdesk 0.1 stored it, which only one service had."""
        raise ValueError

    @property
    def memory_name(self) -> str:
        return f"{self.service} {self.site}"

    def principal(self, kind: str, id: str) -> str:
        return principal(self.service.lower(), self.site, kind, id)

    def ids_among(self, principals: Set[str], kind: str) -> Sequence[str]:
        start = self.principal(kind, "")
        return sorted(unquote(p.removeprefix(start)) for p in principals if p.startswith(start))
