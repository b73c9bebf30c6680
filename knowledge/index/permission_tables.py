"""The ledger's record of who may read the documents that have readers of their own."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping

from knowledge.permissions.authority import Permission
from knowledge.permissions.readers import UNKNOWN, Readers

SCHEMA = """
ALTER TABLE versions ADD readers DEFAULT '';
CREATE TABLE readers (key TEXT PRIMARY KEY, levels);
CREATE TABLE permissions (source TEXT PRIMARY KEY, readers, confirmed_at, stamp);
CREATE INDEX permissions_by_age ON permissions (confirmed_at);
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class PermissionTables:
    """`permissions` has what a service last said, and `versions.readers` what is in force."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._parsed = {UNKNOWN.key: UNKNOWN}

    def readers(self, key: str) -> Readers:
        if key not in self._parsed:
            row = self._db.execute("SELECT levels FROM readers WHERE key = ?", (key,)).fetchone()
            if row is None:
                return UNKNOWN
            self._parsed[key] = Readers(frozenset(map(frozenset, json.loads(row[0]))))
        return self._parsed[key]

    def last_said(self, sources: Iterable[str]) -> dict[str, Permission]:
        query = f"SELECT * FROM permissions WHERE source {_AMONG}"
        rows = self._db.execute(query, (json.dumps(list(sources)),)).fetchall()
        return {source: Permission(self.readers(key), *rest) for source, key, *rest in rows}

    def record(self, said: Mapping[str, Permission], in_force: Mapping[int, Readers]) -> None:
        """`in_force` is by version."""
        named = {*in_force.values(), *(permission.readers for permission in said.values())}
        with self._db:
            self._db.executemany(
                "INSERT OR IGNORE INTO readers VALUES (?, ?)", [(r.key, r.as_json) for r in named]
            )
            self._db.executemany(
                "REPLACE INTO permissions VALUES (?, ?, ?, ?)",
                [(source, p.readers.key, p.confirmed_at, p.stamp) for source, p in said.items()],
            )
            self._db.executemany(
                "UPDATE versions SET readers = ? WHERE id = ?",
                [(readers.key, version) for version, readers in in_force.items()],
            )

    def in_use(self) -> list[tuple[str, str]]:
        """Each collection with each key of readers that a document has there."""
        query = "SELECT DISTINCT collection, readers FROM versions WHERE readers != ''"
        return self._db.execute(query).fetchall()

    def stale(self, collection: str, oldest: float, now: float) -> list[int]:
        """Versions. A time still to come was noted by a wrong clock, and proves nothing."""
        query = (
            "SELECT id FROM permissions CROSS JOIN versions USING (source) "
            "WHERE (confirmed_at < ? OR confirmed_at > ?) AND live AND collection = ?"
        )
        return [id for (id,) in self._db.execute(query, (oldest, now, collection))]

    def unknown(self, collection: str) -> list[int]:
        query = "SELECT id FROM versions WHERE live AND collection = ? AND readers IN ('', ?)"
        return [id for (id,) in self._db.execute(query, (collection, UNKNOWN.key))]

    def oldest_confirmation(self) -> float | None:
        query = "SELECT min(confirmed_at) FROM permissions WHERE confirmed_at > 0"
        oldest: float | None = self._db.execute(query).fetchone()[0]
        return oldest

    def versions_of(self, sources: Collection[str]) -> list[tuple[int, str, str, str, str]]:
        """The id, source, collection, stamp and readers of each that has readers, drafts too."""
        query = (
            "SELECT id, source, collection, stamp, readers FROM versions "
            f"WHERE source {_AMONG} AND readers != ''"
        )
        return self._db.execute(query, (json.dumps(list(sources)),)).fetchall()

    def drop_unused(self) -> None:
        with self._db:
            self._db.execute(
                "DELETE FROM permissions "
                "WHERE source NOT IN (SELECT source FROM versions WHERE readers != '')"
            )
            self._db.execute(
                "DELETE FROM readers WHERE key NOT IN "
                "(SELECT readers FROM versions UNION SELECT readers FROM permissions)"
            )
        used = {UNKNOWN.key, *(key for (key,) in self._db.execute("SELECT key FROM readers"))}
        self._parsed = {key: readers for key, readers in self._parsed.items() if key in used}
