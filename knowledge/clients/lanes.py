"""Many calls, a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

LANES = 4


async def in_lanes(
    call: Callable[[T], Awaitable[R]], things: Iterable[T], lanes: int = LANES
) -> list[R]:
    """The results in order. The first failure ends the other calls, and is raised."""
    queue = enumerate(things)
    results: dict[int, R] = {}

    async def lane() -> None:
        for at, thing in queue:
            results[at] = await call(thing)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(lanes):
                group.create_task(lane())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [results[at] for at in range(len(results))]
