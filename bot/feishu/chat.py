"""Feishu and Lark as a `Chat`."""

import logging
from collections.abc import Sequence
from functools import partial

from aiohttp import web

from bot.chat.api_replies import reads_replies
from bot.chat.cards import Card
from bot.chat.connection import Connection
from bot.chat.events import Place, Room
from bot.chat.protocol import Desk, Refused, Stream
from bot.feishu import cardkit, cards, diagnosis, outbox
from bot.feishu.calls import FeishuCalls
from bot.feishu.directory import FeishuDirectory
from bot.feishu.history import FeishuHistory
from bot.feishu.receiving import EventHandler, EventReceiver
from bot.feishu.streaming import FeishuStream
from bot.feishu.transports import transport_of
from config.base import Platform
from config.workspace import Workspace

BUSY, CROWDED = 0.3, 0.6
"""The shares of a rate limit at which updates slow down, and at which they stop."""

logger = logging.getLogger(__name__)


class FeishuChat:
    platform: Platform = "feishu"
    has_dialogs = False

    def __init__(self, workspace: Workspace) -> None:
        self._settings = workspace.settings.feishu
        self._desk: Desk | None = None
        self._calls = FeishuCalls(workspace)
        self.vitals = self._calls.vitals
        self._transport = transport_of(workspace)
        self._cardkit = cardkit.CardKit(self._calls)
        self._outbox = outbox.FeishuOutbox(self._calls, self._cardkit, self._name_topic)
        self._directory = FeishuDirectory(self._calls, self._settings.lookup_seconds)
        app_id = workspace.secret("FEISHU_APP_ID", "Feishu")
        history = FeishuHistory(self._calls, app_id)
        self._receiver = EventReceiver(self._calls, self._outbox)
        self._connection = Connection()

        self.verify = partial(diagnosis.verify, self._calls, workspace)
        self.diagnose = partial(diagnosis.diagnose, self._calls, workspace)
        self.close = self._calls.close
        self.fits = cards.fits
        self.post = reads_replies(self._outbox.post)
        self.update = self._outbox.update
        self.profile = reads_replies(self._directory.profile)
        self.find = reads_replies(self._directory.find)
        self.members = reads_replies(self._directory.members)
        self.read_thread = reads_replies(history.thread)
        self.read_quoted = reads_replies(history.quoted)
        self.read_revisions = reads_replies(history.revisions)
        self.download = reads_replies(history.download)

    @property
    def connected(self) -> bool:
        return self._connection.is_open

    def routes(self, desk: Desk) -> Sequence[web.RouteDef]:
        return self._transport.routes(self._handler(desk))

    async def listen(self, desk: Desk) -> None:
        await self._transport.listen(self._handler(desk), self._connection)

    def pace(self, streaming: bool) -> float | None:
        updates = (cardkit.CREATE, cardkit.WRITE) if streaming else (outbox.PATCH,)
        load = self._calls.rate_limits.load(outbox.SEND, outbox.REPLY, *updates)
        quota_short = self.vitals.quota and self.vitals.quota.short
        if load >= CROWDED or quota_short or not self._settings.streaming:
            return None
        return self._settings.pace * (1 if streaming else 2) * (1 if load < BUSY else 3)

    @reads_replies
    async def stream(self, place: Place, asker: str, working: Card, key: str) -> Stream:
        if self.pace(streaming=True) is None:
            raise Refused("Feishu: streaming is off, or the rate budget is too short for it")
        return await FeishuStream.open(self._outbox, self._cardkit, place, working, key)

    @reads_replies
    async def room(self, place: Place) -> Room:
        if not place.direct:
            return await self._directory.group(place.chat)
        person = await self.profile(place.chat)
        return Room(person.name, has_outsiders=person.outsider)

    def _handler(self, desk: Desk) -> EventHandler:
        self._desk = desk
        return partial(self._receiver.handle, desk)

    async def _name_topic(self, thread: str, topic: str) -> None:
        """Later messages may name only the topic. The reply is out, so a failure is no error."""
        try:
            if self._desk:
                await self._desk.same_thread(self.platform, thread, topic)
        except Exception:
            logger.exception("Could not record the topic of %s", thread)
