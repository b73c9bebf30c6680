"""Finds the dates in a text, however English or Chinese writes them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MONTHS = (  # noqa: SIM905
    "january february march april may june july august september october november december"
).split()
_NAMES = "|".join(["sept", *(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS if name != "may")])
# "5 may apply" is no date.
_MONTH = rf"(?<![a-z])(?P<month>{_NAMES}|(?-i:May|MAY)|may(?=.? ?\d))(?![a-z])\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th)?"
_DAYS = rf"(?P<day>{_DAY}){_ORDINAL}(?: ?(?:[-–]|to|and) ?(?P<last>{_DAY}){_ORDINAL})?"
_NUMBERED_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
_FORMS = [
    re.compile(rf"(?<!\d)(?<!\d[.,]){form}(?![.,:]?\d|%)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}(?P<mark>[-/.]){_NUMBERED_MONTH}(?P=mark)(?P<day>{_DAY})",
        rf"(?P<either>{_DAY})(?P<mark>[-/.])(?P<other>{_DAY})(?P=mark){_YEAR}",
        rf"(?:{_YEAR} ?年 ?)?{_NUMBERED_MONTH} ?月 ?(?P<day>{_DAY})"
        rf"(?: ?[日号]? ?[-–—~至到] ?(?P<last>{_DAY}))? ?(?=[日号])",
        rf"{_YEAR} ?年 ?{_NUMBERED_MONTH} ?(?=月)",
        rf"{_DAYS}(?: of |[ -]){_MONTH}(?:(?:,? |-){_YEAR})?",
        rf"{_MONTH} {_DAYS}(?:,? {_YEAR})?",
        rf"{_MONTH},? {_YEAR}",
        rf"{_YEAR}[-/](?P<month>1[0-2]|0[1-9])",
    )
]


class Day(NamedTuple):
    """Zero is a part that was not written."""

    year: int
    month: int
    day: int

    def implies(self, other: "Day") -> bool:
        """A year that only one of them states is taken to be understood."""
        same_year = self.year == other.year or not (self.year and other.year)
        return same_year and self.month == other.month and other.day in (0, self.day)

    def __str__(self) -> str:
        return f"{self.year}-{self.month:02}-{self.day:02}".removesuffix("-00")


class WrittenDate(NamedTuple):
    start: int
    end: int
    days: tuple[Day, ...]
    """Two for the ends of "1–7 October", and for 03/04/2026, where day first comes first."""


def dates_in(text: str) -> Iterator[WrittenDate]:
    """In no order. No two overlap."""
    for form in _FORMS:
        for found in form.finditer(text):
            unit = text.startswith(("日", "号", "月"), found.end())
            yield WrittenDate(found.start(), found.end() + unit, _days(found.groupdict("")))
        text = form.sub(lambda found: "\0" * len(found[0]), text)


def _days(parts: dict[str, str]) -> tuple[Day, ...]:
    year = int(parts["year"] or 0)
    if "either" in parts:
        first, second = int(parts["either"]), int(parts["other"])
        return Day(year, second, first), Day(year, first, second)
    name = parts["month"].lower()[:3]
    month = int(name) if name.isdigit() else [m[:3] for m in _MONTHS].index(name) + 1
    days = filter(None, (parts.get("day") or "0", parts.get("last")))
    return tuple(Day(year, month, int(day)) for day in days)
