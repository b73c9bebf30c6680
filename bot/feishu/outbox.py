"""Posting and replacing messages, in a simpler form when Feishu rejects a card."""

import hashlib
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import TypeVar

from bot.chat.cards import Card
from bot.chat.events import Place, Posted
from bot.chat.plain_text import as_text
from bot.feishu.calls import FeishuCalls, FeishuRefusal
from bot.feishu.cardkit import CardKit
from bot.feishu.cards import draw, draw_plainly, serialised
from bot.feishu.markdown import without_mentions
from bot.feishu.message_address import RICH_TEXT, MessageAddress
from config.texts import feishu as texts
from knowledge.clients.feishu_api import Json

SEND = "POST im/v1/messages"
REPLY = "POST im/v1/messages/{}/reply"
PATCH = "PATCH im/v1/messages/{}"
EDIT = "PUT im/v1/messages/{}"
RECALL = "DELETE im/v1/messages/{}"

NO_TOPICS = {230071, 230072}
"""The group has none; the message is one that Feishu has folded together with others."""
CARD_REJECTED = {230099, 200220, 200550, 200570, 200861, 11310}
CONTENT_BLOCKED = {230022, 230028}
STREAM_OVER = {200850, 300309}

logger = logging.getLogger(__name__)
T = TypeVar("T")


class FeishuOutbox:
    def __init__(
        self, calls: FeishuCalls, cardkit: CardKit, on_topic: Callable[[str, str], Awaitable[None]]
    ) -> None:
        """`on_topic` is told a thread's name and the id of the topic that a reply landed in."""
        self._calls = calls
        self._cardkit = cardkit
        self._on_topic = on_topic

    async def post(
        self, place: Place, card: Card, key: str, since: datetime | None = None
    ) -> Posted:
        """Feishu answers a repeated key with the earlier message, which may be an open stream."""
        sent = await self._post(place, card, key)
        entity = RICH_TEXT if sent.get("msg_type") == RICH_TEXT else ""
        posted = MessageAddress(sent["message_id"], entity).posted
        try:
            if since:
                await self.update(posted, card)
        except FeishuRefusal as refusal:  # A stream is changed by its card's id, which is lost.
            logger.warning("Recalling a message, and posting anew. %s", refusal)
            with suppress(FeishuRefusal):
                await self._calls(RECALL, MessageAddress.of(posted).message)
            return await self.post(place, card, f"{key}-again")
        return posted

    async def _post(self, place: Place, card: Card, key: str) -> Json:
        try:
            return await _deliver(card, "", partial(self.send, place, key, "interactive"))
        except FeishuRefusal as refusal:
            # Rich text can be forwarded and shows in notifications, so it is never private.
            if refusal.code not in CARD_REJECTED or card.private:
                raise
            logger.warning("Sending rich text in place of a card. %s", refusal)
            return await self.send(place, key, RICH_TEXT, _rich_text(card))

    async def update(self, posted: Posted, card: Card) -> None:
        address = MessageAddress.of(posted)
        if address.entity == RICH_TEXT:
            await self._edit(address, card)
        elif address.entity:
            await self._end_stream(address)
            await _deliver(card, address.entity, partial(self._cardkit.replace, address))
        else:
            await _deliver(card, "", partial(self._patch, address))

    async def send(self, place: Place, key: str, kind: str, content: Json) -> Json:
        """Returns the message, which is an earlier one if this key was used within the hour."""
        uuid = hashlib.sha256(key.encode()).hexdigest()[:40]
        body: Json = {"msg_type": kind, "content": serialised(content), "uuid": uuid}
        if place.thread:
            return await self._reply(place, body)
        return await self._calls(
            SEND,
            params={"receive_id_type": "open_id" if place.direct else "chat_id"},
            json=body | {"receive_id": place.chat},
            target=place.chat,
        )

    async def _reply(self, place: Place, body: Json) -> Json:
        reply = partial(self._calls, REPLY, place.reply_to or place.thread, target=place.chat)
        try:
            sent = await reply(json=body | {"reply_in_thread": True})
        except FeishuRefusal as refusal:
            if refusal.code not in NO_TOPICS:
                raise
            return await reply(json=body)
        if sent.get("thread_id") and place.reply_to in ("", place.thread) and not place.direct:
            await self._on_topic(place.thread, sent["thread_id"])
        return sent

    async def _patch(self, address: MessageAddress, drawn: Json) -> None:
        body = {"content": serialised(drawn)}
        await self._calls(PATCH, address.message, json=body, target=address.message)

    async def _edit(self, address: MessageAddress, card: Card) -> None:
        if card.private:
            raise FeishuRefusal("Feishu: a private card cannot take the place of rich text", None)
        body = {"msg_type": RICH_TEXT, "content": serialised(_rich_text(card))}
        await self._calls(EDIT, address.message, json=body, target=address.message)

    async def _end_stream(self, address: MessageAddress) -> None:
        try:
            await self._cardkit.end_stream(address)
        except FeishuRefusal as refusal:
            if refusal.code not in STREAM_OVER:
                raise


async def _deliver(card: Card, entity: str, send: Callable[[Json], Awaitable[T]]) -> T:
    try:
        return await send(draw(card, entity))
    except FeishuRefusal as refusal:
        # A card that asks for a decision on a quotation is no use without the quotation.
        if refusal.code in CONTENT_BLOCKED and not (card.quotes and card.buttons):
            simpler = draw(Card(note=texts.BLOCKED(card.language), language=card.language))
        elif refusal.code in CARD_REJECTED:
            simpler = draw_plainly(card, entity)
        else:
            raise
        logger.warning("Trying a simpler card. %s", refusal)
    return await send(simpler)


def _rich_text(card: Card) -> Json:
    """In rich text, only a code block keeps addresses from being linked and previewed."""
    rows = [
        [{"tag": "code_block", "text": without_mentions(as_text(card))}],
        *(
            [{"tag": "a", "text": f"[{source.number}]", "href": source.link}]
            for source in card.sources
            if source.link and source.link.startswith(("http://", "https://"))
        ),
    ]
    return {"zh_cn": {"title": without_mentions(card.title), "content": rows}}
