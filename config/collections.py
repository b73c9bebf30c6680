"""A collection: documents whose readers are decided in the same way."""

from typing import Literal, Self

from pydantic import Field, model_validator

from config.approvals import Gate
from config.base import Platform, Who
from config.sources import SourceSettings


class Collection(SourceSettings, Gate):
    access: Literal["open", "source", "restricted"]
    """With `source`, each person reads what the service that holds a document lets them read."""
    description: str = ""
    """What it holds. Public, even when the collection is restricted."""
    examples: list[str] = []
    """Questions to suggest to newcomers. Public as well."""
    experts: list[Who] = []
    """Who is asked when the bot has no answer, and may save answers here."""
    guests: bool = False
    """Guests and people from other organisations may use it too."""
    platforms: list[Platform] | None = None
    """The platforms on which it exists. By default, all."""

    readers: list[Who] = []
    """Who may read it by DM without an approval."""
    level: str = ""
    """What its answers are marked with, such as Confidential."""
    grant_days: int | None = Field(default=None, ge=1, le=365)
    """Lets an approver make the asker a reader for this many days."""
    quote_only: bool = False
    """No chat model ever sees its text: passages are sent as they are."""

    permissions_minutes: float = Field(default=15, ge=1, le=1440)
    """Unless restricted, a service's document is hidden once its readers are this old."""

    @property
    def open(self) -> bool:
        """Every employee may read all of it. A collection may be neither this nor `restricted`."""
        return self.access == "open"

    @property
    def per_document(self) -> bool:
        return self.access == "source"

    @property
    def restricted(self) -> bool:
        return self.access == "restricted"

    def shown_on(self, platform: Platform) -> bool:
        return self.platforms is None or platform in self.platforms

    @model_validator(mode="after")
    def _settings_suit_the_access(self) -> Self:
        only_restricted = {*Gate.model_fields, "grant_days", "quote_only"}
        who = "everyone" if self.open else "its sources decide who"
        if not self.restricted and (keys := sorted(only_restricted & self.model_fields_set)):
            raise ValueError(
                f"{', '.join(keys)} has no effect while {who} may read the collection; "
                "remove it, or write access: restricted"
            )
        if self.experts and not self.open:
            raise ValueError("experts answer in public, so only an open collection can have them")
        if self.restricted and "permissions_minutes" in self.model_fields_set:
            raise ValueError("permissions_minutes has no effect with access: restricted")
        if self.per_document and (self.guests or self.readers):
            raise ValueError(
                "with access: source, only employees read, and each document's service says which; "
                "remove guests and readers"
            )
        if self.per_document and (paths := [s for s in self.sources if "://" not in s]):
            raise ValueError(
                f"{paths[0]} cannot tell who may read its files; "
                "put it in an open or a restricted collection"
            )
        return self
