"""A server's knowledge base in a process of its own, as the server sees it.

Searching and indexing then have another core, and never hold up the server's event loop.
"""

import asyncio
import contextlib
import itertools
import logging
import socket
import subprocess
from collections.abc import AsyncIterator, Callable, Collection, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.base import KnowledgeBase
from knowledge.clients.feishu_api import calls_made
from knowledge.curation import Curation
from knowledge.results import Progress, Reindexed
from knowledge.sharing.channel import OPENING, Channel, Frame
from knowledge.worker_process import start_python

P = ParamSpec("P")
T = TypeVar("T")

CLOSING_SECONDS = 30
"""It may be stuck on a folder that does not answer. The index recovers from a kill."""


def _forwarded(
    method: Callable[Concatenate[KnowledgeBase, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["IndexProcess", P], Coroutine[Any, Any, T]]:
    async def call(self: "IndexProcess", /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return await self._call(method.__name__, args, kwargs)

    return call


class IndexProcess:
    """A `KnowledgeBase`."""

    def __init__(self, channel: Channel, process: subprocess.Popen[bytes]) -> None:
        self._channel, self.pid = channel, process.pid
        self._numbers = itertools.count(OPENING + 1)
        self._replies: dict[int, asyncio.Queue[Frame]] = {OPENING: asyncio.Queue()}

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, workspace: Workspace) -> AsyncIterator[Self]:
        """If the process dies, so does the body, whose calls stay unanswered as after any crash."""
        ours, theirs = socket.socketpair()
        with theirs:
            process = start_python("knowledge.sharing.index_main", stdin=theirs.fileno())
        self = cls(channel := await Channel.over(ours), process)
        listening = asyncio.create_task(self._listen())

        async def watch() -> None:
            await asyncio.shield(listening)
            code = await asyncio.to_thread(process.wait)
            raise SetupError(f"The index's process has died (code {code}). Start Askdesk again.")

        try:
            async with asyncio.TaskGroup() as tasks:
                watching = tasks.create_task(watch())
                level = logging.getLogger("knowledge").getEffectiveLevel()
                channel.send(Frame(OPENING, "call", (workspace, level)))
                await self._outcome(OPENING)
                yield self
                watching.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            channel.send(Frame(OPENING, "cancel"))
            overdue = asyncio.get_running_loop().call_later(CLOSING_SECONDS, process.kill)
            await listening
            await channel.close()
            await asyncio.to_thread(process.wait)
            overdue.cancel()

    search = _forwarded(KnowledgeBase.search)
    document = _forwarded(KnowledgeBase.document)
    readable = _forwarded(KnowledgeBase.readable)
    follow = _forwarded(KnowledgeBase.follow)
    follow_missed = _forwarded(KnowledgeBase.follow_missed)
    embed = _forwarded(KnowledgeBase.embed)
    rate = _forwarded(KnowledgeBase.rate)
    read = _forwarded(KnowledgeBase.read)
    state = _forwarded(KnowledgeBase.state)
    check = _forwarded(KnowledgeBase.check)
    indexed = _forwarded(KnowledgeBase.indexed)
    inventory = _forwarded(KnowledgeBase.inventory)
    disagreements = _forwarded(KnowledgeBase.disagreements)
    use = _forwarded(KnowledgeBase.use)

    async def reindex(
        self, on_progress: Callable[[Progress], None] | None = None, *, remote: bool = True
    ) -> Reindexed:
        result: Reindexed = await self._call("reindex", (), {"remote": remote}, on_progress)
        return result

    def expect(self, question: str, collections: Collection[str], *, judge: bool = True) -> None:
        self._send("expect", (question, collections), {"judge": judge})

    def curate(self, curation: Curation) -> None:
        self._send("curate", (curation,), {})

    def _send(self, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> int:
        self._channel.send(Frame(number := next(self._numbers), "call", (method, args, kwargs)))
        return number

    async def _call(
        self,
        method: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        on_progress: Callable[[Progress], None] | None = None,
    ) -> Any:
        self._replies[number := self._send(method, args, kwargs)] = asyncio.Queue()
        return await self._outcome(number, on_progress)

    async def _outcome(
        self, call: int, on_progress: Callable[[Progress], None] | None = None
    ) -> Any:
        try:
            while True:
                match await self._replies[call].get():
                    case Frame(kind="result", value=result):
                        return result
                    case Frame(kind="error", value=error):
                        raise error
                    case Frame(kind="log", value=record):  # here, so that it names the turn
                        _log(record)
                    case Frame(kind="progress", value=progress) if on_progress:
                        on_progress(progress)
        except asyncio.CancelledError:
            self._channel.send(Frame(call, "cancel"))
            raise
        finally:
            unread = self._replies.pop(call)
            while not unread.empty():
                self._deliver(unread.get_nowait())

    async def _listen(self) -> None:
        async for frame in self._channel.frames():
            self._deliver(frame)

    def _deliver(self, frame: Frame) -> None:
        if frame.kind == "feishu calls":
            calls_made.update(frame.value)
        elif replies := self._replies.get(frame.call):
            replies.put_nowait(frame)
        elif frame.kind == "log":
            _log(frame.value)


def _log(record: logging.LogRecord) -> None:
    logging.getLogger(record.name).handle(record)
