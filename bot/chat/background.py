"""What an adapter keeps beyond one call: cached look-ups, and work that nobody waits for."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any, TypeVar

from async_lru import _LRUCacheWrapper as Cache
from async_lru import alru_cache

from bot.chat.protocol import ChatError

T = TypeVar("T")

log = logging.getLogger(__name__)

CACHED_KEYS = 10_000
OPTIONAL_SECONDS = 2.0


class BackgroundTasks:
    """The tasks and caches of one adapter, which end when it closes."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()
        self._caches = AsyncExitStack()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    def cache(self, look_up: Callable[..., Coroutine[Any, Any, T]], ttl: float | None) -> Cache[T]:
        """Callers who ask at once share one look-up. A failure is never remembered."""
        cache = alru_cache(CACHED_KEYS, ttl=ttl)(look_up)
        self._caches.callback(cache.cache_clear)
        self._caches.push_async_callback(cache.cache_close)
        return cache

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._caches.aclose()


async def optional(what: str, look_up: Awaitable[T]) -> T | None:
    """For what no right depends on. A slow look-up goes on, and fills its cache for next time."""
    try:
        return await asyncio.wait_for(asyncio.shield(look_up), OPTIONAL_SECONDS)
    except (ChatError, TimeoutError) as error:
        log.info("Leaving out %s. %s", what, error)
        return None
