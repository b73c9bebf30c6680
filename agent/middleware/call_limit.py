"""Ends a turn that goes round in circles."""

from langchain.agents.middleware import ModelResponse
from langchain_core.messages import AIMessage

from agent.middleware.base import CallModel, Middleware, Request, Response, turn_of
from config.texts import answers


class CallLimit(Middleware):
    """`ModelCallLimitMiddleware` would add two nodes to each call, and answers only in English."""

    def __init__(self, most: int) -> None:
        self.most = most

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        turn = turn_of(request)
        turn.state.model_calls += 1
        if turn.state.model_calls <= self.most:
            return await handler(request)
        turn.state.trace.outcome = "stopped"
        return ModelResponse([AIMessage(answers.TOO_MANY_STEPS(turn.language))])
