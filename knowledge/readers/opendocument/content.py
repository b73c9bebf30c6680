"""The paragraphs, lists and tables that all kinds of OpenDocument file share."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from knowledge.document import Unreadable
from knowledge.readers.cells import WIDEST_CELL, spread, table, texts_of
from knowledge.readers.equations import math_ml
from knowledge.readers.inline import Run, joined
from knowledge.readers.limits import UNREAD_OBJECTS
from knowledge.readers.markup import heading, paragraph
from knowledge.readers.opendocument.charts import chart_table
from knowledge.readers.opendocument.styles import OpenDocumentStyles
from knowledge.readers.package import PROTECTED, Archive
from knowledge.readers.symbols import in_font, tick_box

UNSHOWN = {
    *("annotation", "tracked-changes", "notes", "forms", "table-of-content", "note-citation"),
    *("hidden-text", "hidden-paragraph", "title", "desc", "number", "ruby-text", "script"),
}
CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
PLAIN = Run("")


class OpenDocumentContent:
    def __init__(self, content: bytes) -> None:
        self._archive = archive = Archive(content)
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise Unreadable(PROTECTED)
        root = archive.xml("content.xml")
        self.body = root.findall("body/*")[0]
        self.styles = OpenDocumentStyles(
            [*(archive.xml(n) for n in ["styles.xml"] if n in archive), root]
        )
        self.warnings: set[str] = set()
        self._in_table = False
        self._counts: dict[str, list[int]] = {}
        self._ticks = {
            box.get(
                "id"
            ): f"{tick_box(box.get('current-state') == 'checked')} {box.get('label', '')}"
            for box in root.iter("checkbox")
        }

    def is_shown(self, element: Element) -> bool:
        displays = (element.get("display"), self.styles.of(element).get("display"))
        if element.find("hidden-paragraph[@is-hidden='true']") is not None:
            return False
        return element.tag not in UNSHOWN and "none" not in displays and "false" not in displays

    def blocks(self, parent: Element, style: Run = PLAIN) -> Iterator[str]:
        for element in filter(self.is_shown, parent):
            match element.tag:
                case "p" | "h":
                    yield from self._paragraph(element, style)
                case "list":
                    name = element.get("style-name", "-")
                    if not (
                        element.get("continue-numbering") == "true" or element.get("continue-list")
                    ):
                        self._counts.pop(name, None)
                    yield "\n".join(self._items(element, name, 1))
                case "table":
                    yield self._table(element)
                case "control":
                    yield self._ticks.get(element.get("control"), "")
                case "object-ole":
                    self.warnings.add(UNREAD_OBJECTS)
                case "object":
                    yield from self._object(element)
                case _:
                    yield from self.blocks(element, style)

    def _paragraph(self, element: Element, style: Run) -> Iterator[str]:
        floating = Element("frames")
        text = joined(self._runs(element, style, "", floating)).strip()
        if element.tag == "h" and text:
            level = min(int(element.get("outline-level", 1)), 10)
            yield heading(level, f"{self._label('', level)} {text}")
        else:
            yield paragraph(text)
        yield from self.blocks(floating)

    def _runs(self, element: Element, outer: Run, font: str, floating: Element) -> Iterator[Run]:
        style = self.styles.run(element, outer)
        font = self.styles.font(element, font)
        yield style._replace(text=in_font(element.text or "", font))
        for child in element:
            if child.tag in CHARACTERS:
                yield style._replace(text=CHARACTERS[child.tag])
            elif child.tag == "control":
                yield Run(self._ticks.get(child.get("control"), ""))
            elif child.get("type", "").endswith("FORMCHECKBOX"):
                yield Run(tick_box(child.find("param[@value='true']") is not None))
            elif child.get("type", "").endswith("FORMDROPDOWN"):
                yield Run(_chosen(child))
            elif not self.is_shown(child):
                pass
            elif child.tag == "note":
                yield Run(f" ({' '.join(self.blocks(child)).strip()})")
            elif child.get("anchor-type") == "as-char" and (formula := self._formula(child)):
                yield Run(f" {formula} ")
            elif child.tag in {"frame", "custom-shape", "g", "rect"}:
                floating.append(child)
            else:
                yield from self._runs(child, style, font, floating)
            yield style._replace(text=in_font(child.tail or "", font))

    def _items(self, listing: Element, name: str, depth: int) -> Iterator[str]:
        for item in listing:
            own = Element("item")
            own.extend(child for child in item if child.tag != "list")
            if text := " ".join(self.blocks(own)).strip():
                label = self._label(name, depth, item.get("start-value"))
                marks, _, title = text.partition(" ")
                is_heading = set(marks) == {"#"}
                yield f"{marks} {label} {title}" if is_heading else f"{label} {text}"
            for nested in item.iterfind("list"):
                yield from self._items(nested, name, depth + 1)

    def _label(self, name: str, depth: int, start: str | None = None) -> str:
        counts = (self._counts.get(name, []) + [0] * depth)[:depth]
        counts[-1] = int(start) if start else counts[-1] + 1
        self._counts[name] = counts
        return self.styles.label(name, [max(count, 1) for count in counts])

    def _table(self, element: Element) -> str:
        def cells(row: Element) -> Iterator[tuple[str, int, int]]:
            for cell in row.iterfind("table-cell"):
                text = "\n".join(self.blocks(cell))
                spans = number(cell, "columns-spanned"), number(cell, "rows-spanned")
                yield from [(text, *spans)] * min(number(cell, "columns-repeated"), WIDEST_CELL)

        is_nested, self._in_table = self._in_table, True
        rows = spread([cells(row) for row, _ in lines(element, "row")])
        self._in_table = is_nested
        return "; ".join(" ".join(texts_of(row)) for row in rows) if is_nested else table(rows)

    def _embedded(self, element: Element) -> Element | None:
        name = f"{element.get('href', '').removeprefix('./').rstrip('/')}/content.xml"
        return self._archive.xml(name) if name in self._archive else None

    def _formula(self, frame: Element) -> str:
        roots = map(self._embedded, frame.iterfind("object"))
        return "".join(_formula(root) for root in roots if root is not None and root.tag == "math")

    def _object(self, element: Element) -> Iterator[str]:
        """A formula, or the figures behind a chart."""
        if (root := self._embedded(element)) is not None:
            if root.tag == "math":
                yield paragraph(_formula(root))
            elif root.find("body/chart") is None:
                self.warnings.add(UNREAD_OBJECTS)
            for chart in root.iterfind("body/chart/chart"):
                yield from (paragraph(p.text or "") for p in chart.iterfind("title/p"))
                yield chart_table(chart, root)


def lines(parent: Element, kind: str, is_hidden: bool = False) -> Iterator[tuple[Element, bool]]:
    """A table's rows or columns, through their groups, and whether each is hidden."""
    for child in parent:
        if child.tag == f"table-{kind}":
            yield child, is_hidden or child.get("visibility", "visible") != "visible"
        elif child.tag in {f"table-{kind}s", f"table-header-{kind}s", f"table-{kind}-group"}:
            yield from lines(child, kind, is_hidden or child.get("display") == "false")


def number(element: Element, what: str) -> int:
    return max(int(element.get(f"number-{what}", 1)), 1)


def _chosen(field: Element) -> str:
    entries = [one.get("value", "") for one in field.iterfind("param[@name='Dropdown_ListEntry']")]
    chosen = [
        int(one.get("value", 0)) for one in field.iterfind("param[@name='Dropdown_Selected']")
    ]
    return "".join(entries[sum(chosen) :][:1])


def _formula(element: Element) -> str:
    return math_ml(element.tag, [_formula(child) for child in element] or [element.text or ""])
