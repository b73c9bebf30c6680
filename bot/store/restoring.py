"""Brings a backup back. The records that are here stay until the new ones are checked and ready."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from glob import escape
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile

from sqlalchemy import NullPool, create_engine, inspect

from bot.store.backups import DUMP, MANIFEST, SAVED_ANSWERS, Manifest, engine_of, run_postgres_tool
from bot.store.integrity import EVERYTHING, damaged_files
from bot.store.migrating import revisions
from bot.store.scratch import scratch_folder
from bot.store.storage import READY, UNPACKED, Storage
from config.errors import SetupError
from knowledge.damage import damage_in

ASIDE = "before-restore-"


@dataclass
class Restored:
    """What a restore has done."""

    aside: Path | None = None
    """Where any records that were here have been moved to."""
    answers_written: list[Path] = field(default_factory=list)
    answers_kept: list[Path] = field(default_factory=list)
    """Saved answers that were here already, and differ from the backup's."""


def restore(
    storage: Storage, saved_answers: Path, archive: Path, amend: Callable[[Storage], None]
) -> Restored:
    """`amend` is given the restored records before a server can start on them."""
    restored = Restored()
    with _opened(storage, archive) as zipped, scratch_folder(storage.folder, UNPACKED) as scratch:
        ready = scratch.with_name(scratch.name.replace(UNPACKED, READY))
        if not storage.postgres:
            for earlier in storage.unfinished_restores:
                _put_in_place(storage, earlier)
            _unpack_sqlite(storage, zipped, Storage(scratch))
            amend(Storage(scratch))
        elif DUMP in zipped.namelist():
            _load_postgres(storage, zipped, ready)
            amend(storage)
        else:
            _insist_on_empty(storage)
            _unpack_sqlite(storage, zipped, Storage(scratch))
            amend(Storage(scratch))
            restored.aside = _move_to_postgres(Storage(scratch), storage, ready)
        _restore_answers(zipped, saved_answers, restored)
        if storage.postgres:
            for mark in storage.unfinished_restores:
                shutil.rmtree(mark)
        else:
            restored.aside = _put_in_place(storage, scratch.rename(ready))
    return restored


@contextmanager
def _opened(storage: Storage, archive: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(archive) as zipped:
            written = json.loads(zipped.read(MANIFEST))
            manifest = Manifest(written["engine"], written["revision"])
            if manifest.revision not in revisions():
                raise SetupError(f"{archive} was made by a newer Askdesk. Install that version.")
            from_sqlite = manifest.engine == engine_of(Storage(storage.folder))
            if not (from_sqlite or storage.postgres):
                raise SetupError(
                    f"{archive} is a backup of {manifest.engine}, which SQLite cannot take. "
                    "Set `database` to an empty PostgreSQL database."
                )
            zipped.getinfo(storage.desk_file.name if from_sqlite else DUMP)
            if zipped.testzip():
                raise zipfile.BadZipFile
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        raise SetupError(f"{archive} is damaged, or is not a backup of Askdesk.") from None
    with zipfile.ZipFile(archive) as zipped:
        yield zipped


def _unpack_sqlite(storage: Storage, zipped: zipfile.ZipFile, unpacked: Storage) -> None:
    wanted = {file.name for file in storage.backed_up}
    if not damage_in(storage.restricted_file):  # It knows all that the backup's does, and more.
        wanted.remove(storage.restricted_file.name)
    zipped.extractall(unpacked.folder, wanted.intersection(zipped.namelist()))
    if damaged := damaged_files(unpacked, EVERYTHING):
        raise SetupError(
            f"{' and '.join(file.name for file in damaged)} in {zipped.filename} is damaged. "
            "Nothing was changed. Restore an older backup."
        )


def _put_in_place(storage: Storage, ready: Path) -> Path | None:
    """Can be run again if it is cut short: a file leaves `ready` only to take its place."""
    aside = ready.with_name(ready.name.replace(READY, ASIDE))
    aside.mkdir(mode=0o700, exist_ok=True)

    def move_aside(file: Path) -> None:
        for part in storage.folder.glob(f"{file.name}*"):
            part.rename(aside / part.name)

    if (ready / storage.desk_file.name).exists():  # It goes first, so nothing here is new yet.
        for file in (storage.queue_file, storage.checkpoints_file, storage.desk_file):
            move_aside(file)
        if damage_in(storage.restricted_file):
            move_aside(storage.restricted_file)
    for file in storage.backed_up:
        if (ready / file.name).exists():
            (ready / file.name).rename(file)
    storage.queue_file.touch()  # While it is there, the loss of the others shows.
    shutil.rmtree(ready)
    if any(aside.iterdir()):
        return aside
    aside.rmdir()
    return None


def _insist_on_empty(storage: Storage) -> None:
    if inspect(create_engine(storage.url(storage.desk_file), poolclass=NullPool)).get_table_names():
        raise SetupError("database: it has tables already. Restore into a new, empty database.")


def _move_to_postgres(unpacked: Storage, storage: Storage, mark: Path) -> Path | None:
    """Returns where the SQLite files that were here have been put."""
    from bot.store.moving_to_postgres import move_records  # which imports PostgreSQL's driver

    if not damage_in(storage.restricted_file):
        shutil.copy(storage.restricted_file, unpacked.restricted_file)
    mark.mkdir()
    move_records(unpacked, storage)
    files = (*storage.backed_up, storage.queue_file)
    if not (here := [part for file in files for part in storage.folder.glob(f"{file.name}*")]):
        return None
    (aside := mark.with_name(mark.name.replace(READY, ASIDE))).mkdir(mode=0o700)
    for part in here:
        part.rename(aside / part.name)
    return aside


def _load_postgres(storage: Storage, zipped: zipfile.ZipFile, mark: Path) -> None:
    _insist_on_empty(storage)
    with TemporaryFile(dir=storage.folder) as dump, zipped.open(DUMP) as member:
        shutil.copyfileobj(member, dump)
        dump.seek(0)
        mark.mkdir()
        try:
            options = ("--single-transaction", "--no-owner", "--no-privileges")
            run_postgres_tool(storage, "pg_restore", *options, stdin=dump)
        except SetupError:
            mark.rmdir()
            raise


def _restore_answers(zipped: zipfile.ZipFile, folder: Path, restored: Restored) -> None:
    """One that is here stays as it is, even in another collection: it may be newer."""
    for name in zipped.namelist():
        match PurePosixPath(name).parts:
            case (top, collection, answer) if top == SAVED_ANSWERS and collection != "..":
                file, content = folder / collection / answer, zipped.read(name)
            case _:
                continue
        here = set(folder.glob(f"*/{escape(answer)}")).difference(restored.answers_written)
        if not here:
            file.parent.mkdir(parents=True, exist_ok=True)
            (unfinished := file.with_name(f".{answer}")).write_bytes(content)
            restored.answers_written.append(unfinished.replace(file))
        elif file not in here or file.read_bytes() != content:
            restored.answers_kept.append(file if file in here else min(here))
