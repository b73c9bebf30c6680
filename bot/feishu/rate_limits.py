"""Feishu's rate limits."""

from knowledge.clients.rate_window import RateWindows, take_turn

_PER_ENDPOINT = ((50, 1), (1000, 60))  # calls, seconds
_PER_TARGET = (5, 1)  # for one person, one group or one message
_MARGIN = 1.1  # calls arrive less evenly than they leave


class FeishuRateLimits:
    def __init__(self, share: float) -> None:
        self._targets, *self._endpoints = (
            RateWindows(max(1, int(calls * share)), seconds * _MARGIN)
            for calls, seconds in (_PER_TARGET, *_PER_ENDPOINT)
        )

    def load(self, *endpoints: str) -> float:
        """How full the fullest limit of these endpoints is."""
        return max(windows[name].load for name in endpoints for windows in self._endpoints)

    async def take_turn(self, endpoint: str, target: str = "") -> None:
        """A busy target holds up no other."""
        if target:
            await take_turn(self._targets[target])
        await take_turn(*(windows[endpoint] for windows in self._endpoints))
