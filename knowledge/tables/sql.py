"""Runs one SELECT on a table, in a database that holds nothing else."""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import accumulate, count
from pathlib import PurePosixPath
from typing import NamedTuple

from knowledge.results import Passage
from knowledge.tables.columns import Column, column_of
from knowledge.tables.finding import Table, tables_of

MOST_ROWS = 200
LONGEST_VALUE = 1_000_000

_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_TOKENS = (
    r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"(?P<name>(?:[^"]|"")*)"|(?P<division>/)"""
)
_TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?:?|[合总小共] ?计[:：]?", re.IGNORECASE)
_EMPHASIS = re.compile(r"(\*\*|`)(.+)\1")


class BadQuery(Exception):
    """The message says what to write in its place."""


class QueryResult(NamedTuple):
    table: str
    """As Markdown."""
    remarks: list[str]


def select(sql: str, passage: Passage, document: Sequence[Passage], room: int) -> QueryResult:
    """On the passage's table, in at most `room` characters. Of several, the first that suits."""
    errors = []
    tables = tables_of(passage, document)
    for number, table in enumerate(tables, 1):
        columns, remarks = _typed(table)
        if len(tables) > 1:
            remarks.append(f"{len(tables)} tables stand there, and t is number {number}.")
        try:
            return _run(_as_meant(sql, columns, passage), columns, remarks, room)
        except (sqlite3.Error, UnicodeError) as error:
            errors.append(f"The query failed: {error}. {_schema(columns)}")
    if not tables:
        raise BadQuery("This document has no table.")
    advice = (
        "Call again with one SELECT … FROM t, with \"names\" in double quotes and 'text' in single."
    )
    raise BadQuery("\n".join([*errors, advice])[:room])


def _typed(table: Table) -> tuple[list[Column], list[str]]:
    rows: list[list[str]] = []
    totals: list[list[str]] = []
    for row in table.rows:
        cells = [_bare(cell) for cell in row] + [""] * (len(table.names) - len(row))
        label = next(filter(None, cells), "")
        (totals if _TOTAL.fullmatch(label) else rows).append(cells)
    columns = [
        column_of(name, [row[at] for row in rows]) for at, name in enumerate(_unique(table.names))
    ]
    remarks = []
    if totals:
        remarks.append(f"Rows of totals are not in t, such as: {_row(totals[-1])}")
    return columns, remarks


def _bare(cell: str) -> str:
    emphasised = _EMPHASIS.fullmatch(cell)
    return (emphasised[2] if emphasised else cell).replace("\\|", "|")


def _unique(names: Sequence[str]) -> list[str]:
    taken: dict[str, str] = {}
    for position, written in enumerate(names, 1):
        name = _bare(written) or f"column {position}"
        candidates = (f"{name} {n}" if n > 1 else name for n in count(1))
        free = next(one for one in candidates if one.lower() not in taken)
        taken[free.lower()] = free
    return list(taken.values())


def _run(sql: str, columns: Sequence[Column], remarks: list[str], room: int) -> QueryResult:
    read: set[str | None] = set()

    def authorize(action: int, _table: str | None, column: str | None, *_: object) -> int:
        read.add(column)
        return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY

    with closing(_database(columns)) as db:
        db.set_authorizer(authorize)
        cursor = db.execute(sql)
        if cursor.description is None:
            raise sqlite3.ProgrammingError("that is no SELECT")
        rows = cursor.fetchmany(MOST_ROWS + 1)
    names = [name.replace("`", "").replace("* 1.0 /", "/") for name, *_ in cursor.description]
    lines = [_row(names)[:room], _row(["---"] * len(names)), *map(_row, rows[:MOST_ROWS])]
    fitting = max(2, sum(size <= room for size in accumulate(len(line) + 1 for line in lines)))
    remarks += [column.caveat for column in columns if column.caveat and column.name in read]
    if fitting - 2 < len(rows):
        remarks.append(f"Only the first {fitting - 2} rows of the result are shown.")
    if not any(map(any, rows)):
        remarks.append(f"If that is unexpected, check the values. {_schema(columns)}"[:room])
    return QueryResult("\n".join(lines[:fitting]), remarks)


def _database(columns: Sequence[Column]) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.execute("PRAGMA temp_store = MEMORY")
    db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
    definitions = (
        f"{_quoted(c.name)} {'NUMERIC' if c.kind.startswith('number') else 'TEXT COLLATE NOCASE'}"
        for c in columns
    )
    db.execute(f"CREATE TABLE t ({', '.join(definitions)})")
    rows = zip(*(column.values for column in columns), strict=True)
    db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(columns))})", rows)
    return db


def _as_meant(sql: str, columns: Sequence[Column], passage: Passage) -> str:
    """SQLite would take a misspelt "name" for text, and 99 / 500 for 0, with no error.

    Small models also leave out the quotes around a name, and call the table after its file.
    """

    def one_of(names: Iterable[str | None]) -> str:
        longest_first = sorted(filter(None, names), key=len, reverse=True)
        spellings = ("[ _-]".join(map(re.escape, re.split("[ _-]", n))) for n in longest_first)
        return "|".join(spellings) or "(?!)"

    def meant(token: re.Match[str]) -> str:
        if token["table"]:
            return "FROM t"
        if (name := token["bare"] or token["name"]) is not None:
            name = name.replace('""', '"')
            alike = [c.name for c in columns if re.fullmatch(one_of([c.name]), name, re.IGNORECASE)]
            return _quoted(alike[0] if len(alike) == 1 else name)
        return "* 1.0 /" if token["division"] else token[0]

    file = PurePosixPath(passage.source)
    titles = [passage.source, file.name, file.stem, passage.title, passage.sheet, "table"]
    # Unless the query gives that name to something of its own.
    titles = [
        t
        for t in titles
        if t and not re.search(rf"{re.escape(t)}\W?\s+AS\s*\(", sql, re.IGNORECASE)
    ]
    tables = one_of(titles)
    # Not one that could as well be SQL, such as 2026 or "Count (*)".
    spaced = one_of(c.name for c in columns if re.fullmatch(r"[^\W\d]\w*(?:[ -]\w+)+", c.name))
    table = rf"""\bFROM\s+(?P<mark>["'`]?)(?:{tables})(?P=mark)(?![\w.])"""
    tokens = rf"(?P<table>{table})|\b(?P<bare>{spaced})\b|{_TOKENS}"
    return re.sub(tokens, meant, sql, flags=re.IGNORECASE | re.DOTALL)


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _schema(columns: Sequence[Column]) -> str:
    return f"The columns of t are {'; '.join(column.description for column in columns)}."


def _row(values: Iterable[object]) -> str:
    cells = ("" if v is None else f"{v:.13g}" if isinstance(v, float) else str(v) for v in values)
    return "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |"
