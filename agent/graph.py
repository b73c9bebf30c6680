"""Assembles the `create_agent` graph."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    ToolCallLimitMiddleware,
    ToolErrorMiddleware,
    ToolRetryMiddleware,
)
from langchain_core.exceptions import ModelError, ModelTimeoutError
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph

from agent.masking.masker import Masker
from agent.middleware.answer_cache import AnswerCache
from agent.middleware.answer_check import AnswerCheck
from agent.middleware.call_limit import CallLimit
from agent.middleware.first_look import FirstLook
from agent.middleware.grader import Grader
from agent.middleware.history import OldResults, Summary
from agent.middleware.last_resort import LastResort
from agent.middleware.masking import Masking
from agent.middleware.own_words import OwnWords
from agent.middleware.plan import Plan
from agent.middleware.speaking import Speaking
from agent.middleware.staged_prompt import staged_prompt
from agent.middleware.tool_bounds import ToolBounds
from agent.middleware.tool_guard import ToolGuard, ToolOffer, pause_for_people
from agent.providers.models import Models
from agent.quoting import QuotingModel
from agent.tools.rule import ToolRule
from agent.turn import Turn
from config.errors import SetupError
from config.prompts import load_prompts
from config.texts import answers
from config.texts.agent import PLANNING
from config.workspace import Workspace

Graph = CompiledStateGraph[Any, Turn, Any, Any]
AnyMiddleware = AgentMiddleware[Any, Any, Any]


def build_graph(
    workspace: Workspace,
    models: Models | None,
    rules: Mapping[str, ToolRule],
    extra: Sequence[AnyMiddleware],
    saver: BaseCheckpointSaver[Any],
) -> Graph:
    """With no models, it quotes."""
    return create_agent(
        models.first if models else QuotingModel(collections=workspace.settings.collections),
        [rule.tool for rule in rules.values()],
        middleware=middleware_of(workspace, models, rules, extra),
        context_schema=Turn,
        checkpointer=saver,
    )


def middleware_of(
    workspace: Workspace,
    models: Models | None,
    rules: Mapping[str, ToolRule],
    extra: Sequence[AnyMiddleware],
) -> list[AnyMiddleware]:
    """Outermost first. Hooks after the model run in the reverse order."""
    settings, prompts = workspace.settings, load_prompts(workspace)
    chosen, masker = settings.middleware, Masker(settings.middleware.masking)
    retrying: dict[str, Any] = {
        "retry_on": _worth_retrying,
        "on_failure": "error",
        "initial_delay": chosen.retries.first_delay,
    }
    plan = Plan(prompts["plan"]) if models and chosen.plan else None
    if plan:
        rules = {**rules, **{tool.name: ToolRule(tool, PLANNING) for tool in plan.tools}}
    repeatable: list[Any] = [n for n, rule in rules.items() if rule.repeatable]
    stack: list[Any] = [
        models and chosen.summary and Summary(chosen.summary, models, prompts["summary"], masker),
        CallLimit(chosen.call_limits.model),
        chosen.old_results and OldResults(chosen.old_results),
        models and models.grader and Grader(models.grader, prompts["grade"], masker),
        models and AnswerCheck(),
        FirstLook(settings, prompts, for_a_model=models is not None),
        staged_prompt(prompts, settings.collections),
        settings.tools.confirm and OwnWords(settings.tools.confirm),
        pause_for_people(rules),
        ToolCallLimitMiddleware(run_limit=chosen.call_limits.tool),
        ToolGuard(rules),
        plan,
        models and AnswerCache(repr((models.settings, chosen, settings.tools))),
        LastResort(QuotingModel(collections=settings.collections, note=answers.MODEL_DOWN)),
        Masking(masker),
        ToolErrorMiddleware(lambda error, _: _failure(error)),
        ToolRetryMiddleware(max_retries=chosen.retries.tool, tools=repeatable, **retrying),
        models and models.fallbacks and ModelFallbackMiddleware(*models.fallbacks),
        ModelRetryMiddleware(max_retries=chosen.retries.model, **retrying),
        *extra,
        ToolOffer(rules, settings.tools.safe),
        ToolBounds(settings.tools),
        Speaking(),
    ]
    stack = list(filter(None, stack))
    [(name, count)] = Counter(middleware.name for middleware in stack).most_common(1)
    if count > 1:
        raise SetupError(f"middleware.extra: {name} is there already. Remove it, or subclass it.")
    return stack


def _worth_retrying(error: Exception) -> bool:
    """Someone has already waited out a timeout once."""
    if isinstance(error, ModelTimeoutError | TimeoutError):
        return False
    return error.is_retryable if isinstance(error, ModelError) else True


def _failure(error: Exception) -> str:
    """An error's own text may hold a key or an address."""
    if isinstance(error, TimeoutError):
        return "The tool took too long. It may still have taken effect."
    return f"The tool failed ({type(error).__name__})."
