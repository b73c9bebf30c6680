"""Reads a cell that holds one number, with whichever marks it was written."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from config.reports import DecimalMark

UNIT = r"(?:%|‰|[$€£¥]| ?°[CF]?| ?[A-Za-z㎡㎥℃/²³]{1,8}| ?[\u4e00-\u9fff/]{1,4})"
LONGEST_CELL = 40
MOST_PLAIN_DIGITS = 10
"""More, with no mark among them, make a phone or serial number."""
SCALES = {
    **{"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "mn": 6, "bn": 9},
    **{"k": 3, "m": 6, "b": 9, "万亿": 12, "千万": 7, "百万": 6, "千": 3, "万": 4, "亿": 8},
}
"""The powers of ten that may follow a number. Of two that begin alike, the longer is first."""

_CELL = re.compile(
    rf"(?P<sign>[-+−]?)(?P<currency>[$€£¥]?) ?(?P<late_sign>-?)(?P<digits>\d[\d.,' ]*?|\.\d+)"
    r"(?:[eE](?P<exponent>[-+]0?\d))?"
    rf"(?: ?(?P<symbol>[%€])|(?P<unit>{UNIT}))?"
)
_WRITTEN_WITH = {
    ".": re.compile(r"(?:0?|[1-9]\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+)(?:\.\d+)?"),
    ",": re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
_OWED = re.compile(r"\((.*\d.?)\)|(.*\d)-")
"""How accountants write a negative number."""
_HAS_MARK = re.compile(r"\d[.,]\d")


@dataclass(frozen=True)
class Quantity:
    value: Decimal
    unit: str = ""
    currency: str = ""

    def __str__(self) -> str:
        return f"{'-' * (self.value < 0)}{self.currency}{abs(self.value):f}{self.unit}"


def quantity_in(cell: str, mark: DecimalMark | None) -> Quantity | None:
    """None for text, for codes such as 007, and for a number that `mark` leaves ambiguous."""
    found = _match(cell)
    if found is None:
        return None
    readings = readings_of(found["digits"])
    values = set(readings.values())
    value = values.pop() if len(values) == 1 else readings.get(mark or "")
    if value is None:
        return None
    negative = found["sign"] in ("-", "−") or found["late_sign"]
    value = value.scaleb(int(found["exponent"] or 0))
    if value == value.to_integral_value() and not found["currency"]:
        value = value.to_integral_value()
    unit = found["symbol"] or found["unit"] or ""
    return Quantity(-value if negative else value, unit, found["currency"])


def decimal_mark(cells: Iterable[str]) -> tuple[DecimalMark | None, set[str]]:
    """The mark that the records' own numbers show, or else the cells that are ambiguous."""
    shown: set[str] = set()
    ambiguous: set[str] = set()
    for cell in filter(_HAS_MARK.search, cells):
        readings = readings_of(found["digits"]) if (found := _match(cell)) else {}
        if len(readings) == 1:
            shown |= readings.keys()
        elif readings:
            ambiguous.add(cell)
    if shown == {","}:
        return ",", set()
    # In English and Chinese, 1,234 is a whole number unless something says otherwise.
    if shown == {"."} or not (shown or any("." in cell for cell in ambiguous)):
        return ".", set()
    return None, ambiguous


def _match(cell: str) -> re.Match[str] | None:
    if len(cell) > LONGEST_CELL:
        return None
    if not cell.isascii():
        # Full-width digits and thin spaces become plain, but ㎡ must not become m2.
        cell = "".join(c if c in "㎡㎥℃²³" else unicodedata.normalize("NFKC", c) for c in cell)
    if owed := _OWED.fullmatch(cell):
        cell = f"-{owed[1] or owed[2]}"
    return _CELL.fullmatch(cell.replace("’", "'"))


def readings_of(digits: str) -> dict[str, Decimal]:
    """By the decimal mark that each takes, the point first."""
    if digits.isdigit() and len(digits) > MOST_PLAIN_DIGITS:
        return {}
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", "."))
        for mark, pattern in _WRITTEN_WITH.items()
        if pattern.fullmatch(digits)
    }
