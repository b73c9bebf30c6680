"""Notices documents that the settings have moved to another collection since they were read."""

import asyncio
from collections.abc import Iterable

from bot.store.jobs import digest
from config.settings import Settings
from config.workspace import Workspace
from knowledge.results import Passage
from knowledge.sources import Catalog

Placed = tuple[str, str]
"""A document's source, and its collection."""


def placed(passages: Iterable[Passage]) -> tuple[Placed, ...]:
    return tuple(dict.fromkeys((passage.source, passage.collection) for passage in passages))


def layout_of(settings: Settings) -> str:
    """While this stays the same, no document has moved."""
    return digest(
        repr([(n, c.access, c.sources, c.exclude) for n, c in settings.collections.items()])
    )


async def still_in_place(workspace: Workspace, documents: Iterable[Placed]) -> bool:
    catalog = await asyncio.to_thread(Catalog, workspace)
    try:
        return await asyncio.to_thread(
            lambda: all(catalog.collection_of(source, was) == was for source, was in documents)
        )
    finally:
        await catalog.close()
