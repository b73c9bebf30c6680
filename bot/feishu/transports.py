"""The two ways in which events arrive."""

import asyncio
import logging
from importlib import import_module
from typing import TYPE_CHECKING, cast

from aiohttp import web
from async_lru import alru_cache

from bot.chat.connection import Connection
from bot.chat.protocol import Refused
from bot.feishu.receiving import EventHandler
from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients import platform_time

if TYPE_CHECKING:
    from bot.feishu.event_decoder import EventDecoder

WEBHOOK_PATH = "/feishu/events"
WEBHOOK_SECRETS = ("FEISHU_ENCRYPT_KEY", "FEISHU_VERIFICATION_TOKEN")
FRESH_SECONDS = 300

logger = logging.getLogger(__name__)


def transport_of(workspace: Workspace) -> "FeishuSocket | FeishuWebhook":
    mode = workspace.settings.feishu.mode
    implied = mode == "auto" and any(name in workspace.secrets for name in WEBHOOK_SECRETS)
    return FeishuWebhook(workspace) if mode == "webhook" or implied else FeishuSocket(workspace)


class FeishuSocket:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def routes(self, handle: EventHandler) -> list[web.RouteDef]:
        return []

    async def listen(self, handle: EventHandler, connection: Connection) -> None:
        await asyncio.to_thread(import_module, "bot.feishu.long_connection")
        from bot.feishu.long_connection import LongConnection

        secrets, settings = self._workspace.secrets, self._workspace.settings.feishu
        app = secrets["FEISHU_APP_ID"], secrets["FEISHU_APP_SECRET"]

        async def hold() -> None:
            try:
                await LongConnection(*app, settings, handle).run(connection)
            except Refused as error:
                if connection.has_opened:
                    raise
                fix = "It needs a self-built app's FEISHU_APP_ID and FEISHU_APP_SECRET."
                raise SetupError(f"{error}. {fix}") from None

        await connection.reconnect_forever("Feishu", hold)


class FeishuWebhook:
    def __init__(self, workspace: Workspace) -> None:
        self._secrets = [workspace.secret(name, "Feishu's webhook") for name in WEBHOOK_SECRETS]
        self._decoder = alru_cache(self._load_decoder)  # Early requests wait for one import.

    def routes(self, handle: EventHandler) -> list[web.RouteDef]:
        async def receive(request: web.Request) -> web.Response:
            return web.json_response(await self._answer(request, handle))

        return [web.post(WEBHOOK_PATH, receive)]

    async def listen(self, handle: EventHandler, connection: Connection) -> None:
        await self._decoder()
        with connection.opened():
            await asyncio.Future()

    async def _load_decoder(self) -> "EventDecoder":
        module = await asyncio.to_thread(import_module, "bot.feishu.event_decoder")
        return cast("EventDecoder", module.EventDecoder(*self._secrets))

    async def _answer(self, request: web.Request, handle: EventHandler) -> object:
        opened = (await self._decoder()).from_webhook(request.headers, await request.read())
        if not opened:
            logger.warning("Refused a webhook that does not match %s and %s", *WEBHOOK_SECRETS)
            raise web.HTTPUnauthorized
        if not opened.event:
            return opened.answer
        if not _fresh(request.headers["X-Lark-Request-Timestamp"]):
            logger.warning("Refused a stale webhook. If it is Feishu's, check this machine's clock")
            raise web.HTTPUnauthorized
        try:
            return await handle(opened.event) or {}
        except Exception:
            logger.exception("An event from Feishu was not stored, and will come again")
            raise web.HTTPInternalServerError from None


def _fresh(timestamp: str) -> bool:
    return timestamp.isdecimal() and abs(platform_time.now() - float(timestamp)) <= FRESH_SECONDS
