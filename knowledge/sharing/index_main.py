"""The index's own process: it owns the knowledge base, and does what its server asks."""

import asyncio
import gc
import inspect
import logging
import os
import pickle
import signal
import socket
import threading
import traceback
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import uvloop

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.base import KnowledgeBase
from knowledge.clients.feishu_api import calls_made
from knowledge.document import Unreadable
from knowledge.opening import open_knowledge
from knowledge.sharing.channel import OPENING, Channel, Frame

log = logging.getLogger("knowledge")

REPORT_SECONDS = 0.5
NICENESS = 3
"""Its several threads would take the core from the server's one, which has the deadlines."""

_current_call = ContextVar("call", default=OPENING)


class _Calls:
    _knowledge: KnowledgeBase

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._running: dict[int, asyncio.Task[None]] = {}
        self.closed = asyncio.Event()

    async def take(self) -> None:
        async for call, kind, request in self._channel.frames():
            if kind == "call":
                self._start(call, request)
            elif (task := self._running.get(call)) and not task.cancelling():
                task.cancel()
        if not self.closed.is_set():
            os._exit(1)  # The server was killed, and the next one must not wait for the index.

    def _start(self, call: int, request: Any) -> None:
        self._running[call] = task = asyncio.create_task(self._answer(call, request))
        task.add_done_callback(lambda _: self._running.pop(call))
        if call == OPENING:
            task.add_done_callback(lambda _: self.closed.set())

    async def _answer(self, call: int, request: Any) -> None:
        _current_call.set(call)
        try:
            await (self._own(*request) if call == OPENING else self._do(call, *request))
        except BaseException as error:  # A panic in Rust is no Exception.
            if isinstance(error, Exception) or not self._running[call].cancelling():
                self._channel.send(Frame(call, "error", _portable(error)))

    async def _own(self, workspace: Workspace, log_level: int) -> None:
        log.setLevel(log_level)
        async with open_knowledge(workspace, serving=True) as self._knowledge:
            gc.freeze()
            self._channel.send(Frame(OPENING, "result"))
            try:
                while True:
                    await asyncio.sleep(REPORT_SECONDS)
                    self._report_calls()
            finally:
                others = [task for call, task in self._running.items() if call != OPENING]
                for task in others:
                    task.cancel()
                await asyncio.gather(*others, return_exceptions=True)

    def _report_calls(self) -> None:
        """The sources use the same quota as the server's chat, which keeps the count."""
        if calls_made:
            self._channel.send(Frame(OPENING, "feishu calls", calls_made))
            calls_made.clear()

    async def _do(
        self, call: int, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        if method == "reindex":
            kwargs["on_progress"] = lambda step: self._channel.send(Frame(call, "progress", step))
        if inspect.isawaitable(outcome := getattr(self._knowledge, method)(*args, **kwargs)):
            self._channel.send(Frame(call, "result", await outcome))


def _portable(error: BaseException) -> Exception:
    if not isinstance(error, SetupError | Unreadable):
        stack = "".join(traceback.format_tb(error.__traceback__))
        log.error("The index failed with %s\n%s", type(error).__name__, stack)
    with suppress(Exception):
        if isinstance(copy := pickle.loads(pickle.dumps(error)), Exception):
            return copy
    return RuntimeError(type(error).__name__)


class _ToServer(logging.Handler):
    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self._channel, self._loop = channel, asyncio.get_running_loop()

    def emit(self, record: logging.LogRecord) -> None:
        """An error's text may quote a passage, so only its type goes along."""
        error = record.exc_info and record.exc_info[1]
        message = record.getMessage() + f": {type(error).__name__}" * bool(error)
        plain = logging.LogRecord(record.name, record.levelno, "", 0, message, None, None)
        frame = Frame(_current_call.get(), "log", plain)
        if threading.current_thread() is threading.main_thread():
            self._channel.send(frame)
        elif not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._channel.send, frame)


async def _serve() -> None:
    # A service manager signals every process. This one ends when the server has finished its turns.
    for ending in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(ending, lambda: None)
    channel = await Channel.over(socket.socket(fileno=os.dup(0)))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    logging.basicConfig(handlers=[_ToServer(channel)], force=True)
    calls = _Calls(channel)
    taking = asyncio.create_task(calls.take())
    await calls.closed.wait()
    await channel.close()
    await taking


if __name__ == "__main__":
    os.nice(NICENESS)
    gc.set_threshold(20_000)
    uvloop.run(_serve())
