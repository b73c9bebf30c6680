"""Tables whose cells have rules around them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

from knowledge.readers.cells import Cell, stacked, texts_of
from knowledge.readers.headers import filled, is_figure, is_labels
from knowledge.readers.markup import unwrap
from knowledge.readers.pdf.columns import is_amount
from knowledge.readers.pdf.lattice import Lattice, lattices_of
from knowledge.readers.pdf.lines import Line, Word
from knowledge.readers.pdf.shapes import Shapes
from knowledge.readers.pdf.tables import PageTable

_NUMBER = re.compile(r"-?\d{1,3}(,\d{3})*(\.\d\d)?")
"""A long one may be wrapped anywhere in a narrow cell."""

Place = tuple[int, int]
Pieces = dict[Place, Line]
"""One line of the page, by the top left of the cells that it passes through."""


def with_ruled_tables(lines: list[Line], shapes: Shapes) -> list[Line | PageTable]:
    """The page in reading order, with each table in the place of its first line."""
    items: list[Line | PageTable] = list(lines)
    lattices = lattices_of(shapes)
    loose = [line for line in lines if lattices and not _is_within(line, lattices)]
    for lattice in lattices:
        items = _with_table(items, lattice, loose)
    return items


def _is_within(line: Line, lattices: list[Lattice]) -> bool:
    return any(lattice.place(line.words[-1].centre, line.middle) for lattice in lattices)


def _with_table(
    items: list[Line | PageTable], lattice: Lattice, loose: list[Line]
) -> list[Line | PageTable]:
    table = PageTable([], list(pairwise(lattice.xs)), lattice.ys[0], lattice.ys[-1])
    starts = lattice.cell_starts()
    rest: list[Line | PageTable] = []
    inside: list[Pieces] = []
    for item in items:
        if isinstance(item, PageTable) or not table.middle - 20 < item.middle < table.bottom + 20:
            rest.append(item)
            continue
        outside: list[Word] = []
        pieces: Pieces = {}
        for word in item.words:
            if place := lattice.place(word.centre, word.middle):
                pieces.setdefault(starts[place], Line([], item.size, item.bold)).words.append(word)
            else:
                outside.append(word)
        if outside:
            rest.append(Line(outside, item.size, item.bold) if pieces else item)
        if pieces:
            rest += [] if inside else [table]
            inside.append(pieces)
    if _lacks_rules(inside, rest, lattice):
        return items
    table.rows = list(_rows(inside, starts, lattice))
    table.has_header = _starts_in_bold(inside) or None
    texts = [texts for texts in map(texts_of, table.rows) if filled(texts) > 1]
    if not texts or _is_fragment(table, texts, loose):
        return items
    at = rest.index(table)
    return [*rest[:at], *_separated(table), *rest[at + 1 :]]


def _separated(whole: PageTable) -> Iterator[PageTable]:
    """The tables within one frame, each with only its own columns."""
    for number, rows in enumerate(stacked(whole.rows)):
        places = range(len(whole.columns))
        own = [at for at in places if not at or any(row[at] is not row[at - 1] for row in rows)]
        columns = [(whole.columns[a][0], whole.columns[b - 1][1]) for a, b in pairwise([*own, 0])]
        cells = [[row[at] for at in own] for row in rows]
        yield PageTable(
            cells, columns, whole.middle, whole.bottom, bool(number) or whole.has_header
        )


def _is_fragment(table: PageTable, texts: list[list[str]], loose: list[Line]) -> bool:
    """Whether the rules hold only the header or only the body of a table that is aligned."""
    left, right = table.columns[0][0], table.columns[-1][1]
    near = [
        line for line in loose if line.left < right and line.right > left and line.phrases()[1:]
    ]
    if not is_labels(texts[0]):
        return any(-3 < table.middle - line.middle < 2 * line.size for line in near)
    below = (line for line in near if 0 < line.middle - table.bottom < 4 * line.size)
    is_header = len(texts) < 4 and all(map(is_labels, texts))
    return is_header and any(is_amount(line.phrases()[-1].text) for line in below)


def _lacks_rules(inside: list[Pieces], rest: list[Line | PageTable], lattice: Lattice) -> bool:
    """Whether the rules only frame or highlight some columns of a table that is aligned."""
    crowded = counting = 0
    for pieces in inside:
        figures = [sum(is_figure(p.text) for p in line.phrases()[1:]) for line in pieces.values()]
        crowded += any(figures)
        counting += any(figures) or any(is_figure(line.text) for line in pieces.values())
    beside = sum(
        isinstance(item, Line)
        and lattice.ys[0] < item.middle < lattice.ys[-1]
        and is_figure(item.phrases()[-1].text)
        for item in rest
    )
    return crowded > counting / 3 or beside > max(counting / 2, 1)


def _starts_in_bold(inside: list[Pieces]) -> bool:
    bold = [(place[0], line.bold) for pieces in inside for place, line in pieces.items()]
    top = min((row for row, _ in bold), default=0)
    return len({row for row, _ in bold}) > 1 and all(
        is_bold == (row == top) for row, is_bold in bold
    )


def _rows(
    inside: list[Pieces], starts: dict[Place, Place], lattice: Lattice
) -> Iterator[list[Cell]]:
    lines: dict[Place, list[Line]] = defaultdict(list)
    for pieces in inside:
        for place, line in pieces.items():
            lines[place].append(line)
    cells = {place: Cell(_text(lines[place])) for place in set(starts.values())}
    previous = None
    for row in range(len(lattice.ys) - 1):
        places = [starts[row, column] for column in range(len(lattice.xs) - 1)]
        own = {place: lines[place] for place in places if place[0] == row and lines[place]}
        crossing = sum(len(pieces.keys() & own.keys()) > 1 for pieces in inside)
        if levels := _unruled_rows(own, crossing, lattice):
            # A label that is written once stands for all the rows of its box.
            is_shared = len(own.get(places[0], ())) == 1 and not is_figure(cells[places[0]].text)
            for level in levels:
                split = {p: Cell(_text(level.get(p, []))) for p in own if p[1] or not is_shared}
                yield [split.get(place, cells[place]) for place in places]
        elif (current := [cells[place] for place in places]) != previous:
            yield current
            previous = current


def _unruled_rows(
    own: dict[Place, list[Line]], crossing: int, lattice: Lattice
) -> list[dict[Place, list[Line]]]:
    """The rows within one band, if it has several. `crossing` lines were drawn across its cells."""
    if sum(len(lines) > 1 for lines in own.values()) < 2:
        return []
    levels: list[dict[Place, list[Line]]] = []
    heights: list[float] = []
    placed = ((place, line) for place, lines in own.items() for line in lines)
    for place, line in sorted(placed, key=lambda pair: pair[1].middle):
        if not heights or line.middle - heights[-1] > line.size / 2:
            levels.append({})
            heights.append(line.middle)
        levels[-1].setdefault(place, []).append(line)

    def is_whole_figure(place: Place, line: Line) -> bool:
        """A long number may itself be wrapped."""
        room = lattice.xs[place[1] + 1] - lattice.xs[place[1]] - (line.right - line.left)
        return is_figure(line.text) and (room > 2 * line.size or crossing > 1)

    full = [
        at
        for at, level in enumerate(levels)
        if len(level) > 1 and any(is_whole_figure(p, lines[0]) for p, lines in level.items())
    ]
    if len(full) < 2 or is_labels([lines[0].text for lines in levels[full[-1]].values()]):
        # A wrapped cell is written line after line. Lines that cross columns are rows.
        are_crossing = min(crossing, len(own[min(own, key=itemgetter(1))])) > max(
            2, len(levels) / 2
        )
        if not (are_crossing or _are_listed(own, levels, lattice)):
            return []
        full = [at for at, level in enumerate(levels) if len(level) > 1]
    elif len(levels[0]) > 1 and full[0]:
        full.insert(0, 0)  # a header with no rule under it
    rows: dict[int, dict[Place, list[Line]]] = defaultdict(dict)
    for at, level in enumerate(levels):
        for place, lines in level.items():
            rows[_owner(at, full, heights)].setdefault(place, []).extend(lines)
    return list(rows.values())


def _are_listed(
    own: dict[Place, list[Line]], levels: list[dict[Place, list[Line]]], lattice: Lattice
) -> bool:
    """Whether each cell below the header has a line on each level, and none had to be wrapped."""

    def is_new(line: Line, above: Line, column: int) -> bool:
        word = line.words[0]
        needed = line.size if word.text[0] >= "\u2e80" else word.right - word.left
        room = lattice.xs[column + 1] - lattice.xs[column] - (above.right - above.left)
        runs_on = word.text[0].islower() or word.text[0] in "(（" or above.text[-1] in ",，、:：&"
        return room > needed + 1.5 * line.size and not runs_on

    return (
        min(own)[0] > 0
        and all(
            len(level) == len(own) and all(is_new(level[p][0], above[p][-1], p[1]) for p in above)
            for above, level in pairwise(levels)
        )
        and len(levels[0]) == len(own)
    )


def _owner(at: int, full: list[int], heights: list[float]) -> int:
    """The row that a line belongs to: the nearest, and in doubt the one above."""
    return min(full, key=lambda row: abs(heights[row] - heights[at]) + (row > at))


def _text(lines: list[Line]) -> str:
    texts = [line.text for line in sorted(lines, key=lambda line: round(line.middle / 3))]
    whole = "".join(texts)
    is_wrapped = (
        "," in whole and _NUMBER.fullmatch(whole) and not all(map(_NUMBER.fullmatch, texts))
    )
    return whole if is_wrapped else unwrap(texts)
