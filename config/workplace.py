"""Settings about the company's offices and channels, and what the bot learns from them."""

from zoneinfo import ZoneInfo

from pydantic import Field

from config.base import Group


class OfficeSettings(Group):
    city: str = ""
    """By default, the office's name."""
    aliases: list[str] = []
    """What else a question may call it, as in the other language."""
    timezone: ZoneInfo | None = None
    """For its people whose profile has none."""
    collections: list[str] = []
    """Its own, which the people of other offices are not given unless they ask."""


class ChannelSettings(Group):
    help: bool = False
    """Answer new questions here without being mentioned."""
    collections: list[str] | None = None
    """The only collections that are used here."""


class SavedAnswerSettings(Group):
    folder: str = "saved-answers"
    """Holds a folder for each collection, which is one more of its sources."""
    review_days: float = Field(default=180, gt=0)
    """After this long, an answer's author is asked whether it is still right."""


class GapSettings(Group):
    weekly_digest: bool = True
    """Send the admins the gaps each Monday at 09:00."""
    dm_askers: int = Field(default=3, ge=2)
    """How many people must have asked the same before private questions add to a gap's count."""
