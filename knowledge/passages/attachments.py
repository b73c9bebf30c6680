"""Reads a file that will not be indexed."""

import asyncio

from config.workspace import Workspace
from knowledge.document import Unreadable
from knowledge.indexing.reading import reading_worker
from knowledge.passages.excerpts import Excerpt, read_excerpt
from knowledge.worker_process import WorkerDied

AT_ONCE = 2


class Attachments:
    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(AT_ONCE)

    async def read(self, workspace: Workspace, name: str, content: bytes) -> Excerpt:
        try:
            async with self._turns, reading_worker(workspace) as worker:
                return await worker.call(read_excerpt, name, content)
        except WorkerDied as error:
            raise Unreadable(str(error)) from None
