"""What a service gives the catalog, to be a source of documents."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from config.collections import Collection
from config.workspace import Workspace
from knowledge.permissions.authority import Authority
from knowledge.results import SourceState
from knowledge.sources.scan import Entry, Fetched, Scan
from knowledge.sources.scan_cache import ScanCache


class Address(NamedTuple):
    """What a URL from the browser names."""

    site: str
    """Addresses of one site share their credentials, ids and people."""
    kind: str = ""
    """Such as a space or a folder. Empty for what is on the site but cannot be a source."""
    id: str = ""
    extra: str = ""
    """What else the service needs to reach it."""


@dataclass(frozen=True)
class Source:
    """One URL among a collection's `sources`."""

    collection: str
    settings: Collection
    url: str
    address: Address
    excluded: frozenset[str] = frozenset()
    """The ids of the addresses in `exclude`."""


class Finding(NamedTuple):
    """A line of `askdesk doctor`."""

    subject: str
    problem: str = ""


class Remote(Protocol):
    """All the sources on one site."""

    @property
    def authority(self) -> Authority | None:
        """Only if it serves a collection with `access: source`."""

    @property
    def cache(self) -> ScanCache:
        """What `collection_of` goes by."""

    async def recall(self, content: bytes) -> None:
        """Go by another replica's cache, unless ours has news of its own."""

    def collection_of(self, source: str) -> str | None: ...

    def is_stale(self, source: str) -> bool:
        """Whether it is in an open collection, and was last known to be open too long ago."""

    def count_stale(self) -> Counter[str]:
        """By collection. Blocks."""

    def link(self, source: str) -> str: ...

    def states(self) -> Sequence[SourceState]: ...

    async def scan(self, remote: bool) -> Scan: ...

    async def fetch(self, entry: Entry, etag: str) -> Fetched | None: ...

    async def follow(self, id: str) -> bool:
        """Look at one document that has changed, so that the next scan lists it, remote or not.

        False if it is as it was, or not among those held.
        """

    async def follow_missed(self, listening_since: float) -> bool:
        """As `follow`, for some of the documents whose events may have been missed before then."""

    async def recheck(self) -> None:
        """Withdraw from open collections what is no longer for every employee."""

    async def diagnose(self) -> Sequence[Finding]:
        """After a scan, try the calls that it did not need."""

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Service:
    name: str
    parse: Callable[[str, Workspace], Address | None]
    """None for a URL that is not the service's."""
    open: Callable[[Workspace, list[Source]], Remote]
    """Imports what it needs only now, since aiohttp takes a fifth of a second."""
    is_chat: bool = False
    """What people said in passing yields to what they wrote down."""
