"""Cards that exist apart from their message, which are the ones that can stream."""

import time

from bot.feishu.calls import Calls
from bot.feishu.cards import STREAMED, serialised
from bot.feishu.handle import Handle
from knowledge.clients.feishu_api import Json

CREATE = "POST cardkit/v1/cards"
WRITE = "PUT cardkit/v1/cards/{}/elements/{}/content"
CONFIGURE = "PATCH cardkit/v1/cards/{}/settings"
REPLACE = "PUT cardkit/v1/cards/{}"

CLOCK_SKEW_MS = 24 * 3600 * 1000


class CardKit:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._tick = 0

    async def create(self, drawn: Json) -> str:
        created = await self._calls(CREATE, json={"type": "card_json", "data": serialised(drawn)})
        return str(created["card_id"])

    async def write(self, handle: Handle, content: str) -> None:
        await self._change(handle, WRITE, STREAMED, content=content)

    async def end_stream(self, handle: Handle) -> None:
        settings = serialised({"config": {"streaming_mode": False}})
        await self._change(handle, CONFIGURE, settings=settings)

    async def replace(self, handle: Handle, drawn: Json) -> None:
        await self._change(handle, REPLACE, card={"type": "card_json", "data": serialised(drawn)})

    async def _change(self, handle: Handle, endpoint: str, *ids: str, **body: object) -> None:
        # The sequence must rise across restarts and fit in 31 bits. The card's age in
        # milliseconds does both, for the 14 days in which a card can be changed.
        self._tick = max(self._tick + 1, time.time_ns() // 10**6)
        body["sequence"] = self._tick - handle.sent_ms + CLOCK_SKEW_MS
        await self._calls(endpoint, handle.card_id, *ids, json=body, target=handle.message)
