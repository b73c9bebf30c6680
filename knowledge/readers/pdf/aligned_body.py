"""Puts the phrases of a table without rules into cells, and joins those that wrap."""

import re
from itertools import pairwise

from knowledge.readers.cells import Cell
from knowledge.readers.markup import unwrap
from knowledge.readers.pdf.columns import Columns, LevelLines, is_amount
from knowledge.readers.pdf.lines import HYPHEN

_UNFINISHED = re.compile(
    rf"(?:\b(?:and|or|of|to|in|for|from|on|by|the|at|with)|[,&/(\-–{HYPHEN}])$"
)

_HEADS_ROWS = re.compile(r"[:：](?:\W|[⁰¹²³⁴-⁹]|\(\w\))*$|^\(.*\)$")

TIGHTER = 0.8
"""Lines this much closer than any two rows are one label."""

Texts = list[list[str]]
"""The lines of each cell of a row."""


def body_rows(rows: list[LevelLines], full: list[LevelLines], columns: Columns) -> list[list[Cell]]:
    texts = [_texts(row, columns) for row in rows]
    has_values = [row in full or _has_values(row, columns) for row in rows]
    steps = (b.middle - a.middle for a, b in pairwise(rows) if a in full and b in full)
    pitch = min(steps, default=0) / columns.size
    owners = list(range(len(rows)))
    for at in range(1, len(rows)):
        if not has_values[at] and _ends_row_above(at, rows, texts, has_values, columns):
            owners[at] = owners[at - 1]
    for at in reversed(range(len(rows) - 1)):
        is_free = not has_values[at] and not has_values[owners[at]]
        if is_free and _starts_row_below(at, rows, texts, columns, pitch):
            old = owners[at]
            owners = [owners[at + 1] if owner == old else owner for owner in owners]
    cells: dict[int, Texts] = {}
    for owner, row in zip(owners, texts, strict=True):
        for cell, lines in zip(cells.setdefault(owner, [[] for _ in row]), row, strict=True):
            cell += lines
    return [[Cell(unwrap(lines)) for lines in row] for row in cells.values()]


def _texts(row: LevelLines, columns: Columns) -> Texts:
    texts: Texts = [[] for _ in columns.spans]
    is_banner = len(row.phrases) == 1 and not is_amount(row.phrases[0].text) and columns.amounts > 1
    for phrase in row.phrases:
        at = columns.of(phrase) if columns.is_over_values(phrase) or not columns.has_labels else 0
        texts[0 if is_banner and columns.is_over_amounts(phrase) else at].append(phrase.text)
    return texts


def _has_values(row: LevelLines, columns: Columns) -> bool:
    over = [phrase for phrase in row.phrases if columns.is_over_amounts(phrase)]
    is_labelled = not columns.is_over_values(row.phrases[0])
    if not columns.amounts:
        return is_labelled and len(row.phrases) > 1 and not row.phrases[0].text[0].islower()
    return bool(over) and (len(row.phrases) > 1 or is_amount(over[0].text))


def _ends_row_above(
    at: int, rows: list[LevelLines], texts: list[Texts], has_values: list[bool], columns: Columns
) -> bool:
    step = (rows[at].middle - rows[at - 1].middle) / columns.size
    if step > 1.5:
        return False
    label = " ".join(texts[at][0])
    following = rows[at + 1].middle - rows[at].middle if at + 1 < len(rows) else float("inf")
    if not label:
        return following / columns.size > step - 0.1
    if step < 0.8 and has_values[at - 1]:
        return True  # the figures stand in the middle of a cell of two lines
    above = " ".join(texts[at - 1][0])
    return (
        label[0].islower()
        or bool(_UNFINISHED.search(above))
        or (has_values[at - 1] and not above and following > rows[at].size * step + 1)
    )


def _starts_row_below(
    at: int, rows: list[LevelLines], texts: list[Texts], columns: Columns, pitch: float
) -> bool:
    row, below = rows[at], rows[at + 1]
    label, rest = " ".join(texts[at][0]), " ".join(texts[at + 1][0])
    step = (below.middle - row.middle) / columns.size
    if _HEADS_ROWS.search(label):
        return False
    if step > 1.5:
        return bool(_UNFINISHED.search(label)) and rest[:1].islower()
    if (
        step < max(0.8, TIGHTER * pitch)
        or not label
        or not rest
        or rest.lstrip("(")[:1].islower()
        or _UNFINISHED.search(label)
    ):
        return True
    # The next word would not have fitted.
    first = below.phrases[0]
    next_word = (first.right - first.left) * (len(rest.split()[0]) + 1) / len(first.text)
    room = max(columns.spans[0][1], columns.spans[1][0] - 2 * columns.size)
    return row.bold == below.bold and row.phrases[0].right + next_word > room
