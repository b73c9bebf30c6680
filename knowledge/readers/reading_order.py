"""Puts boxes of text in the order in which a person reads them. Files keep that of creation."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from knowledge.readers.cells import plain_cells, table

OVERLAP = 0.1
"""The share of a box, at each side, that may reach into its neighbour. Boxes have margins."""
DEEPEST = 20


class Box(NamedTuple):
    text: str
    left: float
    top: float
    width: float
    height: float


def on_slide(boxes: Iterable[Box], width: float, height: float) -> list[Box]:
    """Authors park what they do not want to show beside the slide. A width of 0 is unknown."""
    return [
        box
        for box in boxes
        if not width or (-box.width <= box.left < width and -box.height <= box.top < height)
    ]


class Backdrop:
    """What masters draw behind the slides. It is given once, with the first slide that shows it."""

    def __init__(self) -> None:
        self._masters: set[object] = set()
        self._given: set[str] = set()

    def of(self, master: object, boxes: Iterator[Box], width: float, height: float) -> list[str]:
        if master in self._masters:
            return []
        self._masters.add(master)
        texts = dict.fromkeys(in_reading_order(on_slide(boxes, width, height)))
        # A slide's number is only a sign there.
        new = [t for t in texts if t not in self._given and any(map(str.isalnum, t))]
        self._given.update(new)
        return new


def in_reading_order(boxes: list[Box], depth: int = 0) -> Iterator[str]:
    boxes = [box for box in boxes if box.text.strip()]
    rows, row_gap = _strips(boxes, down=True)
    columns, column_gap = _strips(boxes, down=False)
    if len(rows) == len(columns) == 1 or not boxes or depth > DEEPEST:
        yield from (box.text for box in sorted(boxes, key=lambda box: (box.top, box.left)))
        return
    by_rows = len(columns) == 1 or (len(rows) > 1 and row_gap >= column_gap)
    if len(columns) == 1:
        rows = _with_columns_whole(rows)
    elif len(rows) > 1 and (grid := _grid(rows, columns)):
        if len(rows) > 2 and not any("\n" in box.text for box in boxes):
            yield table(plain_cells(grid))
            return
        # A figure belongs to the words at its left, or else to those above it.
        by_rows = _has_digits(grid[0][1]) and not _has_digits(grid[1][0])
    for strip in rows if by_rows else columns:
        yield from in_reading_order(strip, depth + 1)


def _strips(boxes: list[Box], down: bool) -> tuple[list[list[Box]], float]:
    """The groups between which a straight line can be drawn, and the widest gap."""

    def extent(box: Box) -> tuple[float, float]:
        start, length = (box.top, box.height) if down else (box.left, box.width)
        return start + length * OVERLAP, start + length * (1 - OVERLAP)

    strips: list[list[Box]] = []
    reach = widest = 0.0
    for box in sorted(boxes, key=lambda box: extent(box)[0]):
        start, end = extent(box)
        if not strips or start > reach:
            widest = max(widest, start - reach) if strips else 0
            strips.append([])
            reach = end
        strips[-1].append(box)
        reach = max(reach, end)
    return strips, widest


def _with_columns_whole(rows: list[list[Box]]) -> list[list[Box]]:
    """Under a box as wide as the slide, the rows that form columns stay together."""
    bands = [rows[0]]
    for row in rows[1:]:
        if all(len(_strips(part, down=False)[0]) > 1 for part in (bands[-1], bands[-1] + row)):
            bands[-1] = bands[-1] + row
        else:
            bands.append(row)
    return bands


def _grid(rows: list[list[Box]], columns: list[list[Box]]) -> list[list[str]] | None:
    """If every place but the corner holds exactly one box."""
    column_of = {box: at for at, column in enumerate(columns) for box in column}
    if len(rows) * len(columns) - len(column_of) > 1:
        return None
    grid = [[""] * len(columns) for _ in rows]
    for cells, row in zip(grid, rows, strict=True):
        for box in row:
            if cells[column_of[box]]:
                return None
            cells[column_of[box]] = box.text
    return grid


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))
