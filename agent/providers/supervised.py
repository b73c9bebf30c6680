"""Makes a chat model give a complete reply in time, or raise, for whoever calls it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from functools import cache
from time import monotonic
from typing import Any, ClassVar, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import agenerate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult

from agent.providers.failures import BadReply, EndlessReply, NoTextInTime
from agent.providers.replay import replayable
from agent.providers.reply import StreamedReply
from config.models import ModelSettings

TIMEOUTS_PER_REPLY = 5
"""A whole reply may take this many times the model's `timeout`."""
LONGEST_HOLD = 0.01
"""Seconds for which chunks that have arrived already may hold the event loop."""

Chunks = AsyncGenerator[ChatGenerationChunk, None]

_seen_opening_think: set[tuple[str, str | None]] = set()
"""By name and address. It outlasts a reload."""


def supervised(model: BaseChatModel, settings: ModelSettings) -> BaseChatModel:
    """It stays an instance of its provider's class, which middleware may depend on."""
    provider = type(model)
    if (provider._stream, provider._astream) == (BaseChatModel._stream, BaseChatModel._astream):
        return model  # It cannot stream, so only the turn's deadline bounds it.
    model.__class__ = _supervised_class(provider, settings.model_dump_json(exclude={"fallbacks"}))
    return model


@cache
def _supervised_class(provider: type[BaseChatModel], settings: str) -> type[BaseChatModel]:
    body = {"__module__": __name__, "supervision": ModelSettings.model_validate_json(settings)}
    return type(provider.__name__, (_Supervised, provider), body)


class _Supervised(BaseChatModel):
    supervision: ClassVar[ModelSettings]

    async def _agenerate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        return await agenerate_from_stream(self._astream(messages, stop, **kwargs))

    async def _astream(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        settings, reply = self.supervision, StreamedReply()
        chunks = cast(Chunks, super()._astream(replayable(messages), stop=stop, **kwargs))
        try:
            async with aclosing(chunks):
                async for chunk in _in_time(
                    _with_think_opened(chunks, reply, settings), reply, settings
                ):
                    yield chunk
            if fault := reply.fault(needs_reason=bool(self.require_finish_signal)):
                raise fault
        except BadReply as error:
            error.usage = reply.usage
            raise


async def _in_time(
    chunks: AsyncIterator[ChatGenerationChunk], reply: StreamedReply, settings: ModelSettings
) -> AsyncIterator[ChatGenerationChunk]:
    now = asyncio.get_running_loop().time
    text_due, end_due = now() + settings.timeout, now() + settings.timeout * TIMEOUTS_PER_REPLY
    gave_way = monotonic()
    while True:
        try:
            async with asyncio.timeout_at(min(text_due, end_due)):
                if monotonic() - gave_way > LONGEST_HOLD:
                    await asyncio.sleep(0)
                    gave_way = monotonic()
                chunk = await anext(chunks, None)
        except TimeoutError:
            raise (NoTextInTime if text_due < end_due else EndlessReply) from None
        if chunk is None:
            return
        if reply.add(chunk):
            text_due = now() + settings.timeout
        yield chunk


def was_seen_opening_think(settings: ModelSettings) -> bool:
    return (settings.name, settings.base_url) in _seen_opening_think


async def _with_think_opened(
    chunks: AsyncIterator[ChatGenerationChunk], reply: StreamedReply, settings: ModelSettings
) -> AsyncIterator[ChatGenerationChunk]:
    """Some chat templates write `<think>` themselves, so the reply only closes it."""
    model = (settings.name, settings.base_url)
    opened = settings.opens_think or model in _seen_opening_think
    if opened:
        yield _text("<think>")
    texts = []
    async for chunk in chunks:
        texts.append(chunk.message.text)
        yield chunk
    written = "".join(texts)
    before, closing, _ = written.partition("</think>")
    if closing and "<think>" not in before:
        _seen_opening_think.add(model)
    elif opened and not closing and reply.is_finished:
        _seen_opening_think.discard(model)
        yield _text(f"</think>{written}")  # It was the answer after all.


def _text(text: str) -> ChatGenerationChunk:
    return ChatGenerationChunk(message=AIMessageChunk(content=text))
