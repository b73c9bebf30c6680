"""What the owners of the knowledge have said about it, beside the settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Curation:
    """Applied to each search and never written to the index, so it is undone as quickly."""

    excluded: frozenset[str] = frozenset()
    """The sources that no search uses."""
    outdated: frozenset[str] = frozenset()
    """The sources that count as older versions, and give way to any other on the same matter."""
    glossary: tuple[tuple[str, str], ...] = ()


UNCURATED = Curation()
