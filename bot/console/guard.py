"""Keeps other host names, other machines and other websites out of the console."""

from ipaddress import ip_address

from aiohttp import web

from bot.web.guard import LOOPBACK, SAFE_HEADERS

_POLICY = SAFE_HEADERS["Content-Security-Policy"]
HEADERS = SAFE_HEADERS | {
    "Content-Security-Policy": _POLICY.replace("form-action 'none'", "form-action 'self'"),
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",  # With none at all, a form's Origin would be "null".
    "X-Robots-Tag": "noindex",
}
_FORWARDED = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def check_request(request: web.Request, public_url: str | None) -> None:
    """The port may be open to the world for webhooks, which does not open the console."""
    host, peer = request.headers.get("Host", "").lower(), request.remote
    from_here = bool(LOOPBACK.fullmatch(host) and peer and ip_address(peer).is_loopback)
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
