"""The state of the playground, and what each open page may see of it."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.web.directory import PlaygroundDirectory
from bot.web.history import HistoryEntry, PlaygroundHistory
from bot.web.uploads import AttachedFiles
from bot.web.views import View
from config.language import Language

MAX_BACKLOG = 1000


@dataclass(frozen=True)
class EntryChange:
    """What to tell an open page. With no entry, only the unread counts may have changed."""

    entry: HistoryEntry | None = None
    removed: bool = False


Changes = asyncio.Queue[EntryChange | None]
"""None tells a page to disconnect."""


class PlaygroundState:
    """The messages and uploads, and the open pages to tell of each change."""

    def __init__(self, folder: Path, directory: PlaygroundDirectory) -> None:
        self.directory = directory
        self.history = PlaygroundHistory(folder, self._publish)
        self.uploads = AttachedFiles(folder)
        self.language: Language | None = None
        """That of the page which connected last."""
        self.closed = False
        self._watchers: dict[Changes, str] = {}

    def can_see(self, person: str, entry: HistoryEntry) -> bool:
        return self.directory.is_in(person, entry.chat, entry.direct)

    def visible_to(self, person: str) -> list[HistoryEntry]:
        return [entry for entry in self.history if self.can_see(person, entry)]

    def unread(self, person: str) -> View:
        """This person's counts by channel, and how many DMs wait for each person."""
        channels: Counter[str] = Counter()
        direct: Counter[str] = Counter()
        for entry in self.history:
            reader = entry.chat if entry.direct else person
            if self.can_see(reader, entry) and self.history.is_unread(reader, entry):
                (direct if entry.direct else channels)[entry.chat] += 1
        return {"channels": channels, "direct": direct}

    async def mark_read(self, person: str, chat: str, direct: bool) -> None:
        await self.history.mark_read(person, chat, direct)
        for changes in self._watchers:
            changes.put_nowait(EntryChange())

    @contextmanager
    def watch(self, person: str) -> Iterator[Changes]:
        changes: Changes = asyncio.Queue()
        self._watchers[changes] = person
        try:
            yield changes
        finally:
            self._watchers.pop(changes, None)

    def close(self) -> None:
        self.closed = True
        for changes in list(self._watchers):
            self._disconnect(changes)

    def _publish(self, entry: HistoryEntry, removed: bool) -> None:
        for changes, person in list(self._watchers.items()):
            if changes.qsize() >= MAX_BACKLOG:
                self._disconnect(changes)  # it catches up by connecting again
            else:
                changes.put_nowait(
                    EntryChange(entry, removed) if self.can_see(person, entry) else EntryChange()
                )

    def _disconnect(self, changes: Changes) -> None:
        del self._watchers[changes]
        changes.put_nowait(None)
