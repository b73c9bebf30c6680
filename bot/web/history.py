"""The playground's latest messages: in memory, and in one file each for the next start."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from bot.chat.cards import Card
from bot.chat.events import Attachment, Said
from bot.chat.protocol import Refused

MAX_ENTRIES = 1000
BOT = ""
"""The sender of the bot's own messages."""

T = TypeVar("T")

log = logging.getLogger(__name__)


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class HistoryEntry:
    """A person's message, which has a text, or the bot's, which has a card."""

    id: str
    chat: str
    """A channel. In a DM, the id of the person."""
    direct: bool
    thread: str
    """The first message of its thread. Empty in a DM."""
    sender: str = BOT
    text: str = ""
    mentions_bot: bool = False
    attachments: tuple[Attachment, ...] = ()
    card: Card | None = None
    streaming: bool = False
    sent_at: datetime = field(default_factory=now)
    changed_at: datetime = field(default_factory=now)

    @property
    def said(self) -> Said:
        text = self.card.text if self.card else self.text
        return Said(self.sender, text, self.sent_at, self.sender == BOT, self.id, self.attachments)


_ENTRY = TypeAdapter(HistoryEntry)
_READ_MARKS = TypeAdapter(dict[str, datetime])


class PlaygroundHistory:
    def __init__(self, folder: Path, on_change: Callable[[HistoryEntry, bool], None]) -> None:
        """`on_change` gets each entry that changes, and whether it was removed."""
        self._folder = folder / "messages"
        self._folder.mkdir(exist_ok=True)
        self._marks_file = folder / "read.json"
        self._on_change = on_change
        self._writing = asyncio.Lock()  # fair, so files change in the order that entries did
        saved = filter(None, (_load(path, _ENTRY) for path in self._folder.glob("*.json")))
        self._entries = {entry.id: entry for entry in sorted(saved, key=lambda e: e.sent_at)}
        self._marks = _load(self._marks_file, _READ_MARKS) or {}

    def __iter__(self) -> Iterator[HistoryEntry]:
        return iter(self._entries.values())

    def get(self, id: str) -> HistoryEntry | None:
        return self._entries.get(id)

    async def add(self, entry: HistoryEntry) -> HistoryEntry:
        """Returns the earlier entry instead, if there is one with this id."""
        if earlier := self.get(entry.id):
            return earlier
        self._show(entry)
        await self._save(entry)
        while len(self._entries) > MAX_ENTRIES:
            await self.remove(next(iter(self)))
        return entry

    async def redraw(self, id: str, card: Card, streaming: bool = False) -> HistoryEntry:
        if not (entry := self.get(id)):
            raise Refused("The playground no longer has that message.")
        entry = replace(entry, card=card, streaming=streaming, changed_at=now())
        self._show(entry)
        if not streaming:
            await self._save(entry)
        return entry

    async def reword(self, entry: HistoryEntry) -> None:
        self._show(entry := replace(entry, changed_at=now()))
        await self._save(entry)

    async def remove(self, entry: HistoryEntry) -> None:
        self._entries.pop(entry.id, None)
        self._on_change(entry, True)
        async with self._writing:
            await asyncio.to_thread(self._file(entry).unlink, missing_ok=True)

    async def mark_read(self, person: str, chat: str, direct: bool) -> None:
        self._marks[_mark(person, chat, direct)] = now()
        await self._write(self._marks_file, _READ_MARKS.dump_json(self._marks))

    def is_unread(self, person: str, entry: HistoryEntry) -> bool:
        read_at = self._marks.get(_mark(person, entry.chat, entry.direct))
        return entry.sender != person and (read_at is None or entry.sent_at > read_at)

    def _show(self, entry: HistoryEntry) -> None:
        self._entries[entry.id] = entry
        self._on_change(entry, False)

    def _file(self, entry: HistoryEntry) -> Path:
        return self._folder / f"{entry.id}.json"

    async def _save(self, entry: HistoryEntry) -> None:
        await self._write(self._file(entry), _ENTRY.dump_json(entry))

    async def _write(self, path: Path, content: bytes) -> None:
        async def write() -> None:
            async with self._writing:
                await asyncio.to_thread(_replace_file, path, content)

        # A cancelled caller must not free the lock while the thread is still writing.
        await asyncio.shield(write())


def _mark(person: str, chat: str, direct: bool) -> str:
    return person if direct else f"{person}#{chat}"


def _replace_file(path: Path, content: bytes) -> None:
    draft = path.with_suffix(".tmp")
    draft.write_bytes(content)
    draft.replace(path)


def _load(path: Path, form: TypeAdapter[T]) -> T | None:
    try:
        return form.validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        log.warning("Leaving out %s, which is damaged", path)
        return None
