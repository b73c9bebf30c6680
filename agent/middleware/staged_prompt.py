"""The system prompt. Its start never changes, so that providers can cache it.

The rest speaks only of what this call holds, since a small model imitates what it is told about.
"""

from collections.abc import Mapping

from langchain.agents.middleware import dynamic_prompt
from langchain_core.messages import HumanMessage

from agent.middleware.base import Middleware, Request, turn_of
from agent.phrases.report_requests import month_requested
from agent.tools.search import MOST_SEARCHES
from agent.tools.usage_report import may_report
from config.collections import Collection


def staged_prompt(prompts: Mapping[str, str], collections: Mapping[str, Collection]) -> Middleware:
    async def staged_prompt(request: Request) -> str:
        turn = turn_of(request)
        passages = turn.evidence.passages
        parts = [prompts["system"]]
        if turn.may_ask and (
            names := sorted(turn.clearance.requestable | turn.clearance.restricted)
        ):
            listing = (f"- {name}: {collections[name].description}" for name in names)
            parts.append("\n".join([prompts["restricted"], *listing]))
        present = {
            "private": turn.state.label.sensitive,
            "thread": any("</thread>" in message.text for message in request.messages),
            "excerpts": any(p.partial for p in passages) and not turn.clearance.outsider,
            "older_version": any(passage.superseded for passage in passages),
        }
        parts += [prompts[name] for name, is_there in present.items() if is_there]
        return "\n\n".join([*parts, turn.evidence.situation, prompts[_stage(request)]])

    return dynamic_prompt(staged_prompt)


def _stage(request: Request) -> str:
    turn = turn_of(request)
    if turn.reports and turn.reports.briefing:
        return "report"
    if isinstance(request.messages[-1], HumanMessage):
        if may_report(turn) and month_requested(turn.question) is not None:
            return "report_request"
        return "small_talk" if turn.is_small_talk else "first_look"
    return "judge" if turn.state.searches < MOST_SEARCHES else "answer_now"
