"""Puts each call to a model into the turn's trace."""

import logging
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import UsageMetadata
from langchain_core.outputs import LLMResult

from agent.providers.failures import BadReply, described, refused_field
from agent.tracing.trace import OK, Step, Trace

log = logging.getLogger(__name__)


class Meter(BaseCallbackHandler):
    """A callback, not middleware, so that it also sees the calls of summaries and subagents."""

    run_inline = True
    ignore_chain = True

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._running: dict[UUID, Step] = {}

    def on_chat_model_start(self, *_: Any, run_id: UUID, **call: Any) -> None:
        if call["invocation_params"].get("_type") != "quoting":
            about = call.get("metadata") or {}
            step = Step("model", about.get("ls_model_name", ""), purpose=about.get("lc_source", ""))
            self._running[run_id] = self._trace.begin(step)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if step := self._running.pop(run_id, None):
            message = getattr(response.generations[0][0], "message", None)
            _count(step, getattr(message, "usage_metadata", None))
            self._trace.end(step, OK)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if step := self._running.pop(run_id, None):
            _count(step, error.usage if isinstance(error, BadReply) else None)
            self._trace.end(step, described(error))
            about = f", about {field}" if (field := refused_field(error)) else ""
            log.warning(
                "The model %s failed after %d ms: %s%s", step.name, step.ms, step.outcome, about
            )

    def close(self) -> None:
        """LangChain does not report every call that is cancelled."""
        while self._running:
            self._trace.end(self._running.popitem()[1], "cancelled")


def _count(step: Step, usage: UsageMetadata | None) -> None:
    if usage:
        step.input_tokens, step.output_tokens = usage["input_tokens"], usage["output_tokens"]
        step.cached_tokens = usage.get("input_token_details", {}).get("cache_read") or 0
