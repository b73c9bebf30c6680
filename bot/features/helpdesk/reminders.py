"""A question's clock: a reminder in the experts' working hours, then the admins, then the close."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.desk.feature import Feature
from bot.features.helpdesk.changes import change, sync_later
from bot.features.helpdesk.experts import admin_roster, expert_roster, responsible
from bot.people.directory import Person
from bot.people.offices import zone_of
from bot.store.escalations import Escalation, Kind, closed_at, events_of
from config.helpdesk import WEEKDAYS, HelpdeskSettings

LOOK_AGAIN = timedelta(minutes=20)
"""Each look asks the platforms who the experts are."""


@dataclass(frozen=True)
class WorkingHours:
    """When someone is at work."""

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


class Reminders(Feature):
    async def tick(self) -> None:
        services = self.services
        due_or_behind = (Escalation.due_at <= services.now()) | Escalation.cards_behind
        watched = await services.database.read(Escalation.having, due_or_behind)
        for escalation in watched:
            due = escalation.due_at and escalation.due_at <= services.now()
            if due and escalation.waiting_since:
                await self._chase(escalation)
                continue
            async with services.database.begin() as db:
                if due:
                    await change(services, db, escalation, **closed_at(services.now()))
                else:
                    await sync_later(services, db, escalation.id)

    async def _chase(self, escalation: Escalation) -> None:
        """Each person is told once in each wait."""
        services, settings, since = self.services, self.services.settings, escalation.waiting_since
        assert since
        now, experts = services.now(), await expert_roster(services, escalation)
        admins = await admin_roster(services, escalation)
        async with services.database() as db:
            events = [e for e in await events_of(db, escalation.id) if e.made_at >= since]

        def untold(people: Sequence[Person], kind: Kind) -> list[Person]:
            told = {event.person for event in events if event.kind == kind}
            return [p for p in people if told.isdisjoint(p.names) and not p.is_asker_of(escalation)]

        owners = responsible(escalation, experts.people, admins.people)
        to_remind, to_tell = untold(owners, "reminded"), untold(admins.people, "overdue")
        waited = {p.id: self._hours_of(p).between(since, now) for p in owners or admins.people}
        kind: Kind = "reminded"
        due = [p for p in to_remind if waited[p.id] >= settings.helpdesk.remind_hours]
        due = [person for person in due if self._hours_of(person).include(now)]
        overdue = max(waited.values(), default=0) >= settings.helpdesk.admin_hours
        if not due and overdue and (not to_remind or to_remind != owners):
            kind, due = "overdue", [p for p in to_tell if self._hours_of(p).include(now)]
        done = not (to_remind or to_tell or experts.incomplete or admins.incomplete)
        due_at = None if done and escalation.asked else now + LOOK_AGAIN
        async with services.database.begin() as db:
            # Even with nobody to tell, its delivery then follows any change in a group of experts.
            await change(services, db, escalation, kind if due else None, due, due_at=due_at)

    def _hours_of(self, person: Person) -> WorkingHours:
        settings = self.services.settings
        return WorkingHours(settings.helpdesk, zone_of(settings, person))
