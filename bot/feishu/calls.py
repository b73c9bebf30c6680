"""REST calls that keep to the rate limits and fail as a `ChatError`."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from urllib.parse import quote

from bot.chat.api_replies import without_nulls
from bot.chat.background import BackgroundTasks
from bot.chat.protocol import ChatError, Refused, Unreachable
from bot.chat.vitals import Quota, Vitals
from bot.feishu.rate_limits import FeishuRateLimits
from config.workspace import Workspace
from knowledge.clients.feishu_api import FeishuApi, FeishuError, Json, Params

MISSING_SCOPE = 99991672
QUOTA_SPENT = 99991403
PASSING = {200810, 230049, 300317}
"""A click on the card is in progress; it is still being sent; another update overtook ours."""
_DETAIL = re.compile(r"ErrCode: ?\d+|ErrPath: ?[\w \[\]().:>-]+")
CAUSES = {
    41050: "the person is outside the app's contact range",
    230002: "the bot is not in the group",
    230006: "the app's bot is not enabled",
    230011: "the message was recalled",
    230013: "the person is outside the app's availability range",
    230053: "the person has blocked the bot",
    QUOTA_SPENT: "the month's quota of API calls is spent",
}


class FeishuRefusal(Refused):
    """A refusal with Feishu's code for it."""

    def __init__(self, message: str, code: int | None) -> None:
        super().__init__(message)
        self.code = code


class FeishuCalls:
    """Calls an endpoint: a method and a path below `/open-apis`, with `{}` for each id."""

    def __init__(self, workspace: Workspace) -> None:
        self._api = FeishuApi(workspace)
        self.rate_limits = FeishuRateLimits(workspace.settings.feishu.rate_share)
        self.vitals = Vitals()
        if monthly := workspace.settings.feishu.monthly_calls:
            self.vitals.quota = Quota(monthly, "feishu.monthly_calls", self._api.take_calls)
        self.background = BackgroundTasks()
        self.bot_id = self.background.cache(self._bot_id, None)

    async def __call__(
        self,
        endpoint: str,
        *ids: str,
        params: Params | None = None,
        json: Json | None = None,
        target: str = "",
    ) -> Json:
        """The answer's `data`. Calls with the same `target` share its rate limit."""
        await self.rate_limits.take_turn(endpoint, target)
        with self._translated(endpoint):
            body = await self._api.call(*_request(endpoint, ids), params=params, json=json)
        return without_nulls(body.get("data")) or {}

    async def pages(
        self, endpoint: str, *ids: str, params: Params, listed: str = "items"
    ) -> AsyncIterator[Json]:
        async for page in self.whole_pages(endpoint, *ids, params=params):
            for item in page.get(listed, ()):
                yield item

    async def whole_pages(self, endpoint: str, *ids: str, params: Params) -> AsyncIterator[Json]:
        while True:
            yield (page := await self(endpoint, *ids, params=params))
            if not page.get("has_more"):
                return
            params = {**params, "page_token": page["page_token"]}

    async def download(self, endpoint: str, *ids: str, params: Params, max_bytes: int) -> bytes:
        await self.rate_limits.take_turn(endpoint)
        _, path = _request(endpoint, ids)
        with self._translated(endpoint):
            return await self._api.download_start(path, params, max_bytes)

    async def sign_in(self) -> None:
        with self._translated("signing in"):
            await self._api.token()

    async def close(self) -> None:
        await self.background.close()
        await self._api.close()

    @contextmanager
    def _translated(self, call: str) -> Iterator[None]:
        try:
            yield
        except FeishuError as error:
            if error.code == MISSING_SCOPE:
                self.vitals.troubles.add(error.message)
            elif error.code == QUOTA_SPENT:
                self.vitals.troubles.add(CAUSES[QUOTA_SPENT])
            # Feishu's own words may quote the card that it refused, so they are left behind.
            raise _chat_error(call, error) from None

    async def _bot_id(self) -> str:
        with self._translated("GET bot/v3/info"):
            body = await self._api.call("GET", "/open-apis/bot/v3/info")
        if not (open_id := (body.get("bot") or {}).get("open_id")):
            raise FeishuRefusal("Feishu knows no bot of this app", None)
        return str(open_id)


def _request(endpoint: str, ids: tuple[str, ...]) -> tuple[str, str]:
    method, path = endpoint.split()
    return method, "/open-apis/" + path.format(*(quote(name, safe="") for name in ids))


def _chat_error(call: str, error: FeishuError) -> ChatError:
    if error.code is None or error.code == MISSING_SCOPE:
        cause = str(error)
    else:
        known = CAUSES.get(error.code, "refused")
        where = "".join(f", {part}" for part in (*error.fields, *_DETAIL.findall(error.message)))
        cause = f"{known} (code {error.code}{where}, log id {error.log_id or 'unknown'})"
    message = f"Feishu, {call}: {cause}"
    if error.transient or error.code in PASSING:
        return Unreachable(message)
    return FeishuRefusal(message, error.code)
