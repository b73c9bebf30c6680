"""Which messages are worth keeping, and their text as people see it."""

import html
import re
from collections.abc import Mapping, Sequence

from knowledge.clients.service_client import Json
from knowledge.readers.markup import blocks, paragraph

SHORTEST = 25
"""Bytes of words: about five in English, or eight Chinese characters."""
_SPOKEN = {None, "thread_broadcast", "file_share", "me_message"}
_MARKED = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_NOT_WORDS = re.compile(r"<[@!][^<>]*>|(?<!\w):[\w+'-]+:")
_MENTION = re.compile(r"<@(\w+)")


def is_by_a_person(message: Json) -> bool:
    return message.get("subtype") in _SPOKEN and not message.get("bot_id") and "user" in message


def opens_a_document(message: Json, bot: str) -> bool:
    """A thread in which people spoke, or a statement of some length."""
    if message.get("thread_ts", message["ts"]) != message["ts"]:
        return False  # a reply that was also sent to the channel
    asks_the_bot = bot in _MENTION.findall(message.get("text", ""))
    not_counted = {bot, message.get("user") if asks_the_bot else bot}
    if message.get("reply_count") and set(message.get("reply_users", [""])) - not_counted:
        return True
    words = _words(message)
    stands_alone = len(words.encode(errors="replace")) >= SHORTEST and words[-1] not in "?？"
    return is_by_a_person(message) and message["user"] != bot and stands_alone and not asks_the_bot


def spoken(thread: Sequence[Json], bot: str) -> list[Json]:
    """A short reply stays, since "25" or "no" may be the answer. One without a word goes."""
    theirs = (m for m in thread if is_by_a_person(m) and m["user"] != bot)
    return [m for m in theirs if re.search(r"[^\W\d]|(?<![+-])\d", _words(m))]


def people_in(thread: Sequence[Json]) -> set[str]:
    return {user for m in thread for user in (m["user"], *_MENTION.findall(m.get("text", "")))}


def opening_words(message: Json) -> str:
    words = " ".join(_plain(_words(message), {}).split()) if is_by_a_person(message) else ""
    return words if len(words) <= 80 else f"{words[:79]}…"


def as_markdown(thread: Sequence[Json], names: Mapping[str, str]) -> str:
    """Only what each message says itself: one that it shares may come from a private channel."""
    return blocks(paragraph(f"{names[m['user']]}: {_plain(m['text'], names)}") for m in thread)


def _words(message: Json) -> str:
    return _NOT_WORDS.sub("", message.get("text", "")).strip()


def _plain(text: str, names: Mapping[str, str]) -> str:
    def shown(found: re.Match[str]) -> str:
        mark, target, label = found.groups()
        if mark == "@":
            return names.get(target, target)
        if mark:
            return f"#{label or target}" if mark == "#" else (label or target).lstrip("@")
        return f"{label} ({target})" if label and label not in target else target

    return html.unescape(_MARKED.sub(shown, text))
