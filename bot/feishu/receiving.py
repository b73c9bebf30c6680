"""From Feishu's events to the desk, and from the desk's reactions back."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from bot.chat.api_replies import without_nulls
from bot.chat.events import Click, Message, Place, Reaction, Revision
from bot.chat.protocol import Desk
from bot.feishu import form_inputs, parsing
from bot.feishu.calls import FeishuCalls
from bot.feishu.cards import draw
from bot.feishu.message_address import MessageAddress
from bot.feishu.outbox import FeishuOutbox
from config.language import Language
from config.texts import feishu as texts
from knowledge.clients.feishu_api import Json

MESSAGE = "im.message.receive_v1"
RECALL = "im.message.recalled_v1"
CLICK = "card.action.trigger"

# Feishu waits three seconds for an acknowledgement.
CLICK_SECONDS = 2.3

EventHandler = Callable[[Json], Awaitable[Json | None]]
"""Takes an event. Returns what to acknowledge it with, or raises to have it sent again."""

logger = logging.getLogger(__name__)


class EventReceiver:
    def __init__(self, calls: FeishuCalls, outbox: FeishuOutbox) -> None:
        self._calls = calls
        self._outbox = outbox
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
        address = MessageAddress(event["context"]["open_message_id"], value.get("entity", ""))
        language: Language = "zh" if value.get("language") == "zh" else "en"
        try:
            entered = form_inputs.entered(value, filled)
        except form_inputs.InputOverflow:
            return _answer(Reaction(texts.BOX_FULL(language)), address)
        click = Click(
            user=event["operator"]["open_id"],
            on=address.posted,
            action=value.get("action", ""),
            value=value.get("value", ""),
            inputs=entered,
        )
        deciding = asyncio.ensure_future(desk.click(click))
        try:
            await asyncio.wait([deciding], timeout=CLICK_SECONDS)
        finally:
            if not deciding.done():  # A decision is never cut off halfway.
                self._calls.background.start(self._react_late(address, deciding))
        if not deciding.done():
            return _answer(Reaction(texts.SLOW_CLICK(language)), address)
        try:
            return _answer(deciding.result(), address)
        except Exception:
            logger.exception("A click on Feishu failed")
            return {"toast": {"type": "error", "content": texts.FAILED_CLICK(language)}}

    async def _react_late(self, address: MessageAddress, deciding: Awaitable[Reaction]) -> None:
        try:
            if card := (await deciding).card:
                await self._outbox.update(address.posted, card)
        except Exception:
            logger.exception("A slow click on Feishu failed")


async def _thread_of(desk: Desk, root: str, topic: str) -> str:
    return await desk.same_thread("feishu", root, topic)


def _answer(reaction: Reaction, address: MessageAddress) -> Json:
    answer: Json = {}
    if reaction.toast:
        answer["toast"] = {"type": "info", "content": reaction.toast}
    if reaction.card:
        answer["card"] = {"type": "raw", "data": draw(reaction.card, address.entity)}
    return answer
