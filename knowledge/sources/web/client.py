"""Fetches from a web site without ever leaving it."""

from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz

import aiohttp
from yarl import URL

from config.collections import Collection
from config.workspace import Workspace
from knowledge.clients.http import MOST_REDIRECTS, REDIRECTS, body_of, new_session, redirect_target
from knowledge.document import Gone, Unreadable
from knowledge.sources.scan import Fetched

TIMEOUT = aiohttp.ClientTimeout(120, sock_connect=10, sock_read=30)
VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def same_site(named: URL, other: URL) -> bool:
    """The same host and port, or the same host moving up to HTTPS."""
    ends = [(url.scheme, url.port) for url in (named, other)]
    upgrade = ends == [("http", 80), ("https", 443)]
    return named.host == other.host and not other.user and (ends[0] == ends[1] or upgrade)


class WebClient:
    def __init__(self, workspace: Workspace) -> None:
        self._secrets = workspace.secrets
        self._session: aiohttp.ClientSession | None = None

    async def get(
        self,
        address: str,
        settings: Collection,
        etag: str = "",
        may_follow: Callable[[str], bool] = lambda address: True,
    ) -> Fetched | None:
        """`etag` holds both validators of an earlier answer, a line each."""
        url = URL(address)
        known = zip(VALIDATORS.values(), etag.split("\n"), strict=False)
        headers = {name: value for name, value in known if value} | self._login(url, settings)
        self._session = self._session or new_session(
            connector=aiohttp.TCPConnector(limit_per_host=4), timeout=TIMEOUT
        )
        try:
            for hops in range(MOST_REDIRECTS + 1):
                async with self._session.get(
                    url, headers=headers, proxy=settings.proxy, allow_redirects=False
                ) as response:
                    if response.status not in REDIRECTS:
                        return await _content(response, redirected=hops > 0)
                    target = redirect_target(url, response.headers)
                if not same_site(url, target):
                    raise Unreadable(f"it redirects to another site, {target.host}; not followed")
                if not may_follow(str(target)):
                    raise Unreadable("it redirects to a page that is restricted or excluded")
                url = target
        except TimeoutError:
            raise Unreadable("the site took too long to answer") from None
        except (aiohttp.ClientError, ValueError) as error:
            raise Unreadable(f"the site cannot be reached ({type(error).__name__})") from error
        raise Unreadable(f"it redirects more than {MOST_REDIRECTS} times")

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    def _login(self, url: URL, settings: Collection) -> dict[str, str]:
        variables = {host.lower(): variable for host, variable in settings.login.items()}
        if not (variable := variables.get(url.host or "")):
            return {}
        name, _, value = self._secrets.get(variable, "").partition(":")
        if not value.strip() or " " in name.strip():
            raise Unreadable(f"set {variable} to a header, such as `Authorization: Bearer …`")
        return {name.strip(): value.strip()}


async def _content(response: aiohttp.ClientResponse, redirected: bool) -> Fetched | None:
    if response.status == 304:
        return None
    if response.status in {404, 410}:
        raise Gone(f"the site answers HTTP {response.status}")
    if response.status != 200:
        hint = "; check the collection's `login`" if response.status in {401, 403} else ""
        raise Unreadable(f"the site answers HTTP {response.status}{hint}")
    content = await body_of(response)
    if redirected and any(b"type=%bpassword" % quote in content for quote in (b'"', b"'", b"")):
        raise Unreadable("it redirects to a sign-in page; check the collection's `login`")
    validators = "\n".join(response.headers.get(name, "") for name in VALIDATORS)
    modified = parsedate_tz(response.headers.get("Last-Modified", ""))
    return Fetched(content, validators.rstrip(), modified=modified and mktime_tz(modified))
