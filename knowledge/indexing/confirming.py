"""Keeps documents' readers fresh, on a timer of its own so that no long reindex holds it up."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable

from config.errors import SetupError
from knowledge.index.index import Index
from knowledge.indexing.rota import Rota
from knowledge.permissions.authority import Authority
from knowledge.setup import Setup

log = logging.getLogger(__name__)

TRIES_BEFORE_STALE = 3


class Confirmer:
    def __init__(
        self, index: Index, setup: Setup, read_again: Callable[[], object], rota: Rota
    ) -> None:
        """`read_again` is called when a document has new readers, who wait for its new text."""
        self._index = index
        self._setup = setup
        self._read_again = read_again
        self._rota = rota
        self._awaited: set[tuple[str, str]] = set()
        self._timers: list[asyncio.Task[None]] = []
        self._caught_up_until = 0.0

    def start(self) -> None:
        authorities = self._setup.catalog.authorities if self._setup.lifetimes else ()
        self._timers = [asyncio.create_task(self._keep_confirming(a)) for a in authorities]

    async def stop(self) -> None:
        for timer in self._timers:
            timer.cancel()
        await asyncio.gather(*self._timers, return_exceptions=True)

    async def catch_up(self) -> None:
        """For a command that runs with no server, and so finds the readers as they were left."""
        if self._timers or time.monotonic() < self._caught_up_until:
            return
        self._caught_up_until = time.monotonic() + self._interval
        if time.time() - (await self._index.oldest_confirmation() or 0) > self._interval:
            await asyncio.gather(*map(self._confirm, self._setup.catalog.authorities))

    @property
    def _interval(self) -> float:
        return min(self._setup.lifetimes.values()) / TRIES_BEFORE_STALE

    async def _keep_confirming(self, authority: Authority) -> None:
        interval, began = self._interval, time.time()
        with contextlib.suppress(SetupError):  # So that no restart or reload puts it off.
            began = await self._index.oldest_confirmation() or began
        while True:
            await asyncio.sleep(min(interval, began + interval - time.time()))
            began = time.time()
            if not await self._confirm(authority):
                began -= interval * 0.75  # To step in soon, if the other replica fails.

    async def _confirm(self, authority: Authority) -> bool:
        """Whether it was our turn."""
        chore = f"confirm {self._setup.catalog.authorities.index(authority)}"
        try:
            async with self._rota(chore, self._interval) as ours:
                if not ours:
                    return False
                permissions = await authority.permissions()
                outdated = await self._index.confirm(permissions)
        except Exception as error:  # Its message might name a document.
            log.warning("Permissions could not be refreshed: %s", type(error).__name__)
            return True
        if new := {(source, permissions[source].stamp) for source in outdated} - self._awaited:
            self._awaited |= new
            self._read_again()
        return True
