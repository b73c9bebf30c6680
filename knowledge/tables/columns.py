"""Reads a column's cells as numbers or dates, where that is what they are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from knowledge.text.quantities import SCALES, decimal_mark, quantity_in
from knowledge.text.written_dates import Day, dates_in

MOST_LISTED = 12
LONGEST_LISTED = 40

_CODE = re.compile(r"0\d+")
_TIME = re.compile(r"(?:[ T](\d\d:\d\d(?::\d\d)?))?")
_SCALED = re.compile(rf"({'|'.join(SCALES)})(?![a-z])", re.IGNORECASE)

Value = int | float | str | None


@dataclass(frozen=True)
class Column:
    name: str
    values: Sequence[Value]
    """None for an empty cell."""
    kind: str
    """In words, for whoever writes the query."""
    caveat: str = ""
    """What could make a result from it mislead."""

    @property
    def description(self) -> str:
        return f'"{self.name}": {self.kind}'


def column_of(name: str, cells: Sequence[str]) -> Column:
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    numbers, units = _numbers(distinct)
    dates = _dates(distinct)
    caveat = ""
    for kind, read in ((f"number {''.join(units)}".strip(), numbers), ("date as ISO text", dates)):
        if 2 * sum(cell in read for cell in cells) <= sum(map(bool, cells)):
            continue
        if read is numbers and len(units) > 1:
            caveat = f'"{name}" is text and cannot be added up: it mixes {_listed(sorted(units))}.'
            continue
        if odd := [cell for cell in distinct if cell not in read]:
            caveat = f'In "{name}" these count as NULL: {_listed(odd)}.'
        return Column(name, [read.get(cell) for cell in cells], kind, caveat)
    examples = _listed(distinct, MOST_LISTED if len(distinct) <= MOST_LISTED else 2)
    return Column(name, [cell or None for cell in cells], f"text ({examples})", caveat)


def _numbers(cells: Sequence[str]) -> tuple[dict[str, Value], set[str]]:
    """By cell, and the units that they are in."""
    if any(map(_CODE.fullmatch, cells)):
        return {}, set()
    mark = decimal_mark(cells)[0] or "."
    quantities = {cell: q for cell in cells if (q := quantity_in(cell, mark))}
    # Alone, "m" may be metres. Beside "k" or a bare number, it is a million.
    scaled = len({quantity.unit.strip() for quantity in quantities.values()}) > 1
    numbers: dict[str, Value] = {}
    units = set()
    for cell, quantity in quantities.items():
        value, unit = quantity.value, quantity.unit.strip()
        if (scaled or quantity.currency) and (scale := _SCALED.match(unit)):
            value, unit = value.scaleb(SCALES[scale[1].lower()]), unit[scale.end() :]
        numbers[cell] = _plain(value)
        units.add(quantity.currency + unit)
    plurals = {f"{unit}s" for unit in units if len(unit) > 2}
    return numbers, units - plurals - {""}


def _plain(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() and abs(value) < 2**53 else float(value)


def _dates(cells: Sequence[str]) -> dict[str, Value]:
    """03/04/2026 is read only if other cells show whether the day comes first."""
    found: dict[str, tuple[tuple[Day, ...], str]] = {}
    for cell in cells:
        written = next(dates_in(cell), None) if len(cell) <= LONGEST_LISTED else None
        time = written and written.start == 0 and _TIME.fullmatch(cell, written.end)
        if written and time and written.days[0].year:
            found[cell] = written.days, time[1] or ""
    orders = [at for at in (0, -1) if all(days[at].month <= 12 for days, _ in found.values())]
    return {
        cell: f"{days[orders[0]]} {time}".strip()
        for cell, (days, time) in found.items()
        if len({days[at] for at in orders}) == 1
    }


def _listed(texts: Sequence[str], most: int = MOST_LISTED) -> str:
    shown = [f"'{text[:LONGEST_LISTED]}'" for text in texts[:most]]
    return ", ".join(shown + ["…"] * (len(texts) > most))
