"""A person's use of Askdesk itself."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from agent.phrases.months import Month
from bot.chat.cards import Chart, Field, clip
from bot.desk.services import Services
from bot.features.reports.figures import LONGEST_TITLE, Figures, change_note, trend_months
from bot.people.directory import Person
from bot.store.requests import request_states
from bot.store.turns import turns_of
from config.language import Language
from config.texts import COMMA, reports

MOST_SOURCES = 3


@dataclass
class Activity:
    """One month's."""

    questions: int = 0
    tokens: int = 0
    sources: Counter[str] = field(default_factory=Counter)
    requests: Counter[str] = field(default_factory=Counter)
    """By state."""


async def activity_of(services: Services, person: Person, zone: ZoneInfo) -> dict[Month, Activity]:
    """The months in which they asked anything."""
    async with services.database() as db:
        their_turns = await turns_of(db, person.names)
        their_requests = await request_states(db, person.names)
    months: dict[Month, Activity] = defaultdict(Activity)
    for at, is_question, sources, used in their_turns:
        activity = months[Month.of(at.astimezone(zone))]
        activity.questions += is_question
        activity.tokens += used
        activity.sources.update(set(sources))
    for at, state in their_requests:
        months[Month.of(at.astimezone(zone))].requests[state] += 1
    return {month: a for month, a in months.items() if a.questions or a.requests}


def activity_figures(
    months: dict[Month, Activity], month: Month, bot_name: str, language: Language
) -> Figures:
    if month not in months:
        return Figures()
    # Before the first month on record, nothing is known: Askdesk may not have been there.
    first = min(months)
    known = {m: months.get(m, Activity()) for m in trend_months(month) if m >= first}
    now, before = known[month], known.get(month - 1, known[month])
    asked = reports.QUESTIONS(language, name=bot_name)
    ranked = sorted(now.sources.items(), key=lambda source: (-source[1], source[0]))
    sources = (f"{clip(title, LONGEST_TITLE)} ×{n}" for title, n in ranked[:MOST_SOURCES])
    approvals = reports.APPROVAL_COUNTS(
        language,
        asked=now.requests.total(),
        approved=now.requests["approved"],
        rejected=now.requests["rejected"],
    )
    facts = {
        asked: _count(now.questions, before.questions),
        reports.SOURCES(language): COMMA(language).join(sources),
        reports.APPROVALS(language): approvals if now.requests else "",
        reports.TOKENS(language): _count(now.tokens, before.tokens) if now.tokens else "",
    }
    trend = Chart(
        asked,
        tuple(m.short_name(language) for m in trend_months(month)),
        tuple(known[m].questions if m in known else None for m in trend_months(month)),
    )
    return Figures(tuple(Field(label, value) for label, value in facts.items() if value), (trend,))


def _count(now: int, before: int) -> str:
    note = change_note(f"{abs(now - before):,}", fell=now < before) if now != before else ""
    return f"{now:,}{note}"
