"""The two ways that Slack reaches us: a socket that we open, or signed HTTP requests."""

import asyncio
import logging

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import Clock, SignatureVerifier

from bot.chat.connection import Connection
from bot.slack.api import SlackApi, SlackRefusal, secret
from bot.slack.manifest import EVENTS_PATH
from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients import platform_time

log = logging.getLogger(__name__)

_CONNECT_TIMEOUT = 15
_WATCH_EVERY = 0.2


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


class SlackSocket:
    """Socket Mode. The SDK's reconnecting is off: it redials spent URLs and hides bad tokens."""

    def __init__(self, api: SlackApi, workspace: Workspace) -> None:
        self._api = api
        self._workspace = workspace

    @property
    def _app_token(self) -> str:
        return secret(self._workspace, "SLACK_APP_TOKEN", "Socket Mode")

    async def new_url(self) -> str:
        try:
            opened = await self._api.call("apps.connections.open", token=self._app_token)
        except SlackRefusal as rejection:
            raise SetupError(
                f"Slack does not accept SLACK_APP_TOKEN ({rejection.code}). Under the app's Basic "
                "Information, make an app-level token (xapp-…) with the scope connections:write."
            ) from None
        return str(opened["url"])

    async def hold(self, app: AsyncApp, connection: Connection) -> None:
        """Connects once, and returns when the connection is lost."""
        url = await self.new_url()
        client = AsyncSocketModeHandler(app, self._app_token).client
        client.wss_uri = url
        client.proxy = self._api.settings.proxy
        client.default_auto_reconnect_enabled = False
        try:
            async with asyncio.timeout(_CONNECT_TIMEOUT):
                await client.connect()  # type: ignore[no-untyped-call]
            with connection.opened():
                while await client.is_connected():  # noqa: ASYNC110 (it has no event)
                    await asyncio.sleep(_WATCH_EVERY)
        finally:
            await client.close()  # type: ignore[no-untyped-call]
