"""Keeps other websites, and other users of this machine, out of the playground."""

import re
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
SAFE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def load_token(folder: Path) -> str:
    """The token outlives a restart, so that an open page can reconnect."""
    path = folder / "token"
    path.touch(mode=0o600)
    if not (token := path.read_text().strip()):
        path.write_text(token := secrets.token_urlsafe(24))
    return token


async def guarded(
    check: Callable[[web.Request], None],
    headers: Mapping[str, str],
    request: web.Request,
    handler: Handler,
) -> web.StreamResponse:
    """Handles a request that passes the check. A refusal gets the headers too."""
    try:
        check(request)
        response = await handler(request)
    except web.HTTPException as refusal:
        refusal.headers.update(headers)
        raise
    for name, value in headers.items():
        response.headers.setdefault(name, value)
    return response


def check_token(token: str, request: web.Request) -> None:
    """The token travels in the URL: a cookie would also go to every other port of this machine."""
    host = request.headers.get("Host", "")
    if not LOOPBACK.fullmatch(host):
        raise web.HTTPForbidden(text="The playground answers only at 127.0.0.1 or localhost.")
    if request.headers.get("Origin") not in (None, f"http://{host}"):
        raise web.HTTPForbidden(text="The playground answers only its own page.")
    given = request.match_info.get("token") or request.query.get("token", "")
    if not (given.isascii() and secrets.compare_digest(given, token)):
        raise web.HTTPForbidden(text="Open the whole address that `askdesk demo` printed.")
