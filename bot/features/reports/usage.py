"""Gathers all that is known of one person's usage, and tells the admins of faulty records."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from agent.phrases.months import Month
from bot.chat.cards import Card, Quote, clip
from bot.desk.notices import notify_admins
from bot.desk.services import Services
from bot.features.reports.activity import Activity, activity_of
from bot.features.reports.records.by_person import RowProblem, UsageHistory
from bot.features.reports.records.identity import RecordKeys
from bot.features.reports.records.source import records_of
from bot.people.directory import Person
from bot.people.offices import zone_of
from bot.store.jobs import digest
from config.base import PLAYGROUND
from config.errors import SetupError
from config.language import Language
from config.texts import reports

AT_ONCE_SECONDS = 0.5
MOST_LISTED = 15
LONGEST_LINE = 500


@dataclass(frozen=True)
class Usage:
    current: Month
    """By the person's own calendar."""
    activity: dict[Month, Activity]
    history: UsageHistory | None
    """None if the company keeps no records."""
    unreadable: bool = False

    @property
    def months(self) -> list[Month]:
        """Those that a report is due for, oldest first."""
        return sorted(self.activity if self.history is None else self.history.months)

    @property
    def latest(self) -> Month | None:
        recorded = [*self.history.months, *self.history.unclear] if self.history else []
        begun = [month for month in recorded if month <= self.current]
        return max(begun or self.activity, default=None)


async def usage_of(services: Services, person: Person) -> Usage:
    zone = zone_of(services.settings, person)
    current = Month.of(services.now().astimezone(zone))
    activity = await activity_of(services, person, zone)
    try:
        if (records := await records_of(services.workspace)) is None:
            return Usage(current, activity, None)
        history = await records.history(_identity(person))
    except SetupError as error:
        await alert_admins(services, error)
        return Usage(current, activity, UsageHistory(), unreadable=True)
    await alert_admins(services, history.problems)
    return Usage(current, activity, history)


async def history_at_once(services: Services, person: Person) -> UsageHistory:
    """Empty if the records are slow or broken, since no answer should wait or fail for them."""

    async def look_up() -> UsageHistory:
        records = await records_of(services.workspace)
        return await records.history(_identity(person)) if records else UsageHistory()

    with suppress(SetupError, TimeoutError):
        # Shielded, so that a large file that has changed is read to its end, for the next question.
        return await asyncio.wait_for(asyncio.shield(look_up()), AT_ONCE_SECONDS)
    return UsageHistory()


def _identity(person: Person) -> RecordKeys:
    record, ids = person.record, dict(person.record.accounts)
    if person.platform != PLAYGROUND:
        ids[person.platform] = person.profile.id
    return RecordKeys(person.email, frozenset(ids.items()), record.employee_number, person.names)


async def alert_admins(services: Services, problems: Sequence[RowProblem] | SetupError) -> None:
    """Once for the same rows, and once a day for records that cannot be read."""

    def card(language: Language) -> Card:
        if isinstance(problems, SetupError):
            lines, more = [str(problems)], 0
        else:
            lines = [problem.describe(language) for problem in problems[:MOST_LISTED]]
            more = len(problems) - len(lines)
        listing = "\n".join(clip(line, LONGEST_LINE) for line in lines)
        return Card(
            text=reports.NEEDS_ATTENTION(language),
            quotes=(Quote(reports.PROBLEMS(language), listing),),
            note=reports.AND_MORE(language, count=more) if more else "",
            tone="attention",
            language=language,
        )

    if problems:
        day = services.now().date() if isinstance(problems, SetupError) else ""
        await notify_admins(services, card, once=f"records:{day}:{digest(repr(card('en')))}")
