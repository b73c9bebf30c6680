"""Stays connected to a platform."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from bot.chat.protocol import ChatError

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 30.0
_STEADY_AFTER = 10


class Connection:
    """Whether a platform's events can reach us, by socket or by webhook."""

    def __init__(self) -> None:
        self.is_open = self.has_opened = False
        self._pause = _FIRST_PAUSE

    @contextmanager
    def opened(self) -> Iterator[None]:
        self.is_open = self.has_opened = True
        began = monotonic()
        try:
            yield
        finally:
            self.is_open = False
            if monotonic() - began > _STEADY_AFTER:
                self._pause = _FIRST_PAUSE

    async def reconnect_forever(self, platform: str, hold: Callable[[], Awaitable[None]]) -> None:
        """`hold` connects once, and ends when the connection is lost."""
        while True:
            try:
                await hold()
            except (ChatError, TimeoutError) as error:
                log.warning("Not connected to %s; trying again. %s", platform, error)
            await asyncio.sleep(self._pause * random.uniform(0.5, 1))
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
