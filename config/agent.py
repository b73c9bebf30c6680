"""Settings of the agent."""

from config.base import Group, Platform
from config.middleware import MiddlewareSettings
from config.models import ModelChoice
from config.tools import ToolSettings


class AgentSettings(Group):
    name: str = "Askdesk"
    """What the bot calls itself."""
    model: ModelChoice | None = None
    """The model that writes answers. Without one, answers are quotations."""
    platform_models: dict[Platform, ModelChoice] = {}
    """For a platform, a model and fallbacks in place of `model`."""
    tools: ToolSettings = ToolSettings()
    middleware: MiddlewareSettings = MiddlewareSettings()
