"""Builds the graphs that the settings ask for: one for each choice of model."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Self

from langchain_core.tools import BaseTool

from agent.checkpoints.store import Checkpoints
from agent.event_loop import cancel
from agent.graph import AnyMiddleware, Graph, build_graph
from agent.middleware.extra import load_extra
from agent.providers.models import Models, open_models
from agent.tools.servers import ToolServers
from agent.tools.toolbox import built_in_rules, gather_rules, python_tools
from config.base import Platform
from config.errors import SetupError
from config.models import ModelChoice
from config.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass
class ModelGraph:
    models: Models | None
    extra: list[AnyMiddleware]
    graph: Graph = field(init=False)


class Graphs:
    """Whole graphs, so that not even a summary reaches another platform's provider."""

    def __init__(
        self, workspace: Workspace, checkpoints: Checkpoints, servers: ToolServers
    ) -> None:
        self._workspace, self._checkpoints, self._servers = workspace, checkpoints, servers
        self._python_tools: list[BaseTool] = []
        self._mistakes: list[str] = []
        self._building = asyncio.Lock()
        self.setups: dict[Platform | None, ModelGraph] = {}
        self.quoting: Graph | None = None
        """For people who have spent their budget."""

    @classmethod
    @asynccontextmanager
    async def open(cls, workspace: Workspace, checkpoints: Checkpoints) -> AsyncIterator[Self]:
        async with AsyncExitStack() as stack:
            servers = await stack.enter_async_context(ToolServers.open(workspace))
            graphs = cls(workspace, checkpoints, servers)
            await graphs._set_up(stack)
            stack.push_async_callback(cancel, asyncio.create_task(graphs._follow_servers()))
            yield graphs

    def on(self, platform: Platform | None) -> ModelGraph:
        return self.setups.get(platform, self.setups[None])

    async def tool_problems(self) -> list[str]:
        """Why tools are missing, once each server has answered or failed to."""
        await self._servers.all_tried()
        await self._build()
        return [*self._servers.outages.values(), *self._mistakes]

    async def _set_up(self, resources: AsyncExitStack) -> None:
        workspace, settings = self._workspace, self._workspace.settings
        # In threads, since the company's own code may be slow to import.
        self._python_tools = await asyncio.to_thread(python_tools, workspace)
        self.setups[None] = await self._setup_for(settings.model, "model", resources)
        for platform, choice in settings.platform_models.items():
            setting = f"platform_models.{platform}"
            self.setups[platform] = await self._setup_for(choice, setting, resources)
        await self._build()
        if self._mistakes:
            raise SetupError(self._mistakes[0])
        if settings.middleware.daily_tokens:
            rules = {rule.tool.name: rule for rule in built_in_rules(workspace)}
            saver = self._checkpoints.saver
            self.quoting = await asyncio.to_thread(build_graph, workspace, None, rules, (), saver)

    async def _setup_for(
        self, choice: ModelChoice | None, setting: str, resources: AsyncExitStack
    ) -> ModelGraph:
        workspace = self._workspace
        models = await open_models(workspace, choice, setting, resources) if choice else None
        extra = [
            await asyncio.to_thread(load_extra, workspace, entry, models.first if models else None)
            for entry in workspace.settings.middleware.extra
        ]
        return ModelGraph(models, extra)

    async def _follow_servers(self) -> None:
        while await self._servers.changed.wait():
            try:
                await self._build()
            except Exception as error:
                log.error("A server's tools cannot be added: %s", type(error).__name__)
            for mistake in self._mistakes:
                log.error("%s", mistake)

    async def _build(self) -> None:
        """With the tools that there are now. A running turn keeps the graph that it began with."""
        async with self._building:
            self._servers.changed.clear()
            listed = dict(self._servers.listed)
            for setup in self.setups.values():
                added = [tool for extra in setup.extra for tool in getattr(extra, "tools", ())]
                rules, self._mistakes = await asyncio.to_thread(
                    gather_rules, self._workspace, [*self._python_tools, *added], listed
                )
                setup.graph = await asyncio.to_thread(
                    build_graph,
                    self._workspace,
                    setup.models,
                    rules,
                    setup.extra,
                    self._checkpoints.saver,
                )
