"""The figures behind an OpenDocument chart. It stores them raw, and their formats apart."""

import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from knowledge.readers.cells import plain_cells, table
from knowledge.readers.number_formats import formatter

_OWN_RANGE = re.compile(r"local-table\.\$?([A-Z]+)\$?(\d+)(?::.*\.\$?([A-Z]+)\$?(\d+))?")
_DATES = {
    "year": "yyyy",
    "month": "mm",
    "day": "dd",
    "hours": "h",
    "minutes": "mm",
    "seconds": "ss",
}


def chart_table(chart: Element, root: Element) -> str:
    rows = [row.findall("table-cell") for row in chart.iterfind("table//table-row")]
    codes = {cell: code for area, code in _formats(chart, root) for cell in _cells(area, rows)}
    return table(plain_cells([_shown(cell, codes.get(cell, "")) for cell in row] for row in rows))


def _formats(chart: Element, root: Element) -> Iterator[tuple[str, str]]:
    """Each range of cells with its format: that of its labels, or else that of its axis."""
    formats = {one.get("name"): one for one in root.iterfind("automatic-styles/*")}
    axes = {axis.get("name"): axis for axis in chart.iter("axis")}

    def code_of(element: Element | None) -> str:
        style = None if element is None else formats.get(element.get("style-name", ""))
        name = "" if style is None else style.get("data-style-name", "")
        return _code(formats[name], formats) if name in formats else ""

    is_dated = chart.find(".//axis[@axis-type='date']") is not None
    across = code_of(axes.get("primary-x")) or "yyyy-mm-dd" * is_dated
    for labels in (*chart.iter("categories"), *chart.iter("domain")):
        yield labels.get("cell-range-address", ""), across
    for series in chart.iter("series"):
        code = code_of(series) or code_of(axes.get(series.get("attached-axis", "primary-y")))
        yield series.get("values-cell-range-address", ""), code


def _cells(area: str, rows: list[list[Element]]) -> list[Element]:
    if found := _OWN_RANGE.fullmatch(area):
        left, top, right, bottom = found[1], found[2], found[3] or found[1], found[4] or found[2]
        columns = slice(_column(left) - 1, _column(right))
        return [cell for row in rows[int(top) - 1 : int(bottom)] for cell in row[columns]]
    # A copy of a range elsewhere names it in its first cell.
    is_across = len(set(re.findall(r"\d+(?=:|$)", area))) == 1
    for top, row in enumerate(rows):
        for left, cell in enumerate(row):
            if cell.findtext("g/desc") == area:
                return row[left:] if is_across else [c for r in rows[top:] for c in r[left:][:1]]
    return []


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters)))


def _shown(cell: Element, code: str) -> str:
    if (written := cell.get("value")) is None:
        return " ".join("".join(line.itertext()) for line in cell.iterfind(".//p"))
    number = float(written)
    return formatter(code or "General", False)(number) if math.isfinite(number) else ""


def _code(style: Element, formats: dict[str | None, Element]) -> str:
    """A number style as Excel would write it. Empty for the general one."""
    # The style itself is for what its conditions leave over: negative numbers, or else zero.
    others = (formats.get(rule.get("apply-style-name")) for rule in style.iterfind("map"))
    sections = [*(other for other in others if other is not None), style]
    code = ";".join("".join(map(_piece, section)) for section in sections)
    return "" if code == "General" else code


def _piece(part: Element) -> str:
    places = part.get("decimal-places")
    decimals = ".".ljust(int(places) + 1, "0").rstrip(".") if places else ""
    match part.tag:
        case "text" | "currency-symbol":
            return "".join(sign if sign == "%" else f"\\{sign}" for sign in part.text or "")
        case "number" if places is None:
            return "General"
        case "number":
            thousands = "," * (len(part.get("display-factor", "1")) // 3)
            return ("#,##0" if part.get("grouping") == "true" else "0") + decimals + thousands
        case "scientific-number":
            return f"0{decimals}E+00"
        case "fraction":
            return "# ??/??"
    return _DATES.get(part.tag, "")
