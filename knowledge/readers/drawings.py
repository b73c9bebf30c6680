"""What Word, Excel and PowerPoint draw alike: text in shapes, charts, SmartArt and icons."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from xml.etree.ElementTree import Element

from knowledge.readers.cells import plain_cells, table
from knowledge.readers.counting import spelt
from knowledge.readers.equations import office_math
from knowledge.readers.inline import Run, joined
from knowledge.readers.markup import paragraph
from knowledge.readers.number_formats import formatter
from knowledge.readers.package import TRUE, Package, Relation, value
from knowledge.readers.symbols import PRIVATE, bullet, in_font

LARGEST_ICON = 457_200
"""Half an inch, in the unit of these formats."""
_FIRST_NUMBERS = {
    **{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"},
    **{"circleNum": "①", "ea1": "一"},
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}

Relations = Mapping[str, Relation]


def shape_text(shape: Element, relations: Relations) -> str:
    lines = []
    counts: dict[int, tuple[object, int]] = {}
    for line in shape.iter("p"):
        if text := joined(_runs(line, relations)).strip():
            lines.append(f"{_label(line, counts)} {text}".strip())
    return "\n".join(lines)


def graphic(element: Element, package: Package, relations: Relations) -> Iterator[str]:
    """A chart or SmartArt, from the element that refers to it."""
    if found := relations.get(element.get("r:id") or element.get("r:dm", "")):
        part = package.xml(found.target)
        yield from _chart(part) if element.tag == "chart" else [paragraph(shape_text(part, {}))]


def is_hidden(shape: Element) -> bool:
    return len(shape) > 0 and _attribute(shape[0], "cNvPr", "hidden") in TRUE


def is_struck(run: Element) -> bool:
    return _attribute(run, "rPr", "strike") not in {"", "noStrike"}


def icon(properties: Element | None, size: Element | None) -> str:
    """The alternative text of a picture that is small enough to stand for a word."""
    if properties is None or size is None or int(size.get("cy", 0)) > LARGEST_ICON:
        return ""
    name = (properties.get("descr") or properties.get("title", "")).partition("\n")[0]
    return "" if name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".emf")) else name


def _runs(parent: Element, relations: Relations) -> Iterator[Run]:
    for element in parent:
        if element.tag == "br":
            yield Run("\n")
        elif element.tag == "oMath":
            yield Run(office_math(element))
        elif element.tag in {"r", "fld"}:
            text = element.findtext("t", "")
            text = in_font(text, _attribute(element, "rPr/latin", "typeface"))
            font = _attribute(element, "rPr/sym", "typeface")
            link = relations.get(_attribute(element, "rPr/hlinkClick", "r:id"))
            height = float(_attribute(element, "rPr", "baseline").rstrip("%") or 0)
            yield Run(
                PRIVATE.sub(lambda found: in_font(found[0], font), text),  # noqa: B023
                shift=(height > 0) - (height < 0),
                struck=is_struck(element),
                link=link.target if link else "",
            )
        elif element.tag != "Fallback":
            yield from _runs(element, relations)


def _label(line: Element, counts: dict[int, tuple[object, int]]) -> str:
    """`counts` holds, for each depth, the kind of list that is open and its last number."""
    depth = int(_attribute(line, "pPr", "lvl") or 0)
    kind, count = counts.get(depth, (None, 0))
    for closed in [other for other in counts if other >= depth]:
        del counts[closed]
    if (rule := line.find("pPr/buAutoNum")) is None:
        sign = _attribute(line, "pPr/buChar", "char")
        return bullet(in_font(sign, _attribute(line, "pPr/buFont", "typeface")))[2:]
    count = count + 1 if kind == rule.attrib else int(rule.get("startAt", 1))
    counts[depth] = rule.attrib, count
    style = rule.get("type", "")
    first = next((first for name, first in _FIRST_NUMBERS.items() if style.startswith(name)), "1")
    pattern = next((form for name, form in _PUNCTUATION.items() if style.endswith(name)), "{}")
    return pattern.format(spelt(count, first))


def _chart(chart: Element) -> Iterator[str]:
    """Its titles, and the figures behind it."""
    yield from (paragraph(shape_text(title, {})) for title in chart.iter("title"))
    from_1904 = value(chart, "date1904", "0") in TRUE
    # Series share a table only if they share their categories.
    tables: dict[tuple[tuple[int, str], ...], list[list[str]]] = {}
    for series in chart.iter("ser"):
        shown_as = _attribute(series, "dLbls/numFmt[@sourceLinked='0']", "formatCode")
        values = _points(series, ("val", "yVal"), from_1904, shown_as)
        labels = _points(series, ("cat", "xVal"), from_1904) or dict.fromkeys(values, "")
        columns = tables.setdefault(tuple(labels.items()), [["Category", *labels.values()]])
        columns.append([series.findtext("tx//v", "Value"), *(values.get(at, "") for at in labels)])
    yield from (table(plain_cells(zip(*columns, strict=True))) for columns in tables.values())


def _points(
    series: Element, axes: tuple[str, ...], from_1904: bool, shown_as: str = ""
) -> dict[int, str]:
    points: dict[int, str] = {}
    for axis in (child for child in series if child.tag in axes):
        code = shown_as or axis.findtext(".//formatCode")
        for point in axis.iter("pt"):
            text = point.findtext("v", "")
            if code is not None:
                with suppress(ValueError):
                    text = formatter(point.get("formatCode", code), from_1904)(float(text))
            points.setdefault(int(point.get("idx", 0)), text)
        # An outer level, such as the year over its quarters, is given only where it changes.
        for level in axis.findall(".//lvl")[1:]:
            names, name = {int(p.get("idx", 0)): p.findtext("v", "") for p in level}, ""
            for at in points:
                name = names.get(at, name)
                points[at] = f"{name} {points[at]}"
    return points


def _attribute(element: Element, path: str, name: str) -> str:
    """A step at a time, which is several times as fast as a whole path."""
    for step in path.split("/"):
        if (found := element.find(step)) is None:
            return ""
        element = found
    return element.get(name, "")
