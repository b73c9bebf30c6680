"""Slack's Web API, within its rate limits and with the desk's errors."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.chat.api_replies import without_nulls
from bot.chat.background import BackgroundTasks
from bot.chat.protocol import Refused, Unreachable
from bot.chat.vitals import Vitals
from bot.slack.rate_limits import SlackRateLimits
from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients import platform_time
from knowledge.clients.rate_window import RateWindow, take_turn

Json = dict[str, Any]

_PATIENCE = 65  # seconds: enough to sit out one full rate window
_ATTEMPTS = 3
_RESENT_FOR = 240  # seconds: an unacknowledged event comes for the last time after five minutes
_TIMEOUT = aiohttp.ClientTimeout(total=30, sock_connect=10)
_UNSAFE_TO_REPEAT = {
    "chat.appendStream",
    "chat.postEphemeral",
    "chat.postMessage",
    "chat.startStream",
}
_NEED_AN_ADMIN = {"account_inactive", "invalid_auth", "missing_scope", "token_revoked"}
_REFUSED_FIELD = re.compile(r"\[json-pointer:([\w/]+)\]")
_PASSING_ERRORS = {"fatal_error", "internal_error", "request_timeout", "service_unavailable"}


class SlackRefusal(Refused):
    """A refusal with Slack's code for it."""

    def __init__(
        self, method: str, code: str, needed_scope: str | None = None, fields: Sequence[str] = ()
    ) -> None:
        fix = f" (add {needed_scope} and reinstall the app)" if needed_scope else ""
        self.cause = code + fix
        where = f" at {', '.join(fields)}" if fields else ""
        super().__init__(f"Slack refused {method}: {self.cause}{where}")
        self.code = code


class Throttled(Unreachable):
    """A rate limit stopped the call, which had no effect."""


class NoAnswer(Unreachable):
    """Slack gave no usable answer, so the call may or may not have had its effect."""


@dataclass(frozen=True)
class BotIdentity:
    """Who the bot token belongs to."""

    user: str
    bot: str
    team: str
    enterprise: str
    scopes: frozenset[str]


def secret(workspace: Workspace, name: str, needed_for: str) -> str:
    value = workspace.secret(name, needed_for).strip()
    if not re.fullmatch(r"[!-~]+", value):
        raise SetupError(f"{name} is blank or holds stray characters. Copy it from Slack again.")
    return value


class SlackApi:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.settings = workspace.settings.slack
        self.rate_limits = SlackRateLimits(self.settings.rate_factor)
        self.vitals = Vitals(edits_resent_for=_RESENT_FOR)
        self.background = BackgroundTasks()
        self.identity = self.background.cache(self._identify, None)

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(timeout=_TIMEOUT)

    @cached_property
    def client(self) -> AsyncWebClient:
        client = AsyncWebClient(
            secret(self._workspace, "SLACK_BOT_TOKEN", "Slack"),
            base_url=self.settings.api_url,
            session=self.session,
            retry_handlers=[],  # the default one sends a message again when its answer is lost
        )
        client.proxy = self.settings.proxy  # or the SDK takes HTTPS_PROXY, and ignores NO_PROXY
        return client

    async def close(self) -> None:
        await self.background.close()
        await self.session.close()

    async def call(self, method: str, *, patience: float = _PATIENCE, **arguments: Any) -> Json:
        """Waits for a rate limit for up to `patience` seconds. None leaves an argument out."""
        response = await self._call(method, patience, arguments)
        return dict(without_nulls(response.data))

    async def pages(self, method: str, key: str, **arguments: Any) -> AsyncIterator[Any]:
        cursor = None
        while True:
            page = await self.call(method, cursor=cursor, limit=999, **arguments)
            for item in page[key]:
                yield item
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def _identify(self) -> BotIdentity:
        response = await self._call("auth.test", _PATIENCE, {})
        scopes = response.headers.get("x-oauth-scopes", "")
        return BotIdentity(
            user=response["user_id"],
            bot=response.get("bot_id") or "",
            team=response["team_id"],
            enterprise=response.get("enterprise_id") or "",
            scopes=frozenset(scope.strip() for scope in scopes.split(",")),
        )

    async def _call(self, method: str, patience: float, arguments: Json) -> AsyncSlackResponse:
        arguments = {name: value for name, value in arguments.items() if value is not None}
        attempts_left = _ATTEMPTS
        while True:
            attempts_left -= 1
            for window in self.rate_limits.windows(method, arguments.get("channel", "")):
                if (delay := window.delay()) > patience:
                    raise Throttled(f"Slack's rate limit for {method} is used up")
                patience -= delay
                await take_turn(window)
            try:
                response = await self._send(method, arguments, window)
                platform_time.note(response.headers)
                return response
            except SlackRefusal as rejection:
                if rejection.code in _NEED_AN_ADMIN:
                    self.vitals.troubles.add(rejection.cause)
                raise
            except Unreachable as error:
                may_double = method in _UNSAFE_TO_REPEAT and isinstance(error, NoAnswer)
                if may_double or not attempts_left:
                    raise

    async def _send(self, method: str, arguments: Json, window: RateWindow) -> AsyncSlackResponse:
        arguments = dict(arguments)  # the SDK takes `token` out
        try:
            if method.startswith(("chat.", "views.")):
                return await self.client.api_call(method, json=arguments)
            return await self.client.api_call(method, params=arguments)  # these take no JSON
        except (aiohttp.ClientError, TimeoutError) as error:
            raise NoAnswer(f"Slack did not answer {method}: {type(error).__name__}") from None
        except SlackApiError as error:  # its text quotes the response, so it is not chained
            raise _translate(method, error.response, window) from None


def _translate(method: str, response: object, window: RateWindow) -> Refused | Unreachable:
    if not isinstance(response, AsyncSlackResponse):
        return NoAnswer(f"Slack's answer to {method} was not JSON")
    if response.status_code == 429:
        wait = response.headers.get("Retry-After", "")
        window.close_for(int(wait) if wait.isdecimal() else 30)
        return Throttled(f"Slack's rate limit for {method} was hit")
    body = response.data if isinstance(response.data, dict) else {}
    code = body.get("error")
    if not code or code in _PASSING_ERRORS or response.status_code >= 500:
        return NoAnswer(f"Slack failed {method}: {code or f'HTTP {response.status_code}'}")
    # Slack's explanation may quote what we sent, so only the places that it names are kept.
    explanation = str([body.get("errors"), body.get("response_metadata")])
    fields = list(dict.fromkeys(_REFUSED_FIELD.findall(explanation)))
    return SlackRefusal(method, code, body.get("needed"), fields)
