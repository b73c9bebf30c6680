"""The ledger's tables in a SQLite file, for an index that one process owns."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from config.errors import SetupError
from config.workspace import Workspace

FORMAT = 4
OLDEST_FORMAT = 2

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
_TO_FORMAT_4 = """
BEGIN;
ALTER TABLE versions ADD readers DEFAULT '';
CREATE TABLE readers (key TEXT PRIMARY KEY, levels);
CREATE TABLE permissions (source TEXT PRIMARY KEY, readers, confirmed_at, stamp);
CREATE INDEX permissions_by_age ON permissions (confirmed_at);
DELETE FROM facts WHERE name = 'store';
PRAGMA user_version = 4;
COMMIT;
"""


def ledger_path(workspace: Workspace) -> Path:
    return workspace.state / "index" / "ledger.db"


class LedgerFile:
    def __init__(self, file: Path, *, read_only: bool = False) -> None:
        address = f"{file.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}"
        self._db = sqlite3.connect(address, isolation_level=None, uri=True)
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
                self._db, found = sqlite3.connect(file, isolation_level=None), 0
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                + ("" if found else _SCHEMA)
                + (_TO_FORMAT_3 if found < 3 else "")
                + (_TO_FORMAT_4 if found < 4 else "")
            )
        except BaseException:
            self._db.close()
            raise

    def run(self, query: str, *parameters: object) -> list[Any]:
        values = [json.dumps(p) if isinstance(p, list) else p for p in parameters]
        return self._db.execute(_in_dialect(query), values).fetchall()

    def run_for_each(self, query: str, rows: Sequence[Sequence[object]]) -> None:
        with self.transaction():
            self._db.executemany(query, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        with self._db:
            self._db.execute("BEGIN")
            yield

    def close(self) -> None:
        self._db.close()


@cache
def _in_dialect(query: str) -> str:
    return query.replace("IN ?", "IN (SELECT value FROM json_each(?))")
