"""Middleware that the settings name by import path."""

import inspect
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel

from agent.company_code import import_named
from config.errors import SetupError
from config.middleware import ExtraMiddleware
from config.workspace import Workspace

# The options with which LangChain's file search and shell are given a folder.
FOLDERS = ("root_path", "workspace_root")


def load_extra(
    workspace: Workspace, entry: ExtraMiddleware, model: BaseChatModel | None
) -> AgentMiddleware[Any, Any, Any]:
    setting = f"middleware.extra: {entry.use}"
    made = import_named(workspace, entry.use, "middleware.extra")
    options = dict(entry.options)
    for name in options.keys() & FOLDERS:
        options[name] = _open_folder(workspace, str(options[name]), f"{setting}: {name}")
    if callable(made):
        if "model" in inspect.signature(made).parameters and "model" not in options:
            if model is None:
                raise SetupError(f"{setting} needs a model. Set one under model.")
            options["model"] = model
        try:
            made = made(**options)
        except Exception as error:
            raise SetupError(f"{setting} cannot be made ({error}). Check its options.") from None
    if not isinstance(made, AgentMiddleware):
        raise SetupError(f"{setting} is no middleware. Name a subclass of AgentMiddleware.")
    for hook in ("wrap_model_call", "wrap_tool_call"):
        if _defines(made, hook) and not _defines(made, f"a{hook}"):
            raise SetupError(f"{setting}: the agent is asynchronous, so define a{hook} too.")
    return made


def _defines(middleware: AgentMiddleware[Any, Any, Any], hook: str) -> bool:
    return getattr(type(middleware), hook) is not getattr(AgentMiddleware, hook)


def _open_folder(workspace: Workspace, written: str, setting: str) -> str:
    """Such tools know nothing of who may read what."""
    folder = workspace.path(written)
    restricted = [
        workspace.path(source)
        for collection in workspace.settings.collections.values()
        if collection.restricted
        for source in collection.sources
        if "://" not in source
    ]
    for closed in (*workspace.never_indexed, *restricted):
        if closed.is_relative_to(folder) or folder.is_relative_to(closed):
            raise SetupError(f"{setting} would expose {closed}. Choose a folder apart from it.")
    return str(folder)
