"""Decides when a search runs: ahead of time while the machine is idle, and in turn while busy."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from time import monotonic

from knowledge.index.index import Index
from knowledge.models.encoder import CORES
from knowledge.results import Findings
from knowledge.search.searching import Wanted, search
from knowledge.setup import Setup

FRESH_SECONDS = 2
LONGEST_WAIT = 1
"""Seconds. The searches ahead may be stuck on a network drive that this one does not need."""


@dataclass
class HeadStart:
    setup: Setup
    changes: int
    wanted: Wanted
    findings: asyncio.Task[Findings]
    fresh_until: float = field(default_factory=lambda: monotonic() + FRESH_SECONDS)


class Searcher:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._searching = 0
        self._cores = asyncio.Semaphore(CORES)
        """More searches at once would all end as late as the last."""
        self._ahead: HeadStart | None = None

    def expect(self, setup: Setup, wanted: Wanted) -> None:
        """The guess may be wrong, so it is made only while idle, and never at a provider."""
        guessing = self._ahead and not self._ahead.findings.done()
        if _asks_a_provider(setup, wanted) or guessing or self._searching:
            return
        findings = asyncio.create_task(search(self._index, setup, wanted))
        findings.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._ahead = HeadStart(setup, self._index.changes, wanted, findings)

    async def search(self, setup: Setup, wanted: Wanted) -> Findings:
        ahead = self._ahead
        self._searching += 1
        try:
            if ahead and ahead.setup is setup and ahead.wanted == wanted:
                self._ahead = None
                if monotonic() < ahead.fresh_until and ahead.changes == self._index.changes:
                    return await ahead.findings
                ahead.findings.cancel()
            async with AsyncExitStack() as core:
                if not _asks_a_provider(setup, wanted):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(LONGEST_WAIT):
                            await core.enter_async_context(self._cores)
                return await search(self._index, setup, wanted)
        finally:
            self._searching -= 1

    async def close(self) -> None:
        if self._ahead:
            await asyncio.wait([self._ahead.findings])


def _asks_a_provider(setup: Setup, wanted: Wanted) -> bool:
    return setup.models.embedder.hosted or (wanted.judge and setup.models.reranker.hosted)
