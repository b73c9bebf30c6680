"""Finds the separate tables on one sheet, side by side or one under another."""

from collections.abc import Iterator
from itertools import compress, pairwise

from knowledge.readers.grid import Grid, Merge, Row
from knowledge.readers.headers import filled, is_figure, is_labels, later_tables
from knowledge.readers.tables import HEADER_WITHIN, header_span

DEEPEST = 6
"""Cuts within cuts."""


def regions(grid: Grid, depth: int = 0) -> Iterator[Grid]:
    if not grid.rows:
        return
    parts = (_side_by_side(grid) or _stacked(grid)) if depth < DEEPEST else []
    for part in parts:
        yield from regions(part, depth + 1)
    if not parts:
        yield grid


def _stacked(grid: Grid) -> list[Grid]:
    rows = grid.rows
    gaps = {at for at, (a, b) in enumerate(pairwise(rows), 1) if b.number > a.number + 1}
    header = header_span(rows, grid.merges)[1] - 1
    starts = list(later_tables([row.cells for row in rows], header, gaps))
    ends = pairwise([0, *starts, len(rows)]) if starts else ()
    return [Grid(grid.name, rows[start:end], grid.merges) for start, end in ends]


def _side_by_side(grid: Grid) -> list[Grid]:
    width = max(len(row.cells) for row in grid.rows)
    used: set[int] = set()
    for row in grid.rows:
        used.update(compress(range(width), row.cells))
        if len(used) == width:
            return []
    top = Grid(grid.name, grid.rows[:HEADER_WITHIN])
    starts = [min(used)]
    for before, after in pairwise(sorted(used)):
        are_both_wide = before > starts[-1] and after < width - 1
        if (
            after > before + 1
            and are_both_wide
            and _are_two(_columns(top, starts[-1], after).rows, _columns(top, after, width).rows)
        ):
            starts.append(after)
    return [_columns(grid, *ends) for ends in pairwise([*starts, width])] if starts[1:] else []


def _are_two(left: list[Row], right: list[Row]) -> bool:
    """An empty column may only space out one table, whose rows then need the labels at the left."""
    left, right = ([row for row in side if filled(row.cells) > 1] for side in (left, right))
    if len(left) < 2 or len(right) < 2:
        return False
    left, right = _from_header(left), _from_header(right)
    if left[0].number != right[0].number:
        return is_labels(left[0].cells) and is_labels(right[0].cells)
    if left[0].cells[0] == right[0].cells[0] != "":
        return True
    labels = [row.cells[0] for row in right[1:] if any(map(str.isalpha, row.cells[0]))]
    has_own_labels = sum(not is_figure(label) for label in labels) > (len(right) - 1) / 2
    both_count = not (is_labels(left[-1].cells) or is_labels(right[-1].cells))
    return has_own_labels and (both_count or len(left) != len(right))


def _from_header(rows: list[Row]) -> list[Row]:
    """From the last row of words above the first of figures."""
    first = next((at for at, row in enumerate(rows) if not is_labels(row.cells)), 0)
    named = [at for at in range(first) if any(map(str.isalnum, "".join(rows[at].cells[1:])))]
    return rows[max(named, default=0) :]


def _columns(grid: Grid, start: int, end: int) -> Grid:
    rows = [Row(number, own) for number, cells in grid.rows if any(own := cells[start:end])]
    merges = [
        Merge(merge.rows, range(merge.columns.start - start, min(merge.columns.stop, end) - start))
        for merge in grid.merges
        if start <= merge.columns.start < end
    ]
    return Grid(grid.name, rows, merges)
