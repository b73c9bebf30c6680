"""The line for the database's one connection, in which acknowledgements go first."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

GIVE_WAY_SECONDS = 0.1
"""At most, so that a flood of messages slows the answers but never stops them."""

_urgent = ContextVar("urgent", default=False)


def urgent(work: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Its sessions go ahead of the turns', because it has a deadline and they do not."""

    @wraps(work)
    async def urgently(*args: P.args, **kwargs: P.kwargs) -> T:
        before = _urgent.set(True)
        try:
            return await work(*args, **kwargs)
        finally:
            _urgent.reset(before)

    return urgently


class PriorityLock:
    """Urgent sessions queue at the pool. The others are let through to it one at a time."""

    def __init__(self) -> None:
        self._others = asyncio.Lock()
        self._urgent = 0
        self._calm = asyncio.Event()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if not _urgent.get():
            async with self._others:
                if self._urgent:
                    await self._give_way()
                yield
            return
        self._urgent += 1
        self._calm.clear()
        try:
            yield
        finally:
            self._urgent -= 1
            if not self._urgent:
                self._calm.set()

    async def _give_way(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(GIVE_WAY_SECONDS):
                while self._urgent:
                    await self._calm.wait()
