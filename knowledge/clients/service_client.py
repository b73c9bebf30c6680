"""Calls to a document service: paging, retries, rate limits, and whom credentials go to."""

import asyncio
import itertools
import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any

import aiohttp
from yarl import URL

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients.errors import NotFound, Refused, ServiceError, Throttled, Unavailable
from knowledge.clients.http import MOST_REDIRECTS, REDIRECTS, body_of, new_session, redirect_target
from knowledge.clients.rate_window import RateWindow, take_turn

Json = dict[str, Any]

FIRST_WAIT = 0.5
"""Seconds before the first repeat, where the service names no time. Each next one doubles."""
REPEATS = 3
REPEATS_WHEN_THROTTLED = 8
LONGEST_WAIT = 900
TIMEOUT = aiohttp.ClientTimeout(300, sock_connect=10, sock_read=60)


@dataclass
class Reply:
    url: URL
    status: int
    headers: Mapping[str, str]
    content: bytes
    next_link: str = ""
    """From the `Link` header."""

    @cached_property
    def body(self) -> Any:
        """None if it is not JSON, such as a gateway's error page."""
        try:
            return json.loads(self.content)
        except ValueError:
            return None

    @property
    def fields(self) -> Json:
        return self.body if isinstance(self.body, dict) else {}

    def seconds_to_wait(self, header: str) -> float:
        said = self.headers.get(header, "").strip()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", said):
            return float(said)
        date = parsedate_tz(said)
        return max(0.0, mktime_tz(date) - time.time()) if date else 0.0


class ServiceClient(ABC):
    """Every failure is a `ServiceError`. All calls only read, so any may be repeated."""

    service: str
    calls_a_minute: int = 100_000
    wait_header = "Retry-After"

    def __init__(self, api_url: str | None, proxy: str | None) -> None:
        self._api_url = api_url
        self._proxy = proxy
        self._session: aiohttp.ClientSession | None = None
        self._windows: dict[str, RateWindow] = {}

    @abstractmethod
    async def credentials(self, url: URL) -> Mapping[str, str]:
        """The headers for a call to one of the service's own addresses."""

    @abstractmethod
    def refusal(self, reply: Reply) -> ServiceError | None:
        """What the reply refuses, with its remedy. `failure` makes the usual errors."""

    @abstractmethod
    def next_page(self, reply: Reply) -> Mapping[str, str]:
        """The arguments that ask for the page after this one. None after the last."""

    def limited_as(self, url: URL) -> str:
        """Calls of the same name share a rate limit."""
        return ""

    def address(self, origin: str, path: str, *, root: str = "") -> URL:
        """`api_url` takes the place of each of the service's hosts, with or without the `root`."""
        return URL((self._api_url or origin).rstrip("/").removesuffix(root) + root + path)

    def failure(self, reply: Reply, code: str = "", remedy: str = "") -> ServiceError:
        kinds = {404: NotFound, 408: Unavailable, 410: NotFound, 429: Throttled, 529: Throttled}
        kind = kinds.get(reply.status, Unavailable if reply.status >= 500 else Refused)
        message = f"{self.service} answers HTTP {reply.status}" + (f" ({code})" if code else "")
        if remedy and issubclass(kind, Refused):
            message += f"; {remedy}"
        return kind(message, status=reply.status, code=code)

    async def call(self, url: URL, body: Json | None = None, **options: Any) -> Any:
        """GET, or POST if there is a `body`."""
        return (await self._understood(url, body, **options)).body

    async def pages(
        self, url: URL, body: Json | None = None, **options: Any
    ) -> AsyncIterator[Json]:
        """Only a missing cursor ends a list: a page may be short or empty although more follow."""
        seen: list[Mapping[str, str]] = []
        while True:
            reply = await self._understood(url, body, **options)
            yield reply.body
            if not (cursor := self.next_page(reply)):
                return
            if cursor in seen:
                raise Unavailable(f"{self.service}'s list does not end")
            seen.append(cursor)
            if body is None:
                url = url.update_query(cursor)
            else:
                body = {**body, **cursor}

    async def all(self, url: URL, field: str) -> list[Any]:
        return [found async for page in self.pages(url) for found in page[field]]

    async def download(self, url: URL, **options: Any) -> bytes:
        return (await self._send(url, None, **options)).content

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def _understood(self, url: URL, body: Json | None, **options: Any) -> Reply:
        reply = await self._send(url, body, **options)
        if reply.body is None:
            raise Unavailable(f"{self.service}'s answer is not JSON; is it a sign-in page?")
        return reply

    async def _send(
        self,
        url: URL,
        body: Json | None,
        *,
        headers: Mapping[str, str] | None = None,
        signed: bool = True,
    ) -> Reply:
        """Unless it is `signed`, a call carries only the given headers."""
        window = self._windows.setdefault(self.limited_as(url), RateWindow(self.calls_a_minute, 62))
        for repeats in itertools.count():
            await take_turn(window)
            asked = 0.0
            try:
                own = await self.credentials(url) if signed else {}
                reply = await self._follow(url, body, {**own, **(headers or {})})
                if (error := self.refusal(reply)) is None:
                    return reply
                asked = reply.seconds_to_wait(self.wait_header)
                raise error
            except Unavailable as error:
                most = REPEATS_WHEN_THROTTLED if isinstance(error, Throttled) else REPEATS
                if repeats >= most or asked > LONGEST_WAIT:
                    raise
                if asked or isinstance(error, Throttled):  # then it holds for all of our calls
                    window.close_for(asked or FIRST_WAIT * 2**repeats)
                else:
                    await asyncio.sleep(FIRST_WAIT * 2**repeats)
        raise AssertionError

    async def _follow(self, url: URL, body: Json | None, headers: Mapping[str, str]) -> Reply:
        """Files are often handed out by another host, which gets no credentials."""
        for _ in range(MOST_REDIRECTS + 1):
            reply = await self._exchange(url, body, headers)
            if reply.status not in REDIRECTS:
                return reply
            target = redirect_target(url, reply.headers)
            if body is not None or target.scheme not in {"https", url.scheme}:
                break
            headers = headers if target.origin() == url.origin() else {}
            url = target
        raise Refused(f"{self.service} redirects in a way that is not followed; check its address")

    async def _exchange(self, url: URL, body: Json | None, headers: Mapping[str, str]) -> Reply:
        self._session = self._session or new_session(proxy=self._proxy, timeout=TIMEOUT)
        method = "GET" if body is None else "POST"
        try:
            async with self._session.request(
                method, url, json=body, headers=headers, allow_redirects=False
            ) as response:
                content = await body_of(response)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(f"{url.host} cannot be reached ({type(error).__name__})") from None
        following = str(response.links["next"]["url"]) if "next" in response.links else ""
        return Reply(url, response.status, response.headers, content, following)


def token(workspace: Workspace, name: str, service: str) -> str:
    """A secret that goes into a header."""
    value = workspace.secret(name, service).strip()
    if not re.fullmatch(r"[!-~]+", value):
        raise SetupError(f"{name} is blank or holds stray characters. Copy it again.")
    return value
