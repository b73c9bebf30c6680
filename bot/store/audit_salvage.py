"""Carries the audit trail over from records that a restore replaces, even from damaged ones."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LONGEST_GAP = 50_000
"""After so many unreadable rows on end, no more are expected."""


@dataclass
class Salvage:
    """How much of a replaced audit trail was carried over."""

    kept: int = 0
    """Rows that the backup lacked."""
    complete: bool = True
    """Whether the whole of the replaced trail could be read."""
    continues: bool = False
    """Whether it also held all of the backup's, and so tells all that has happened since."""


def carry_over(replaced: Path, restored: Path) -> Salvage:
    """Rows are compared by their content, since after a restore the same id means another row."""
    salvage = Salvage(complete=replaced.exists() and replaced.stat().st_size > 0)
    if not salvage.complete:
        return salvage
    with closing(sqlite3.connect(replaced)) as old, closing(sqlite3.connect(restored)) as new, new:
        try:
            names = sorted(_columns(old) & _columns(new) - {"id"})
        except sqlite3.DatabaseError:
            names = []
        if not names:
            return Salvage(complete=False)
        columns, marks = ", ".join(f'"{name}"' for name in names), ", ".join("?" * len(names))
        known = Counter(map(hash, new.execute(f"SELECT {columns} FROM audit")))
        for row in _readable_rows(old, columns, salvage):
            if known[hash(row)]:
                known[hash(row)] -= 1
                continue
            added = new.execute(f"INSERT OR IGNORE INTO audit ({columns}) VALUES ({marks})", row)
            salvage.kept += added.rowcount
    salvage.continues = salvage.complete and not known.total()
    return salvage


def _columns(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info('audit')")}


def _readable_rows(
    db: sqlite3.Connection, columns: str, salvage: Salvage
) -> Iterator[tuple[Any, ...]]:
    """One query a row, so that a damaged page costs only the rows on it."""
    query = f"SELECT id, {columns} FROM audit WHERE id > ? ORDER BY id LIMIT 1"
    last = unreadable = 0
    while unreadable < LONGEST_GAP:
        try:
            row = db.execute(query, (last + unreadable,)).fetchone()
        except sqlite3.DatabaseError:
            unreadable, salvage.complete = unreadable + 1, False
            continue
        if row is None:
            return
        last, unreadable = max(row[0], last + 1), 0
        yield row[1:]
