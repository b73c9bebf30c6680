"""Opens a workspace's knowledge base."""

import asyncio
import contextlib
import fcntl
import time
from collections.abc import AsyncIterator

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.base import KnowledgeBase
from knowledge.sharing.guest import SharedKnowledgeBase
from knowledge.sharing.host import hosting
from knowledge.sharing.owner import OwnedKnowledgeBase

SERVER_WAITS = 10
"""Seconds, which is enough for a command-line search or a stopping server to finish."""


@contextlib.asynccontextmanager
async def open_knowledge(
    workspace: Workspace, *, serving: bool = False
) -> AsyncIterator[KnowledgeBase]:
    """Own the index if nobody does, and otherwise use it through its owner. Does not reindex.

    With `serving`, insist on owning it, and keep it up to date as the sources change.
    """
    async with contextlib.AsyncExitStack() as stack:

        async def own(current: Workspace) -> OwnedKnowledgeBase | None:
            return await stack.enter_async_context(_owning(current, serving))

        deadline = time.monotonic() + SERVER_WAITS
        while (owner := await own(workspace)) is None and serving:
            if time.monotonic() > deadline:
                raise SetupError(
                    f"Another Askdesk is using the index in {workspace.state}. "
                    "Stop it, or wait until it has finished."
                )
            await asyncio.sleep(0.1)
        yield owner or SharedKnowledgeBase(workspace, own)


@contextlib.asynccontextmanager
async def _owning(workspace: Workspace, serving: bool) -> AsyncIterator[OwnedKnowledgeBase | None]:
    lock = (workspace.state / "index.lock").open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        yield None
        return
    with lock:
        owner = _kind_of_owner(workspace)(workspace, serving=serving)
        try:
            await owner.open()
            async with hosting(owner):
                yield owner
        finally:
            await owner.close()


def _kind_of_owner(workspace: Workspace) -> type[OwnedKnowledgeBase]:
    if not workspace.settings.shares_index:
        return OwnedKnowledgeBase
    from knowledge.replicas.replica import ReplicaKnowledgeBase  # which imports both clients

    return ReplicaKnowledgeBase
