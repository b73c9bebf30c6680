"""Writes added files out of the records, under names that are safe on any disk."""

import asyncio
import os
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bot.chat.cards import one_line
from bot.chat.events import Posted
from bot.desk.services import Services
from bot.features.learning.written_folder import Written, write_whole, writing
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.audit import Action, AuditEntry
from bot.store.database import insert_new, set_values
from bot.store.uploads import PART_BYTES, Upload, UploadPart, drop_upload, withdrawn
from config.language import Language


@dataclass(frozen=True)
class ConfirmedCard:
    """The card on which files were confirmed."""

    posted: Posted
    language: Language


@dataclass(frozen=True)
class UploadsChanged:
    batch: str = ""
    """What was added, if anything."""
    card: ConfirmedCard | None = None


INDEX_UPLOADS = JobKind("index uploads", UploadsChanged)

SUBFOLDER = "added"
LONGEST_STEM = 180
"""Bytes. File systems take 255 for a name."""


def safe_name(name: str) -> str:
    """No folders, nothing invisible, and no start that would make the index pass it over."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    visible = "".join(c for c in one_line(last) if c.isprintable())
    plain = PurePosixPath(re.sub(r'[<>:"|?*]', "_", visible).rstrip(". "))
    stem = plain.stem.lstrip(".~$ ").encode()[:LONGEST_STEM].decode(errors="ignore")
    return f"{stem or 'file'}{plain.suffix[:16]}"


def same_name(first: str, second: str) -> bool:
    """Some disks ignore letter case."""
    return first.casefold() == second.casefold()


def source_of(services: Services, upload: Upload) -> str:
    """As the index names it."""
    return os.path.relpath(
        services.workspace.saved_answers() / _path(upload), services.workspace.root
    )


def entry_on(
    services: Services, action: Action, person: Person | None, upload: Upload, gone: Upload | None
) -> AuditEntry:
    """Its `request` names the file that has gone, which is how `withdrawn` knows."""
    entry = services.audit_entry(action, person, subject=upload.collection)
    entry.documents, entry.request = (source_of(services, upload),), gone.id if gone else ""
    return entry


async def mirror_uploads(services: Services) -> bool:
    """Returns whether a file was written or removed. Only files that we wrote are removed."""
    folder = services.workspace.saved_answers()
    if not await _added(services) and not await asyncio.to_thread(folder.is_dir):
        return False
    async with writing(folder, "uploads") as written:
        async with writing(folder, "removed-uploads") as removed:
            await _allow_for_a_restore(services, folder, written, removed)
        wanted = await _added(services)
        gone = written.keys() - wanted.keys()
        for path in gone:
            await asyncio.to_thread((folder / path).unlink, missing_ok=True)
            del written[path]
        changed = bool(gone)
        intact = await asyncio.to_thread(_intact, folder, wanted)
        due = {p: u for p, u in wanted.items() if written.get(p) != u.id or p not in intact}
        for path, upload in due.items():
            # Less than its size means that it was removed or replaced this instant.
            if len(content := await content_of(services, upload)) == upload.size:
                await asyncio.to_thread(write_whole, folder / path, content)
                written[path], changed = upload.id, True
    return changed


async def _allow_for_a_restore(
    services: Services, folder: Path, written: Written, removed: Written
) -> None:
    """Older records must neither bring back a file that was removed, nor lose one added since.

    A restore may lose the later audit rows, so `removed` keeps the ids beside the files too.
    """
    async with services.database.begin() as db:
        known = {upload.id: upload for upload in await Upload.having(db, added=True)}
        audited = await withdrawn(db, [*known, *written.values()])
        removed |= dict.fromkeys(audited, True)
        gone = set(removed)
        for id in gone.intersection(known):
            await drop_upload(db, id)
            if id not in audited:  # Or another replica would take its own copy in again.
                db.add(entry_on(services, "removed", None, known[id], gone=known[id]))
    taken = {_path(upload) for upload in known.values() if upload.id not in gone}
    for path, id in written.items():
        if path not in taken and id not in gone:
            with suppress(FileNotFoundError):
                await _take_in(services, id, folder, path)


async def _take_in(services: Services, id: str, folder: Path, path: str) -> None:
    content = await asyncio.to_thread((folder / path).read_bytes)
    collection, _, name = path.rpartition(f"/{SUBFOLDER}/")
    facts = {"collection": collection, "name": name, "size": len(content), "at": services.now()}
    async with services.database.begin() as db:
        await insert_new(db, Upload, id=id, batch=id, author="", author_name="–", **facts)
    await keep_content(services, id, content)
    async with services.database.begin() as db:
        await set_values(db, Upload, id, added=True)


async def keep_content(services: Services, id: str, content: bytes) -> None:
    for number, start in enumerate(range(0, len(content), PART_BYTES)):
        async with services.database.begin() as db:
            if await db.get(Upload, id):  # Unless it has been erased meanwhile.
                part = content[start : start + PART_BYTES]
                await insert_new(db, UploadPart, upload=id, number=number, content=part)


async def content_of(services: Services, upload: Upload) -> bytes:
    parts: list[bytes] = []
    while part := await services.database.get(UploadPart, (upload.id, len(parts))):
        parts.append(part.content)
    return b"".join(parts)


async def _added(services: Services) -> dict[str, Upload]:
    return {_path(u): u for u in await services.database.read(Upload.having, added=True)}


def _intact(folder: Path, uploads: dict[str, Upload]) -> set[str]:
    files = {path: folder / path for path in uploads}
    return {
        p for p, file in files.items() if file.exists() and file.stat().st_size == uploads[p].size
    }


def _path(upload: Upload) -> str:
    return f"{upload.collection}/{SUBFOLDER}/{upload.name}"
