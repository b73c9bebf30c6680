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
    proxy: Address | None = None
    mode: Literal["auto", "socket", "webhook"] = "auto"
    """`auto` takes webhooks when a webhook secret is set, and the long connection otherwise."""
    streaming: bool = True
    pace: float = Field(default=1, gt=0)
    """Seconds between updates of an answer that is being written."""
    rate_share: float = Field(default=1, gt=0)
    """How much of Feishu's standard rate limits this process may use."""
    monthly_calls: int | None = Field(default=50_000, ge=1)
    """From 80% of this, answers stop streaming and admins are warned. Null for no limit."""
    lookup_seconds: float = Field(default=60, ge=0)
    """How long people, groups and their members are remembered."""
