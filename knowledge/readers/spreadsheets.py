"""CSV and Excel files as documents."""

from collections.abc import Iterator

from knowledge.document import Document, Part
from knowledge.readers.grid import Grid
from knowledge.readers.hidden_cells import visible, warnings_about
from knowledge.readers.limits import listed
from knowledge.readers.markup import blocks, heading, paragraph, pipe_table
from knowledge.readers.regions import regions
from knowledge.readers.tables import arrange, read_grids

LONGEST_TITLE = 120


def read(content: bytes) -> Document:
    grids = read_grids(content)
    shown = map(visible, grids)
    parts = (Part(blocks(_blocks(grid)), sheet=grid.name[:LONGEST_TITLE] or None) for grid in shown)
    ruled = [grid.name[:LONGEST_TITLE] for grid in grids if grid.strikes_by_rule]
    warning = f"cells that a rule strikes out read as current (sheet {listed(ruled)})"
    return Document("", tuple(parts), warnings_about(grids) + (warning,) * bool(ruled))


def _blocks(grid: Grid) -> Iterator[str]:
    sheets = [arrange(region) for region in regions(grid)]
    # As a heading, the title that tells a table from its twin reaches each of its passages.
    are_titled = len(sheets) > 1 and all(sheet.titles for sheet in sheets)
    for sheet in sheets:
        titles = list(map(paragraph, sheet.titles))
        if are_titled and len(sheet.titles[-1]) <= LONGEST_TITLE:
            titles = [heading(1, sheet.titles[-1]), *titles[:-1]]
        yield from titles
        header = list(map(" ".join, zip(sheet.groups, sheet.header, strict=True)))
        rows = [header, *(row.cells for row in sheet.rows)]
        if len(sheet.header) > 1:
            yield pipe_table(rows)
        else:
            yield from (paragraph("".join(cells)) for cells in rows)
    yield from grid.notes
