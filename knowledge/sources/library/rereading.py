"""Reads documents again whose changes no listing shows, and no event has told of."""

import time
from collections.abc import Iterable
from dataclasses import replace

from knowledge.clients.errors import ServiceError, as_service_errors
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Item
from knowledge.sources.library.memory import Shelf

AT_A_TIME = 120
"""Three minutes of Slack's calls, which is all that a kill loses."""
MOST_FAILURES = 3

Reread = list[tuple[Item, Item | None]]
"""Each document as it was known, and as it is now, if at all."""


async def looked_at_again(connector: Connector, item: Item) -> Item | None:
    """A document that is said to have changed. Without an answer, it is at least fetched again."""
    try:
        with as_service_errors(connector.service):
            return await connector.look_again(item)
    except ServiceError:
        return replace(item, stamp=str(time.time()))


def read_before(moment: float, shelves: Iterable[Shelf]) -> list[list[Item]]:
    """Those of each shelf, the newest first: they are the likeliest to have been edited."""
    due = ((i for i in s.items if i.read_at is not None and i.read_at < moment) for s in shelves)
    return [sorted(items, key=lambda item: -(item.modified or 0)) for items in due]


async def reread_some(connector: Connector, overdue: list[list[Item]]) -> Reread:
    """One call at a time, so that events and refreshes get their turn. What fails stays due."""
    found: Reread = []
    for items in overdue:
        failures = 0
        for item in items:
            if len(found) == AT_A_TIME or failures == MOST_FAILURES:
                break
            try:
                with as_service_errors(connector.service):
                    found.append((item, await connector.look_again(item)))
            except ServiceError:
                failures += 1
    return found
