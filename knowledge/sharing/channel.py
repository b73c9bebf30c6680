"""The line between a server and its index's process. Nobody else can reach it, so it pickles."""

import asyncio
import contextlib
import pickle
import socket
from collections.abc import AsyncIterator
from typing import Any, Literal, NamedTuple, Self

OPENING = 0
"""The number of the first call, which gives the workspace. It lasts until the index is closed."""


class Frame(NamedTuple):
    call: int
    kind: Literal["call", "cancel", "progress", "log", "result", "error", "feishu calls"]
    value: Any = None


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def over(cls, end: socket.socket) -> Self:
        return cls(*await asyncio.open_unix_connection(sock=end))

    def send(self, frame: Frame) -> None:
        if not self._writer.is_closing():
            pickled = pickle.dumps(frame)
            self._writer.write(len(pickled).to_bytes(8) + pickled)

    async def frames(self) -> AsyncIterator[Frame]:
        """Until the other process has gone."""
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = int.from_bytes(await self._reader.readexactly(8))
                yield pickle.loads(await self._reader.readexactly(length))

    async def close(self) -> None:
        self._writer.close()
        with contextlib.suppress(ConnectionError):
            await self._writer.wait_closed()
