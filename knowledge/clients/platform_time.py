"""The time by Slack's or Feishu's clock, as the last answer to any client here gave it."""

import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_ahead_of_steady: float | None = None


def steady() -> float:
    """Seconds that no setting of the clock changes. On Linux, they count a suspension too."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def note(headers: Mapping[str, str]) -> None:
    global _ahead_of_steady
    with suppress(ValueError):
        said = parsedate_to_datetime(headers.get("Date", ""))
        _ahead_of_steady = said.replace(tzinfo=said.tzinfo or UTC).timestamp() - steady()


def heard() -> datetime | None:
    """None until a platform has answered."""
    return None if _ahead_of_steady is None else datetime.fromtimestamp(now(), UTC)


def now() -> float:
    """For judging a platform's own timestamps. The machine's time until a platform has answered."""
    return time.time() if _ahead_of_steady is None else _ahead_of_steady + steady()
