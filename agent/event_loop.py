"""Keeps the event loop free, and ends background tasks."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

LONG_TEXT = 8_000


async def in_thread_if_long(characters: int, work: Callable[[], Result]) -> Result:
    """Short texts stay on the loop, so that they never wait for a thread behind a slow tool."""
    return await asyncio.to_thread(work) if characters > LONG_TEXT else work()


async def cancel(task: asyncio.Task[Any]) -> None:
    """Returns once the task has cleaned up."""
    task.cancel()
    await asyncio.wait([task])
