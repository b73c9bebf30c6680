"""Cards that exist apart from their message, which are the ones that can stream."""

import time

from bot.feishu.calls import FeishuCalls
from bot.feishu.cards import STREAMED, serialised
from bot.feishu.message_address import MessageAddress
from knowledge.clients.feishu_api import Json

CREATE = "POST cardkit/v1/cards"
WRITE = "PUT cardkit/v1/cards/{}/elements/{}/content"
CONFIGURE = "PATCH cardkit/v1/cards/{}/settings"
REPLACE = "PUT cardkit/v1/cards/{}"

CLOCK_SKEW_MS = 24 * 3600 * 1000


class CardKit:
    """Feishu's API for cards that can stream."""

    def __init__(self, calls: FeishuCalls) -> None:
        self._calls = calls
        self._tick = 0

    async def create(self, drawn: Json) -> str:
        created = await self._calls(CREATE, json={"type": "card_json", "data": serialised(drawn)})
        return str(created["card_id"])

    async def write(self, address: MessageAddress, content: str) -> None:
        await self._change(address, WRITE, STREAMED, content=content)

    async def end_stream(self, address: MessageAddress) -> None:
        settings = serialised({"config": {"streaming_mode": False}})
        await self._change(address, CONFIGURE, settings=settings)

    async def replace(self, address: MessageAddress, drawn: Json) -> None:
        await self._change(address, REPLACE, card={"type": "card_json", "data": serialised(drawn)})

    async def _change(self, address: MessageAddress, call: str, *ids: str, **body: object) -> None:
        # The sequence must rise across restarts and fit in 31 bits. The card's age in
        # milliseconds does both, for the 14 days in which a card can be changed.
        self._tick = max(self._tick + 1, time.time_ns() // 10**6)
        body["sequence"] = self._tick - address.sent_ms + CLOCK_SKEW_MS
        await self._calls(call, address.card_id, *ids, json=body, target=address.message)
