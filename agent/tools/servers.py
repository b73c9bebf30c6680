"""Lists the MCP servers' tools in the background, so that none can hold up a start or a reload."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib import import_module
from typing import Self

from langchain_core.tools import BaseTool

from agent.event_loop import cancel
from config.errors import SetupError
from config.workspace import Workspace

log = logging.getLogger(__name__)

GRACE_SECONDS = 3.0
"""For healthy servers to answer, so that a mistake in their tools' rules can stop the start."""
LONGEST_PAUSE = 15


class ToolServers:
    def __init__(self, workspace: Workspace) -> None:
        self._tried = {name: asyncio.Event() for name in workspace.settings.tools.mcp}
        self.listed: dict[str, list[BaseTool]] = {}
        """By server, in the order in which they answered."""
        self.outages: dict[str, str] = {}
        self.changed = asyncio.Event()

    @classmethod
    @asynccontextmanager
    async def open(cls, workspace: Workspace) -> AsyncIterator[Self]:
        servers = cls(workspace)
        async with AsyncExitStack() as stack:
            for name in workspace.settings.tools.mcp:
                # Importing it takes a second.
                mcp = await asyncio.to_thread(import_module, "agent.tools.mcp")
                connection = mcp.McpConnection(workspace, name)
                stack.push_async_callback(connection.close)
                listing = asyncio.create_task(servers._list(name, connection.list_tools))
                stack.push_async_callback(cancel, listing)
            with suppress(TimeoutError):
                await asyncio.wait_for(servers.all_tried(), GRACE_SECONDS)
            for name in servers._tried.keys() - {*servers.listed, *servers.outages}:
                log.warning("tools.mcp.%s: no answer yet, so its tools are missing for now", name)
            yield servers

    async def all_tried(self) -> None:
        for tried in self._tried.values():
            await tried.wait()

    async def _list(self, name: str, list_tools: Callable[[], Awaitable[list[BaseTool]]]) -> None:
        pause = 0.5
        while name not in self.listed:
            try:
                self.listed[name] = await list_tools()
            except SetupError as error:
                if name not in self.outages:
                    log.warning("%s", error)
                self.outages[name] = str(error)
                self._tried[name].set()
                await asyncio.sleep(pause := min(pause * 2, LONGEST_PAUSE))
        log.info("tools.mcp.%s: the server has listed its tools", name)
        self.outages.pop(name, None)
        self._tried[name].set()
        self.changed.set()
