"""Tells the admins what is wrong with the records."""

from collections.abc import Sequence

from bot.chat.cards import Card, Quote, clip
from bot.desk.notices import notify_admins
from bot.desk.services import Services
from bot.features.reports.records.by_person import RowProblem
from bot.store.jobs import digest
from config.errors import SetupError
from config.language import Language
from config.texts import reports

MOST_LISTED = 15
LONGEST_LINE = 500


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
