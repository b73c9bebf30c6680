"""What the register keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

EVERYONE = "everyone"
"""The whole audience of an open collection."""
OWN_READERS = "each document's own readers"
"""That of a collection with `access: source`."""


@dataclass(frozen=True)
class KnownVersion:
    """One version of a document, and a collection whose readers may have it."""

    source: str
    digest: str
    collection: str
    sample: bytes


@dataclass(frozen=True)
class Hold:
    source: str
    digest: str
    collection: str
    """Where its place would put it."""
    sample: bytes
    origin: str
    """The restricted collection that it came from."""


@dataclass(frozen=True)
class Event:
    """For the audit trail."""

    action: Literal["held", "opened"]
    origin: str
    collection: str
    documents: tuple[str, ...]
    by: Mapping[str, str] = field(default_factory=dict)
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
