"""The model's two ways into the documents."""

from collections.abc import Sequence
from typing import Any

from langchain.tools import ToolRuntime, tool

from agent.clearance import Label
from agent.tools.rule import ToolRule
from agent.turn import Turn
from config.texts import answers

SEARCH_KNOWLEDGE = "search_knowledge"
SEARCH_RESTRICTED = "search_restricted"
MOST_SEARCHES = 3
STUB = "The passages are no longer shown. Search again if you need them."


@tool
async def search_knowledge(query: str, runtime: ToolRuntime[Any]) -> str:
    """Search the company's documents again, with a query that stands alone."""
    return await _search(query, runtime.context.clearance.searchable, runtime)


@tool
async def search_restricted(collection: str, query: str, runtime: ToolRuntime[Any]) -> str:
    """Search one restricted collection. Unless the person may read it, an approver is asked."""
    turn: Turn = runtime.context
    if turn.state.permit and turn.state.permit.passages is not None:
        turn.state.label |= Label(released=frozenset({collection}))
        passages, turn.state.permit = turn.state.permit.passages, None
        turn.evidence.just_released = passages
        return show(turn.evidence.add(passages, released=True), runtime)
    if collection not in turn.clearance.searchable:
        return "There is no such restricted collection."
    return await _search(query, frozenset({collection}), runtime)


async def _search(query: str, collections: frozenset[str], runtime: ToolRuntime[Any]) -> str:
    turn: Turn = runtime.context
    if turn.state.searches >= MOST_SEARCHES:
        return "No more searches are possible."
    turn.state.searches += 1
    return show(await turn.search(query, collections), runtime)


def show(results: str, runtime: ToolRuntime[Any], remarks: Sequence[str] = ()) -> str:
    """Show the model these passages for this turn, and return what the conversation keeps."""
    by_call, call = runtime.context.evidence.by_call, runtime.tool_call_id or ""
    runtime.context.evidence.remarks += remarks
    # Some servers give every call the same id.
    by_call[call] = "\n".join(filter(None, (by_call.get(call), results, *remarks)))
    return STUB


RULES = [
    ToolRule(
        search_knowledge,
        answers.SEARCHING,
        available=lambda turn: turn.state.searches < MOST_SEARCHES,
    ),
    ToolRule(
        search_restricted,
        answers.SEARCHING,
        available=lambda turn: (
            turn.may_ask and bool(turn.clearance.requestable | turn.clearance.restricted)
        ),
        handed_over=lambda turn, args: (
            str(args.get("collection")) in turn.clearance.requestable
            and isinstance(args.get("query"), str)
        ),
    ),
]
