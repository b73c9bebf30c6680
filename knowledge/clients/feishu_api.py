"""Authenticated calls to Feishu's open API, for the document sources and the chat adapter."""

import asyncio
import json as jsonlib
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any

import aiohttp

from config.workspace import Workspace
from knowledge.clients import platform_time

TOKEN_PATH = "/open-apis/auth/v3/tenant_access_token/internal"
TOKEN_REJECTED = {99991663, 99991665}
RATE_LIMITED = {99991400, 230020}
RESET_HEADER = "x-ogw-ratelimit-reset"
RATE_LIMIT_WAITS = 4
LONGEST_WAIT = 60.0
RENEW_EARLY = 600
"""Seconds. Feishu hands out a new token only in the last half hour of the old one."""
MAX_JSON_BYTES = 32 * 2**20
UTF8 = "application/json; charset=utf-8"

Json = dict[str, Any]
Params = Mapping[str, str | int | list[str]]

calls_made: Counter[str] = Counter()
"""By app id: the sources and the adapter have a client each, but share the app's quota."""


def encoded(value: object) -> bytes:
    """Feishu's size limits count bytes, and escaping would double those of Chinese text."""
    return jsonlib.dumps(value, ensure_ascii=False).encode(errors="replace")


class FeishuError(Exception):
    """A refusal, or no usable answer. `code` is Feishu's own, and None when it gave none."""

    def __init__(
        self,
        message: str,
        *,
        code: int | None = None,
        transient: bool = False,
        log_id: str = "",
        fields: tuple[str, ...] = (),
    ) -> None:
        details = [f"code {code}"] * (code is not None) + [f"log id {log_id}"] * bool(log_id)
        super().__init__(f"{message} ({', '.join(details)})" if details else message)
        self.message = message
        self.code = code
        self.transient = transient
        """Whether the same call may succeed later."""
        self.log_id = log_id
        self.fields = fields
        """The names of those that Feishu refused."""


class FeishuApi:
    """Paths start with `/open-apis`. Every failure is a `FeishuError`."""

    def __init__(self, workspace: Workspace) -> None:
        self._credentials = {
            "app_id": workspace.secret("FEISHU_APP_ID", "Feishu"),
            "app_secret": workspace.secret("FEISHU_APP_SECRET", "Feishu"),
        }
        self._domain = workspace.settings.feishu.domain.rstrip("/")
        self._proxy = workspace.settings.feishu.proxy
        self._session: aiohttp.ClientSession | None = None
        self._token = ""
        self._renew_at = 0.0
        self._renewing = asyncio.Lock()

    async def call(
        self, method: str, path: str, *, params: Params | None = None, json: Json | None = None
    ) -> Json:
        """The whole body of the answer, `code` and `data` included."""
        return _parsed(await self._authorised(method, path, params, json, MAX_JSON_BYTES))

    async def download_start(self, path: str, params: Params | None, max_bytes: int) -> bytes:
        """Stops reading after `max_bytes`."""
        return await self._authorised("GET", path, params, None, max_bytes, file=True)

    def count_call(self) -> None:
        calls_made[self._credentials["app_id"]] += 1

    def take_calls(self) -> int:
        """How many calls this process has made as this app since it was last asked."""
        return calls_made.pop(self._credentials["app_id"], 0)

    async def token(self) -> str:
        """The tenant token. Callers that arrive during a renewal share it."""
        async with self._renewing:
            if time.monotonic() >= self._renew_at:
                body = _parsed(await self._send("POST", TOKEN_PATH, json=self._credentials))
                self._token = body["tenant_access_token"]
                self._renew_at = time.monotonic() + body["expire"] - RENEW_EARLY
            return self._token

    def evict(self, token: str) -> None:
        """Forget a token that Feishu rejected, unless it has been replaced already."""
        if token == self._token:
            self._renew_at = 0.0

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def _authorised(
        self,
        method: str,
        path: str,
        params: Params | None,
        json: Json | None,
        max_bytes: int,
        file: bool = False,
    ) -> bytes:
        renewed = False
        while True:
            token = await self.token()
            headers = {"Authorization": f"Bearer {token}"}
            body = None if json is None else aiohttp.BytesPayload(encoded(json), content_type=UTF8)
            self.count_call()
            try:
                return await self._send(
                    method, path, max_bytes, file, params=params, data=body, headers=headers
                )
            except FeishuError as error:
                if error.code not in TOKEN_REJECTED or renewed:
                    raise
                self.evict(token)
                renewed = True

    async def _send(
        self,
        method: str,
        path: str,
        max_bytes: int = MAX_JSON_BYTES,
        file: bool = False,
        **request: Any,
    ) -> bytes:
        """One request, repeated while Feishu asks us to slow down."""
        waits = 0
        while True:
            response, content = await self._exchange(method, path, max_bytes, request)
            # A downloaded file may itself be JSON, so there only the status tells of a refusal.
            if file and response.ok:
                return content
            if (error := refusal_in(response.status, response.headers, _parsed(content))) is None:
                return content
            if error.code not in RATE_LIMITED or waits == RATE_LIMIT_WAITS:
                raise error
            reset = response.headers.get(RESET_HEADER, "")
            await asyncio.sleep(min(int(reset), LONGEST_WAIT) if reset.isdigit() else 2**waits / 4)
            waits += 1

    async def _exchange(
        self, method: str, path: str, max_bytes: int, request: dict[str, Any]
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        self._session = self._session or aiohttp.ClientSession(
            proxy=self._proxy, timeout=aiohttp.ClientTimeout(300, sock_connect=10, sock_read=30)
        )
        content = bytearray()
        try:
            async with self._session.request(method, self._domain + path, **request) as response:
                platform_time.note(response.headers)
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) >= (most := max_bytes if response.ok else MAX_JSON_BYTES):
                        del content[most:]
                        break
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = f"{self._domain} cannot be reached: {type(error).__name__}"
            raise FeishuError(cause, transient=True) from error
        return response, bytes(content)


def _parsed(content: bytes) -> Json:
    """The JSON object, or an empty one if it is anything else, such as a gateway's error page."""
    try:
        body = jsonlib.loads(content)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def refusal_in(status: int, headers: Mapping[str, str], body: Json) -> FeishuError | None:
    """Errors come under HTTP 200 as well as 400, so the body decides."""
    code = body.get("code")
    if code == 0 and status < 400:
        return None
    details = body.get("error")
    violations = isinstance(details, dict) and details.get("field_violations")
    return FeishuError(
        body.get("msg") or f"Feishu's answer (HTTP {status}) makes no sense",
        code=code,
        transient=code in RATE_LIMITED or status >= 500 or (code is None and status == 429),
        log_id=headers.get("x-tt-logid", ""),
        fields=tuple(str(violation.get("field")) for violation in violations or ()),
    )
