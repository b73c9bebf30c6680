"""The title of a page, and the values of a database's row, as text."""

from typing import Any

from knowledge.clients.service_client import Json
from knowledge.readers.markup import pipe_table

_NOT_READ = {"title", "relation", "rollup", "button", "verification"}
"""Relations and rollups show other pages, which may have other readers."""


def title_of(found: Json) -> str:
    """Of a page or a database."""
    values = found.get("properties", {}).values()
    title = found.get("title") or next((v["title"] for v in values if v["type"] == "title"), "")
    return _text(title) or "Untitled"


def as_table(page: Json) -> str:
    """Empty for a page that is no row."""
    values = {n: _text(v) for n, v in page["properties"].items() if v["type"] not in _NOT_READ}
    filled = {name: text for name, text in values.items() if text}
    return pipe_table([list(filled), list(filled.values())]) if filled else ""


def _text(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case [{"plain_text": _}, *_]:
            return "".join(part["plain_text"] for part in value)
        case list():
            return ", ".join(filter(None, map(_text, value)))
        case {"name": name}:
            return _text(name)
        case {"start": start}:
            return " to ".join(filter(None, (start, value.get("end"))))
        case {"prefix": prefix, "number": number}:
            return "-".join(filter(None, (prefix, _text(number))))
        case {"type": kind}:
            return _text(value.get(kind))
        case None | dict():
            return ""
    return str(value)
