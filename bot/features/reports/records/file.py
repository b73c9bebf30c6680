"""Records in a CSV or Excel file, read again whenever it changes."""

import asyncio
from pathlib import Path

from bot.features.reports.records.by_person import RecordsByPerson, RowProblem, UsageHistory
from bot.features.reports.records.identity import RecordKeys
from config.errors import SetupError
from config.reports import ReportSettings
from knowledge.document import Unreadable
from knowledge.readers.limits import MAX_FILE_BYTES
from knowledge.readers.tables import read_sheets
from knowledge.worker_process import WorkerDied, WorkerProcess

SMALL_FILE_BYTES = 100_000
"""A larger file is read in another process, since a thread would hold up the event loop."""
MOST_SECONDS = 600


class RecordsFile:
    def __init__(self, path: Path, settings: ReportSettings, twins: frozenset[str]) -> None:
        self._path = path
        self._settings = settings
        self._twins = twins
        self._one_at_a_time = asyncio.Lock()
        self._version: tuple[int, ...] = ()
        self._loaded: RecordsByPerson | str = ""
        """Or why this version cannot be read."""

    async def check(self) -> list[RowProblem]:
        return (await self._ledger()).problems

    async def history(self, who: RecordKeys) -> UsageHistory:
        return (await self._ledger()).history(who)

    async def _ledger(self) -> RecordsByPerson:
        async with self._one_at_a_time:
            try:
                stat = await asyncio.to_thread(self._path.stat)
                version = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
                if version != self._version:
                    self._loaded, self._version = await self._load(stat.st_size), version
            except OSError as error:
                raise SetupError(self._cannot_read(error.strerror)) from None
        if isinstance(self._loaded, str):
            raise SetupError(self._loaded)
        return self._loaded

    async def _load(self, size: int) -> RecordsByPerson | str:
        job = (self._path, self._settings, self._twins)
        try:
            if size <= SMALL_FILE_BYTES:
                return await asyncio.to_thread(_read, *job)
            async with WorkerProcess(MOST_SECONDS) as worker:
                return await worker.call(_read, *job)
        except (Unreadable, WorkerDied) as error:
            return self._cannot_read(error)
        except SetupError as error:
            return str(error)

    def _cannot_read(self, cause: object) -> str:
        return (
            f"reports.records: {self._settings.records} cannot be read: {cause}. "
            "Name a CSV or Excel file, by its path from the workspace."
        )


def _read(path: Path, settings: ReportSettings, twins: frozenset[str]) -> RecordsByPerson:
    with path.open("rb") as file:
        sheets = read_sheets(path.name, file.read(MAX_FILE_BYTES + 1))
    return RecordsByPerson(path.name, sheets, settings, twins)
