"""What the agent knows of the asker's usage."""

from dataclasses import dataclass, field
from typing import Protocol

from knowledge.results import Passage


@dataclass(frozen=True)
class Concern:
    """A figure that may call for advice."""

    subject: str
    """What to search for. It holds no figure, since a search may use a hosted model."""
    figure: str
    percentage: float | None = None


@dataclass
class Briefing:
    """What the model is told of one report."""

    figures: str
    """The report, as the model reads it."""
    concerns: tuple[Concern, ...] = ()
    takes_advice: bool = True
    """False where records are missing, and nothing that the model writes is shown."""
    advice: dict[Passage, Concern] = field(default_factory=dict)
    """The best passage on each concern that the documents cover."""


class ReportSource(Protocol):
    """Bound to one person by the desk, so that no tool takes a person as an argument."""

    allowed: bool
    briefing: Briefing | None
    """Of the report that this turn's answer will carry."""

    async def prepare(self, month: str) -> Briefing:
        """`month` is in the person's words, and empty for the latest."""

    async def figure(self, name: str, month: str) -> str:
        """That one alone, as the model reads it. The answer carries no report."""

    async def columns(self) -> list[str]:
        """The names of their figures, by DM only. None if they cannot be had at once."""
