"""What searching and reindexing give back."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Passage:
    collection: str
    source: str
    """The path from the workspace, or a URL."""
    title: str
    text: str
    """Under its own heading, and its table's header."""
    score: float = 0.0
    """From 0 to 1. That of the best passage estimates the chance that it is relevant."""
    section: str = ""
    page: int | None = None
    sheet: str | None = None
    slide: int | None = None
    link: str | None = None
    date: str = ""
    """Its document's: the one that it states, or else its source's. 2026-03-01, or 2026-03."""
    partial: bool = False
    """Whether its document holds more than this."""
    superseded: bool = False
    """Whether the same search found a newer near twin, or a saved answer that corrects it.

    For chat, also whether a document gives other figures.
    """
    block: int = 0
    """The number of its section in the document. A page break starts a new one."""
    describes: bool = False
    """Whether the text is not the document's, but our description of a table in that section."""
    limited: bool = False
    """Whether its document's service lets only some employees read it."""
    is_chat: bool = False
    """Whether it is from a thread of messages."""


@dataclass(frozen=True)
class Findings:
    """What one search found."""

    found: bool
    """False when nothing is relevant enough. The best passages are listed all the same."""
    passages: tuple[Passage, ...] = ()
    question: str = ""
    """As it was searched for: what a typo or an abbreviation may mean follows it in brackets."""


@dataclass(frozen=True)
class Problem:
    """A source or document that could not be read, or only in part."""

    source: str
    reason: str
    collection: str = ""
    sweeping: bool = field(default=False, compare=False)
    """Whether more than a single file is out of date: a folder, a site, or all the vectors."""
    expected: bool = field(default=False, compare=False)
    """Worth knowing, but nothing to mend: an open collection left out some private pages."""
    held: bool = False
    """Whether it was read, and is kept back because its content is restricted elsewhere."""
    warning: bool = field(default=False, compare=False)
    """Whether it was read all the same, perhaps in part."""
    examples: Sequence[str] = field(default=(), compare=False)
    """For the operator alone: the address of a document that is shared by link opens it."""

    @property
    def unreadable(self) -> bool:
        return not (self.held or self.expected or self.warning)

    @property
    def in_full(self) -> str:
        """The reason with its examples."""
        return f"{self.reason}: {' '.join(self.examples)}" if self.examples else self.reason


@dataclass
class Reindexed:
    """How many documents a run added, changed, removed and left alone."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    problems: list[Problem] = field(default_factory=list)
    skipped: dict[str, dict[str, int]] = field(default_factory=dict)
    """Files that are not documents, by collection and then by extension."""

    def counts(self) -> dict[str, int]:
        """A file or a source counts once, however many things are wrong with it."""
        outcomes = {n: getattr(self, n) for n in ("added", "changed", "removed", "unchanged")}
        return outcomes | {
            kind: len({problem.source for problem in self.problems if getattr(problem, kind)})
            for kind in ("unreadable", "held", "warning")
        }

    def skipped_in(self, collections: Collection[str]) -> dict[str, int]:
        """By extension, the commonest first."""
        counts = (Counter(self.skipped.get(name)) for name in collections)
        return dict(sorted(sum(counts, Counter[str]()).items(), key=lambda c: (-c[1], c[0])))


@dataclass(frozen=True)
class Progress:
    stage: Literal["models", "reading", "embedding"]
    done: int
    total: int
    seconds_left: float | None = None


@dataclass(frozen=True)
class SourceState:
    """One entry of a collection's `sources`, as it was last listed."""

    source: str
    collection: str
    service: str
    """Such as Folder, Web or Confluence."""
    documents: int = 0
    left_out: int = 0
    """Documents that are not for every employee, or whose readers cannot be told."""
    refreshed_at: float | None = None
    """When it was last listed whole, in seconds since 1970, if that is known."""
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class IndexState:
    documents: dict[str, int]
    """By collection."""
    passages: int
    awaiting_vectors: int
    built: bool
    """Whether a reindex has ever finished."""
    unconfirmed: dict[str, int] = field(default_factory=dict)
    """By collection, the documents that are hidden since their readers are unknown or stale."""
    damage: str = field(default="", compare=False)
    """What was last found damaged. Unless the index is `built`, it is still being made again."""
    problems: tuple[Problem, ...] = field(default=(), compare=False)
    """What this process found when it last looked at each source."""
    sources: tuple[SourceState, ...] = field(default=(), compare=False)
