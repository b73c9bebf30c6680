"""Finds the tables that have no rules around their cells, by how their rows line up."""

import re
from dataclasses import dataclass, field

from knowledge.readers.cells import Cell
from knowledge.readers.headers import is_labels
from knowledge.readers.pdf.aligned_body import body_rows
from knowledge.readers.pdf.aligned_header import column_names
from knowledge.readers.pdf.columns import Columns, LevelLines, is_amount
from knowledge.readers.pdf.lines import Line
from knowledge.readers.pdf.shapes import Rule, Shapes, joined
from knowledge.readers.pdf.tables import PageTable

WIDEST_GAP = 3.6
"""Between two rows of one table, in sizes of its type."""
LINE_SPACING = 1.9
LONGEST_LABEL = 12
"""Lines."""
MOST_LINES = 1500
"""A page with more is a map or a drawing."""
_YEAR = re.compile(r"\b(19|20)\d\d\b")


def with_aligned_tables(items: list[Line | PageTable], shapes: Shapes) -> list[Line | PageTable]:
    """The page in reading order, with each table in the place of its first line."""
    lines = [item for item in items if isinstance(item, Line) and item.size]
    if len(lines) > MOST_LINES:
        return items
    rows = _drawn_rows(lines)
    seeds = [row for row in rows if row.has_amounts] + [r for r in rows if len(r.phrases) > 2]
    if not seeds:
        return items
    page = _Page(
        rows, joined(shapes.across, gap=0.8), [i for i in items if isinstance(i, PageTable)]
    )
    owners: dict[Line | PageTable, PageTable] = {}
    tried: set[Line] = set()
    for seed in seeds:
        if seed.lines[0] not in tried:
            table, used = page.table_from(seed)
            tried.update(line for row in used for line in row.lines)
            if table:
                owners |= {line: table for row in used for line in row.lines}
                page.rows = [row for row in page.rows if row.lines[0] not in owners]
                page.tables.append(table)
    return list(dict.fromkeys(owners.get(item, item) for item in items))


def _drawn_rows(lines: list[Line]) -> list[LevelLines]:
    """From the top down. In a table drawn column by column, a figure joins the row at its left."""
    rows = [LevelLines([line]) for line in lines]
    for row in sorted(rows, key=lambda row: row.left):
        if len(row.lines) == 1 and all(is_amount(phrase.text) for phrase in row.phrases):
            level = [o for o in rows if o.lines and o.right < row.left and o.is_level_with(row)]
            if level and len((nearest := max(level, key=lambda o: o.right)).phrases[-1].text) < 50:
                nearest.take(row)
                row.lines = []
    return sorted((row for row in rows if row.lines), key=lambda row: row.middle)


@dataclass
class _Page:
    rows: list[LevelLines]
    rules: list[Rule]
    tables: list[PageTable] = field(default_factory=list)

    def table_from(self, seed: LevelLines) -> tuple[PageTable | None, list[LevelLines]]:
        """The table whose first full row this is, unless it is in doubt, and the rows looked at."""
        left, right = self._extent(seed)
        rows = self._levelled(left, right)
        start = next(at for at, row in enumerate(rows) if seed.lines[0] in row.lines)
        counts = seed.has_amounts
        body = _body(rows[start:], counts)
        full = [row for row in body if _is_full(row, counts)]
        if not full or (columns := Columns(full)).in_doubt or len(columns) < 2:
            return None, body
        if counts:
            head, lead = self._head(rows[:start], body, columns)
        else:
            over = [
                row for row in rows[:start][-1:] if len(row.phrases) > 1 and not row.has_amounts
            ]
            groups = [row for row in over if seed.middle - row.middle < LINE_SPACING * seed.size]
            head, lead, body = [*groups, body[0]], [], body[1:]
            if len(full) < 3 or not 3 <= len(columns) <= len(seed.phrases) + 1:
                return None, [seed]
        if len(full) < 2 and not head:
            return None, body
        names = column_names(head, columns, self.rules) if head else None
        if counts and names and names[1:].count("") > len(names) / 3:
            return None, body
        cells = body_rows([*lead, *body], full, columns)
        table = PageTable(cells, columns.spans, (head or lead or body)[0].middle, body[-1].middle)
        if names:
            table.rows.insert(0, list(map(Cell, names)))
        table.has_header = bool(names) if counts else (seed.bold and not body[0].bold) or None
        return table, [*head, *lead, *body]

    def _extent(self, seed: LevelLines) -> tuple[float, float]:
        """With the rows that follow, since one row may lack its label or its last cells."""
        left, right, last = seed.left, seed.right, seed.middle
        for row in self.rows:
            if row.middle > seed.middle and row.left < right and row.right > left:
                if row.middle - last > WIDEST_GAP * seed.size or row.is_prose(left, right):
                    break
                last = row.middle
                if len(row.phrases) > 1:
                    left, right = min(left, row.left), max(right, row.right)
        # A label that wraps is drawn just before the figures of its row.
        if is_amount(seed.phrases[0].text) and left == seed.left:
            level = (row for row in self.rows if abs(row.middle - seed.middle) < seed.size)
            beside = [row for row in level if row.right < left]
            left = max(beside, key=lambda row: row.right).left if beside else left
        return left, right

    def _levelled(self, left: float, right: float) -> list[LevelLines]:
        rows: list[LevelLines] = []
        for row in self.rows:
            if row.left < right and row.right > left:
                if rows and rows[-1].is_level_with(row):
                    rows[-1] = LevelLines([*rows[-1].lines, *row.lines])
                else:
                    rows.append(row)
        return rows

    def _head(
        self, above: list[LevelLines], body: list[LevelLines], columns: Columns
    ) -> tuple[list[LevelLines], list[LevelLines]]:
        """The rows that name the columns, and those between them and the first full row."""
        first = body[0]
        ceiling = max(
            (
                table.bottom
                for table in self.tables
                if table.bottom < first.middle
                and table.columns[0][0] < first.right
                and table.columns[-1][1] > first.left
            ),
            default=float("-inf"),
        )
        taken: list[LevelLines] = []
        naming: list[int] = []
        for row in reversed(above):
            gap = (taken[-1] if taken else first).middle - row.middle
            if row.middle <= ceiling or gap > first.size * self._reach(row, taken, bool(naming)):
                break
            if columns.is_crossed_by(row) or len(taken) - max(naming, default=0) > LONGEST_LABEL:
                break
            if columns.is_title(row) and any(len(taken[at].phrases) > 1 for at in naming):
                break
            if any(map(columns.is_over_values, row.phrases)):
                naming.append(len(taken))
            taken.append(row)
        if not naming:
            return [], [row for row in taken[:1] if first.middle - row.middle < first.size * 1.6]
        # One phrase under the columns' names, such as a date or a unit, heads only what follows.
        while self._is_under_header(taken, naming, body, columns):
            del naming[0]
        return taken[naming[0] : naming[-1] + 1][::-1], taken[: naming[0]][::-1]

    def _is_under_header(
        self, rows: list[LevelLines], naming: list[int], body: list[LevelLines], columns: Columns
    ) -> bool:
        row, *above = (rows[at] for at in naming)
        values = [phrase for phrase in row.phrases if columns.is_over_values(phrase)]
        above = [other for other in above if len(other.phrases) > 1]
        if len(values) > 1 or not above:
            return False
        if columns.is_banner(row) or (_is_year(row) and any(map(_is_year, body))):
            return True
        is_over_words = not columns.is_over_amounts(values[0])
        return is_over_words and self._is_ruled(values[0].centre, above[0], row)

    def _is_ruled(self, x: float, upper: LevelLines, lower: LevelLines) -> bool:
        return any(upper.middle < r.at < lower.middle and r.start < x < r.end for r in self.rules)

    def _reach(self, row: LevelLines, taken: list[LevelLines], is_named: bool) -> float:
        """How far above the rest a row may stand and be part of the header, not a title."""
        if not is_named or (len(row.phrases) > 1 and not row.has_amounts):
            return WIDEST_GAP + (not is_named)
        is_ruled = self._is_ruled(row.phrases[-1].centre, row, taken[-1])
        return WIDEST_GAP if is_ruled else LINE_SPACING


def _is_year(row: LevelLines) -> bool:
    return len(row.phrases) == 1 and bool(_YEAR.fullmatch(row.phrases[0].text))


def _is_full(row: LevelLines, counts: bool) -> bool:
    return row.has_amounts if counts else len(row.phrases) > 2


def _body(rows: list[LevelLines], counts: bool) -> list[LevelLines]:
    """From the first full row to the last, before prose, a gap or another table's header."""
    end, full, columns = 1, [rows[0]], Columns(rows[:1])
    for at, row in enumerate(rows[1:], 1):
        gap = (row.middle - rows[at - 1].middle) / rows[0].size
        if gap > (WIDEST_GAP if counts else 2.4):
            break
        if _is_full(row, counts):
            if len(full) < 8 and len(row.phrases) > len(columns) - (len(full) < 3):
                full.append(row)
                columns = Columns(full)
            end = at + 1
        elif columns.is_crossed_by(row) or (counts and _is_header(row, gap, columns)):
            break
        elif at == end and gap < 1.5 and _belongs_to_last(row, columns):
            end = at + 1
    return rows[:end]


def _is_header(row: LevelLines, gap: float, columns: Columns) -> bool:
    names = [phrase.text for phrase in row.phrases if columns.is_over_amounts(phrase)]
    has_label = columns.has_labels and row.left < columns.spans[0][1]
    is_alone = len(names) == 1 and (has_label or len(row.phrases) == 1)
    if not names or (is_alone and columns.amounts > 1) or not is_labels(names):
        return False
    are_years = all(_YEAR.fullmatch(name) for name in names[:2]) and len(names) > 1
    return not has_label or are_years or gap > 2 or (row.bold and all(len(n) > 3 for n in names))


def _belongs_to_last(row: LevelLines, columns: Columns) -> bool:
    """The rest of a wrapped cell, or a last row that has words in the place of figures."""
    if len(row.phrases) > 1:
        return len(row.phrases) == len(columns) or not any(
            map(columns.is_over_amounts, row.phrases)
        )
    [phrase] = row.phrases
    return phrase.text[0].islower() or (
        columns.is_over_values(phrase) and not columns.is_over_amounts(phrase)
    )
