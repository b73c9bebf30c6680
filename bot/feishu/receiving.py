"""From Feishu's events to the desk, and from the desk's reactions back."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from bot.chat.events import Click, Message, Place, Reaction, Revision
from bot.chat.protocol import Desk
from bot.chat.replies import without_nulls
from bot.feishu import inputs, parsing, words
from bot.feishu.calls import Calls
from bot.feishu.cards import draw
from bot.feishu.handle import Handle
from bot.feishu.sending import Sender
from config.language import Language
from knowledge.clients.feishu_api import Json

MESSAGE = "im.message.receive_v1"
RECALL = "im.message.recalled_v1"
CLICK = "card.action.trigger"

# Feishu waits three seconds for an acknowledgement.
CLICK_SECONDS = 2.3

Handler = Callable[[Json], Awaitable[Json | None]]
"""Takes an event. Returns what to acknowledge it with, or raises to have it sent again."""

logger = logging.getLogger(__name__)


class Receiver:
    def __init__(self, calls: Calls, sender: Sender) -> None:
        self._calls = calls
        self._sender = sender
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._thread_of = calls.background.cache(_thread_of, 3600)

    async def handle(self, desk: Desk, event: Json) -> Json | None:
        kind, body = event["header"]["event_type"], without_nulls(event["event"])
        if kind == CLICK:
            return await self._click(desk, body)
        if kind == RECALL:
            await desk.revise(Revision("feishu", body["message_id"]))
        else:
            await self._message(desk, body, event["header"].get("tenant_key", ""))
        return None

    async def _message(self, desk: Desk, event: Json, tenant: str) -> None:
        raw, sender = event["message"], event["sender"]
        if sender["sender_type"] != "user" or raw["message_type"] in parsing.NO_QUESTIONS:
            return
        # Look-ups run side by side, but a chat's messages must reach the desk in order.
        reading = asyncio.create_task(self._read(desk, raw, sender["sender_id"]["open_id"], tenant))
        async with self._queues.setdefault(raw["chat_id"], asyncio.Lock()):
            message = await reading
        await desk.receive(message)

    async def _read(self, desk: Desk, raw: Json, person: str, tenant: str) -> Message:
        name, kind, direct = raw["message_id"], raw["message_type"], raw["chat_type"] == "p2p"
        mentions = raw.get("mentions") or []
        content = parsing.read(name, kind, raw["content"], mentions, await self._calls.bot_id())
        addressed = direct or content.mentions_bot

        # Quotes have a root and a parent too. Only `thread_id` means a topic.
        thread, quoted = "" if direct else name, raw.get("parent_id") or ""
        if topic := raw.get("thread_id"):
            root = raw.get("root_id") or raw.get("parent_id") or name
            thread, quoted = root if direct else await self._thread_of(desk, root, topic), ""

        return Message(
            id=name,
            place=Place(
                "feishu", person if direct else raw["chat_id"], direct, tenant, thread, name
            ),
            sender=person,
            text=content.text,
            sent_at=parsing.moment(raw["create_time"]),
            addressed=addressed,
            mentions_others=content.mentions_others,
            attachments=content.attachments,
            quoted=name if kind == parsing.FORWARDED else quoted,
        )

    async def _click(self, desk: Desk, event: Json) -> Json:
        value, filled = event["action"].get("value") or {}, event["action"].get("form_value") or {}
        handle = Handle(event["context"]["open_message_id"], value.get("entity", ""))
        language: Language = "zh" if value.get("language") == "zh" else "en"
        try:
            entered = inputs.entered(value, filled)
        except inputs.MayBeCut:
            return _answer(Reaction(words.BOX_FULL[language]), handle)
        click = Click(
            user=event["operator"]["open_id"],
            on=handle.posted,
            action=value.get("action", ""),
            value=value.get("value", ""),
            inputs=entered,
        )
        deciding = asyncio.ensure_future(desk.click(click))
        try:
            await asyncio.wait([deciding], timeout=CLICK_SECONDS)
        finally:
            if not deciding.done():  # A decision is never cut off halfway.
                self._calls.background.start(self._react_late(handle, deciding))
        if not deciding.done():
            return _answer(Reaction(words.SLOW_CLICK[language]), handle)
        try:
            return _answer(deciding.result(), handle)
        except Exception:
            logger.exception("A click on Feishu failed")
            return {"toast": {"type": "error", "content": words.FAILED_CLICK[language]}}

    async def _react_late(self, handle: Handle, deciding: Awaitable[Reaction]) -> None:
        try:
            if card := (await deciding).card:
                await self._sender.update(handle.posted, card)
        except Exception:
            logger.exception("A slow click on Feishu failed")


async def _thread_of(desk: Desk, root: str, topic: str) -> str:
    return await desk.same_thread("feishu", root, topic)


def _answer(reaction: Reaction, handle: Handle) -> Json:
    answer: Json = {}
    if reaction.toast:
        answer["toast"] = {"type": "info", "content": reaction.toast}
    if reaction.card:
        answer["card"] = {"type": "raw", "data": draw(reaction.card, handle.entity)}
    return answer
