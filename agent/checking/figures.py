"""The figures and dates in a text, by value, so that 1,200 is 1.2k and 一千二百."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from agent.checking.numerals import NUMERAL, value_of
from knowledge.text.quantities import SCALES, readings_of
from knowledge.text.written_dates import Day, dates_in

SMALL = 10
"""Up to this, a number in words is as often a manner of speaking: "one more thing", 一下."""

_SCALE = rf" ?(?:{'|'.join(SCALES)})(?![a-z])"
_FIGURE = re.compile(
    r"(?<![\d.])(?P<hour>[01]?\d|2[0-4])"
    r"(?:(?::|点|\.(?=\d\d ?[ap]m))(?P<minute>[0-5]\d|半)(?!\d)| ?点|(?= ?[ap]\.?m\b))"
    r"|(?P<digits>\d{1,30}(?:[.,' ]\d{3}(?!\d)){0,6}(?:[.,]\d{1,12})?)"
    rf"(?:(?P<scale>{_SCALE})|(?P<percent> ?%| per ?cent)"
    rf"|(?=(?: ?[-–~至到] ?| to | and )[$€£¥]?[\d.]{{1,12}}(?P<shared>{_SCALE})))?"
    rf"|(?P<numeral>{NUMERAL})",
    re.IGNORECASE,
)
# A code such as D7, a step's number, a month by its number, and a citation.
_NO_CLAIM = re.compile(
    r"https?://\S+|(?<![a-z])(?!(?:usd|gbp|eur|rmb|cny)\d)[a-z]+-?\d[\w.]*"
    r"|^[\s>#*|]*+\d+[.)、](?!\d)|(?:\bstep |第 ?)\d+|\d+(?:st|nd|rd|th)\b|\d+ ?月|\(\d\)",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Figure:
    text: str
    values: tuple[float, ...] = ()
    """What it may stand for."""
    shortened: tuple[tuple[float, float], ...] = ()
    """From and to, for each figure that could be rounded or restated as this one."""
    days: tuple[Day, ...] = ()
    casual: bool = False


class Figures:
    """All that one text holds."""

    def __init__(self, text: str) -> None:
        figures = list(_figures_in(text))
        self._days = {day for figure in figures for day in figure.days}
        years = {float(day.year) for day in self._days}
        self._values = sorted({value for figure in figures for value in figure.values} | years)

    def hold(self, figure: Figure) -> bool:
        if figure.days:
            return any(held.implies(day) for day in figure.days for held in self._days)
        spans = (*((value, value) for value in figure.values), *figure.shortened)
        return any(self._any_from(low - 1e-9, high + 1e-9) for low, high in spans)

    def _any_from(self, low: float, high: float) -> bool:
        at = bisect_left(self._values, low)
        return at < len(self._values) and self._values[at] <= high


def claimed_in(sentence: str) -> list[Figure]:
    return [figure for figure in _figures_in(sentence, claims=True) if not figure.casual]


def _figures_in(text: str, claims: bool = False) -> Iterator[Figure]:
    # Without the raised mark of a footnote, which would become one more digit.
    text = unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴-⁹]", " ", text)).replace("**", "")
    rest = list(text)
    for start, end, days in dates_in(text):
        yield Figure(text[start:end], days=days)
        rest[start:end] = "\0" * (end - start)
    text = _NO_CLAIM.sub("\0", "".join(rest)) if claims else "".join(rest)
    for found in _FIGURE.finditer(text):
        if found["numeral"]:
            value = value_of(found[0])
            half = (50.0,) * (value == 0.5)
            yield Figure(found[0], (value, *half), casual=value <= SMALL)
        else:
            yield _time(found) if found["hour"] else _number(found)
    if not claims:  # 3/5 and 10.1 may be days of the year.
        for first, second in re.findall(r"(?<![\d.])(\d\d?)[/.](\d\d?)(?![\d.])", text):
            yield Figure(
                "", days=(Day(0, int(first), int(second)), Day(0, int(second), int(first)))
            )


def _time(found: re.Match[str]) -> Figure:
    """By either clock, with its minutes after the point."""
    hour, minute = int(found["hour"]), int((found["minute"] or "0").replace("半", "30"))
    return Figure(found[0], (hour + minute / 100, (hour % 12 or 12) + minute / 100))


def _number(found: re.Match[str]) -> Figure:
    digits = found["digits"]
    readings = [*readings_of(digits).values()][:1]
    values = list(map(float, readings))
    if not readings or re.search(r" |,\d\d?$", digits):  # Or several numbers in a row.
        values += map(float, re.findall(r"\d+", digits))
    powers = [0, -2] if found["percent"] else [0]
    if scale := (found["scale"] or found["shared"] or "").strip().lower():
        power, may_be_plain = SCALES[scale], len(scale) == 1 or not found["scale"]  # 5m: metres?
        values = [value * 10**power for value in values] + values * may_be_plain
        # A table may count in thousands or millions, and say so elsewhere.
        powers = [power, 0, *[3] * (power in (6, 9))]
    spans = (_rounding_to(reading.scaleb(power)) for reading in readings for power in powers)
    return Figure(found[0].strip(), tuple(values), tuple(spans))


def _rounding_to(value: Decimal) -> tuple[float, float]:
    half = Decimal("0.5").scaleb(int(value.as_tuple().exponent))
    return float(value - half), float(value + half * Decimal("0.99"))
