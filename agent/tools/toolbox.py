"""Gathers the tools that the settings ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from langchain_core.tools import BaseTool, tool

from agent.company_code import import_named
from agent.tools import ask_a_person, search, usage_report
from agent.tools.asker import asker_rules
from agent.tools.documents import DOCUMENT_TOOLS, document_rules
from agent.tools.rule import ToolRule
from agent.tools.weather import weather_rule
from agent.tools.web_search import web_search_rule
from config.errors import SetupError
from config.workspace import Workspace


def built_in_rules(workspace: Workspace) -> list[ToolRule]:
    """Of the tools that send nothing outside."""
    settings = workspace.settings
    return [
        *search.RULES,
        *usage_report.RULES,
        *ask_a_person.RULES,
        *asker_rules(settings.timezone),
        *document_rules(settings),
    ]


def python_tools(workspace: Workspace) -> list[BaseTool]:
    return [_python_tool(workspace, path) for path in workspace.settings.tools.python]


def gather_rules(
    workspace: Workspace, own: Sequence[BaseTool], listed: Mapping[str, Sequence[BaseTool]]
) -> tuple[dict[str, ToolRule], list[str]]:
    """The tools' rules, and the mistakes in the settings. A tool with a mistake gets no rule.

    `own` come from Python and middleware, and `listed` from the MCP servers that have answered.
    """
    settings, gated = workspace.settings.tools, workspace.settings.approvals.tools
    rules = {r.tool.name: r for r in (*built_in_rules(workspace), *_service_rules(workspace))}
    tools, mistakes = list(own), []
    for server, offered in listed.items():
        names, only = [one.name for one in offered], settings.mcp[server].only
        tools += [one for one in offered if only is None or one.name in only]
        mistakes += [
            f"tools.mcp.{server}.only names {name}; choose from {', '.join(names)}."
            for name in only or ()
            if name not in names
        ]
    for one in tools:
        if one.name in rules:
            mistakes.append(
                f"tools: two tools are called {one.name}. "
                "Rename one, or leave it out with its MCP server's `only`."
            )
        elif one.name in settings.confirm and one.name in (*settings.safe, *gated):
            other = "tools.safe" if one.name in settings.safe else "approvals.tools"
            mistakes.append(f"tools.confirm: {one.name} is in {other} too. Keep one of the two.")
        elif one.name not in (*settings.safe, *settings.confirm, *gated):
            mistakes.append(
                f"The tool {one.name} needs approval but has no approvers. Name them in "
                f"approvals.tools.{one.name}.approvers, or list the tool in tools.confirm if the "
                "asker decides, or in tools.safe if it changes nothing."
            )
        else:
            rules[one.name] = ToolRule(
                one,
                confirmed=one.name in settings.confirm,
                outbound=True,
                side_effects=one.name not in settings.safe,
            )
    # A passage's number means nothing to an approver, nor in the run that goes on afterwards.
    gateable = sorted(
        name
        for name, rule in rules.items()
        if not rule.handed_over and name not in (*DOCUMENT_TOOLS, ask_a_person.ASK_A_PERSON)
    )
    awaited = [server for name, server in settings.mcp.items() if name not in listed]

    def may_yet_come(name: str) -> bool:
        return name not in rules and any(s.only is None or name in s.only for s in awaited)

    ours = sorted(one.name for one in tools)
    mistakes += [
        f"tools.confirm names {name}, which is none of your own tools: {', '.join(ours) or '-'}."
        for name in settings.confirm
        if name not in ours and not may_yet_come(name)
    ]
    for name in gated:
        if name in gateable:
            rules[name] = replace(rules[name], gated=True)
        elif not may_yet_come(name):
            mistakes.append(
                f"approvals.tools.{name}: name one of these tools: {', '.join(gateable)}."
            )
    return rules, mistakes


def _service_rules(workspace: Workspace) -> list[ToolRule]:
    settings, rules = workspace.settings.tools, []
    if settings.weather:
        rules.append(weather_rule(settings.weather, workspace.secrets.get("OPEN_METEO_API_KEY")))
    if settings.web_search:
        key = workspace.secret("TAVILY_API_KEY", "tools.web_search")
        rules.append(web_search_rule(settings.web_search, key))
    return rules


def _python_tool(workspace: Workspace, path: str) -> BaseTool:
    found = import_named(workspace, path, "tools.python")
    if isinstance(found, BaseTool):
        return found
    if not (callable(found) and found.__doc__):
        raise SetupError(f"tools.python: {path} must be a tool, or a function with a docstring.")
    made: BaseTool = tool(found)
    return made
