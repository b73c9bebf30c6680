"""Keeps a long conversation within the model's reach."""

import asyncio
import logging
from collections.abc import Iterable
from typing import Any

from langchain.agents.middleware import AgentState, ClearToolUsesEdit, SummarizationMiddleware
from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage, get_buffer_string
from langgraph.runtime import Runtime

from agent.answering.answer import without_reasoning
from agent.event_loop import in_thread_if_long
from agent.masking.masker import Masker
from agent.middleware.base import CallModel, Middleware, Request, Response
from agent.providers.models import Models
from agent.turn import Turn
from config.middleware import OldResultSettings, SummarySettings

log = logging.getLogger(__name__)


def count_tokens(messages: Iterable[Any]) -> int:
    """Roughly. By bytes, since four characters a token would count Chinese at a third."""
    texts = (f"{m.text}{getattr(m, 'tool_calls', '')}" for m in messages)
    return sum(len(text.encode(errors="replace")) // 4 + 3 for text in texts)


class Summary(Middleware):
    """LangChain's summarising, but only as a turn begins, so that it never takes the question."""

    def __init__(
        self, settings: SummarySettings, models: Models, prompt: str, masker: Masker
    ) -> None:
        writer = models.first.with_fallbacks(models.fallbacks)

        async def summarize(messages: list[AnyMessage]) -> str:
            said = get_buffer_string(messages)
            conversation = await in_thread_if_long(len(said), lambda: masker.mask_documents(said))
            reply = await writer.ainvoke([SystemMessage(prompt), HumanMessage(conversation)])
            return without_reasoning(reply.text).strip()

        self._summarizing: SummarizationMiddleware[Any, Turn] = SummarizationMiddleware(
            models.first,
            summarizer=summarize,
            trigger=("tokens", settings.after_tokens),
            keep=("tokens", settings.keep_tokens),
            token_counter=count_tokens,
            trim_tokens_to_summarize=None,
        )

    async def abefore_agent(
        self, state: AgentState[Any], runtime: Runtime[Turn]
    ) -> dict[str, Any] | None:
        try:
            async with asyncio.timeout_at(runtime.context.state.deadline):
                return await self._summarizing.abefore_model(state, runtime)
        except Exception as error:
            log.info("The conversation stays whole for want of a summary: %s", type(error).__name__)
            return None


class OldResults(Middleware):
    """LangChain's clearing of tool results, but never of those that this turn still needs."""

    def __init__(self, settings: OldResultSettings) -> None:
        self._edit = ClearToolUsesEdit(trigger=settings.after_tokens, keep=settings.keep)

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        messages = request.messages
        asked = max(i for i, message in enumerate(messages) if isinstance(message, HumanMessage))
        earlier = messages[:asked]
        self._edit.apply(earlier, count_tokens=count_tokens)
        return await handler(request.override(messages=[*earlier, *messages[asked:]]))
