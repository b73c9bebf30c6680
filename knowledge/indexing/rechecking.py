"""What no refresh is soon enough for: pages that were closed, and events that were missed."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable, Iterator

from knowledge.indexing.confirming import TRIES_BEFORE_STALE
from knowledge.indexing.rota import Rota
from knowledge.sources import Catalog

log = logging.getLogger(__name__)

MISSED_SECONDS = 200
"""About what one round of reading again takes."""


class Rechecker:
    """Apart from reindexing, which may take hours. Each hit is checked against the result."""

    def __init__(self, read_changes: Callable[[], Awaitable[None]]) -> None:
        self._read_changes = read_changes
        self._began: float | None = None
        """Of the last round. It outlasts a reload, so that none puts the next one off."""
        self._timer: asyncio.Task[None] | None = None
        self._following: asyncio.Task[None] | None = None

    def start(self, catalog: Catalog, rota: Rota) -> None:
        if lifetime := catalog.open_lifetime:
            interval = lifetime / TRIES_BEFORE_STALE
            self._timer = asyncio.create_task(self._keep_rechecking(catalog, rota, interval))

    async def stop(self) -> None:
        tasks = [task for task in (self._timer, self._following) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def catch_up(self, catalog: Catalog) -> None:
        """For a command that runs with no server, and so finds the sources as they were left."""
        if self._timer or not (lifetime := catalog.open_lifetime):
            return
        if self._began and time.monotonic() - self._began < lifetime / TRIES_BEFORE_STALE:
            return
        if await asyncio.to_thread(catalog.count_stale):
            self._began = time.monotonic()
            await catalog.recheck()

    def follow_missed(self, catalog: Catalog, rota: Rota, listening_since: float) -> None:
        async def one_round() -> None:
            with _logged("Looking for missed edits"):
                async with rota("missed", MISSED_SECONDS) as ours:
                    changed = ours and await catalog.follow_missed(listening_since)
                if changed:
                    await self._read_changes()

        if self._following is None or self._following.done():
            self._following = asyncio.create_task(one_round())

    async def _keep_rechecking(self, catalog: Catalog, rota: Rota, interval: float) -> None:
        self._began = self._began or time.monotonic()  # A server starts with a refresh.
        while True:
            await asyncio.sleep(self._began + interval - time.monotonic())
            began = time.monotonic()
            with _logged("Checking the open sources"):
                async with rota("recheck", interval) as ours:
                    if ours:
                        await catalog.recheck()
            self._began = began


@contextlib.contextmanager
def _logged(chore: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Its message might name a document.
        log.error("%s failed with %s", chore, type(error).__name__)
