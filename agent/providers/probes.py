"""Tries the tools and each model the way a turn uses them, for `askdesk doctor`."""

from collections.abc import AsyncIterator, Iterator

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolCall
from langchain_core.tools import tool

from agent.agent import Agent
from agent.checkpoints.store import Checkpoints
from agent.providers import failures
from agent.providers.models import key_variable, open_model
from agent.providers.supervised import was_seen_opening_think
from config.models import ModelSettings
from config.settings import Settings
from config.workspace import Workspace

Finding = tuple[str, str]
"""A subject, and what is wrong with it, if anything."""

ADVICE: dict[type[Exception], str] = {
    failures.NoTextInTime: "It wrote no text in time. Raise {setting}.timeout.",
    failures.EndlessReply: "Its reply did not end. Set {setting}.max_tokens.",
    failures.CutShort: "Its reply ran out of tokens. Raise {setting}.max_tokens.",
    failures.FilteredReply: "The provider filtered a harmless reply. Check its content filter.",
    failures.UnfinishedReply: "Its server did not say that the reply was complete. Update it.",
    failures.EmptyReply: "Its reply was empty. Check the server's chat template.",
    failures.MalformedToolCall: "Its tool call was not JSON. Check the server's tool parser.",
}


@tool
def door_code() -> str:
    """Look up today's door code."""
    return "4711"


async def check_agent(workspace: Workspace) -> AsyncIterator[Finding]:
    async with Checkpoints.open(None) as checkpoints, Agent.open(workspace, checkpoints) as agent:
        for problem in await agent.tool_problems() or [""]:
            yield "Prompts and tools", problem
    if not workspace.settings.model:
        yield "Model: none is set, so answers are quotations", ""
    for setting, model in _answering_models(workspace.settings):
        yield await _check_model(workspace, model, setting)


def _answering_models(settings: Settings) -> Iterator[tuple[str, ModelSettings]]:
    """Each with its place in askdesk.yaml."""
    choices = {f"platform_models.{name}": one for name, one in settings.platform_models.items()}
    for setting, choice in {"model": settings.model, **choices}.items():
        if choice:
            yield setting, choice
            for index, fallback in enumerate(choice.fallbacks):
                yield f"{setting}.fallbacks.{index}", fallback


async def _check_model(workspace: Workspace, settings: ModelSettings, setting: str) -> Finding:
    subject = f"Model {settings.name}"
    try:
        async with open_model(workspace, settings, setting) as model:
            called = await _tool_round_trip(model)
    except Exception as error:
        if advice := ADVICE.get(type(error)):
            return subject, advice.format(setting=setting)
        fix = f"Check {setting}.name, {setting}.base_url and {key_variable(settings)}."
        return subject, f"{str(error)[:300]} {fix}"
    if was_seen_opening_think(settings) and not settings.opens_think:
        return subject, f"Its template opens <think> itself. Set {setting}.opens_think: true."
    unwilling = "it called no tool when told to, so it may never search again or ask for access"
    return subject if called else f"{subject}: {unwilling}", ""


async def _tool_round_trip(model: BaseChatModel) -> bool:
    """Whether the model made the call itself. As in a turn, the system prompt changes midway."""
    with_tool, question = model.bind_tools([door_code]), HumanMessage("What is today's door code?")
    reply = await with_tool.ainvoke([SystemMessage("Call door_code now."), question])
    if not (called := bool(reply.tool_calls)):
        reply = AIMessage("", tool_calls=[ToolCall(name=door_code.name, args={}, id="call_1")])
    results = [await door_code.ainvoke(call) for call in reply.tool_calls]
    await with_tool.ainvoke([SystemMessage("Answer from the result."), question, reply, *results])
    return called
