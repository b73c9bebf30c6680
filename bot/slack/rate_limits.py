"""Slack's rate limits."""

from collections.abc import Iterator
from math import ceil

from knowledge.clients.rate_window import RateWindow, RateWindows

_CALLS_A_MINUTE = {
    "chat.startStream": 20,
    "chat.stopStream": 20,
    "usergroups.users.list": 20,
    "users.list": 20,
    "apps.connections.open": 50,
    "chat.delete": 50,
    "chat.update": 50,
    "conversations.history": 50,
    "conversations.info": 50,
    "conversations.open": 50,
    "conversations.replies": 50,
    "team.profile.get": 50,
    "users.lookupByEmail": 50,
    "chat.postMessage": 300,
}
_OTHER_CALLS_A_MINUTE = 100
_BURST_OF_POSTS = 5  # a channel takes one post a second, on average
_MARGIN = 1.03  # Slack counts a call when it arrives, a little after we do


class SlackRateLimits(dict[str, RateWindow]):
    """By method. A limit holds across a whole workspace, so all answers share these."""

    def __init__(self, factor: float) -> None:
        self._factor = factor
        self._channels = RateWindows(ceil(_BURST_OF_POSTS * factor), _BURST_OF_POSTS * _MARGIN)

    def __missing__(self, method: str) -> RateWindow:
        limit = _CALLS_A_MINUTE.get(method, _OTHER_CALLS_A_MINUTE)
        return self.setdefault(method, RateWindow(ceil(limit * self._factor), 60 * _MARGIN))

    def windows(self, method: str, channel: str) -> Iterator[RateWindow]:
        """The limits that a call counts against. The one that a burst breaks first comes last."""
        yield self[method]
        if method == "chat.postMessage":
            yield self._channels[channel]
