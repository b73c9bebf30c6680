"""Slack, as the desk sees it."""

import asyncio
from collections.abc import Sequence
from functools import partial

from aiohttp import web

from bot.chat.api_replies import reads_replies
from bot.chat.cards import Card
from bot.chat.connection import Connection
from bot.chat.events import Place, Revision
from bot.chat.protocol import Check, Desk
from bot.slack import dialogs, history, rendering
from bot.slack.api import SlackApi, SlackRefusal, secret
from bot.slack.directory import SlackDirectory
from bot.slack.listeners import build_app
from bot.slack.manifest import SCOPES
from bot.slack.outbox import SlackOutbox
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
        outbox = SlackOutbox(self._api, self._directory)
        streams = StreamOpener(self._api, self._directory, outbox)
        self._app = partial(build_app, self._api, self._directory, outbox)
        socket_mode = "SLACK_APP_TOKEN" in workspace.secrets
        self._socket = SlackSocket(self._api, workspace) if socket_mode else None
        self._connection = Connection()

        self.close = self._api.close
        self.pace = streams.pace
        self.post = reads_replies(outbox.post)
        self.update = outbox.update
        self.stream = reads_replies(streams.open)
        self.profile = reads_replies(self._directory.profile)
        self.find = reads_replies(self._directory.find)
        self.members = reads_replies(self._directory.members)
        self.room = reads_replies(self._directory.room)
        self.read_thread = partial(history.read_thread, self._api, self._directory)
        self.read_quoted = partial(history.read_quoted, self._api)
        self.download = partial(history.download, self._api)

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

    async def read_revisions(self, place: Place) -> list[Revision]:
        """Slack sends an event for each."""
        return []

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
        if missing := [f"{name} (to {use})" for name, use in SCOPES.items() if name not in granted]:
            raise SetupError(
                f"The app lacks {', '.join(missing)}. Paste the output of `askdesk manifest slack` "
                "into its App Manifest page, then reinstall it."
            )
