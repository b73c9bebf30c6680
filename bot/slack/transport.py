"""The two ways that Slack reaches us: a socket that we open, or signed HTTP requests."""

import asyncio
import logging

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import Clock, SignatureVerifier

from bot.chat.protocol import Unreachable
from bot.slack.api import Api, Rejection, secret
from bot.slack.manifest import EVENTS_PATH
from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients import platform_time

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 30.0
_CONNECT_TIMEOUT = 15
_WATCH_EVERY = 0.2
_STEADY_AFTER = 10


class _SlacksClock(Clock):
    def now(self) -> float:
        return platform_time.now()


def webhook(app: AsyncApp, signing_secret: str) -> web.RouteDef:
    verifier = SignatureVerifier(signing_secret, _SlacksClock())

    async def handle(request: web.Request) -> web.Response:
        # Bolt checks too, but only after it has parsed the body, and never for an `ssl_check`.
        if not verifier.is_valid_request(await request.read(), dict(request.headers)):
            log.warning(
                "Refused an unsigned or stale request. "
                "If Slack sent it, check SLACK_SIGNING_SECRET and this machine's clock."
            )
            return web.Response(status=401)
        return await to_aiohttp_response(await app.async_dispatch(await to_bolt_request(request)))

    return web.post(EVENTS_PATH, handle)


class Socket:
    """Reconnects by itself: the SDK redials a spent URL for ever, and hides a revoked token."""

    def __init__(self, api: Api, workspace: Workspace) -> None:
        self.connected = False
        self._api = api
        self._workspace = workspace

    @property
    def _app_token(self) -> str:
        return secret(self._workspace, "SLACK_APP_TOKEN", "Socket Mode")

    async def new_url(self) -> str:
        try:
            opened = await self._api.call("apps.connections.open", token=self._app_token)
        except Rejection as rejection:
            raise SetupError(
                f"Slack does not accept SLACK_APP_TOKEN ({rejection.code}). Under the app's Basic "
                "Information, make an app-level token (xapp-…) with the scope connections:write."
            ) from None
        return str(opened["url"])

    async def run(self, app: AsyncApp) -> None:
        clock, pause = asyncio.get_running_loop().time, _FIRST_PAUSE
        while True:
            try:
                url = await self.new_url()
                began = clock()
                await self._hold(app, url)
                if clock() - began > _STEADY_AFTER:
                    pause = _FIRST_PAUSE
            except (Unreachable, TimeoutError) as error:
                log.warning("Not connected to Slack; trying again. %s", error)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def _hold(self, app: AsyncApp, url: str) -> None:
        """Returns when the connection is lost."""
        client = AsyncSocketModeHandler(app, self._app_token).client
        client.wss_uri = url
        client.proxy = self._api.settings.proxy
        client.default_auto_reconnect_enabled = False
        try:
            async with asyncio.timeout(_CONNECT_TIMEOUT):
                await client.connect()  # type: ignore[no-untyped-call]
            while await client.is_connected():
                self.connected = True
                await asyncio.sleep(_WATCH_EVERY)
        finally:
            self.connected = False
            await client.close()  # type: ignore[no-untyped-call]
