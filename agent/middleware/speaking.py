"""Lets people watch the one model call that answers them."""

from collections.abc import AsyncIterator, Iterator
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.runnables.config import ensure_config, merge_configs, var_child_runnable_config
from langchain_core.tracers._streaming import _StreamingCallbackHandler

from agent.answering.draft import Draft
from agent.middleware.base import CallModel, Middleware, Request, Response, turn_of


class Speaking(Middleware):
    """Goes innermost, so that calls for summaries, grades and the like stay out of the draft."""

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        draft = turn_of(request).state.draft
        draft.restart()
        watched = merge_configs(ensure_config(), {"callbacks": [_DraftWriter(draft)]})
        before = var_child_runnable_config.set(watched)
        try:
            return await handler(request)
        finally:
            var_child_runnable_config.reset(before)


class _DraftWriter(BaseCallbackHandler, _StreamingCallbackHandler[Any]):
    """Has models stream, as LangGraph's own handler does, but with no queue and no task a token."""

    run_inline = True

    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def on_llm_new_token(self, *_: Any, chunk: Any = None, **__: Any) -> None:
        if isinstance(chunk, ChatGenerationChunk) and (text := chunk.message.text):
            self._draft.write(text)

    def tap_output_aiter(self, run_id: UUID, output: AsyncIterator[Any]) -> AsyncIterator[Any]:
        return output

    def tap_output_iter(self, run_id: UUID, output: Iterator[Any]) -> Iterator[Any]:
        return output
