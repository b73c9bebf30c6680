"""Keeps a large embedded store small and fast, and quick to get back after a crash.

A snapshot is a compacted store that is never written to, and the journal lists the passages that
have changed since. So a copy of the snapshot, with those passages put in again, is the store.
Once the journal is long, a worker makes the next snapshot, and a copy of that is searched.
Everything here blocks.
"""

import contextlib
import shutil
import uuid
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from knowledge.index.embedded import SEGMENT, EmbeddedStore
from knowledge.index.filling import batches, point_of
from knowledge.index.ledger import LARGEST, SPAN, Ledger
from knowledge.index.ledger_file import LedgerFile
from knowledge.index.shard_files import copy_shard

LONG_JOURNAL = 30_000
"""Passages."""
LONGEST_JOURNAL = 3 * LONG_JOURNAL
"""Indexing then waits for the worker. This bounds the memory, and the work after a crash."""
STEP = 500
STORE = "qdrant"

_NOTE = "BEGIN INSERT OR REPLACE INTO journal (passage)"
# Triggers miss no way of changing the ledger, and commit with the change.
_JOURNAL = (
    "TABLE IF NOT EXISTS journal (mark INTEGER PRIMARY KEY AUTOINCREMENT, passage INTEGER UNIQUE)",
    f"TEMP TRIGGER added AFTER INSERT ON passages {_NOTE} VALUES (new.id); END",
    f"TEMP TRIGGER removed AFTER DELETE ON passages {_NOTE} VALUES (old.id); END",
    f"TEMP TRIGGER embedded AFTER DELETE ON awaiting {_NOTE} VALUES (old.id); END",
    "TEMP TRIGGER moved AFTER UPDATE OF collection, readers ON versions "
    f"WHEN (old.collection, old.readers) != (new.collection, new.readers) {_NOTE} "
    f"SELECT id FROM passages WHERE id >= new.id * {SPAN} AND id < (new.id + 1) * {SPAN}; END",
)


@dataclass(frozen=True)
class Compaction:
    ledger: Path
    dimensions: int
    last_snapshot: Path | None
    snapshot: Path
    store: Path

    def run(self) -> int:
        """Holds the GIL for minutes, so only in a worker. Gives the mark that it has reached."""
        with closing(LedgerFile(self.ledger, read_only=True)) as db:
            ledger, store = Ledger(db), _copy_of(self.last_snapshot, self.snapshot)
            mark, ids = _changes(db, 0)
            if not store.intact():
                store.reset(self.dimensions)
                ids = ledger.passage_ids()
            for part in batches(sorted(ids), SEGMENT):
                _put_again(ledger, store, part)
                store.optimize()
        store.close()
        copy_shard(self.snapshot, self.store)
        return mark


class Snapshots:
    def __init__(self, db: LedgerFile, file: Path) -> None:
        self._db, self._ledger, self._file = db, Ledger(db), file
        for part in _JOURNAL:
            db.run(f"CREATE {part}")

    @property
    def store_folder(self) -> Path:
        """Edge cannot follow a folder that is renamed, so each store has a name of its own."""
        return self._file.with_name(self._ledger.fact("store_folder") or STORE)

    def restore(self) -> EmbeddedStore:
        """In the place of a store that is closed. It is not intact without a sound snapshot."""
        store = _copy_of(self._snapshot, self.store_folder)
        if store.intact():
            _put_again(self._ledger, store, sorted(_changes(self._db, 0)[1]))
        return store

    def changed(self) -> int:
        return int(self._db.run("SELECT count(*) FROM journal")[0][0])

    def due(self, dimensions: int) -> Compaction | None:
        never_compacted = 0 if self._snapshot else self._ledger.passage_count()
        if max(self.changed(), never_compacted) < LONG_JOURNAL:
            return None
        store = self._file.with_name(f"{STORE}-{uuid.uuid4().hex[:12]}")
        snapshot = store.with_suffix(".snapshot")
        return Compaction(self._file, dimensions, self._snapshot, snapshot, store)

    def catch_up(self, store: EmbeddedStore, mark: int) -> int | None:
        """One short step. Gives the mark to go on from, unless it has caught up."""
        mark, ids = _changes(self._db, mark, STEP)
        _put_again(self._ledger, store, ids)
        return mark if len(ids) == STEP else None

    def adopt(self, made: Compaction, mark: int) -> None:
        """If a power cut undoes any change that the snapshot has, it undoes this later one too."""
        with self._db.transaction():
            self._db.run("DELETE FROM journal WHERE mark <= ?", mark)
            self._ledger.note(snapshot=made.snapshot.name, store_folder=made.store.name)

    def leftovers(self) -> set[Path]:
        return set(self._file.parent.glob(f"{STORE}*")) - {self.store_folder, self._snapshot}

    @property
    def _snapshot(self) -> Path | None:
        name = self._ledger.fact("snapshot")
        return self._file.with_name(name) if name else None


def delete(folders: set[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _changes(db: LedgerFile, after: int, limit: int = LARGEST) -> tuple[int, list[int]]:
    rows = db.run("SELECT * FROM journal WHERE mark > ? ORDER BY mark LIMIT ?", after, limit)
    return rows[-1][0] if rows else after, [passage for _, passage in rows]


def _copy_of(snapshot: Path | None, folder: Path) -> EmbeddedStore:
    delete({folder})
    if snapshot:
        with contextlib.suppress(OSError):  # Then its checksum is wrong.
            copy_shard(snapshot, folder)
    return EmbeddedStore(folder)


def _put_again(ledger: Ledger, store: EmbeddedStore, ids: Sequence[int]) -> None:
    for some in batches(ids):
        store.remove(some)
        store.add(list(map(point_of, ledger.passages(some))))
