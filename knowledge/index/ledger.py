"""The record of what is indexed, in SQLite or PostgreSQL. The store can be made again from it.

It blocks, and is only ever called on the index's own thread.
"""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from knowledge.index.permission_tables import PermissionTables
from knowledge.index.records import Prepared, Stored, Version
from knowledge.index.sql import Sql
from knowledge.models.base import Space, Vectors
from knowledge.passages.cutting import Cut

SPAN = 2**28
"""A passage's id is its document's version times this, plus its position."""
SPARE_VECTORS = 1000
LARGEST = 2**63 - 1

_VERSION = ", ".join(f"versions.{name}" for name in Version._fields)
_CUT = ", ".join(Cut._fields)


class Ledger:
    def __init__(self, db: Sql) -> None:
        self._db = db
        self.permissions = PermissionTables(db)

    def close(self) -> None:
        self._db.close()

    def fact(self, name: str) -> str:
        rows = self._db.run("SELECT value FROM facts WHERE name = ?", name)
        return str(rows[0][0]) if rows else ""

    def note(self, /, **facts: str) -> None:
        self._db.run_for_each(
            "INSERT INTO facts VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            list(facts.items()),
        )

    def live_versions(self, sources: Collection[str] | None = None) -> list[Version]:
        query = f"SELECT {_VERSION} FROM versions WHERE live"
        if sources is None:
            return list(map(Version._make, self._db.run(query)))
        return list(map(Version._make, self._db.run(f"{query} AND source IN ?", list(sources))))

    def live_version(self, source: str) -> Version | None:
        return next(iter(self.live_versions([source])), None)

    def versions_of(self, sources: Collection[str]) -> list[int]:
        query = "SELECT id FROM versions WHERE source IN ?"
        return self._column(query, list(sources)) if sources else []

    def live_version_ids(self) -> list[int]:
        return self._column("SELECT id FROM versions WHERE live")

    def hidden_versions(self) -> list[int]:
        """Those not yet published, and those replaced but not yet removed."""
        return self._column("SELECT id FROM versions WHERE NOT live")

    def draft(self, version: Version) -> int:
        values = {name: value for name, value in version._asdict().items() if name != "id"}
        [id] = self._column(f"{_insert('versions', *values)} RETURNING id", *values.values())
        return id

    def add_passages(self, ids: range, passages: Sequence[Prepared]) -> None:
        rows = [(id, *p.cut, p.key, p.keywords) for id, p in zip(ids, passages, strict=True)]
        with self._db.transaction():
            self._db.run_for_each(_insert("passages", "id", *Cut._fields, "key", "keywords"), rows)
            self._db.run(
                "INSERT INTO awaiting SELECT id FROM passages "
                f"WHERE id >= ? AND id < ? AND {_lacking('vectors')}",
                ids.start,
                ids.stop,
            )

    def publish(self, source: str, version: int | None) -> list[int]:
        """Make this the document's one live version, and say which it replaces."""
        with self._db.transaction():
            replaced = self._column(
                "UPDATE versions SET live = FALSE WHERE source = ? AND live RETURNING id", source
            )
            self._db.run("UPDATE versions SET live = TRUE WHERE id = ?", version)
        return replaced

    def amend(self, version: Version) -> None:
        self._db.run(
            "UPDATE versions SET collection = ?, stamp = ?, etag = ?, readers = ? WHERE id = ?",
            *(version.collection, version.stamp, version.etag, version.readers, version.id),
        )

    def remove_passages(self, ids: Sequence[int]) -> None:
        with self._db.transaction():
            for table in ("passages", "awaiting"):
                self._db.run(f"DELETE FROM {table} WHERE id IN ?", list(ids))

    def remove_version(self, version: int) -> None:
        self._db.run("DELETE FROM versions WHERE id = ?", version)

    def passage_ids(self, version: int | None = None, limit: int = LARGEST) -> list[int]:
        bounds = (version * SPAN, (version + 1) * SPAN) if version else (0, LARGEST)
        query = "SELECT id FROM passages WHERE id >= ? AND id < ? ORDER BY id LIMIT ?"
        return self._column(query, *bounds, limit)

    def passages(self, ids: Iterable[int], *, only_live: bool = False) -> list[Stored]:
        last = f"SELECT MAX(id) FROM passages WHERE id < (versions.id + 1) * {SPAN}"
        rows = self._db.run(
            f"SELECT passages.id, key, keywords, vector, ({last}), {_CUT}, {_VERSION} "
            f"FROM passages JOIN versions ON versions.id = passages.id / {SPAN} "
            f"LEFT JOIN vectors USING (key) WHERE passages.id IN ? {'AND live' * only_live} "
            "ORDER BY passages.id",
            list(ids),
        )
        found, split = [], len(Cut._fields)
        for id, key, keywords, vector, last_id, *rest in rows:
            document, cut = Version(*rest[split:]), Cut(*rest[:split])
            length = last_id % SPAN + 1
            found.append(Stored(id, document, cut, key, keywords, _vector(vector), length))
        return found

    def present(self, ids: Sequence[int]) -> set[int]:
        """Those of these passages that belong to live versions."""
        query = (
            f"SELECT passages.id FROM passages JOIN versions ON versions.id = passages.id / {SPAN} "
            "WHERE passages.id IN ? AND live"
        )
        return set(self._column(query, list(ids)))

    def awaiting(self, except_in: Collection[str]) -> list[int]:
        """The passages without a vector, the newest document's first."""
        return self._column(
            f"SELECT awaiting.id FROM awaiting JOIN versions ON versions.id = awaiting.id / {SPAN} "
            "WHERE live AND NOT (collection IN ?) ORDER BY awaiting.id DESC",
            list(except_in),
        )

    def awaiting_next(self, except_in: Collection[str]) -> list[int]:
        """The passages without a vector in the next space."""
        return self._column(
            f"SELECT passages.id FROM passages JOIN versions ON versions.id = passages.id / {SPAN} "
            f"WHERE live AND NOT (collection IN ?) AND {_lacking('next_vectors')}",
            list(except_in),
        )

    def add_vectors(self, vectors: Mapping[bytes, Vectors], served: Sequence[int]) -> None:
        with self._db.transaction():
            self._add_vectors("vectors", vectors)
            self._db.run("DELETE FROM awaiting WHERE id IN ?", list(served))

    def add_next_vectors(self, vectors: Mapping[bytes, Vectors]) -> None:
        self._add_vectors("next_vectors", vectors)

    def spaces(self) -> tuple[Space | None, Space | None]:
        """The one in use, and the next."""
        return space_in(self.fact("space")), space_in(self.fact("next_space"))

    def set_spaces(self, current: Space | None, coming: Space | None) -> None:
        """Drops what has been embedded for the next space."""
        spaces = {"space": current, "next_space": coming}
        with self._db.transaction():
            self._db.run("DELETE FROM next_vectors")
            self.note(**{name: json.dumps(one) if one else "" for name, one in spaces.items()})

    def enter_next_space(self) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM vectors")
            self._db.run("INSERT INTO vectors SELECT * FROM next_vectors")
            self._db.run("DELETE FROM awaiting")
            self._db.run(
                f"INSERT INTO awaiting SELECT id FROM passages WHERE {_lacking('vectors')}"
            )
            self.note(store="", snapshot="")
            self.set_spaces(self.spaces()[1], None)

    def drop_spare_vectors(self) -> None:
        """Some are kept for a while, because a file that has gone often comes back."""
        if self._count("vectors") > 1.1 * self._count("passages") + SPARE_VECTORS:
            self._db.run(f"DELETE FROM vectors WHERE {_lacking('passages', 'vectors')}")

    def failures(self) -> dict[str, tuple[str, str]]:
        rows = self._db.run("SELECT source, attempt, reason FROM failures")
        return {source: (attempt, reason) for source, attempt, reason in rows}

    def set_failure(self, source: str, failure: tuple[str, str] | None) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM failures WHERE source = ?", source)
            if failure:
                self._db.run("INSERT INTO failures VALUES (?, ?, ?)", source, *failure)

    def documents_by_collection(self) -> dict[str, int]:
        query = (
            "SELECT collection, count(*) FROM versions WHERE live AND collection != '' GROUP BY 1"
        )
        return dict(self._db.run(query))

    def passage_count(self) -> int:
        return self._count("passages")

    def _add_vectors(self, table: str, vectors: Mapping[bytes, Vectors]) -> None:
        # In order, so that two replicas cannot each wait for a key of the other's.
        rows = [(key, vectors[key].astype("<f2").tobytes()) for key in sorted(vectors)]
        self._db.run_for_each(f"INSERT INTO {table} VALUES (?, ?) ON CONFLICT DO NOTHING", rows)

    def _count(self, table: str) -> int:
        return self._column(f"SELECT count(*) FROM {table}")[0]

    def _column(self, query: str, *parameters: object) -> list[int]:
        return [value for (value,) in self._db.run(query, *parameters)]


def space_in(fact: str) -> Space | None:
    return Space(*json.loads(fact)) if fact else None


def _insert(table: str, *columns: str) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _lacking(table: str, outer: str = "passages") -> str:
    """Not `NOT IN`, which in PostgreSQL takes quadratic time on large tables."""
    return f"NOT EXISTS (SELECT 1 FROM {table} WHERE {table}.key = {outer}.key)"


def _vector(packed: bytes | None) -> Vectors | None:
    return np.frombuffer(packed, "<f2").astype(np.float32) if packed else None
