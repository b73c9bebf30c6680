"""When someone is at work."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from config.helpdesk import WEEKDAYS, HelpdeskSettings


@dataclass(frozen=True)
class WorkingHours:
    settings: HelpdeskSettings
    zone: ZoneInfo

    def include(self, moment: datetime) -> bool:
        return self.between(moment, moment + timedelta(seconds=1)) > 0

    def between(self, start: datetime, end: datetime) -> float:
        """How many of them lie between two moments."""
        first, last = (moment.astimezone(self.zone).date() for moment in (start, end))
        days = (first + timedelta(days=n) for n in range((last - first).days + 1))
        seconds = (
            min(end.timestamp(), self._at(day, self.settings.day_ends))
            - max(start.timestamp(), self._at(day, self.settings.day_starts))
            for day in days
            if WEEKDAYS[day.weekday()] in self.settings.working_days
        )
        return sum(max(part, 0) for part in seconds) / 3600

    def _at(self, day: date, hour: float) -> float:
        return (datetime.combine(day, time(), self.zone) + timedelta(hours=hour)).timestamp()
