"""Decides which tools a turn has, whatever the model asks for."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from langchain.agents.middleware import HumanInTheLoopMiddleware, InterruptOnConfig, ToolCallRequest
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool

from agent.checkpoints.paused import unanswered_calls
from agent.markdown.links import urls_in
from agent.middleware.base import (
    CallModel,
    CallTool,
    Middleware,
    Request,
    Response,
    ToolResult,
    turn_of,
)
from agent.tools.rule import ToolRule
from agent.tracing.trace import OK, Step
from agent.turn import Turn


class ToolOffer(Middleware):
    """Hides the tools that a turn may not use. Goes inside whatever could add one."""

    def __init__(self, rules: Mapping[str, ToolRule], safe: Collection[str]) -> None:
        self.rules = rules
        self.safe = safe

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        turn = turn_of(request)
        tools = [tool for tool in request.tools if self._offered(tool, turn)]
        return await handler(request.override(tools=tools))

    def _offered(self, tool: BaseTool | dict[str, Any], turn: Turn) -> bool:
        if isinstance(tool, BaseTool):
            return tool.name in self.rules and self.rules[tool.name].offered(turn)
        # The provider runs this one itself, so nothing here could hold a call for approval.
        closed = turn.state.label.sensitive or turn.clearance.outsider
        return not closed and tool.get("name", tool.get("type")) in self.safe


class ToolGuard(Middleware):
    """Refuses a call that the turn may not make, and puts each call into the trace."""

    def __init__(self, rules: Mapping[str, ToolRule]) -> None:
        self.rules = rules

    async def awrap_tool_call(self, request: ToolCallRequest, handler: CallTool) -> ToolResult:
        turn, call = turn_of(request), request.tool_call
        rule = self.rules.get(call["name"])
        # A name that the model made up could say anything.
        step = turn.state.trace.begin(Step("tool", call["name"] if rule else "(unknown)"))
        if rule and turn.state.permit and _is_permitted(request):
            turn.state.permit.used = True
        elif not rule or not rule.offered(turn) or rule.pauses(turn, call["args"]):
            turn.state.trace.end(step, "refused")
            refusal = "This tool is not available now. Answer without it."
            return ToolMessage(refusal, tool_call_id=call["id"], name=call["name"], status="error")
        if not rule.handed_over:
            step.asked = json.dumps(call["args"], ensure_ascii=False)
        turn.state.draft.doing(rule.activity(turn.language, tool=call["name"]))
        if rule.side_effects:
            await turn.host.acting(call["name"])
        outcome = "cancelled"
        try:
            result = await handler(request)
            outcome = "failed" if getattr(result, "status", "") == "error" else OK
        finally:
            turn.state.trace.end(step, outcome)
        if isinstance(result, ToolMessage) and outcome == OK:
            # A tool that echoes its arguments does not make the model's own URL a source.
            turn.evidence.urls |= urls_in(result.text) - urls_in(str(call["args"]))
        return result


def pause_for_people(rules: Mapping[str, ToolRule]) -> Middleware:
    """Interrupts the run at each call that needs an approver, the asker's click or their DM."""

    def must_pause(request: ToolCallRequest) -> bool:
        turn, call = turn_of(request), request.tool_call
        rule = rules[call["name"]]
        return (
            call in unanswered_calls(request.state["messages"])
            and (rule.offered(turn) or _is_permitted(request))
            and rule.pauses(turn, call["args"])
        )

    review = InterruptOnConfig(allowed_decisions=["approve"], description="", when=must_pause)
    return HumanInTheLoopMiddleware(
        {name: review for name, rule in rules.items() if rule.may_pause}
    )


def _is_permitted(request: ToolCallRequest) -> bool:
    permit, call = turn_of(request).state.permit, request.tool_call
    return bool(
        permit and not permit.used and (permit.tool, permit.args) == (call["name"], call["args"])
    )
