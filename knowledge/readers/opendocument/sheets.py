"""OpenDocument workbooks. They hold each cell's text as it is shown."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from knowledge.readers.grid import Grid, Merge, Row, cleaned
from knowledge.readers.limits import check_cells
from knowledge.readers.opendocument.content import PLAIN, OpenDocumentContent, lines, number

LAST_COLUMN = 16_384
_OWN = {"p", "control"}
"""What a cell says itself. Other shapes only float over it."""


def read_ods(content: bytes, as_data: bool) -> Iterator[Grid]:
    file = OpenDocumentContent(content)
    for sheet in file.body.iterfind("table"):
        grid = Grid(sheet.get("name", ""), [], hidden=not file.is_shown(sheet))
        if not grid.hidden:
            _fill(grid, sheet, file, as_data)
        yield grid


def _fill(grid: Grid, sheet: Element, file: OpenDocumentContent, as_data: bool) -> None:
    rules = sheet.iterfind("conditional-formats/*/condition")
    grid.strikes_by_rule = any(file.styles.strikes(r.get("apply-style-name", "")) for r in rules)
    styles: list[str] = []
    for column, is_hidden in lines(sheet, "column"):
        end = min(len(styles) + number(column, "columns-repeated"), LAST_COLUMN)
        grid.hidden_columns.update(range(len(styles), end) if is_hidden else ())
        styles += [column.get("default-cell-style-name", "")] * (end - len(styles))
    grid.notes += (text for shapes in sheet.iterfind("shapes") for text in _notes(shapes, file))
    top, size = 1, 0
    for row, is_hidden in lines(sheet, "row"):
        cells: list[str] = []
        left = 0
        for cell in row:
            repeats = number(cell, "columns-repeated")
            if len(cell) and cell.tag == "table-cell":
                cell.attrib.setdefault("style-name", "".join(styles[left : left + 1]))
                grid.notes += _notes(cell, file)
                if text := _text(cell, file, as_data):
                    check_cells(left + repeats)
                    cells += [""] * (left - len(cells)) + [text] * repeats
                width, height = number(cell, "columns-spanned"), number(cell, "rows-spanned")
                if width * height > 1:
                    right = min(left + width, LAST_COLUMN)
                    grid.merges.append(Merge(range(top, top + height), range(left, right)))
            left += repeats
        numbers = range(top, top + number(row, "rows-repeated"))
        if cells:
            check_cells(size := size + len(cells) * len(numbers))
            grid.rows += (Row(at, list(cells)) for at in numbers)
            grid.hidden_rows.update(numbers if is_hidden else ())
        top = numbers.stop


def _text(cell: Element, file: OpenDocumentContent, as_data: bool) -> str:
    if day := cell.get("date-value"):
        return day.removesuffix("T00:00:00").replace("T", " ")
    own = Element("cell")
    own.extend(child for child in cell if child.tag in _OWN)
    if as_data:
        return cleaned("\n".join("".join(line.itertext()) for line in own)).strip()
    return cleaned("\n".join(file.blocks(own, file.styles.run(cell, PLAIN)))).strip().lstrip("\\")


def _notes(parent: Element, file: OpenDocumentContent) -> Iterator[str]:
    """Text boxes. A chart is left out, since its figures are in the cells."""
    for shape in filter(file.is_shown, parent):
        if not (shape.tag in _OWN and parent.tag == "table-cell") and shape.find("object") is None:
            yield from filter(None, file.blocks(shape))
