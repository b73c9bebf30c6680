"""Copies the rows of a SQLite file into PostgreSQL's tables of the same names. It blocks."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from psycopg import Connection
from psycopg.sql import SQL, Identifier

_SEQUENCES = """
SELECT attname, pg_get_serial_sequence(%(table)s, attname) FROM pg_attribute
WHERE attrelid = %(table)s::regclass AND attnum > 0 AND NOT attisdropped
"""


def copy_tables(file: Path, target: Connection[Any], tables: Iterable[str]) -> None:
    """In this order. Afterwards each table numbers new rows as it would have in SQLite."""
    with closing(sqlite3.connect(file)) as source:
        for table in tables:
            rows = source.execute(f'SELECT * FROM "{table}" ORDER BY rowid')
            columns = SQL(", ").join(Identifier(column[0]) for column in rows.description)
            # As text, which PostgreSQL reads as each column's type: JSON, times and booleans too.
            statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(table), columns)
            with target.cursor().copy(statement) as copy:
                for row in rows:
                    copy.write_row(list(map(without_nul, row)))
            _continue_numbering(target, table, _last_number(source, table))


def without_nul(value: object) -> object:
    """PostgreSQL's text cannot hold one."""
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


def _last_number(source: sqlite3.Connection, table: str) -> int:
    """With AUTOINCREMENT, SQLite never gives out the number of a deleted row again."""
    if not source.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'").fetchone():
        return 0
    row = source.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)).fetchone()
    return int(row[0]) if row else 0


def _continue_numbering(target: Connection[Any], table: str, last: int) -> None:
    for column, sequence in target.execute(_SEQUENCES, {"table": f'"{table}"'}).fetchall():
        if sequence:
            query = SQL("SELECT setval(%s, greatest(max({}), %s) + 1, false) FROM {}")
            target.execute(query.format(Identifier(column), Identifier(table)), (sequence, last))
