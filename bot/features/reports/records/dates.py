"""Reads the month column, however its dates are written."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from agent.phrases.months import NUMBER_OF, Month, folded

_TIME = re.compile(r"(?:[ t]|, )\d\d?:\d\d.*")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_NUMBER = r"(?P<month>\d\d?|[一二三四五六七八九十]+)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_YEAR} ?[-/.年m] ?{_NUMBER} ?(?:月份?|[-/.月] ?\d\d? ?日?)?",
        rf"{_YEAR}(?P<month>\d\d)(?:\d\d)?",
        rf"(?P<month>\d\d?)[-/.]{_YEAR}",
        rf"{_YEAR}[- ]{_NAME}(?:[- ]{_DAY})?",
        rf"(?:[a-z]+day, )?(?:{_DAY}\.?[- /])?{_NAME},?[- /](?:{_DAY},? )?{_YEAR}",
        # Excel saves 2026-11 as Nov-26.
        rf"(?:{_DAY}[- /])?{_NAME}[-/](?P<year>\d\d)",
    )
]
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]((?:19|20)?\d\d)")
_EXCEL_SERIAL = re.compile(r"([3-6]\d{4})(?:\.\d+)?")
_EXCEL_EPOCH = date(1899, 12, 30)


def read_months(cells: Iterable[str]) -> dict[str, Month | None]:
    """The month of each cell of one column. None where it has none, or could be either of two."""
    texts = {cell: _TIME.sub("", folded(cell).lstrip("'")) for cell in set(cells)}
    month_at = _month_position(texts.values())
    written = set(texts.values())
    # As a number, 2026.10 loses its zero and looks like January.
    lost_zero = {t for t in written if re.fullmatch(r"\d{4}\.1", t) and f"{t}0" not in written}
    return {
        cell: None if text in lost_zero else _month(text, month_at) for cell, text in texts.items()
    }


def _month(text: str, month_at: int | None) -> Month | None:
    if serial := _EXCEL_SERIAL.fullmatch(text):
        return Month.of(_EXCEL_EPOCH + timedelta(int(serial[1])))
    if found := _YEAR_LAST.fullmatch(text):
        # Where the column leaves the order open, the date itself may still settle it.
        parts = [found[month_at]] if month_at else [found[1], found[2]]
        numbers = {NUMBER_OF[part] for part in parts if part in NUMBER_OF}
        return _checked(found[3], numbers.pop() if len(numbers) == 1 else None)
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    return _checked(found["year"], NUMBER_OF.get(found["month"])) if found else None


def _checked(year: str, number: int | None) -> Month | None:
    return Month(int(year if len(year) == 4 else f"20{year}"), number) if number else None


def _month_position(texts: Iterable[str]) -> int | None:
    """Whether the month is the first or the second number of dates like 01/11/2026."""
    dates = list(filter(None, map(_YEAR_LAST.fullmatch, texts)))
    first, second = ({int(found[at]) for found in dates} for at in (1, 2))
    # A day goes beyond 12 or, in monthly records, is always the first.
    day_first, day_second = (max(seen, default=0) > 12 for seen in (first, second))
    if not (day_first or day_second):
        day_first, day_second = first == {1} and len(second) > 1, second == {1} and len(first) > 1
    return None if day_first == day_second else 2 if day_first else 1
