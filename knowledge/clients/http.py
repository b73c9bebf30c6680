"""What fetching from a web site and from a service have in common."""

from collections.abc import Mapping
from typing import Any

import aiohttp
from yarl import URL

from knowledge.clients.errors import Refused
from knowledge.readers.limits import MAX_FILE_BYTES, TOO_LARGE

MOST_REDIRECTS = 5
REDIRECTS = {301, 302, 303, 307, 308}


def new_session(**options: Any) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        cookie_jar=aiohttp.DummyCookieJar(), headers={"User-Agent": "Askdesk"}, **options
    )


async def body_of(response: aiohttp.ClientResponse) -> bytes:
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        if max(len(content), response.content_length or 0) > MAX_FILE_BYTES:
            raise Refused(TOO_LARGE)
    return bytes(content)


def redirect_target(url: URL, headers: Mapping[str, str]) -> URL:
    """Its escapes are kept as they are, since a signature may cover them."""
    location = headers.get("Location", "")
    return url.join(URL(location, encoded=location.isascii() and " " not in location))
