"""What a service must be able to tell, for its documents to keep their own permissions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from knowledge.permissions.readers import Readers


@dataclass(frozen=True, slots=True)
class Permission:
    """What a service said of one document."""

    readers: Readers
    confirmed_at: float
    """When it was asked, in seconds since 1970. Never the time at which a cache was read."""
    stamp: str
    """That of the document's `Entry` at the time. New readers get no text from before it."""


@dataclass(frozen=True, slots=True)
class Employee:
    """Who asks, as the chat platform and the people file know them. Never a guest."""

    emails: frozenset[str] = frozenset()
    """In lower case."""
    accounts: frozenset[str] = frozenset()
    """Such as `slack:U024BE7LH` and `feishu:ou_7d8a`."""


class Authority(Protocol):
    """One site of a service. Whatever it raises counts as no."""

    async def permissions(self) -> Mapping[str, Permission]:
        """Ask afresh who may read each document, by source, and fetch no content.

        A document that is left out keeps its readers until they are stale. To hide one at once,
        give it `NOBODY` if it has gone, and `UNKNOWN` if its permissions cannot be read.
        """

    async def principals_of(self, employee: Employee) -> frozenset[str]:
        """Their user and groups on this site, asked afresh. None if it does not know them."""

    async def vetoes(self, source: str, employee: Employee) -> bool:
        """Whether the service denies them a document that its readers admit them to.

        False where the service has no such check.
        """
