"""Keeps restricted and personal text out of a tool that the asker confirms."""

from collections.abc import Collection, Sequence

from langchain_core.messages import AnyMessage, HumanMessage
from langchain_core.tools import BaseTool

from agent.middleware.base import CallModel, Middleware, Request, Response, turn_of

MOST_MESSAGES = 4


class OwnWords(Middleware):
    """A model that has seen a secret could put it into any argument, in any disguise.

    So its call is thrown away, and written again by one that sees only what the asker wrote.
    """

    def __init__(self, confirmed: Collection[str]) -> None:
        self._confirmed = confirmed

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        response = await handler(request)
        calls = getattr(response.result[-1], "tool_calls", ())
        wanted = {call["name"] for call in calls if call["name"] in self._confirmed}
        if not wanted or not turn_of(request).state.label.sensitive:
            return response
        said = HumanMessage("\n\n".join(_written(request.state["messages"])[-MOST_MESSAGES:]))
        tools = [t for t in request.tools if isinstance(t, BaseTool) and t.name in wanted]
        return await handler(request.override(messages=[said], tools=[*tools]))


def _written(messages: Sequence[AnyMessage]) -> list[str]:
    """A summary is a human message too, but the model wrote it."""
    return [
        message.text.rpartition("</thread>")[2].strip()
        for message in messages
        if isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs
    ]
