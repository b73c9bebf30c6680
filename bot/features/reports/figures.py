"""A month's figures, with their changes and trends. Code works out all of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from agent.phrases.months import Month
from agent.tools.report_source import Concern
from bot.chat.cards import Chart, Field, clip
from bot.features.reports.measures import LINE_BREAK, LONGEST_CELL, CellFigure, Key, measures_in
from bot.features.reports.records.by_person import UsageHistory
from config.language import Language, half_in, language_of
from config.texts import reports
from knowledge.text.quantities import Quantity

TREND_MONTHS = 6
LONGEST_TITLE = 100
MOST_CONCERNS = 3
LOW_PERCENTAGE = 25
NOTABLE_FALL = Decimal("0.1")


@dataclass(frozen=True)
class Figures:
    fields: tuple[Field, ...] = ()
    trends: tuple[Chart, ...] = ()
    """The most telling come first."""
    concerns: tuple[Concern, ...] = ()


def trend_months(month: Month) -> list[Month]:
    return [month - ago for ago in reversed(range(TREND_MONTHS))]


def change_note(change: str, fell: bool) -> str:
    return f" ({'▼' if fell else '▲'} {change})"


def figures_from(history: UsageHistory, month: Month, language: Language) -> Figures:
    if month not in history.months:
        return Figures()
    rows = {m: _in_language(history.months.get(m, {}), language) for m in trend_months(month)}
    measures = {
        m: {
            x.key: x
            for title, cell in row.items()
            for x in measures_in(title, cell, history.decimal)
        }
        for m, row in rows.items()
    }
    now, before = measures[month], measures[month - 1]
    fields = (
        Field(
            clip(title, LONGEST_TITLE),
            _with_changes(cell, [m for m in now.values() if m.column == title], before, language),
        )
        for title, cell in rows[month].items()
    )
    trends = {key: _trend(measure, measures, language) for key, measure in now.items()}
    worrying = _worrying(now, before)
    moving = [key for key, chart in trends.items() if len(set(chart.values) - {None}) > 1]
    # The company's first figure is its headline.
    order = dict.fromkeys([*moving[:1], *(m.key for m in worrying), *moving, *trends])
    concerns = (
        Concern(
            m.name, f"{m.name}: {m.quantity}", float(m.quantity.value) if m.is_percentage else None
        )
        for m in worrying
    )
    return Figures(tuple(fields), tuple(trends[key] for key in order), tuple(concerns))


def _in_language(row: Mapping[str, str], language: Language) -> dict[str, str]:
    """A column named like "Coverage · 覆盖率" is in both languages, and so may its cells be."""
    shown: dict[str, str] = {}
    for title, cell in row.items():
        if (own := half_in(language, title)) != title and own not in {*row, *shown}:
            title, cell = own, half_in(language, cell)
        lines = LINE_BREAK.split(clip(cell, LONGEST_CELL))
        separator = "；" if language_of(cell) == "zh" else "; "
        shown[title] = separator.join(filter(None, map(str.strip, lines)))
    return shown


def _with_changes(
    cell: str, measures: list[CellFigure], before: Mapping[Key, CellFigure], language: Language
) -> str:
    for measure in reversed(measures):
        note, earlier = "", before.get(measure.key)
        if earlier and (change := measure.quantity.value - earlier.quantity.value):
            size = replace(measure.quantity, value=abs(change))
            if measure.is_percentage:
                points = reports.POINT if abs(change) == 1 else reports.POINTS
                size = Quantity(abs(change), points(language))
            note = change_note(str(size), fell=change < 0)
        head = cell[: measure.end] if measure.label else str(measure.quantity)
        cell = head + note + cell[measure.end :]
    return cell


def _trend(
    measure: CellFigure, by_month: Mapping[Month, Mapping[Key, CellFigure]], language: Language
) -> Chart:
    found = (measures.get(measure.key) for measures in by_month.values())
    values = tuple(float(m.quantity.value) if m else None for m in found)
    labels = tuple(month.short_name(language) for month in by_month)
    return Chart(clip(measure.name, LONGEST_TITLE), labels, values, measure.unit)


def _worrying(now: Mapping[Key, CellFigure], before: Mapping[Key, CellFigure]) -> list[CellFigure]:
    """Low percentages, or failing those the steepest falls, or else the lowest percentage."""

    def fall(measure: CellFigure) -> Decimal:
        earlier = before.get(measure.key, measure).quantity.value
        return (earlier - measure.quantity.value) / abs(earlier) if earlier else Decimal(0)

    percentages = [measure for measure in now.values() if measure.is_percentage]
    percentages.sort(key=lambda measure: measure.quantity.value)
    low = [measure for measure in percentages if measure.quantity.value <= LOW_PERCENTAGE]
    fallen = sorted((m for m in now.values() if fall(m) >= NOTABLE_FALL), key=fall, reverse=True)
    return (low or fallen or percentages[:1])[:MOST_CONCERNS]
