"""An answer that is typed out as it is written."""

import time
from dataclasses import dataclass
from typing import Self

from bot.chat.cards import Card
from bot.chat.events import Place, Posted
from bot.feishu.cardkit import CardKit
from bot.feishu.cards import draw_stream, streamed
from bot.feishu.message_address import MessageAddress
from bot.feishu.outbox import FeishuOutbox


@dataclass
class FeishuStream:
    _outbox: FeishuOutbox
    _cardkit: CardKit
    _address: MessageAddress
    _shown: str

    @classmethod
    async def open(
        cls, outbox: FeishuOutbox, cardkit: CardKit, place: Place, working: Card, key: str
    ) -> Self:
        began_ms = time.time_ns() // 10**6
        card_id = await cardkit.create(draw_stream(working))
        content = {"type": "card", "data": {"card_id": card_id}}
        sent = await outbox.send(place, key, "interactive", content)
        sent_ms = int(sent.get("create_time", began_ms))
        address = MessageAddress.cardkit(sent["message_id"], card_id, sent_ms)
        return cls(outbox, cardkit, address, streamed("", working.note))

    @property
    def posted(self) -> Posted:
        return self._address.posted

    async def show(self, text: str, activity: str) -> None:
        content = streamed(text, activity)
        if content != self._shown:
            await self._cardkit.write(self._address, content)
            self._shown = content

    async def finish(self, card: Card) -> None:
        await self._outbox.update(self.posted, card)
