"""`askdesk backup` and `askdesk restore`."""

import asyncio
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from bot.cli.terminal import print_text
from bot.store import backups, restoring
from bot.store.audit import AuditEntry
from bot.store.audit_salvage import carry_over
from bot.store.confirmations import Confirmation, expire_confirmations
from bot.store.console_keys import ConsoleKey
from bot.store.curation import doubt_experts, keep_later_exclusions
from bot.store.database import Session, delete_rows, open_database, unusable
from bot.store.jobs import unfinished_jobs
from bot.store.outages import DatabaseError
from bot.store.requests import Request, suspend_grants
from bot.store.storage import Storage
from config.errors import SetupError
from config.workspace import Workspace


def backup(workspace: Workspace, file: str) -> None:
    storage = Storage.of(workspace)
    archive = workspace.path(file)
    if file.endswith("/") or archive.is_dir() or not archive.suffix:
        archive /= f"askdesk-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip"
    if archive.exists():
        raise SetupError(f"{archive} exists already. Name a new file, or a folder.")
    archive.parent.mkdir(parents=True, exist_ok=True)
    with _explained(storage):
        warnings = backups.back_up(storage, workspace.saved_answers(), archive)
    for warning in warnings:
        print(warning, file=sys.stderr)
    print_text(str(archive))


def restore(workspace: Workspace, file: Path) -> None:
    storage, archive = Storage.of(workspace), workspace.path(str(file))
    notes: list[str] = []

    def amend(records: Storage) -> None:
        notes.extend(asyncio.run(_amend(records, storage, archive)))

    with storage.exclusive(), _explained(storage):
        restored = restoring.restore(storage, workspace.saved_answers(), archive, amend)
    if restored.aside:
        notes.insert(0, f"The records that were here are now in {restored.aside}.")
    notes += [f"Brought back the saved answer {file}" for file in restored.answers_written]
    notes += [f"Kept {file}, which differs from the backup's" for file in restored.answers_kept]
    print_text("\n".join(["Restored.", *notes]))


@contextmanager
def _explained(storage: Storage) -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise unusable(storage, error) from None
    except sqlite3.Error as error:
        raise SetupError(f"The records cannot be copied ({error}). Check the disks.") from None


async def _amend(restored: Storage, replaced: Storage, archive: Path) -> list[str]:
    """Allow for what may have happened since the backup. Returns what the operator must know."""
    async with open_database(restored) as database:
        trail, whole = await asyncio.to_thread(_keep_later_audit, restored, replaced)
        async with database.begin() as db:
            detail = f"From {archive.name}. {trail}"
            db.add(AuditEntry(at=datetime.now(UTC), action="restored", detail=detail))
            await _doubt_unfinished_work(db)
            await delete_rows(db, ConsoleKey)  # Any may have been spent or ended by now.
            grants = await suspend_grants(db, datetime.now(UTC))  # Any may be revoked by now.
            experts = await doubt_experts(db, datetime.now(UTC), trail_is_whole=whole)
            await keep_later_exclusions(db)
    return [
        trail,
        *[f"Grants that wait for an approver's confirmation: {grants:,}."] * bool(grants),
        *[f"Experts who wait for an admin's confirmation in the console: {experts:,}."]
        * bool(experts),
    ]


def _keep_later_audit(restored: Storage, replaced: Storage) -> tuple[str, bool]:
    """What to say of it, and whether the trail now tells all that has happened since the backup."""
    if restored.postgres:
        said = "Audit rows that are newer than the backup remain in the database that it came from."
        return said, False
    salvage = carry_over(replaced.desk_file, restored.desk_file)
    lost = "" if salvage.complete else " Others may be lost: the trail here was damaged or missing."
    said = f"Audit rows newer than the backup that were kept: {salvage.kept:,}.{lost}"
    return said, salvage.continues


async def _doubt_unfinished_work(db: Session) -> None:
    """The bot may have gone on after the backup, so an allowed tool may have run already."""
    await expire_confirmations(db)
    for job in await unfinished_jobs(db):
        job.attempts += 1
        request = await db.get(Request, job.request) if job.request and job.fork else None
        if request and request.collection is None:
            job.side_effect = request.tool
        for confirmed in await Confirmation.having(db, fork=job.fork) if job.fork else ():
            job.side_effect = confirmed.tool
