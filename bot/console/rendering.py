"""Turns templates into pages. Every value is escaped, and a `Text` takes the page's language."""

import asyncio
import re
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from importlib.resources import files

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from yarl import URL

from bot.web.markdown import Node, elements, is_web_link, passage_elements
from config.language import Language
from config.texts import Text, paging
from config.texts.console import common
from knowledge.search.freshness import FIGURE, figures_in

ROOT = "/console"
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FROM_THE_PLAYGROUND = ("base.css", "layout.css", "card.css", "theme.js", "logo.svg")


def address(path: str = "/", /, **query: object) -> str:
    """Of a page. Empty values are left out."""
    given = {name: str(value) for name, value in query.items() if value}
    return str(URL(ROOT + path, encoded=True).with_query(given))


async def render(
    template: str, language: Language, /, status: int = 200, **values: object
) -> web.Response:
    def html() -> bytes:
        page = _templates(language).get_template(f"{template}.html").render(values)
        return page.encode(errors="replace")

    body = await asyncio.to_thread(html)
    return web.Response(body=body, status=status, content_type="text/html", charset="utf-8")


async def asset(request: web.Request) -> web.Response:
    name, assets = request.match_info["name"], await asyncio.to_thread(_assets)
    if name not in assets:
        raise web.HTTPNotFound
    kind, kept = _TYPES[name.rpartition(".")[2]], {"Cache-Control": "max-age=86400"}
    return web.Response(body=assets[name], content_type=kind, charset="utf-8", headers=kept)


def _with_figures_unlike(nodes: Iterable[Node], other: str) -> Iterator[Node]:
    """Marks each figure that the other text lacks."""
    theirs = figures_in(other)
    for node in nodes:
        if not isinstance(node, str):
            yield node | {"children": list(_with_figures_unlike(node["children"], other))}
            continue
        for number, part in enumerate(re.split(f"({FIGURE.pattern})", node)):
            own = number % 2 and part not in theirs
            yield {"tag": "mark", "attributes": {}, "children": [part]} if own else part


@cache
def _assets() -> dict[str, bytes]:
    shared = (files("bot.web") / "static" / name for name in _FROM_THE_PLAYGROUND)
    own = (files("bot.console") / "static").iterdir()
    return {file.name: file.read_bytes() for file in (*shared, *own)}


@cache
def _templates(language: Language) -> Environment:
    def shown(value: object) -> object:
        return value(language) if isinstance(value, Text) else value

    environment = Environment(
        loader=PackageLoader("bot.console"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    version = sha256(b"".join(_assets().values())).hexdigest()[:8]
    environment.globals.update(
        language=language,
        common=common,
        paging=paging,
        address=address,
        root=ROOT,
        static=f"{ROOT}/static/{version}",
    )
    environment.filters.update(
        number="{:,}".format,
        answer_elements=elements,
        passage_elements=passage_elements,
        with_figures_unlike=_with_figures_unlike,
    )
    environment.tests["web_link"] = is_web_link
    return environment
