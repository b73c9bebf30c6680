"""Excel workbooks, streamed, so that memory follows the cells that hold something.

The fast libraries allocate a sheet's whole bounding box and hide the number formats.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from knowledge.readers.grid import Font, Grid, Merge, Row, cleaned
from knowledge.readers.inline import joined, linked
from knowledge.readers.limits import check_cells
from knowledge.readers.number_formats import BUILT_IN, Formatter, formatter, plain
from knowledge.readers.package import TRUE, Package
from knowledge.readers.xlsx_drawings import text_boxes, tick_boxes

DIGITS = "0123456789"
_CELL = re.compile(r"([A-Z]+)\$?(\d+)")
_ESCAPE = re.compile("_x(00[0-9A-F]{2})_")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"\s*[,;)]', re.IGNORECASE)
_SHIFTS = {"superscript": 1, "subscript": -1}


def read_xlsx(content: bytes, as_data: bool) -> Iterator[Grid]:
    package = Package(content)
    book = package.xml(package.main)
    relations = package.relations(package.main)
    from_1904 = any(p.get("date1904") in TRUE for p in book.iter("workbookPr"))
    reader = _Reader(package, from_1904, as_data)
    for sheet in book.iterfind("sheets/sheet"):
        relation = relations.get(sheet.get("r:id", ""))
        if relation and relation.kind == "worksheet":
            if sheet.get("state", "visible") == "visible":
                yield reader.grid(sheet.attrib["name"], relation.target)
            else:
                yield Grid(sheet.attrib["name"], [], hidden=True)


class _Reader:
    def __init__(self, package: Package, from_1904: bool, as_data: bool) -> None:
        self._package, self._as_data = package, as_data
        parts = {part.tag: list(part) for part in package.find_all(package.main, "styles", "*")}
        own = parts.get("numFmts", ())
        codes = BUILT_IN | {int(one.attrib["numFmtId"]): one.get("formatCode", "") for one in own}
        fonts = dict(enumerate(map(_font, parts.get("fonts", ()))))
        changes = enumerate(parts.get("dxfs", ()))
        self._striking = {str(at) for at, change in changes if _font(change.find("font")).struck}
        # Both by the `s` of a cell.
        self._formats: dict[str | None, Formatter] = {}
        self._fonts: dict[str | None, Font] = {}
        for index, style in enumerate(parts.get("cellXfs", ())):
            code = codes.get(int(style.get("numFmtId", 0)), "")
            self._formats[str(index)] = formatter(code, from_1904, as_data)
            font = fonts.get(int(style.get("fontId", 0)), Font())._replace(blank=code == ";;;")
            if font.is_telling and not as_data:
                self._fonts[str(index)] = font
        self._in_runs: set[str] = set()
        """Texts that have their own fonts, so that their cell's does not count."""
        self._strings = [
            self._string(item)
            for part in package.related(package.main, "sharedStrings")
            for item in _stream(package.open(part), depth=1)
        ]

    def grid(self, name: str, part: str) -> Grid:
        # Columns take slots as they first hold something, so empty ones cost nothing.
        slots: dict[str, int] = {}
        grid = Grid(name, [])
        others: list[Element] = []
        number = size = 0
        for element in _stream(self._package.open(part), depth=2):
            namespace, brace, tag = element.tag.rpartition("}")
            if tag in {"mergeCell", "col", "hyperlink"}:
                element.tag = tag
                others.append(element)
            elif tag == "cfRule":
                grid.strikes_by_rule |= element.get("dxfId") in self._striking
            elif tag == "row":
                number = int(element.get("r") or number + 1)
                if _is_hidden(element, "ht"):
                    grid.hidden_rows.add(number)
                if any(cells := self._cells(element, namespace + brace, slots)):
                    grid.rows.append(Row(number, cells))
                    check_cells(size := size + len(cells))
        boxes = [] if self._as_data else list(tick_boxes(self._package, part))
        columns = [_column(letters) for letters in slots]
        grid.columns = _put_in_order(grid.rows, columns, {column for _, column, _ in boxes})
        for number, column, text in boxes:
            grid.add(number, grid.columns.index(column), text)
        self._apply(others, grid, part)
        return grid

    def _cells(self, row: Element, namespace: str, slots: dict[str, int]) -> list[str]:
        value_tag, formats, fonts = f"{namespace}v", self._formats, self._fonts
        cells = [""] * min(len(slots), len(row))
        letters = ""
        for cell in row:
            letters = cell.get("r", "").rstrip(DIGITS) or _following(letters)
            if not len(cell):  # it has only a style
                continue
            kind, text = cell.get("t", "n"), cell.findtext(value_tag)
            if kind == "inlineStr":
                text = self._string(cell[-1])
            elif not text:
                continue
            elif kind == "s":
                text = self._strings[int(text)]
            elif kind == "n":
                text = formats.get(cell.get("s"), plain)(float(text))
            else:
                link = _LINK_FORMULA.match(cell.findtext(f"{namespace}f", ""))
                text = linked(_other(kind, text), link[1] if link and not self._as_data else "")
            if fonts and (font := fonts.get(cell.get("s"))) and text not in self._in_runs:
                text = joined([font.run(text)])
            if text:
                slot = slots.setdefault(letters, len(slots))
                if slot >= len(cells):
                    cells += [""] * (slot + 1 - len(cells))
                cells[slot] = text
        return cells

    def _apply(self, elements: list[Element], grid: Grid, part: str) -> None:
        """What a sheet says about its cells, before and after them."""
        relations, cells = self._package.relations(part), dict(grid.rows)
        for element in elements:
            if element.tag == "col":
                if _is_hidden(element, "width"):
                    first, last = int(element.attrib["min"]), int(element.attrib["max"])
                    grid.hidden_columns.update(_positions(grid.columns, first, last))
                continue
            area = _area(element.attrib["ref"], grid.columns)
            if element.tag == "mergeCell":
                grid.merges.append(area)
                continue
            ids = (relations.get(id) for key, id in element.items() if key.endswith("}id"))
            if not self._as_data and (link := next(ids, None)):
                row = cells.get(area.rows.start, [])
                for at in (at for at in area.columns[:1] if at < len(row)):
                    row[at] = linked(row[at], link.target)
        if not self._as_data:
            grid.notes = list(text_boxes(self._package, part))

    def _string(self, item: Element) -> str:
        """Plain or in runs, without the reading aids that Japanese Excel adds."""
        if len(item) == 1 and not len(item[0]):
            return _unescaped(item[0].text or "")
        namespace = item.tag[: item.tag.find("}") + 1]
        runs = [
            _font(run.find(f"{namespace}rPr")).run(text)
            for run in (item, *item.findall(f"{namespace}r"))
            if (text := run.findtext(f"{namespace}t"))
        ]
        text = _unescaped(joined(runs))
        if "~~" in text:
            self._in_runs.add(text)
        return text


def _font(element: Element | None) -> Font:
    found = {
        e.tag.rpartition("}")[2]: e.get("val", "1") for e in ([] if element is None else element)
    }
    return Font(
        found.get("name") or found.get("rFont", ""),
        _SHIFTS.get(found.get("vertAlign", ""), 0),
        found.get("strike") in TRUE,
    )


def _is_hidden(line: Element, size: str) -> bool:
    return line.get("hidden") in TRUE or float(line.get(size) or 1) == 0


def _put_in_order(rows: list[Row], columns: list[int], more: set[int]) -> list[int]:
    """Gives the columns' numbers. One empty column stays wherever the sheet has any between two."""
    used = {*columns, *more}
    wanted = sorted(used | {column + 1 for column in used})[:-1]
    if wanted != columns:
        check_cells(len(rows) * len(wanted))
        slots = {column: slot for slot, column in enumerate(columns)}
        order = [slots.get(column, len(columns)) for column in wanted]
        for _, cells in rows:
            cells.extend([""] * (len(columns) + 1 - len(cells)))
            cells[:] = [cells[slot] for slot in order]
    return wanted


def _area(name: str, columns: list[int]) -> Merge:
    corners = _CELL.findall(name)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return Merge(
        range(int(top), int(bottom) + 1), _positions(columns, _column(left), _column(right))
    )


def _positions(columns: list[int], first: int, last: int) -> range:
    return range(bisect_left(columns, first), bisect_right(columns, last))


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return _column(letters[:-1]) * 26 + ord(letters[-1]) - ord("A") + 1 if letters else 0


def _following(letters: str) -> str:
    """The column of a cell that does not name its own."""
    if not letters:
        return "A"
    if letters[-1] == "Z":
        return _following(letters[:-1]) + "A"
    return letters[:-1] + chr(ord(letters[-1]) + 1)


def _other(kind: str, text: str) -> str:
    if kind == "b":
        return "FALSE" if text == "0" else "TRUE"
    if kind == "d":
        return text.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
    return text.strip()


def _unescaped(text: str) -> str:
    if "_x00" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return cleaned(text).strip()


def _stream(xml: IO[bytes], depth: int) -> Iterator[Element]:
    """The children (depth 1) or grandchildren (2) of the root, each dropped once it is used.

    `iterparse` would do, but spends as long again on an event for every cell and value.
    """
    builder = TreeBuilder()
    holder = builder.start("holder", {})
    parser = XMLParser(target=builder)
    while True:
        chunk = xml.read(2**11)  # larger pieces keep the garbage collector busy
        parser.feed(chunk)
        if not chunk:
            parser.close()
        parents = list(holder) if depth == 1 else [child for root in holder for child in root]
        for parent in parents:
            # The last element of all may still be growing.
            complete = slice(-1 if chunk and parent is parents[-1] else None)
            yield from parent[complete]
            del parent[complete]
        if not chunk:
            return
