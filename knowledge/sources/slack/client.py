"""Calls to Slack's Web API, as the app that answers."""

import math
from collections.abc import Mapping
from typing import Any

from yarl import URL

from config.workspace import Workspace
from knowledge.clients.errors import NotFound, Refused, ServiceError, Throttled, Unavailable
from knowledge.clients.service_client import Json, Reply, ServiceClient, token

_PASSING = {"fatal_error", "internal_error", "request_timeout", "service_unavailable"}
_NO_CHANNEL = {"channel_not_found", "not_in_channel"}
_NOT_FOUND = {"thread_not_found", "user_not_found", "users_not_found"}
_BAD_TOKEN = {"account_inactive", "invalid_auth", "not_authed", "token_expired", "token_revoked"}


class SlackClient(ServiceClient):
    service = "Slack"

    def __init__(self, workspace: Workspace) -> None:
        settings = workspace.settings.slack
        super().__init__(settings.api_url, settings.proxy)
        self._workspace = workspace
        # Of the 50 that Slack allows for each method, some are left for answering.
        self.calls_a_minute = math.ceil(40 * settings.rate_factor)

    async def ask(self, method: str, **arguments: str) -> Json:
        return dict(await self.call(self.address("", f"/{method}") % arguments))

    async def listed(self, method: str, field: str, **arguments: str) -> list[Any]:
        return await self.all(self.address("", f"/{method}") % {**arguments, "limit": 999}, field)

    async def credentials(self, url: URL) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {token(self._workspace, 'SLACK_BOT_TOKEN', 'Slack')}"}

    def refusal(self, reply: Reply) -> ServiceError | None:
        if reply.status != 200:
            return self.failure(reply)
        if reply.fields.get("ok"):
            return None
        code = str(reply.fields.get("error", ""))
        message = f"Slack refuses {reply.url.name} ({code or 'its answer makes no sense'})"
        if code in _NO_CHANNEL:
            return NotFound(f"{message}; invite the bot to the channel", code=code)
        if code == "missing_scope":
            message += f"; add {reply.fields.get('needed')} and reinstall the app"
        elif code in _BAD_TOKEN:
            message += "; check SLACK_BOT_TOKEN"
        if not code or code in _PASSING:
            return Unavailable(message, code=code)
        kind = Throttled if code == "ratelimited" else NotFound if code in _NOT_FOUND else Refused
        return kind(message, code=code)

    def next_page(self, reply: Reply) -> Mapping[str, str]:
        cursor = (reply.fields.get("response_metadata") or {}).get("next_cursor")
        return {"cursor": cursor} if cursor else {}

    def limited_as(self, url: URL) -> str:
        return url.name
