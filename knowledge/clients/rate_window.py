"""Counts our calls to a service, so that we slow down before it has to say so."""

import asyncio
from collections import deque
from time import monotonic


class RateWindow:
    """At most `limit` calls in any stretch of `seconds`."""

    def __init__(self, limit: int, seconds: float) -> None:
        self.limit = limit
        self._seconds = seconds
        self._calls: deque[float] = deque()
        self._closed_until = 0.0

    @property
    def calls(self) -> int:
        """Those made within the window, and those waiting for their turn."""
        while self._calls and self._calls[0] <= monotonic() - self._seconds:
            self._calls.popleft()
        return len(self._calls)

    @property
    def load(self) -> float:
        """The share of the limit that is used up. From 1 on, calls wait."""
        return 1.0 if self._closed_until > monotonic() else self.calls / self.limit

    def delay(self) -> float:
        """Seconds until there is room for one more call."""
        free_at = self._calls[-self.limit] + self._seconds if self.calls >= self.limit else 0.0
        return max(0.0, max(free_at, self._closed_until) - monotonic())

    def book(self, delay: float) -> None:
        self._calls.append(max(monotonic() + delay, self._calls[-1] if self._calls else 0.0))

    def close_for(self, seconds: float) -> None:
        """For when the service says how long to wait."""
        self._closed_until = max(self._closed_until, monotonic() + seconds)


class RateWindows(dict[str, RateWindow]):
    """The same limit for each of many keys, such as channels. Idle keys are forgotten."""

    def __init__(self, limit: int, seconds: float) -> None:
        self._limit, self._seconds = limit, seconds

    def __missing__(self, key: str) -> RateWindow:
        for idle in [name for name, window in self.items() if not window.load]:
            del self[idle]
        return self.setdefault(key, RateWindow(self._limit, self._seconds))


async def take_turn(*windows: RateWindow) -> None:
    """Waits until all of the windows have room, and counts one call in each."""
    delay = max(window.delay() for window in windows)
    for window in windows:
        window.book(delay)
    if delay:
        await asyncio.sleep(delay)
