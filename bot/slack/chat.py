"""Slack, as the desk sees it."""

import asyncio
from collections.abc import Sequence
from functools import partial

from aiohttp import web
from slack_bolt.async_app import AsyncApp

from bot.chat.api_replies import reads_replies
from bot.chat.cards import Card
from bot.chat.connection import Connection
from bot.chat.events import Attachment, Message, Place, Revision, Room, Said
from bot.chat.protocol import Check, Desk
from bot.slack import dialogs, history, rendering
from bot.slack.api import SlackApi, SlackRefusal, secret
from bot.slack.clicks import ClickHandler
from bot.slack.directory import SlackDirectory
from bot.slack.listeners import build_app
from bot.slack.manifest import SCOPES
from bot.slack.outbox import SlackOutbox
from bot.slack.parsing import parse_quoted
from bot.slack.streaming import StreamOpener
from bot.slack.transports import SlackSocket, webhook
from config.base import Platform
from config.errors import SetupError
from config.workspace import Workspace

_WHAT_TO_CHECK = "Check the network, slack.api_url and slack.proxy."
_WHERE_THE_TOKEN_IS = "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions."


class SlackChat:
    platform: Platform = "slack"
    has_dialogs = True

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._api = SlackApi(workspace)
        self.vitals = self._api.vitals
        self._directory = SlackDirectory(self._api)
        self._outbox = SlackOutbox(self._api, self._directory)
        streams = StreamOpener(self._api, self._directory, self._outbox)
        self._clicks = ClickHandler(self._api, self._directory, self._outbox)
        socket_mode = "SLACK_APP_TOKEN" in workspace.secrets
        self._socket = SlackSocket(self._api, workspace) if socket_mode else None
        self._connection = Connection()

        self.close = self._api.close
        self.pace = streams.pace
        self.post = reads_replies(self._outbox.post)
        self.update = self._outbox.update
        self.stream = reads_replies(streams.open)
        self.profile = reads_replies(self._directory.profile)
        self.find = reads_replies(self._directory.find)
        self.members = reads_replies(self._directory.members)

    @property
    def connected(self) -> bool:
        return self._connection.is_open

    def routes(self, desk: Desk) -> Sequence[web.RouteDef]:
        if self._socket:
            return []
        key = self._signing_secret()
        return [webhook(self._app(desk, key), key)]

    async def verify(self) -> None:
        await self._verify_bot_token()
        await self._verify_transport()

    async def listen(self, desk: Desk) -> None:
        if self._socket:
            hold = partial(self._socket.hold, self._app(desk, ""), self._connection)
            await self._connection.reconnect_forever("Slack", hold)
        with self._connection.opened():
            await asyncio.Future()

    async def diagnose(self) -> list[Check]:
        check = partial(Check.of, if_unreachable=_WHAT_TO_CHECK)
        token = await check("Slack bot token", self._verify_bot_token())
        if token.problem:
            return [token]
        subject = "Slack app token" if self._socket else "Slack signing secret"
        transport = await check(subject, self._verify_transport())
        return [token, transport, await check("Slack scopes", self._verify_scopes())]

    def fits(self, card: Card) -> bool:
        return dialogs.fits(card.form, card.quotes) if card.form else rendering.fits(card)

    @reads_replies
    async def room(self, place: Place) -> Room:
        return await self._directory.room(place)

    @reads_replies
    async def read_thread(self, message: Message, limit: int) -> list[Said]:
        if not message.place.thread or message.starts_thread:
            return []
        channel = await self._directory.channel_of(message.place)
        return await history.read_thread(self._api, channel, message, limit)

    @reads_replies
    async def read_quoted(self, message: Message) -> list[Said]:
        return parse_quoted(message, await self._api.identity())

    async def read_revisions(self, place: Place) -> list[Revision]:
        """Slack sends an event for each."""
        return []

    @reads_replies
    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await history.download(self._api, attachment, max_bytes)

    def _app(self, desk: Desk, key: str) -> AsyncApp:
        return build_app(desk, self._api, self._directory, self._outbox, self._clicks, key)

    def _signing_secret(self) -> str:
        needed_for = "Slack over HTTP (for Socket Mode, set SLACK_APP_TOKEN instead)"
        return secret(self._workspace, "SLACK_SIGNING_SECRET", needed_for)

    async def _verify_bot_token(self) -> None:
        try:
            us = await self._api.identity()
        except SlackRefusal as rejection:
            raise SetupError(
                f"Slack does not accept SLACK_BOT_TOKEN ({rejection.code}). {_WHERE_THE_TOKEN_IS}"
            ) from None
        if not us.bot:
            raise SetupError(f"SLACK_BOT_TOKEN is not a bot's token. {_WHERE_THE_TOKEN_IS}")

    async def _verify_transport(self) -> None:
        if self._socket:
            await self._socket.new_url()
        else:
            self._signing_secret()

    async def _verify_scopes(self) -> None:
        granted = (await self._api.identity()).scopes
        if missing := [
            f"{scope} (to {use})" for scope, use in SCOPES.items() if scope not in granted
        ]:
            raise SetupError(
                f"The app lacks {', '.join(missing)}. Paste the output of `askdesk manifest slack` "
                "into its App Manifest page, then reinstall it."
            )
