"""Checks the model's answer once it is whole, so that the first text waits for nothing."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import AIMessage, AnyMessage

from agent.answering.answer import without_reasoning
from agent.checking.check import checked
from agent.markdown.citations import without_citations
from agent.markdown.links import as_markdown
from agent.middleware.base import CallModel, Middleware, Request, Response, turn_of
from config.texts import COMMA
from config.texts.agent import UNVERIFIED, UNVERIFIED_LEAD

MOST_NAMED = 5


class AnswerCheck(Middleware):
    """Goes outside `FirstLook`, where the messages hold no passages."""

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        turn, response = turn_of(request), await handler(request)
        reply = response.result[-1]
        if getattr(reply, "tool_calls", None) or turn.state.quoted or turn.is_small_talk:
            return response
        besides = "\n".join(
            [*_trusted(request.messages), turn.evidence.situation, *turn.evidence.remarks]
        )
        text, unverified = await asyncio.to_thread(
            checked,
            without_reasoning(reply.text),
            turn.evidence.passages,
            besides,
            turn.evidence.computed,
        )
        if unverified and not turn.images:  # What a picture holds cannot be known here.
            named = [*unverified[:MOST_NAMED], *["…"] * (len(unverified) > MOST_NAMED)]
            figures = as_markdown(COMMA(turn.language).join(named))
            text += f"\n\n{UNVERIFIED(turn.language, figures=figures)}"
            turn.state.cache_key = None
        return replace(
            response, result=[*response.result[:-1], reply.model_copy(update={"content": text})]
        )


def _trusted(messages: Sequence[AnyMessage]) -> list[str]:
    """An earlier answer has passed this check, unless it says otherwise."""
    marks = (UNVERIFIED_LEAD.en, UNVERIFIED_LEAD.zh)
    return [
        without_citations(message.text)
        for message in messages
        if not (isinstance(message, AIMessage) and any(mark in message.text for mark in marks))
    ]
