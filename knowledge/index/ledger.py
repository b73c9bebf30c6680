"""The record of what is indexed, in SQLite. The store can be made again from it alone.

It blocks, and is only ever called on the index's own thread.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np

from config.errors import SetupError
from knowledge.index import permission_tables
from knowledge.index.records import Prepared, Stored, Version
from knowledge.models.base import Space, Vectors
from knowledge.passages.cutting import Cut

FORMAT = 4
OLDEST_FORMAT = 2
SPAN = 2**28
"""A passage's id is its document's version times this, plus its position."""
SPARE_VECTORS = 1000

_SCHEMA = """
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE versions (
    source, collection, title, named, warnings, stamp, etag, digest, recipe,
    id INTEGER PRIMARY KEY AUTOINCREMENT, live DEFAULT 0
);
CREATE INDEX versions_by_source ON versions (source);
CREATE INDEX hidden_versions ON versions (id) WHERE NOT live;
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, block, section, header, text, page, sheet, slide, key, keywords
);
CREATE INDEX passages_by_key ON passages (key);
CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB);
CREATE TABLE awaiting (id INTEGER PRIMARY KEY);
CREATE TABLE failures (source TEXT PRIMARY KEY, attempt, reason);
PRAGMA user_version = 2;
COMMIT;
"""
# Format 2 did not name its model. Its default is a guess, which is checked before it is used.
_TO_FORMAT_3 = """
BEGIN;
ALTER TABLE versions ADD date DEFAULT '';
ALTER TABLE passages ADD describes DEFAULT 0;
CREATE TABLE next_vectors (key BLOB PRIMARY KEY, vector BLOB);
UPDATE facts SET value =
    json_insert(value, '$[3]', 'ibm-granite/granite-embedding-107m-multilingual')
WHERE name = 'space' AND json_extract(value, '$[0]') NOT LIKE '%:%';
PRAGMA user_version = 3;
COMMIT;
"""
# The store is filled again, since it needs an index on readers.
_TO_FORMAT_4 = f"""
BEGIN;
{permission_tables.SCHEMA}
DELETE FROM facts WHERE name = 'store';
PRAGMA user_version = 4;
COMMIT;
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_VERSION = ", ".join(f"versions.{name}" for name in Version._fields)
_CUT = ", ".join(Cut._fields)


class Ledger:
    def __init__(self, file: Path) -> None:
        self._db = sqlite3.connect(file)
        try:
            (found,) = self._db.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise SetupError(
                    f"The index in {file.parent} was made by a newer Askdesk. "
                    "Upgrade Askdesk, or delete that folder and reindex."
                )
            if 0 < found < OLDEST_FORMAT:  # it holds nothing that a reindex cannot make again
                self._db.close()
                file.unlink()
                self._db, found = sqlite3.connect(file), 0
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                + ("" if found else _SCHEMA)
                + (_TO_FORMAT_3 if found < 3 else "")
                + (_TO_FORMAT_4 if found < 4 else "")
            )
        except BaseException:
            self._db.close()
            raise
        self.permissions = permission_tables.PermissionTables(self._db)

    def close(self) -> None:
        self._db.close()

    def fact(self, name: str) -> str:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else ""

    def note(self, **facts: str) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())

    def live_versions(self) -> list[Version]:
        rows = self._db.execute(f"SELECT {_VERSION} FROM versions WHERE live")
        return list(map(Version._make, rows))

    def live_version(self, source: str) -> Version | None:
        query = f"SELECT {_VERSION} FROM versions WHERE live AND source = ?"
        return next(map(Version._make, self._db.execute(query, (source,))), None)

    def versions_of(self, sources: Collection[str]) -> list[int]:
        query = f"SELECT id FROM versions WHERE source {_AMONG}"
        return [id for (id,) in self._db.execute(query, (json.dumps(list(sources)),))]

    def hidden_versions(self) -> list[int]:
        """Those not yet published, and those replaced but not yet removed."""
        return [id for (id,) in self._db.execute("SELECT id FROM versions WHERE NOT live")]

    def draft(self, version: Version) -> int:
        with self._db:
            row = self._db.execute(_insert("versions", *Version._fields), version)
        assert row.lastrowid
        return row.lastrowid

    def add_passages(self, ids: range, passages: Sequence[Prepared]) -> None:
        rows = [(id, *p.cut, p.key, p.keywords) for id, p in zip(ids, passages, strict=True)]
        with self._db:
            self._db.executemany(_insert("passages", "id", *Cut._fields, "key", "keywords"), rows)
            self._db.execute(
                "INSERT INTO awaiting SELECT id FROM passages LEFT JOIN vectors USING (key) "
                "WHERE id >= ? AND id < ? AND vectors.key IS NULL",
                (ids.start, ids.stop),
            )

    def publish(self, source: str, version: int | None) -> list[int]:
        """Make this the document's one live version, and say which it replaces."""
        with self._db:
            replaced = self._db.execute(
                "UPDATE versions SET live = 0 WHERE source = ? AND live RETURNING id", (source,)
            ).fetchall()
            self._db.execute("UPDATE versions SET live = 1 WHERE id = ?", (version,))
        return [id for (id,) in replaced]

    def amend(self, version: Version) -> None:
        with self._db:
            self._db.execute(
                "UPDATE versions SET collection = ?, stamp = ?, etag = ?, readers = ? WHERE id = ?",
                (version.collection, version.stamp, version.etag, version.readers, version.id),
            )

    def remove_passages(self, ids: Sequence[int]) -> None:
        with self._db:
            for table in ("passages", "awaiting"):
                self._db.execute(f"DELETE FROM {table} WHERE id {_AMONG}", (json.dumps(ids),))

    def remove_version(self, version: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM versions WHERE id = ?", (version,))

    def passage_ids(self, version: int | None = None, limit: int = -1) -> list[int]:
        bounds = (version * SPAN, (version + 1) * SPAN) if version else (0, 2**63 - 1)
        query = "SELECT id FROM passages WHERE id >= ? AND id < ? LIMIT ?"
        return [id for (id,) in self._db.execute(query, (*bounds, limit))]

    def passages(self, ids: Iterable[int]) -> list[Stored]:
        others = f"SELECT 1 FROM passages AS second WHERE second.id = versions.id * {SPAN} + 1"
        rows = self._db.execute(
            f"SELECT passages.id, key, keywords, vector, EXISTS ({others}), {_CUT}, {_VERSION} "
            f"FROM passages JOIN versions ON versions.id = passages.id / {SPAN} "
            f"LEFT JOIN vectors USING (key) WHERE passages.id {_AMONG} ORDER BY passages.id",
            (json.dumps(list(ids)),),
        )
        found, split = [], len(Cut._fields)
        for id, key, keywords, vector, partial, *rest in rows:
            document, cut = Version(*rest[split:]), Cut(*rest[:split])
            found.append(Stored(id, document, cut, key, keywords, _vector(vector), bool(partial)))
        return found

    def awaiting(self, except_in: Collection[str]) -> list[int]:
        """The passages without a vector, the newest document's first."""
        rows = self._db.execute(
            f"SELECT awaiting.id FROM awaiting JOIN versions ON versions.id = awaiting.id / {SPAN} "
            f"WHERE live AND collection NOT {_AMONG} ORDER BY awaiting.id DESC",
            (json.dumps(list(except_in)),),
        )
        return [id for (id,) in rows]

    def awaiting_next(self, except_in: Collection[str]) -> list[int]:
        """The passages without a vector in the next space."""
        rows = self._db.execute(
            f"SELECT passages.id FROM passages JOIN versions ON versions.id = passages.id / {SPAN} "
            f"WHERE live AND collection NOT {_AMONG} AND key NOT IN (SELECT key FROM next_vectors)",
            (json.dumps(list(except_in)),),
        )
        return [id for (id,) in rows]

    def add_vectors(self, vectors: dict[bytes, Vectors], served: Sequence[int]) -> None:
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", _packed(vectors))
            self._db.execute(f"DELETE FROM awaiting WHERE id {_AMONG}", (json.dumps(served),))

    def add_next_vectors(self, vectors: dict[bytes, Vectors]) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO next_vectors VALUES (?, ?)", _packed(vectors))

    def spaces(self) -> tuple[Space | None, Space | None]:
        """The one in use, and the next."""
        facts = self.fact("space"), self.fact("next_space")
        current, coming = (Space(*json.loads(fact)) if fact else None for fact in facts)
        return current, coming

    def set_spaces(self, current: Space | None, coming: Space | None) -> None:
        """Drops what has been embedded for the next space."""
        with self._db:
            self._set_spaces(current, coming)

    def enter_next_space(self) -> None:
        with self._db:
            self._db.execute("DELETE FROM vectors")
            self._db.execute("INSERT INTO vectors SELECT * FROM next_vectors")
            self._db.execute("DELETE FROM awaiting")
            self._db.execute(
                "INSERT INTO awaiting SELECT id FROM passages "
                "WHERE key NOT IN (SELECT key FROM vectors)"
            )
            self._db.execute("REPLACE INTO facts VALUES ('store', '')")
            self._set_spaces(self.spaces()[1], None)

    def drop_spare_vectors(self) -> None:
        """Some are kept for a while, because a file that has gone often comes back."""
        if self._count("vectors") > 1.1 * self._count("passages") + SPARE_VECTORS:
            with self._db:
                self._db.execute("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM passages)")

    def failures(self) -> dict[str, tuple[str, str]]:
        rows = self._db.execute("SELECT * FROM failures")
        return {source: (attempt, reason) for source, attempt, reason in rows}

    def set_failure(self, source: str, failure: tuple[str, str] | None) -> None:
        with self._db:
            self._db.execute("DELETE FROM failures WHERE source = ?", (source,))
            if failure:
                self._db.execute("INSERT INTO failures VALUES (?, ?, ?)", (source, *failure))

    def documents_by_collection(self) -> dict[str, int]:
        query = (
            "SELECT collection, count(*) FROM versions WHERE live AND collection != '' GROUP BY 1"
        )
        return dict(self._db.execute(query))

    def passage_count(self) -> int:
        return self._count("passages")

    def _set_spaces(self, current: Space | None, coming: Space | None) -> None:
        spaces = {"space": current, "next_space": coming}
        facts = [(name, json.dumps(space) if space else "") for name, space in spaces.items()]
        self._db.execute("DELETE FROM next_vectors")
        self._db.executemany("REPLACE INTO facts VALUES (?, ?)", facts)

    def _count(self, table: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


def _insert(table: str, *columns: str) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _packed(vectors: dict[bytes, Vectors]) -> list[tuple[bytes, bytes]]:
    return [(key, vector.astype("<f2").tobytes()) for key, vector in vectors.items()]


def _vector(packed: bytes | None) -> Vectors | None:
    return np.frombuffer(packed, "<f2").astype(np.float32) if packed else None
