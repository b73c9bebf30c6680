"""Settings of the services that hold documents. Slack's and Feishu's are those of their chat."""

from typing import Annotated

from pydantic import Field, StringConstraints

from config.base import Address, Group

Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
Email = Annotated[Name, StringConstraints(pattern=r"^[^@\s]+@[^@\s]+$")]


class ServiceSettings(Group):
    api_url: Address | None = None
    """Takes the place of all of the service's hosts."""
    proxy: Address | None = None
    """An HTTP proxy for the service."""


class ConfluenceSettings(ServiceSettings):
    site: Address | None = None
    """The site that the token belongs to, where the sources leave that in doubt."""
    everyone: list[Name] = []
    """The groups that mean all staff."""
    accounts: dict[Email, str] = {}
    """Where Confluence hides someone's email: their account id, or Data Center user key."""


class NotionSettings(ServiceSettings):
    calls_a_minute: int = Field(default=180, ge=1)
    """Raise it if your plan allows more."""


class DriveSettings(ServiceSettings):
    everyone: list[Name] = []
    """The domains and groups that mean all staff. By default, that of `act_as` or the admins."""
    act_as: Email | None = None
    """With domain-wide delegation, the user as whom files and groups are read."""
