"""Serves the page and its scripts, styles and icon."""

from pathlib import Path

from aiohttp import web

# Windows takes types from its registry, where a script can be text/plain.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATIC = Path(__file__).with_name("static")


class StaticFiles:
    def __init__(self, base: str) -> None:
        self._html = (_STATIC / "index.html").read_text("utf-8").replace("{base}", base)
        self._assets = {p.name: p.read_bytes() for p in _STATIC.iterdir() if p.suffix in _TYPES}

    async def index(self, request: web.Request) -> web.Response:
        return web.Response(text=self._html, content_type="text/html")

    async def asset(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if name not in self._assets:
            raise web.HTTPNotFound
        kind = _TYPES[Path(name).suffix]
        return web.Response(body=self._assets[name], content_type=kind, charset="utf-8")
