"""What listing and fetching give back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from knowledge.permissions.authority import Permission
from knowledge.results import Problem


@dataclass(frozen=True, slots=True)
class Entry:
    """A document as a listing gives it, without its content."""

    source: str
    """The path from the workspace, or a URL."""
    collection: str
    name: str
    """A file name, whose extension tells the reader the format."""
    title: str = ""
    """What the source calls the document, where it has a name for it."""
    stamp: str = ""
    """Changes when the content may have. Empty if only fetching can tell."""
    modified: float | None = field(default=None, compare=False)
    """Seconds since 1970, where the listing tells."""


@dataclass(frozen=True)
class Fetched:
    content: bytes
    etag: str = ""
    warning: str = ""
    """What the source has left out of the content."""
    modified: float | None = field(default=None, compare=False)
    """Seconds since 1970, where only fetching tells."""


@dataclass
class Scan:
    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unlisted: set[str] = field(default_factory=set)
    """Documents and folders about which this scan learnt nothing."""
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Files that are not documents, by collection and extension."""
    permissions: dict[str, Permission] = field(default_factory=dict)
    """By source, for the documents of collections with `access: source`."""

    def may_still_exist(self, source: str) -> bool:
        """Whether a document that is not among the entries must be kept all the same."""
        whole_workspace = "." in self.unlisted and not is_url(source)
        return whole_workspace or not self.unlisted.isdisjoint(
            [source] if is_url(source) else ancestry(source)
        )


def is_url(source: str) -> bool:
    return "://" in source


def ancestry(path: str) -> Iterator[str]:
    """The path, and each folder above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]
