"""Turns Confluence's storage format, XHTML with macros, into the HTML that a reader sees."""

import html
import re
from collections.abc import Mapping
from html.parser import HTMLParser

_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_MENTION = re.compile(r'ri:(?:account-id|userkey)="([\w:-]+)"')
_AS_HTML = {
    "ac:rich-text-body": "div",
    "ac:plain-text-body": "pre",
    "ac:layout-cell": "div",
    "ac:adf-content": "div",
    "ac:task-list": "ul",
    "ac:task": "li",
}
_NOT_SHOWN = {
    *("ac:parameter", "ac:placeholder", "ac:image", "ac:task-id", "ac:task-uuid"),
    *("ac:adf-attribute", "ac:adf-fallback"),
}
_SHOWN_PARAMETERS = {"title", "key"}
_KEPT_ATTRIBUTES = {"href", "colspan", "rowspan", "start", "style"}


def mentioned(storage: str) -> set[str]:
    return set(_MENTION.findall(storage))


def as_html(storage: str, names: Mapping[str, str]) -> str:
    """`names` are those of the people who are mentioned. No other page is ever included."""
    converter = _Converter(names)
    converter.feed(_CDATA.sub(lambda found: html.escape(found[1]), storage))
    converter.close()
    return f'<meta charset="utf-8"><main>{"".join(converter.pieces)}</main>'


class _Converter(HTMLParser):
    def __init__(self, names: Mapping[str, str]) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._names = names
        self._hidden: list[str] = []
        """The open tags of the kind that hides, from the outermost that does."""
        self._label = ""
        """What the open link shows unless it has a text of its own."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        shown = tag == "ac:parameter" and given.get("ac:name") in _SHOWN_PARAMETERS
        if self._hidden or (tag in _NOT_SHOWN and not shown):
            self._hidden += [tag] * (tag in _NOT_SHOWN)
        elif tag.startswith("ri:"):
            person = self._names.get(given.get("ri:account-id") or given.get("ri:userkey", ""))
            self._label = self._label or person or given.get("ri:content-title", "")
            self._label = given.get("ri:filename", self._label)
        elif tag in {"ac:link", "ac:link-body", "ac:plain-text-link-body"}:
            self._label = ""
        elif tag == "time":
            self.handle_data(given.get("datetime", ""))
        elif tag == "ac:emoticon":
            self.handle_data(given.get("ac:emoji-fallback") or f"({given.get('ac:name')})")
        elif tag in _AS_HTML or ":" not in tag:
            kept = (f' {n}="{html.escape(v)}"' for n, v in given.items() if n in _KEPT_ATTRIBUTES)
            self.pieces.append(f"<{_AS_HTML.get(tag, tag)}{''.join(kept)}>")

    def handle_endtag(self, tag: str) -> None:
        if self._hidden:
            if self._hidden[-1] == tag:
                self._hidden.pop()
        elif tag == "ac:link":
            self.handle_data(self._label)
        elif tag in {"ac:parameter", "ac:task-status"}:
            self.handle_data(": " if tag == "ac:task-status" else " ")
        elif tag in _AS_HTML or (":" not in tag and tag not in {"br", "time"}):
            self.pieces.append(f"</{_AS_HTML.get(tag, tag)}>")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(html.escape(data))
