"""The figures of the overview, for a period and for each part of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from statistics import median

from bot.desk.services import Services
from bot.store.turn_sums import Sums, TurnFilter
from config.texts import Text
from config.texts.console import overview as texts


@dataclass(frozen=True)
class PeriodTotals:
    start: date
    sums: Sums
    hand_overs: int
    waits: Sequence[timedelta]
    """Until the first reply, of the hand-overs that have had one."""


@dataclass(frozen=True)
class OverviewFigure:
    label: Text
    of: Callable[[PeriodTotals], float | None]
    style: str = ",.0f"
    unit: Text | str = ""
    bars: bool = True
    """Otherwise it is drawn as a line."""
    mended_in: str = ""
    """The section of the console in which it can be improved."""

    def written(self, value: float | None) -> str:
        return "–" if value is None else format(value, self.style)


def overview_figures(services: Services) -> list[OverviewFigure]:
    prices = services.settings.prices
    cost = OverviewFigure(texts.COST, lambda s: s.sums.cost, ",.2f", prices.currency)
    return [
        OverviewFigure(texts.QUESTIONS, lambda s: s.sums.questions),
        OverviewFigure(
            texts.ANSWERED,
            lambda s: _ratio(s.sums.answered, s.sums.judged),
            ".0%",
            bars=False,
            mended_in="questions",
        ),
        OverviewFigure(
            texts.HELPFUL,
            lambda s: _ratio(s.sums.helpful, s.sums.votes),
            ".0%",
            bars=False,
            mended_in="questions",
        ),
        OverviewFigure(texts.PEOPLE, lambda s: s.sums.people),
        OverviewFigure(texts.HAND_OVERS, lambda s: s.hand_overs),
        OverviewFigure(texts.WAIT, _median_hours, ",.1f", texts.HOURS, mended_in="helpdesk"),
        OverviewFigure(texts.SPEED, _mean_seconds, ",.1f", texts.SECONDS, bars=False),
        OverviewFigure(texts.TOKENS, lambda s: s.sums.tokens),
        *[cost] * bool(prices.models),
    ]


async def period_totals(
    services: Services, period: str, wanted: TurnFilter
) -> tuple[PeriodTotals, list[PeriodTotals]]:
    """The whole period, and its parts. Each part is a query, so chat never waits for them all."""
    zone = services.settings.timezone
    days = boundaries(period, services.now().astimezone(zone).date())
    moments = [datetime.combine(day, time(), zone) for day in days]
    people = await services.database.read(wanted.people, moments[0], moments[-1])
    handed = await services.database.read(wanted.hand_overs, moments[0])
    parts = []
    for start, end in pairwise(moments):
        sums = await services.database.read(wanted.sums, start, end)
        own = [(sent, replied) for sent, replied in handed if start <= sent < end]
        waits = [replied - sent for sent, replied in own if replied]
        parts.append(PeriodTotals(start.date(), sums, len(own), waits))
    total = Sums(*map(sum, zip(*(part.sums for part in parts), strict=True)))
    waits = [wait for part in parts for wait in part.waits]
    return PeriodTotals(days[0], total._replace(people=people), len(handed), waits), parts


def boundaries(period: str, today: date) -> list[date]:
    """Days, weeks from Monday or months. The last part holds today."""
    if period == "year":
        months = (divmod(today.year * 12 + today.month - 1 + n, 12) for n in range(-11, 2))
        return [date(year, month + 1, 1) for year, month in months]
    if period == "quarter":
        return [today + timedelta(weeks=n, days=-today.weekday()) for n in range(-12, 2)]
    return [today + timedelta(n) for n in range(-6 if period == "week" else -29, 2)]


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _mean_seconds(totals: PeriodTotals) -> float | None:
    return _ratio(totals.sums.ms / 1000, totals.sums.turns)


def _median_hours(totals: PeriodTotals) -> float | None:
    return median(wait / timedelta(hours=1) for wait in totals.waits) if totals.waits else None
