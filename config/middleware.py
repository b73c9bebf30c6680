"""Settings of what runs around the model and the tools."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from config.base import Group
from config.models import ModelSettings
from config.tools import Switch

Strategy = Literal["redact", "mask", "hash", "block"]
PatternName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]


class SummarySettings(Group):
    after_tokens: int = Field(default=12_000, ge=100)
    """A conversation longer than this has its older messages summarised."""
    keep_tokens: int = Field(default=3_000, ge=1)
    """How much of its end stays as it is."""

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.keep_tokens >= self.after_tokens:
            raise ValueError("keep_tokens must be less than after_tokens")
        return self


class OldResultSettings(Group):
    after_tokens: int = Field(default=4_000, ge=0)
    """In a conversation longer than this, earlier tool results are left out of the call."""
    keep: int = Field(default=3, ge=0)
    """How many of the latest stay."""


class CallLimits(Group):
    """For one turn."""

    model: int = Field(default=10, ge=1)
    """Model calls in one turn."""
    tool: int = Field(default=20, ge=1)
    """Tool calls in one turn."""
    seconds: float = Field(default=600, gt=0)
    """After this, no model or tool is waited for, and the answer is a quotation."""


class RetrySettings(Group):
    model: int = Field(default=2, ge=0, le=10)
    """Further tries of a failed model call."""
    tool: int = Field(default=2, ge=0, le=10)
    """Further tries of a failed tool that only reads."""
    first_delay: float = Field(default=0.25, ge=0)
    """Seconds before the first. The wait doubles each time."""


class OwnPattern(Group):
    pattern: re.Pattern[str]
    """A regular expression."""
    strategy: Strategy = "redact"
    """What becomes of a match."""


class MaskingSettings(Group):
    """A strategy for each kind of text, or `false` to leave that kind alone."""

    secret: Strategy | Literal[False] = "redact"
    """Private keys, tokens and API keys. Each kind takes a strategy, or `false`."""
    password: Strategy | Literal[False] = "redact"
    """A value after `password is`, `密码：` and the like."""
    chinese_id: Strategy | Literal[False] = "redact"
    """Chinese identity numbers."""
    credit_card: Strategy | Literal[False] = "mask"
    """Card numbers."""
    url: Strategy | Literal[False] = False
    """Web addresses."""
    email: Strategy | Literal[False] = False
    """Email addresses."""
    phone: Strategy | Literal[False] = False
    """Chinese mobile numbers, and numbers that start with `+`."""
    ip: Strategy | Literal[False] = False
    """IP addresses."""
    mac_address: Strategy | Literal[False] = False
    """MAC addresses."""
    patterns: dict[PatternName, OwnPattern] = {}
    """Your own kinds."""
    except_in_documents: list[str] = ["password"]
    """Kinds that stay in passages: a handbook gives the guest Wi-Fi's password on purpose."""

    @model_validator(mode="after")
    def _exceptions_exist(self) -> Self:
        for name in self.except_in_documents:
            if name not in type(self).model_fields and name not in self.patterns:
                raise ValueError(f"except_in_documents names {name}, which nothing masks")
        return self


class GraderSettings(Group):
    model: ModelSettings | None = None
    """By default, the one that answers."""


class ExtraMiddleware(Group):
    use: str
    """`module:name` of a middleware, or of a class or function that makes one."""
    options: dict[str, Any] = {}
    """The arguments of that class or function."""


class MiddlewareSettings(Group):
    summary: Annotated[SummarySettings | None, Switch] = SummarySettings()
    """Summarises long conversations, unless `false`."""
    old_results: Annotated[OldResultSettings | None, Switch] = OldResultSettings()
    """Leaves old tool results out, unless `false`."""
    call_limits: CallLimits = CallLimits()
    retries: RetrySettings = RetrySettings()
    masking: MaskingSettings = MaskingSettings()
    plan: bool = False
    """The model keeps a to-do list, which shows as live progress."""
    grader: Annotated[GraderSettings | None, Switch] = None
    """With `true`, a model chooses among each search's passages, at one more call a search."""
    daily_tokens: int | None = Field(default=None, ge=1)
    """Each person's budget for a day. Past it, they get quotations."""
    extra: list[ExtraMiddleware] = []
    """Your own middleware."""
