"""Settings of the Slack adapter."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from config.base import Address, PlatformSettings

SlashCommand = Annotated[str, StringConstraints(pattern=r"^/[a-z0-9_-]{1,31}$")]


class SlackSettings(PlatformSettings):
    needed_secrets = ("SLACK_BOT_TOKEN",)
    other_secrets = ("SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET")
    id_example, id_pattern = "U…", r"\b[UW][A-Z0-9]{6,}\b"
    column_pattern = r"slack(user|member|account)?(id)?"

    api_url: Address = "https://slack.com/api/"
    """Slack's Web API."""
    proxy: Address | None = None
    """For API calls, the socket and downloads. `HTTPS_PROXY` and `HTTP_PROXY` are ignored."""
    public_url: Address | None = None
    """Where Slack reaches this server. Puts HTTP in the manifest, in place of Socket Mode."""
    command: SlashCommand = "/askdesk"
    """Runs any command. If another app has this name, change it and paste the manifest again."""
    reindex_command: SlashCommand = "/reindex"
    """The slash command that runs `reindex`."""
    streaming: bool = True
    """With `false`, an answer is posted and then edited."""
    stream_seconds: float = Field(default=0.8, gt=0)
    """The least time between additions to a stream."""
    edit_seconds: float = Field(default=3, gt=0)
    """The least time between edits of a growing answer."""
    cache_seconds: float = Field(default=60, ge=0, le=600)
    """How long people, groups and channels are remembered, unless Slack announces a change."""
    rate_factor: float = Field(default=1, gt=0)
    """Multiplies Slack's rate limits. Lower it if replicas or other programs share the app."""

    @model_validator(mode="after")
    def _commands_differ(self) -> Self:
        if self.command == self.reindex_command:
            raise ValueError("command and reindex_command need different names")
        return self
