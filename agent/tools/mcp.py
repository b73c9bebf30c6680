"""Tools from MCP servers."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastmcp import Client
from fastmcp.client.transports import ClientTransport, StdioTransport, StreamableHttpTransport
from langchain_core._api import suppress_langchain_beta_warning
from langchain_core.tools import BaseTool
from langgraph.runtime import get_runtime

from agent.turn import Turn
from config.errors import SetupError
from config.tools import McpServer
from config.workspace import Workspace

with suppress_langchain_beta_warning():
    from langchain.mcp import as_langchain_tool


ASKER_KEY = "askdesk/asker"


class _ClientForTheAsker(Client[Any]):
    """Says who asks in each call's `_meta`, which lies beside the arguments that a model writes."""

    is_told: Callable[[str], bool]

    async def call_tool(self, name: str, *args: Any, **options: Any) -> Any:
        if self.is_told(name) and (asker := get_runtime(Turn).context.asker):
            who = {"id": asker.id, "email": asker.email, "name": asker.name}
            options["meta"] = {**(options.get("meta") or {}), ASKER_KEY: who}
        return await super().call_tool(name, *args, **options)


class McpConnection:
    """Each call opens a session of its own, so a server may restart, and any task may close it."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.setting = f"tools.mcp.{name}"
        self._server = workspace.settings.tools.mcp[name]
        self._timeout = workspace.settings.tools.timeout
        transport = _transport(workspace, self._server, self.setting)
        self._client = _ClientForTheAsker(transport, log_handler=_ignore)
        confirmed = workspace.settings.tools.confirm
        self._client.is_told = lambda tool: self._server.identify or tool in confirmed

    async def list_tools(self) -> list[BaseTool]:
        try:
            async with asyncio.timeout(self._timeout), self._client as client:
                return [await as_langchain_tool(tool, client) for tool in await client.list_tools()]
        except Exception as error:
            await self.close()  # A program that hangs is started anew.
            fix = "Check its url and token_env." if self._server.url else "Try its command by hand."
            cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
            raise SetupError(
                f"{self.setting}: the server does not answer ({type(cause).__name__}), "
                f"so its tools are missing until it does. {fix}"
            ) from None

    async def close(self) -> None:
        await self._client.transport.close()


def _transport(workspace: Workspace, server: McpServer, setting: str) -> ClientTransport:
    if server.url:
        token = workspace.secret(server.token_env, setting) if server.token_env else None
        return StreamableHttpTransport(server.url, auth=token)
    program, *arguments = server.command
    env = {name: workspace.secret(name, setting) for name in server.env}
    return StdioTransport(program, arguments, env, str(workspace.root), log_file=Path(os.devnull))


async def _ignore(message: object) -> None:
    """A server's log, like its stderr, may quote the arguments of a call."""
