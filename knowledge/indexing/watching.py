"""Keeps the index up to date by itself, while the bot is serving."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from watchfiles import awatch

from config.errors import SetupError
from knowledge.indexing.rota import Rota
from knowledge.results import Reindexed
from knowledge.setup import Setup

log = logging.getLogger(__name__)

RESCAN_SECONDS = 300
"""Network drives send no events, and a folder that is missing now may be mounted later."""


class Watcher:
    def __init__(
        self, setup: Setup, reindex: Callable[[bool], Awaitable[Reindexed]], rota: Rota
    ) -> None:
        """`reindex` is told whether to include the remote sources."""
        self._setup = setup
        self._reindex = reindex
        self._rota = rota
        self._stopped = asyncio.Event()
        self._runs: set[asyncio.Task[None]] = set()
        self._watching = asyncio.create_task(self._watch())
        self._schedule = asyncio.create_task(self._keep_schedule())

    async def stop(self) -> None:
        self._stopped.set()
        for task in (self._schedule, *self._runs):
            task.cancel()
        await asyncio.wait([self._watching, self._schedule, *self._runs])

    def refresh(self, *, remote: bool) -> None:
        """Does not wait, so that a change is noticed even during a long run."""
        task = asyncio.create_task(self._refresh(remote))
        self._runs.add(task)
        task.add_done_callback(self._runs.discard)

    async def _refresh(self, remote: bool) -> None:
        try:
            result = await self._reindex(remote)
        except SetupError as error:
            log.error("Reindexing failed: %s", error)
        except Exception as error:
            log.error("Reindexing failed with %s", type(error).__name__)
        else:
            if result.added or result.changed or result.removed:
                counts = result.added, result.changed, result.removed, len(result.problems)
                log.info("Reindexed: %d added, %d changed, %d removed, %d problems", *counts)

    async def _keep_schedule(self) -> None:
        remote_every = self._setup.catalog.refresh_seconds or float("inf")
        remote_at = time.monotonic() + remote_every
        while True:
            await asyncio.sleep(min(RESCAN_SECONDS, remote_at - time.monotonic()))
            if remote := time.monotonic() >= remote_at:
                remote_at = time.monotonic() + remote_every
                with contextlib.suppress(SetupError):  # The run reports that.
                    async with self._rota("scan", remote_every) as ours:
                        remote = ours
            await self._refresh(remote)  # Or slow scans could keep a run from ever embedding.

    async def _watch(self) -> None:
        while not self._stopped.is_set():
            try:
                await self._watch_present_folders()
            except (OSError, RuntimeError) as error:
                log.warning("Folders cannot be watched, and are rescanned instead: %s", error)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._stopped.wait(), RESCAN_SECONDS)

    async def _watch_present_folders(self) -> None:
        """Returns when a folder appears, goes or is replaced."""
        present = await asyncio.to_thread(self._present)
        async for changes in awatch(
            *present,
            watch_filter=None,
            stop_event=self._stopped,
            rust_timeout=2000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            replaced = await asyncio.to_thread(self._present) != present
            paths = {path for _, path in changes}
            # Not for what is never indexed: above all our own state, which each run changes.
            affected = map(self._setup.catalog.is_affected_by, paths)
            if replaced or await asyncio.to_thread(any, affected):
                self.refresh(remote=False)
            if replaced:
                return

    def _present(self) -> dict[Path, tuple[int, int]]:
        statuses = {path: path.stat() for path in self._setup.catalog.folders if path.exists()}
        return {path: (status.st_dev, status.st_ino) for path, status in statuses.items()}
