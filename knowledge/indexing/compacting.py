"""Compacts the index in the background. It works without that, only slower and in more memory."""

import asyncio
import logging

from knowledge.index.index import Index

log = logging.getLogger(__name__)

LOOK_SECONDS = 2
RETRY_SECONDS = 600


async def keep_compact(index: Index) -> None:
    pause = LOOK_SECONDS
    while True:
        await asyncio.sleep(pause)
        pause = LOOK_SECONDS if await compact(index) else RETRY_SECONDS


async def compact(index: Index) -> bool:
    """Whether nothing went wrong."""
    try:
        await index.compact()
    except Exception as error:
        log.warning("The index was not compacted, and may be slow: %s", error)
        return False
    return True
