"""Posts and replaces messages, never twice."""

import hashlib
import json
import logging
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from bot.chat.cards import Card
from bot.chat.events import Place, Posted
from bot.chat.protocol import ChatError, Refused
from bot.slack import rendering
from bot.slack.api import Json, NoAnswer, SlackApi, SlackRefusal
from bot.slack.directory import SlackDirectory
from knowledge.clients import platform_time

log = logging.getLogger(__name__)
T = TypeVar("T")

HOME = "home"
"""Stands for the channel in the `Posted` of someone's App Home."""

_REMEMBERED_KEYS = 10_000
_CLOCK_SKEW = 300
_BLOCKS_REFUSED = {"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long"}
_THREAD_GONE = "The Slack message that this would reply to has been deleted"


def posted_at(channel: str, ts: str) -> Posted:
    return Posted("slack", f"{channel}:{ts}")


def address(posted: Posted) -> tuple[str, str]:
    channel, _, ts = posted.id.partition(":")
    return channel, ts


def mark_of(key: str) -> str:
    """Hidden in a message, so that it can be recognised in the channel's history."""
    return hashlib.sha256(key.encode()).hexdigest()[:24]


class SlackOutbox:
    """Sends messages, and finds one again when Slack's answer to the sending was lost."""

    def __init__(self, api: SlackApi, directory: SlackDirectory) -> None:
        self._api = api
        self._directory = directory
        self._sent: dict[str, Posted] = {}
        self._marks: dict[str, str] = {}  # by message, to be kept through edits
        self._in_doubt: dict[str, float] = {}  # the time of an attempt that got no answer
        self._deleted: dict[str, None] = {}

    def note_deleted(self, message: str) -> None:
        _remember(self._deleted, message, None)

    async def post(
        self, place: Place, card: Card, key: str, since: datetime | None = None
    ) -> Posted:
        if key in self._sent and not since:
            return self._sent[key]
        channel = await self._directory.channel_of(place)
        if since:
            _remember(self._in_doubt, key, since.timestamp())
        # In a DM, a post stands alone, but a stream goes under the message that it answers.
        if found := await self.recover(channel, key, place.thread, place.thread or place.reply_to):
            await self.update(found, card)  # it may be a stream that nobody is writing
            return found
        send = partial(self.send, "chat.postMessage", channel, place.thread, key)
        return await _deliver(card, mark_of(key), send)

    async def send(self, method: str, channel: str, thread: str, key: str, **more: Any) -> Posted:
        """Make a new message, which must hold `mark_of(key)`."""
        if f"{channel}:{thread}" in self._deleted:
            raise Refused(_THREAD_GONE)
        began = platform_time.now()
        try:
            sent = await self._api.call(method, channel=channel, thread_ts=thread or None, **more)
            if "ts" not in sent:
                raise NoAnswer(f"Slack's answer to {method} names no message")
        except NoAnswer:
            _remember(self._in_doubt, key, self._in_doubt.get(key, began))
            raise
        # Slack puts a reply to a deleted message at the top level of the channel.
        if thread and "ts" in sent.get("message", {}) and "thread_ts" not in sent["message"]:
            with suppress(ChatError):
                await self._api.call("chat.delete", channel=channel, ts=sent["ts"])
            raise Refused(_THREAD_GONE)
        self._note(key, posted_at(channel, sent["ts"]))
        return self._sent[key]

    async def recover(self, channel: str, key: str, *threads: str) -> Posted | None:
        """The message that this key has made, even if Slack's answer was lost on the way."""
        for thread in dict.fromkeys(threads):
            if key in self._in_doubt and key not in self._sent:
                with suppress(SlackRefusal):  # with no way to tell, twice is better than never
                    await self._search(channel, thread, key)
        self._in_doubt.pop(key, None)
        return self._sent.get(key)

    async def _search(self, channel: str, thread: str, key: str) -> None:
        async for message in self._api.pages(
            "conversations.replies" if thread else "conversations.history",
            "messages",
            channel=channel,
            ts=thread or None,
            oldest=f"{self._in_doubt[key] - _CLOCK_SKEW:.6f}",
        ):
            if mark_of(key) in json.dumps(message.get("blocks")):
                self._note(key, posted_at(channel, message["ts"]))

    def _note(self, key: str, posted: Posted) -> None:
        _remember(self._sent, key, posted)
        _remember(self._marks, posted.id, mark_of(key))

    async def update(self, posted: Posted, card: Card) -> None:
        channel, ts = address(posted)
        if channel == HOME:
            await self._api.call("views.publish", user_id=ts, view=rendering.home(card))
            return
        mark = self._marks.get(posted.id)
        send = partial(self._api.call, "chat.update", channel=channel, ts=ts)
        try:
            await _deliver(card, mark, send)
        except SlackRefusal as rejection:
            if rejection.code != "streaming_state_conflict":
                raise
            await self.stop_stream(posted)
            await _deliver(card, mark, send)

    async def stop_stream(self, posted: Posted) -> None:
        channel, ts = address(posted)
        with suppress(SlackRefusal):  # it has expired, or the reader has stopped it
            await self._api.call("chat.stopStream", channel=channel, ts=ts)


async def _deliver(card: Card, mark: str | None, send: Callable[..., Awaitable[T]]) -> T:
    try:
        return await send(**_marked(rendering.message(card), mark))
    except SlackRefusal as rejection:
        if rejection.code not in _BLOCKS_REFUSED:
            raise
        log.warning("%s. Sending it without formatting.", rejection)
    return await send(**_marked(rendering.plain_message(card), mark))


def _marked(message: Json, mark: str | None) -> Json:
    if mark:
        message["blocks"][-1]["block_id"] = mark
    return message


def _remember(memory: MutableMapping[str, Any], key: str, value: object) -> None:
    memory[key] = value
    if len(memory) > _REMEMBERED_KEYS:
        del memory[next(iter(memory))]
