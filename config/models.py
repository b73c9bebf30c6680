"""Settings of a chat model."""

from typing import Any

from pydantic import Field, field_validator

from config.base import Address, Group

# The request fields with which providers switch on tools of their own.
_PROVIDER_TOOLS = (
    "tools",
    "enable_search",
    "web_search_options",
    "search_parameters",
    "mcp_servers",
    "plugins",
)


class ModelSettings(Group):
    name: str = Field(min_length=1)
    """`provider:model`, as `init_chat_model` takes it, or `tongyi:model`."""
    base_url: Address | None = None
    """Its address, if that is not the provider's."""
    api_key_env: str | None = None
    """The variable that holds its key. By default, the provider's usual one."""
    proxy: Address | None = None
    """An HTTP proxy, for `openai:` and `anthropic:` models."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    """By default, the provider's."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The longest reply. By default, the provider's."""
    timeout: float = Field(default=60, gt=0)
    """Seconds until the first text, and between texts. A whole reply may take five times that."""
    opens_think: bool = False
    """Its chat template writes `<think>`. Otherwise that is learnt from its first reply."""
    images: bool | None = None
    """Whether it takes images. By default, what LangChain knows about it."""
    extra_body: dict[str, Any] = {}
    """Further request fields. Those that switch on a provider's own tools are refused."""

    @field_validator("extra_body")
    @classmethod
    def _no_provider_tools(cls, body: dict[str, Any]) -> dict[str, Any]:
        for name in _PROVIDER_TOOLS:
            if body.get(name) not in (None, False):
                raise ValueError(
                    f"{name} would let the provider send restricted text onward; "
                    "remove it, and use tools.web_search or tools.mcp"
                )
        return body


class ModelChoice(ModelSettings):
    fallbacks: list[ModelSettings] = []
    """Tried in order when this model fails."""
