"""Puts a table together again from the passages that it was cut into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from knowledge.passages.cutting import cells_of
from knowledge.passages.statements import statements_in
from knowledge.results import Passage


@dataclass
class Table:
    names: list[str]
    rows: list[list[str]]
    passages: list[Passage]


def tables_of(passage: Passage, document: Sequence[Passage]) -> list[Table]:
    """Those that the passage shows rows of, or describes. Failing that, the nearest."""
    shown = {tuple(row) for table in _tables_in([passage]) for row in table.rows}

    def nearness(table: Table) -> tuple[bool, ...]:
        return (
            any(_place(part) == _place(passage) for part in table.passages),
            any(tuple(row) in shown for row in table.rows),
            any(
                (part.block, part.page) == (passage.block, passage.page) for part in table.passages
            ),
            all(name in passage.text for name in table.names),
        )

    tables = [(nearness(table), table) for table in _tables_in(document)]
    nearest = max((near for near, _ in tables), default=())
    return [table for near, table in tables if near == nearest]


def _tables_in(passages: Sequence[Passage]) -> list[Table]:
    tables: list[Table] = []
    for passage in passages:
        for opens, names, rows in _runs(passage.text):
            if tables and tables[-1].names == names and _goes_on(tables[-1], passage, opens):
                tables[-1].rows += rows
                tables[-1].passages.append(passage)
            else:
                tables.append(Table(names, rows, [passage]))
    return tables


def _runs(text: str) -> Iterator[tuple[bool, list[str], list[list[str]]]]:
    """Each table in a text: whether it opens the text, its names and its rows."""
    for position, (header, rows) in enumerate(groupby(statements_in(text), attrgetter("header"))):
        if header:
            names = cells_of(header.partition("\n")[0])
            yield position == 0, names, [cells_of(row.text) for row in rows]


def _goes_on(table: Table, passage: Passage, opens: bool) -> bool:
    """A new page may have a running head above the rest of the table."""
    last = table.passages[-1]
    return _place(last) == _place(passage) and (opens or last.page != passage.page)


def _place(passage: Passage) -> tuple[object, ...]:
    return passage.sheet, passage.slide, passage.section
