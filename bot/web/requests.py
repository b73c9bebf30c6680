"""What the page sends, and what it means to the desk."""

import re
from collections.abc import Iterable
from typing import Self

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from bot.chat.events import Attachment, Message, Place, Profile
from bot.web.history import HistoryEntry

MAX_TEXT = 40_000


class PageRequest(BaseModel):
    @classmethod
    def parse(cls, json: str | bytes) -> Self:
        try:
            return cls.model_validate_json(json)
        except ValidationError as error:
            problem = error.errors()[0]
            field = ".".join(map(str, problem["loc"])) or "request"
            raise web.HTTPBadRequest(text=f"{field}: {problem['msg']}.") from None


class ChatRequest(PageRequest):
    channel: str | None = None
    """None is the person's DM."""


class SendRequest(ChatRequest):
    id: str = Field(pattern=r"^[0-9a-f]{32}$")
    """Chosen by the page, so that sending again after a lost response says nothing twice."""
    thread: str | None = None
    text: str = Field(max_length=MAX_TEXT)
    mention: bool = False

    def entry(self, sender: str, bot_name: str, attachments: Iterable[Attachment]) -> HistoryEntry:
        text, typed_mentions = re.subn(_mention(bot_name) + " ?", "", self.text)
        return HistoryEntry(
            id=self.id,
            chat=self.channel or sender,
            direct=not self.channel,
            thread=(self.thread or self.id) if self.channel else "",
            sender=sender,
            text=text.strip(),
            mentions_bot=bool(typed_mentions or (self.mention and self.channel)),
            attachments=tuple(attachments),
        )


class EditRequest(PageRequest):
    message: str
    text: str | None = Field(max_length=MAX_TEXT)
    """None deletes the message."""


class ClickRequest(PageRequest):
    message: str
    action: str
    value: str = ""
    inputs: dict[str, str | bool] = {}


def message_from(entry: HistoryEntry, people: Iterable[Profile]) -> Message:
    others = [person for person in people if person.id != entry.sender and person.name]
    first_names = (person.name.partition(" ")[0] for person in others)
    return Message(
        id=entry.id,
        place=Place("web", entry.chat, entry.direct, thread=entry.thread, reply_to=entry.id),
        sender=entry.sender,
        text=entry.text,
        sent_at=entry.sent_at,
        addressed=entry.direct or entry.mentions_bot,
        mentions_others=any(re.search(_mention(name), entry.text) for name in first_names),
        attachments=entry.attachments,
    )


def _mention(name: str) -> str:
    """Matches @name, also between Chinese characters, but not in an email address."""
    return rf"(?ai)(?<![\w.])@{re.escape(name)}(?![\w-])"
