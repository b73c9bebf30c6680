"""The time that the desk goes by: the machine's, unless there is reason to think it wrong."""

from datetime import UTC, datetime, timedelta

from knowledge.clients import platform_time

TOLERANCE = timedelta(minutes=2)
SETTLE_SECONDS = 3600
"""With no platform to ask, a clock that has jumped is believed after this long."""


def machine_time() -> datetime:
    return datetime.now(UTC)


class Clock:
    """Expiry and pruning cannot be undone, so a jump must not reach them.

    The machine's time is compared with the platforms', or else with the last time that was
    believed plus the seconds since. While it disagrees, that other time is given in its place.
    """

    def __init__(self, last_active: datetime | None = None) -> None:
        """Until a platform answers, the time since `last_active` may be downtime or a jump."""
        earliest = min(filter(None, (last_active, machine_time())))
        self._believed = earliest, platform_time.steady()
        self._running = last_active is None
        self._doubted_at: float | None = None
        self.error: timedelta | None = None
        """How far ahead the machine was when it was last found wrong. Cleared once reported."""

    def now(self) -> datetime:
        machine, steady, heard = machine_time(), platform_time.steady(), platform_time.heard()
        then, steady_then = self._believed
        expected = heard or then + timedelta(seconds=steady - steady_then)
        if abs(machine - expected) > TOLERANCE:
            self._doubted_at = self._doubted_at or steady
            if heard or self._running:
                self.error = machine - expected
            if heard or steady - self._doubted_at < SETTLE_SECONDS:
                return expected
        self._believed, self._running, self._doubted_at = (machine, steady), True, None
        return machine
