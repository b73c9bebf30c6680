"""Settings of the Feishu and Lark adapter."""

from typing import Literal

from pydantic import Field

from config.base import Address, PlatformSettings


class FeishuSettings(PlatformSettings):
    needed_secrets = ("FEISHU_APP_ID", "FEISHU_APP_SECRET")
    id_example, id_pattern = "ou_…", r"\bou_\w+"
    column_pattern = r"(feishu|lark|飞书)(open)?(id)?|openid"
    usual_language = "zh"

    domain: Address = "https://open.feishu.cn"
    """Where the API is. For Lark, `https://open.larksuite.com`."""
    proxy: Address | None = None
    """An HTTP proxy for API calls and the long connection."""
    mode: Literal["auto", "socket", "webhook"] = "auto"
    """`auto` takes webhooks when a webhook secret is set, and the long connection otherwise."""
    streaming: bool = True
    """With `false`, an answer is sent once, when it is complete."""
    pace: float = Field(default=1, gt=0)
    """Seconds between updates of a streamed answer. Edits take twice as long."""
    rate_share: float = Field(default=1, gt=0)
    """The share of Feishu's rate limits that this process uses: 0.5 for each of two replicas."""
    monthly_calls: int | None = Field(default=50_000, ge=1)
    """Your plan's quota, or `null`. From 80% of it, answers stop streaming and admins are told."""
    lookup_seconds: float = Field(default=60, ge=0)
    """How long people and groups are remembered, and so how long a leaver keeps their rights."""
