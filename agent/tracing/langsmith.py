"""Keeps LangSmith, which LangChain wraps around every middleware, out of a turn's way."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from contextvars import Context
from typing import Any

from langsmith import set_runtime_overrides, tracing_context
from langsmith.utils import tracing_is_enabled


def traced_if(public: bool) -> AbstractContextManager[None]:
    """Whatever the environment says, only what was said in public goes to a tracing service."""
    return tracing_context(enabled=None if public else False)


async def _in_thread_if_tracing(
    in_thread: Callable[..., Awaitable[Any]],
    context: Context,
    work: Callable[..., Any],
    /,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Or each middleware would wait for a thread twice, to record nothing."""
    if tracing_is_enabled():
        return await in_thread(context, work, *args, **kwargs)
    return context.run(work, *args, **kwargs)


set_runtime_overrides(aio_to_thread=_in_thread_if_tracing)
