"""Keeps other host names, other machines and other websites out of the console."""

import re
from ipaddress import ip_address

from aiohttp import web

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",  # With none at all, a form's Origin would be "null".
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_FORWARDED = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def check_request(request: web.Request, public_url: str | None) -> None:
    """The port may be open to the world for webhooks, which does not open the console."""
    host = request.headers.get("Host", "").lower()
    from_here = bool(_LOOPBACK.fullmatch(host)) and _is_loopback(request.remote)
    if public_url:
        allowed = from_here or host == public_url.partition("://")[2]
    else:
        allowed = from_here and not any(name in request.headers for name in _FORWARDED)
    if not allowed:
        raise web.HTTPForbidden(
            text="The console answers only at http.public_url, and on the machine that it runs on."
        )
    if request.method not in ("GET", "HEAD"):
        own = (None, public_url, f"http://{host}" if from_here else None)
        other_site = request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
        if other_site or request.headers.get("Origin") not in own:
            raise web.HTTPForbidden(text="The console takes forms only from its own pages.")


def _is_loopback(peer: str | None) -> bool:
    return bool(peer and ip_address(peer).is_loopback)
