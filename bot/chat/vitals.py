"""What an adapter knows that an admin may need to hear."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable


@dataclass
class Quota:
    """A platform's monthly allowance of calls. The desk keeps the count, across restarts."""

    calls: int
    setting: str
    take_calls: Callable[[], int]
    """How many calls this process has made since it was last asked."""
    short: bool = False
    """Set by the desk. The adapter then spends calls on final answers only."""


@dataclass
class Vitals:
    troubles: set[str] = field(default_factory=set)
    """Causes that only an admin can fix, each with its fix, and always in the same words."""
    quota: Quota | None = None
    edits_resent_for: int = 0
    """Seconds. Set where only events tell of edits, so that a longer break outdates the index."""


@runtime_checkable
class Monitored(Protocol):
    """A `Chat` on a platform that has scopes and quotas."""

    vitals: Vitals
