"""The words of a Slack message, wherever in it they stand."""

import re
from collections.abc import Iterator
from typing import Any

from bot.slack.api import BotIdentity, Json

_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_WORDS_OF_A_BLOCK = ("title", "text", "fields", "elements", "details", "output", "value")
_WORDS_OF_AN_ATTACHMENT = ("pretext", "author_name", "title", "text", "fields", "footer")
_RUNNING_TEXT = {"rich_text_section", "rich_text_quote", "rich_text_preformatted"}


def words_of(message: Json, us: BotIdentity) -> str:
    text, blocks = as_typed(message.get("text", ""), us), message.get("blocks", ())
    if message.get("bot_id"):  # beside blocks, a bot's `text` is only the line for notifications
        parts = [_words(blocks, us) or text]
    else:  # a person's rich text repeats it
        parts = [text, _words([b for b in blocks if b.get("type") != "rich_text"], us)]
    parts += (_attached_words(attachment, us) for attachment in _own_attachments(message))
    return "\n".join(filter(None, parts)).strip()


def pictures_in(message: Json) -> Iterator[Json]:
    for part in (message, *_own_attachments(message)):
        yield from (b for b in part.get("blocks", ()) if b.get("type") in ("image", "video"))


def is_forward(attachment: Json) -> bool:
    return bool(attachment.get("is_share") or attachment.get("is_msg_unfurl"))


def as_typed(text: str, us: BotIdentity) -> str:
    text = _TOKEN.sub(_untoken, re.sub(rf"<@{us.user}(?:\|[^<>]*)?> ?", "", text))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _untoken(token: re.Match[str]) -> str:
    target, label = token.groups()
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label or "@" + target[1:]
    if label and target.partition(":")[2].removeprefix("//") == label:  # Slack added the scheme
        return label
    return f"{label} ({target})" if label and label != target else target


def _own_attachments(message: Json) -> Iterator[Json]:
    """The preview of a link is not what its sender wrote."""
    for one in message.get("attachments", ()):
        if not (is_forward(one) or one.get("from_url") or one.get("is_app_unfurl")):
            yield one


def _attached_words(attachment: Json, us: BotIdentity) -> str:
    parts = [attachment.get(key) for key in (*_WORDS_OF_AN_ATTACHMENT, "blocks")]
    return _words(parts, us) or _words(attachment.get("fallback"), us)


def _words(part: Any, us: BotIdentity) -> str:
    """The text of a block, of a part of one, or of a list of either."""
    match part:
        case str():
            return as_typed(part, us)
        case list():
            return "\n".join(filter(None, (_words(inner, us) for inner in part)))
        case {"type": "actions" | "context_actions"}:
            return ""
        case {"rows": list(rows)}:
            cells = ([" ".join(_words(cell, us).split()) for cell in row] for row in rows)
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)
        case {"type": "text" | "raw_text" | "raw_number" | "markdown" | "link"}:
            return str(part.get("text") or part.get("url") or part.get("value", ""))
        case {"type": str(kind)} if kind in _RUNNING_TEXT:
            return "".join(_words(inner, us) for inner in part.get("elements", ()))
        case dict():
            return _words([part.get(key) for key in _WORDS_OF_A_BLOCK], us)
    return ""
