"""Work that takes longer than a page may, such as a reindex. It belongs to this replica."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Generic, TypeVar

from bot.logs import log_failure
from config.texts import Text
from config.texts.console import common

log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass
class BackgroundWork(Generic[T]):
    name: str
    doing: Text = common.WORKING
    done: int = 0
    total: int = 0
    result: T | None = None
    """Of the last run that ended well."""
    failed: bool = False
    ended: float = 0
    """By `monotonic`."""
    task: asyncio.Task[None] | None = field(default=None, repr=False)

    @property
    def running(self) -> bool:
        return bool(self.task and not self.task.done())

    def start(self, run: Callable[[], Awaitable[T]]) -> None:
        """Unless it is running."""

        async def noting_the_end() -> None:
            try:
                self.result = await run()
            except Exception as error:
                log_failure(log, f"The console's {self.name} failed", error)
                self.failed = True
            self.ended = monotonic()

        if not self.running:
            self.doing, self.done, self.total, self.failed = common.WORKING, 0, 0, False
            self.task = asyncio.create_task(noting_the_end())

    async def wait(self, seconds: float) -> None:
        if self.task:
            await asyncio.wait([self.task], timeout=seconds)


class WorkByName(dict[str, BackgroundWork[Any]]):
    def __missing__(self, name: str) -> BackgroundWork[Any]:
        return self.setdefault(name, BackgroundWork(name))

    async def close(self) -> None:
        tasks = [work.task for work in self.values() if work.task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
