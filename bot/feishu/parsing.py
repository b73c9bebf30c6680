"""Reading what a message says, whether it came as an event or was fetched."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape
from typing import Any

from bot.chat.events import Attachment
from knowledge.clients.feishu_api import Json

FORWARDED = "merge_forward"
NO_QUESTIONS = {"sticker", "share_chat", "share_user", "system"}
_OPENED = {"text", "post", "interactive", "image", "file", "audio", "media", FORWARDED}

_PLACEHOLDER = re.compile(r"(@_user_\d+|@_all)( ?)")


@dataclass(frozen=True)
class MessageContent:
    text: str
    attachments: tuple[Attachment, ...]
    mentions_bot: bool
    mentions_others: bool


def read(
    message_id: str, kind: str, content: str, mentions: list[Json], bot_id: str
) -> MessageContent:
    body = _object(content)
    ours = {mention["key"] for mention in mentions if _open_id(mention) == bot_id}
    names = {"@_all": "all"} | {mention["key"]: mention.get("name", "") for mention in mentions}
    written = _text(kind, body)

    def named(match: re.Match[str]) -> str:
        key, space = match.groups()
        if key in ours:
            return ""
        return f"@{names[key]}{space}" if key in names else match[0]

    return MessageContent(
        text=_PLACEHOLDER.sub(named, written).strip(),
        attachments=tuple(_attachments(message_id, kind, body)),
        mentions_bot=bool(ours),
        mentions_others=len(mentions) > len(ours) or "@_all" in written,
    )


def moment(milliseconds: str) -> datetime:
    return datetime.fromtimestamp(int(milliseconds) / 1000, UTC)


def _object(content: str) -> Json:
    """Forwarded and recalled messages hold a fixed sentence in place of JSON."""
    try:
        body = json.loads(content)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _open_id(mention: Json) -> object:
    """An event holds an object of ids, a fetched message just one."""
    found = mention.get("id")
    return found.get("open_id") if isinstance(found, Mapping) else found


def _text(kind: str, body: Json) -> str:
    match kind:
        case "text":
            return str(body.get("text", ""))
        case "post":
            lines = ["".join(map(_node_text, row)) for row in body.get("content") or ()]
            return "\n".join([body.get("title") or "", *lines])
        case "interactive" if (body.get("config") or {}).get("enable_forward", True):
            # What may not be forwarded may not travel by being quoted either.
            return "\n".join(_card_text(body))
        case _:
            return ""


def _node_text(node: Json) -> str:
    text = str(node.get("text", ""))
    match node.get("tag"):
        case "at":
            return str(node.get("user_id", ""))
        case "a" if node.get("href", text) != text:
            return f"{text} ({node['href']})"
        case "code_block":
            return f"```{node.get('language', '').lower()}\n{text.rstrip()}\n```"
        case _:
            return text


def _card_text(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _card_text(child)
    elif isinstance(node, dict) and node.get("tag") == "table":
        names = {c["name"]: c.get("display_name", "") for c in node.get("columns", ())}
        for row in (names, *node.get("rows", ())):
            yield f"| {' | '.join(str(row.get(name, '')) for name in names)} |"
    elif isinstance(node, dict) and node.get("tag") != "button":
        for key in ("header", "title", "text", "content", "body", "fields", "columns", "elements"):
            if isinstance(value := node.get(key), str):
                yield unescape(value) if node.get("tag") == "markdown" else value
            else:
                yield from _card_text(value)


def _attachments(message_id: str, kind: str, body: Json) -> Iterator[Attachment]:
    if kind not in _OPENED | NO_QUESTIONS:  # such as a folder, a task or a poll
        yield Attachment(body.get("file_name") or kind, ref="")
        return
    nodes = [] if kind in NO_QUESTIONS else [body]
    if kind == "post":
        nodes = [node for row in [*body.get("content", ()), body.get("files", ())] for node in row]
    for node in nodes:
        if node.get("file_key"):
            ref = "" if node.get("is_folder") else f"{message_id} {node['file_key']}"
            yield Attachment(node.get("file_name") or kind, ref)
        elif node.get("image_key"):
            yield Attachment("image", f"{message_id} {node['image_key']}", image=True)
