"""How the replicas on one PostgreSQL know who is alive, and pass on an admin's orders."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Literal
from uuid import uuid4

from bot.logs import log_failure
from bot.store.counters import Counter, count_up, counters
from bot.store.database import Database, Session, delete_rows
from bot.store.outages import STORAGE_ERRORS
from bot.store.priority_lock import urgent

log = logging.getLogger(__name__)

REPLICA = uuid4().hex[:12]
"""This process."""

Order = Literal["reload", "reindex", "publish"]


class Lease:
    """The right to run jobs.

    A replica that cannot renew its lease stops its own work before the others count it as dead.
    Each times the others' silence by its own clock, so clocks need not agree.
    """

    def __init__(self, database: Database, seconds: float, on_lapse: Callable[[], None]) -> None:
        self._database = database
        self._seconds = seconds
        self._on_lapse = on_lapse
        self._loop = asyncio.get_running_loop()
        self._lapse: asyncio.TimerHandle | None = None
        self._held_until = 0.0
        self._heard: dict[tuple[str, int], float] = {}  # a replica's last beat, and since when

    @property
    def held(self) -> bool:
        return self._loop.time() < self._held_until

    async def living(self) -> set[str]:
        async with self._database() as db:
            return set(await counters(db, "beat:"))

    @asynccontextmanager
    async def holding(self) -> AsyncIterator[None]:
        await self._renew()
        renewing = asyncio.create_task(self._keep_renewing())
        try:
            yield
        finally:
            renewing.cancel()
            await asyncio.wait([renewing])
            if self._lapse:
                self._lapse.cancel()
            with suppress(*STORAGE_ERRORS):
                async with self._database.begin() as db:
                    await delete_rows(db, Counter, name=f"beat:{REPLICA}")

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(self._seconds / 10)
            try:
                await self._renew()
            except Exception as error:
                log_failure(log, "The lease was not renewed", error)

    @urgent
    async def _renew(self) -> None:
        began = self._loop.time()
        async with self._database.begin() as db:
            await count_up(db, f"beat:{REPLICA}")
            beats, now = await counters(db, "beat:"), self._loop.time()
            self._heard = {beat: self._heard.get(beat, now) for beat in beats.items()}
            for (replica, _), since in self._heard.items():
                if now - since > self._seconds and replica != REPLICA:
                    log.warning("Replica %s has gone silent; taking over its work", replica)
                    await delete_rows(db, Counter, name=f"beat:{replica}")
        if self._lapse and self.held:
            self._lapse.cancel()
        self._held_until = began + self._seconds * 0.8
        self._lapse = self._loop.call_at(self._held_until, self._on_lapse)


async def others_are_alive(db: Session) -> bool:
    return bool((await counters(db, "beat:")).keys() - {REPLICA})


async def tell_replicas(database: Database, order: Order) -> None:
    """Have every other replica do this too. Each has its own copy of the files."""
    async with database.begin() as db:
        await count_up(db, f"{order}:{REPLICA}")


async def orders(database: Database, order: Order) -> AsyncIterator[None]:
    """Yields whenever another replica has given this order since the last time."""
    obeyed = None
    while True:
        with suppress(*STORAGE_ERRORS):
            async with database() as db:
                given = await counters(db, f"{order}:")
            given.pop(REPLICA, None)
            if obeyed is not None and given != obeyed:
                yield
            obeyed = given
        await asyncio.sleep(1)
