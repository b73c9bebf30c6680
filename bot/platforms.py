"""Builds the adapter of each platform whose credentials are set."""

from pkgutil import resolve_name

from bot.chat.protocol import Chat
from config.base import platform_settings
from config.workspace import Workspace


def configured_chats(workspace: Workspace) -> list[Chat]:
    """One credential is enough to ask for a platform, so that a missing one is named."""
    return [
        resolve_name(f"bot.{name}.chat:{name.title()}Chat")(workspace)
        for name, platform in platform_settings().items()
        if workspace.secrets.keys() & {*platform.needed_secrets, *platform.other_secrets}
    ]
