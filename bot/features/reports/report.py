"""One month's report: what the person is shown, and what the model is told."""

from dataclasses import dataclass, replace
from itertools import accumulate

from agent.phrases.months import Month, month_meant
from agent.tools.report_source import Briefing, Concern
from bot.chat.cards import Card, Chart, Field, Quote
from bot.features.reports.activity import activity_figures
from bot.features.reports.figures import Figures, figures_from
from bot.features.reports.usage import Usage
from config.language import Language
from config.texts import COMMA, reports

MOST_CHARTS = 2
"""Slack draws no more in a message."""
ROOM_FOR_FIELDS = 3000
"""Characters. A card can be split anywhere but within its fields, so the rest become quotes."""
MOST_MONTHS_LISTED = 24


@dataclass(frozen=True)
class Report:
    title: str
    notice: str = ""
    """What is missing, and why. Markdown."""
    fields: tuple[Field, ...] = ()
    trends: tuple[Chart, ...] = ()
    concerns: tuple[Concern, ...] = ()
    legend: str = ""

    @property
    def takes_advice(self) -> bool:
        """Where records are missing, what a model writes is its own invention, cited or not."""
        return not self.notice

    def briefing(self) -> Briefing:
        lines = [self.title, self.notice, *(f"{f.label}: {f.value}" for f in self.fields)]
        lines += [self.legend, *map(_trend_in_words, self.trends)]
        return Briefing("\n".join(filter(None, lines)), self.concerns, self.takes_advice)

    def only(self, name: str) -> "Report":
        """The figures that are called so. All of them, if none is."""
        name = name.strip().casefold()
        fields = tuple(field for field in self.fields if name in field.label.casefold())
        trends = tuple(trend for trend in self.trends if name in trend.title.casefold())
        return replace(self, fields=fields, trends=trends) if fields else self

    def around(self, answer: Card) -> Card:
        """The figures, with the agent's answer as the advice under them."""
        sizes = accumulate(len(field.label + field.value) for field in self.fields)
        fitting = sum(size <= ROOM_FOR_FIELDS for size in sizes)
        return replace(
            answer,
            title=self.title,
            fields=self.fields[:fitting],
            charts=self.trends[:MOST_CHARTS],
            text=answer.text if self.takes_advice else self.notice,
            sources=answer.sources if self.takes_advice else (),
            quotes=tuple(Quote(field.label, field.value) for field in self.fields[fitting:]),
            note=" ".join(filter(None, (self.legend, answer.note))),
            private=True,
        )


def report_on(usage: Usage, phrase: str, bot_name: str, language: Language) -> Report:
    """`phrase` names the month, or is empty for the latest."""
    month = month_meant(phrase, usage.current) if phrase.strip() else usage.latest
    if month is None:
        why = reports.UNAVAILABLE if usage.unreadable else reports.NO_DATA_AT_ALL
        why = reports.WHICH_MONTH if phrase.strip() else why
        return Report(reports.TITLE(language), why(language, example=usage.current - 1))
    recorded = figures_from(usage.history, month, language) if usage.history else Figures()
    own = activity_figures(usage.activity, month, bot_name, language)
    fields = recorded.fields + own.fields
    changed = any(mark in field.value for field in fields for mark in "▲▼")
    return Report(
        reports.TITLE_FOR(language, month=month.name(language)),
        _notice(usage, month, language),
        fields,
        recorded.trends + own.trends,
        recorded.concerns,
        reports.CHANGES(language, month=(month - 1).name(language)) if changed else "",
    )


def _notice(usage: Usage, month: Month, language: Language) -> str:
    if usage.unreadable:
        return reports.UNAVAILABLE(language)
    if month in usage.months:
        return ""
    unclear = usage.history is not None and month in usage.history.unclear
    notice = (reports.UNCLEAR if unclear else reports.NO_DATA)(language, month=month.name(language))
    others = usage.months or sorted(usage.activity.keys() - {month})
    if listed := COMMA(language).join(map(str, others[-MOST_MONTHS_LISTED:])):
        notice += f"\n\n{reports.MONTHS_WITH_DATA(language, months=listed)}"
    return notice


def _trend_in_words(trend: Chart) -> str:
    points = zip(trend.labels, trend.values, strict=True)
    known = ", ".join(f"{label} {value:.15g}" for label, value in points if value is not None)
    return f"{trend.heading}: {known}"
