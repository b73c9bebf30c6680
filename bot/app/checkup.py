"""Keeps looking at the records, the disk and the index, so that `/readyz` can tell the truth."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from uuid import uuid4

from bot.chat.cards import Card, Quote
from bot.chat.protocol import ChatError, Refused
from bot.desk.services import Services
from bot.logs import log_failure
from bot.store.integrity import EVERYTHING, damaged_files, remedy
from bot.store.outages import disk_trouble
from bot.store.storage import Storage
from config.errors import SetupError
from config.texts import commands, operations

log = logging.getLogger(__name__)

EVERY_SECONDS = 10
REST = 300
"""After reading all the files, wait so many times as long as that took."""
WAIT_SECONDS = 0.8
"""For a fresh result. Orchestrators give a probe one second."""
STUCK_SECONDS = 10


class Probe:
    """Runs one check at a time, however many ask, and keeps the last result."""

    def __init__(self, check: Callable[[], Awaitable[str]]) -> None:
        self._check = check
        self._running: asyncio.Task[None] | None = None
        self._started = 0.0
        self._found = ""

    async def problem(self) -> str:
        if self._running is None or self._running.done():
            self._running, self._started = asyncio.create_task(self._run()), monotonic()
        _, pending = await asyncio.wait([self._running], timeout=WAIT_SECONDS)
        stuck = pending and monotonic() - self._started > STUCK_SECONDS
        return "It does not answer." if stuck else self._found

    def stop(self) -> None:
        if self._running:
            self._running.cancel()

    async def _run(self) -> None:
        self._found = await _outcome(self._check)


class Checkup:
    def __init__(self, services: Services, storage: Storage) -> None:
        self._services = services
        self._storage = storage
        self._probes = {
            "index": Probe(partial(self._index, thorough=False)),
            "database": Probe(self._records),
        }
        self._deep_damage = ""
        self._told: set[str] = set()
        self._serving = False

    async def problems(self) -> dict[str, str]:
        """By part. Anyone may ask, so files are named without their folder."""
        found = await asyncio.gather(*(probe.problem() for probe in self._probes.values()))
        return {
            part: problem.replace(f"{self._services.workspace.root}/", "")
            for part, problem in zip(self._probes, found, strict=True)
            if problem
        }

    async def run(self) -> None:
        """Once the bot has made all of its files."""
        self._serving, read_at = True, 0.0
        try:
            while True:
                await asyncio.sleep(EVERY_SECONDS)
                if (started := monotonic()) >= read_at:
                    await self.read_everything()
                    read_at = monotonic() + REST * (monotonic() - started)
                await self.report()
        finally:
            for probe in self._probes.values():
                probe.stop()

    async def read_everything(self) -> None:
        self._deep_damage = await _outcome(partial(self._damage, EVERYTHING))
        await _outcome(partial(self._index, thorough=True))  # which mends what it finds

    async def report(self) -> None:
        """Tell the admins directly, since the inbox may be what has failed."""
        problem = (await self.problems()).get("database")
        if problem and problem not in self._told:
            log.error("An admin is needed: %s", problem)
            try:
                if await self._tell_admins(problem):
                    self._told.add(problem)
            except ChatError as error:
                log_failure(log, "The admins were not told", error)

    async def _tell_admins(self, problem: str) -> bool:
        services = self._services
        roster = await services.people.roster(services.settings.admins)
        for admin in roster.people:
            language = admin.profile.language or "en"
            card = Card(
                text=operations.STORAGE_TROUBLE(language),
                quotes=(Quote(commands.PROBLEM(language), problem),),
                tone="bad",
                language=language,
            )
            if (once := f"{admin.id} {problem}") not in self._told:
                with suppress(Refused):
                    await services.chats[admin.platform].post(admin.dm, card, uuid4().hex)
                self._told.add(once)
        return not roster.incomplete

    async def _index(self, *, thorough: bool) -> str:
        await self._services.knowledge.check(thorough=thorough)
        return ""

    async def _records(self) -> str:
        if self._services.database.lately_full:
            return "The disk is full: the database has just refused a write."
        return (
            await asyncio.to_thread(disk_trouble, self._storage.folder)
            or self._deep_damage
            or await self._damage(0)
        )

    async def _damage(self, read_up_to: float) -> str:
        storage = self._storage
        found = await asyncio.to_thread(damaged_files, storage, read_up_to, serving=self._serving)
        return " ".join(f"{damage}. {remedy(storage, file)}" for file, damage in found.items())


async def _outcome(check: Callable[[], Awaitable[str]]) -> str:
    try:
        return await check()
    except SetupError as error:
        return str(error)
    except Exception as error:
        log_failure(log, "A check failed", error)
        return f"Its check failed with {type(error).__name__}."
