"""One archive that holds a consistent copy of the records, taken while the bot runs."""

import json
import os
import shutil
import sqlite3
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO

from sqlalchemy import NullPool, create_engine, inspect, make_url, text

from bot.store.integrity import EVERYTHING, insist_on_sound
from bot.store.scratch import scratch_folder
from bot.store.storage import Storage
from config.errors import SetupError

MANIFEST, DUMP, SAVED_ANSWERS = "manifest.json", "postgres.dump", "saved-answers"


@dataclass(frozen=True)
class Manifest:
    engine: str
    revision: str


def back_up(storage: Storage, saved_answers: Path, archive: Path) -> list[str]:
    """Returns warnings. The plain copies never have a name, so a kill cannot leave them behind."""
    warnings = insist_on_sound(storage, EVERYTHING)
    manifest = Manifest(engine_of(storage), _revision(storage))
    copy = _dump_postgres if storage.postgres else _copy_sqlite
    with scratch_folder(archive.parent, ".backup-") as scratch:
        with (packed := scratch / "archive").open("wb") as file:
            packed.chmod(0o600)
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
                zipped.writestr(MANIFEST, json.dumps(asdict(manifest)))
                for name, content in copy(storage, scratch):
                    content.seek(0)
                    with zipped.open(name, "w", force_zip64=True) as member:
                        shutil.copyfileobj(content, member)
                _add_saved_answers(zipped, saved_answers)
            file.flush()
            os.fsync(file.fileno())
        packed.replace(archive)
    return warnings


def engine_of(storage: Storage) -> str:
    return "PostgreSQL" if storage.postgres else "SQLite"


def run_postgres_tool(
    storage: Storage,
    tool: str,
    *options: str,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
) -> None:
    assert storage.postgres
    if not shutil.which(tool):
        raise SetupError(f"{tool} is needed. Install PostgreSQL's client programs.")
    url = make_url(storage.postgres)
    # Anyone on this machine can read a command line, so the password is kept off it.
    password = {"PGPASSWORD": url.password} if url.password else {}
    named = url._replace(password=None).render_as_string()
    done = subprocess.run(
        [tool, "--no-password", f"--dbname={named}", *options],
        env=os.environ | password,
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        raise SetupError(done.stderr.partition("\n")[0] or f"{tool} failed.")


def _revision(storage: Storage) -> str:
    if storage.postgres or storage.desk_file.exists():
        engine = create_engine(storage.url(storage.desk_file), poolclass=NullPool)
        with engine.connect() as connection:
            if inspect(connection).has_table("alembic_version"):
                return str(connection.scalar(text("SELECT version_num FROM alembic_version")))
    raise SetupError("There is nothing to back up: Askdesk has not run here yet.")


def _dump_postgres(storage: Storage, scratch: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with TemporaryFile(dir=scratch) as dump:
        # The queue is made again from the inbox, and the index from the documents.
        options = ("--format=custom", "--exclude-schema=dbos", "--exclude-schema=askdesk_index")
        run_postgres_tool(storage, "pg_dump", *options, stdout=dump)
        yield DUMP, dump


def _copy_sqlite(storage: Storage, scratch: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with ExitStack() as stack:

        def connect(file: Path | str) -> sqlite3.Connection:
            return stack.enter_context(closing(sqlite3.connect(file, 30, isolation_level=None)))

        # While no turn can end, every checkpoint that a conversation names is still there.
        sources = {file.name: connect(file) for file in storage.backed_up if file.exists()}
        (pause := connect(storage.desk_file)).execute("BEGIN IMMEDIATE")
        for source in sources.values():
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master").fetchall()  # Fixes its snapshot.
        pause.execute("ROLLBACK")
        copies: dict[str, IO[bytes]] = {}
        for name, source in sources.items():
            copies[name] = stack.enter_context(NamedTemporaryFile(dir=scratch, delete=False))
            (target := connect(copies[name].name)).execute("PRAGMA journal_mode = OFF")
            Path(copies[name].name).unlink()
            source.backup(target)
            source.close()
        yield from copies.items()


def _add_saved_answers(zipped: zipfile.ZipFile, folder: Path) -> None:
    for file in sorted(folder.glob("*/[!.]*.md")):
        if not file.is_symlink():
            with suppress(FileNotFoundError):  # retracted this instant
                zipped.writestr(f"{SAVED_ANSWERS}/{file.relative_to(folder)}", file.read_bytes())
