"""The long connection: lark-oapi's client, run on the application's own event loop.

Left to itself, that client needs a global loop, blocks while it connects, knows no proxy, cannot
be stopped, and handles one event at a time, so that a click would wait for every message before
it. Connecting and handling are replaced here; frames, fragments and pings remain the SDK's.
"""

import asyncio
import base64
import json
import logging
import time
from typing import Any
from urllib.parse import parse_qs, urlsplit

import aiohttp
import websockets
from lark_oapi.ws import Client, const
from lark_oapi.ws.model import ClientConfig

from bot.chat.connection import Connection
from bot.chat.protocol import Refused, Unreachable
from bot.feishu.event_decoder import QUIET, EventDecoder
from bot.feishu.receiving import EventHandler
from config.feishu import FeishuSettings
from knowledge.clients.feishu_api import Json

PASSING = {const.SYSTEM_BUSY, const.INTERNAL_ERROR, const.EXCEED_CONN_LIMIT}
WRONG_DOMAIN = 1000040351

logger = logging.getLogger(__name__)
wire_logger = logger.getChild("wire")
wire_logger.setLevel(logging.WARNING)  # At DEBUG, websockets logs the ticket and every frame.


class LongConnection(Client):  # type: ignore[misc]
    def __init__(
        self, app_id: str, secret: str, settings: FeishuSettings, handle: EventHandler
    ) -> None:
        super().__init__(app_id, secret, log_level=QUIET, domain=settings.domain.rstrip("/"))
        self._proxy = settings.proxy
        self._handle = handle
        self._decoder = EventDecoder()

    async def run(self, connection: Connection) -> None:
        """Connect once, and handle events until the connection ends in a `ChatError`."""
        try:
            url = await self._address()
            self._service_id = parse_qs(urlsplit(url).query)[const.SERVICE_ID][0]
            async with websockets.connect(
                url, proxy=self._proxy, close_timeout=1, logger=wire_logger
            ) as self._conn:
                with connection.opened():
                    await self._listen()
        except (OSError, aiohttp.ClientError, websockets.WebSocketException, ValueError) as error:
            raise Unreachable(f"Feishu's long connection: {type(error).__name__}") from None
        finally:
            self._cache._cron.cancel()

    async def _address(self) -> str:
        async with (
            aiohttp.ClientSession(proxy=self._proxy, timeout=aiohttp.ClientTimeout(15)) as session,
            session.post(
                self._domain + const.GEN_ENDPOINT_URI,
                json={"AppID": self._app_id, "AppSecret": self._app_secret},
                headers={"locale": "zh", "User-Agent": self._user_agent},
                raise_for_status=True,
            ) as response,
        ):
            body = await response.json(content_type=None) or {}
        if (code := body.get("code", const.SYSTEM_BUSY)) != const.OK:
            fix = "; check feishu.domain" if code == WRONG_DOMAIN else ""
            problem = f"Feishu refuses a long connection: {body.get('msg')} (code {code}){fix}"
            raise Unreachable(problem) if code in PASSING else Refused(problem)
        if config := body["data"].get("ClientConfig"):
            self._configure(ClientConfig(config))
        return str(body["data"]["URL"])

    async def _listen(self) -> None:
        tasks = {asyncio.create_task(self._ping_loop())}
        try:
            while True:
                task = asyncio.create_task(self._handle_message(await self._conn.recv()))
                tasks.add(task)
                task.add_done_callback(tasks.discard)
        finally:
            # The SDK's ping loop sleeps in a `finally`, which can swallow one cancellation.
            while tasks := {task for task in tasks if task.cancel()}:
                await asyncio.wait(tasks, timeout=0.05)

    async def _handle_data_frame(self, frame: Any) -> None:
        headers = {header.key: header.value for header in frame.headers}
        payload, parts = frame.payload, int(headers[const.HEADER_SUM])
        if parts > 1:
            name, part = headers[const.HEADER_MESSAGE_ID], int(headers[const.HEADER_SEQ])
            payload = self._combine(name, parts, part, payload)
        if payload is None or headers[const.HEADER_TYPE] != "event":
            return
        began = time.monotonic()
        frame.payload = json.dumps(await self._acknowledgement(payload)).encode()
        frame.headers.add(key=const.HEADER_BIZ_RT, value=f"{(time.monotonic() - began) * 1000:.0f}")
        await self._write_message(frame.SerializeToString())

    async def _acknowledgement(self, payload: bytes) -> Json:
        try:
            event = self._decoder.from_socket(payload)
            answer = await self._handle(event) if event else None
        except Exception:
            logger.exception("An event from Feishu was not stored, and will come again")
            return {"code": 500}
        if answer is None:
            return {"code": 200}
        return {"code": 200, "data": base64.b64encode(json.dumps(answer).encode()).decode()}
