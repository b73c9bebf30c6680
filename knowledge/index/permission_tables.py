"""The ledger's record of who may read the documents that have readers of their own."""

import json
from collections.abc import Collection, Iterable, Mapping

from knowledge.index.sql import Sql
from knowledge.permissions.authority import Permission
from knowledge.permissions.readers import UNKNOWN, Readers


class PermissionTables:
    """`permissions` has what a service last said, and `versions.readers` what is in force."""

    def __init__(self, db: Sql) -> None:
        self._db = db
        self._parsed = {UNKNOWN.key: UNKNOWN}

    def readers(self, key: str) -> Readers:
        self._parse([key])
        return self._parsed.get(key, UNKNOWN)

    def last_said(self, sources: Iterable[str]) -> dict[str, Permission]:
        query = "SELECT source, readers, confirmed_at, stamp FROM permissions WHERE source IN ?"
        rows = self._db.run(query, listed) if (listed := list(sources)) else []
        return {source: Permission(self.readers(key), *rest) for source, key, *rest in rows}

    def record(self, said: Mapping[str, Permission], in_force: Mapping[int, Readers]) -> None:
        """`in_force` is by version."""
        named = {*in_force.values(), *(permission.readers for permission in said.values())}
        with self._db.transaction():
            self._db.run_for_each(
                "INSERT INTO readers VALUES (?, ?) ON CONFLICT DO NOTHING",
                sorted((readers.key, readers.as_json) for readers in named),
            )
            self._db.run_for_each(
                "INSERT INTO permissions VALUES (?, ?, ?, ?) ON CONFLICT (source) DO UPDATE SET "
                "readers = excluded.readers, confirmed_at = excluded.confirmed_at, "
                "stamp = excluded.stamp",
                [(source, p.readers.key, p.confirmed_at, p.stamp) for source, p in said.items()],
            )
            self._db.run_for_each(
                "UPDATE versions SET readers = ? WHERE id = ?",
                [(readers.key, version) for version, readers in in_force.items()],
            )

    def in_use(self) -> list[tuple[str, str]]:
        """Each collection with each key of readers that a document has there."""
        rows = self._db.run("SELECT DISTINCT collection, readers FROM versions WHERE readers != ''")
        self._parse(key for _, key in rows)
        return rows

    def stale(self, collection: str, oldest: float, now: float) -> list[int]:
        """Versions. A time still to come was noted by a wrong clock, and proves nothing."""
        query = (
            "SELECT id FROM permissions CROSS JOIN versions "
            "WHERE versions.source = permissions.source "
            "AND (confirmed_at < ? OR confirmed_at > ?) AND live AND collection = ?"
        )
        return [id for (id,) in self._db.run(query, oldest, now, collection)]

    def unknown(self, collection: str) -> list[int]:
        query = "SELECT id FROM versions WHERE live AND collection = ? AND readers IN ('', ?)"
        return [id for (id,) in self._db.run(query, collection, UNKNOWN.key)]

    def oldest_confirmation(self) -> float | None:
        query = "SELECT min(confirmed_at) FROM permissions WHERE confirmed_at > 0"
        oldest: float | None = self._db.run(query)[0][0]
        return oldest

    def versions_of(self, sources: Collection[str]) -> list[tuple[int, str, str, str, str]]:
        """The id, source, collection, stamp and readers of each that has readers, drafts too."""
        query = (
            "SELECT id, source, collection, stamp, readers FROM versions "
            "WHERE source IN ? AND readers != ''"
        )
        return self._db.run(query, list(sources))

    def drop_unused(self) -> None:
        with self._db.transaction():
            self._db.run(
                "DELETE FROM permissions WHERE NOT EXISTS (SELECT 1 FROM versions "
                "WHERE versions.source = permissions.source AND versions.readers != '')"
            )
            self._db.run(
                "DELETE FROM readers WHERE key NOT IN "
                "(SELECT readers FROM versions UNION SELECT readers FROM permissions)"
            )
        used = {UNKNOWN.key, *(key for (key,) in self._db.run("SELECT key FROM readers"))}
        self._parsed = {key: readers for key, readers in self._parsed.items() if key in used}

    def _parse(self, keys: Iterable[str]) -> None:
        if new := [key for key in keys if key not in self._parsed]:
            for key, levels in self._db.run("SELECT key, levels FROM readers WHERE key IN ?", new):
                self._parsed[key] = Readers(frozenset(map(frozenset, json.loads(levels))))
