"""Answers a repeated first question without a model call."""

from hashlib import sha256

from langchain.agents.middleware import ModelResponse
from langchain_core.messages import AIMessage

from agent.middleware.base import CallModel, Middleware, Request, Response, turn_of

KEY_VERSION = 2
"""Answers under earlier keys may be unfinished, so they are never found."""


class AnswerCache(Middleware):
    """The key is all that the model would read, so a changed passage or prompt is a miss."""

    def __init__(self, settings: str) -> None:
        self.settings = settings

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        turn = turn_of(request)
        turn.state.cache_key = None
        own_material = turn.state.label.sensitive or turn.background or turn.attached or turn.images
        if own_material or len(request.messages) > 1 or not turn.evidence.passages:
            return await handler(request)
        asked = " ".join(request.messages[0].text.split()).casefold().rstrip("?？.。! ")
        seen = (
            KEY_VERSION,
            self.settings,
            turn.platform,
            request.system_prompt,
            turn.clearance.outsider,
            asked,
            turn.evidence.passages,
        )
        key = sha256(repr(seen).encode(errors="replace")).hexdigest()
        if (written := await turn.host.recall(key)) is not None:
            turn.state.cache_key, turn.state.trace.outcome = key, "cached"
            return ModelResponse([AIMessage(written)])
        response = await handler(request)
        # What a fallback wrote must not outlast the outage.
        second_best = turn.state.notes or turn.state.trace.model_failed
        if not second_best and not getattr(response.result[-1], "tool_calls", None):
            turn.state.cache_key = key
        return response
