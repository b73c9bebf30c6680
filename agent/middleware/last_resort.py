"""Quotes when no model answers in time."""

import asyncio
import logging

from langchain.agents.middleware import ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langgraph.errors import GraphBubbleUp

from agent.middleware.base import CallModel, Middleware, Request, Response, turn_of
from agent.providers.failures import CutShort
from config.texts.agent import CUT_SHORT

log = logging.getLogger(__name__)


class LastResort(Middleware):
    """Unlike a fallback, it skips the middleware within, which may itself need a provider."""

    def __init__(self, quoting: BaseChatModel) -> None:
        self.quoting = quoting

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        turn = turn_of(request)
        try:
            async with asyncio.timeout_at(turn.state.deadline):
                return await handler(request)
        except GraphBubbleUp:
            raise
        except Exception as error:
            # What an approver released is sent once, so half an answer would lose the rest.
            if isinstance(error, CutShort) and error.written and not turn.evidence.just_released:
                turn.state.notes.append(CUT_SHORT)
                turn.state.trace.outcome = "cut"
                return ModelResponse([AIMessage(f"{error.written} …")])
            if not turn.state.trace.model_failed:
                log.warning("Middleware around the model failed: %s", type(error).__name__)
            return ModelResponse([await self.quoting.ainvoke(request.messages)])
