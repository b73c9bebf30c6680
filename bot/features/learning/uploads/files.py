"""Writes added files out of the records, under names that are safe on any disk."""

import asyncio
import os
import re
import unicodedata
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from bot.chat.events import Posted
from bot.desk.services import Services
from bot.features.learning.written_folder import folder_of, write_whole, writing
from bot.jobs.inbox import JobKind
from bot.store.uploads import Upload, UploadPart, uploads_with
from config.language import Language


@dataclass(frozen=True)
class Confirmation:
    """The card on which files were confirmed."""

    posted: Posted
    language: Language


@dataclass(frozen=True)
class UploadsChanged:
    batch: str = ""
    """What was added, if anything."""
    card: Confirmation | None = None


INDEX_UPLOADS = JobKind("index uploads", UploadsChanged)

SUBFOLDER = "added"
LONGEST_STEM = 180
"""Bytes. File systems take 255 for a name."""


def safe_name(name: str) -> str:
    """No folders, nothing invisible, and no start that would make the index pass it over."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    visible = "".join(c for c in " ".join(last.split()) if c.isprintable())
    plain = PurePosixPath(re.sub(r'[<>:"|?*]', "_", visible).rstrip(". "))
    stem = plain.stem.lstrip(".~$ ").encode()[:LONGEST_STEM].decode(errors="ignore")
    return f"{stem or 'file'}{plain.suffix[:16]}"


def same_name(first: str, second: str) -> bool:
    """Some disks ignore letter case."""
    return first.casefold() == second.casefold()


def source_of(services: Services, upload: Upload) -> str:
    """As the index names it."""
    return os.path.relpath(folder_of(services) / _path(upload), services.workspace.root)


async def mirror_uploads(services: Services) -> bool:
    """Returns whether a file was written or removed. Only files that we wrote are removed."""
    folder = folder_of(services)
    if not await _added(services) and not await asyncio.to_thread(folder.is_dir):
        return False
    async with writing(folder, "uploads") as written:
        wanted = await _added(services)
        gone = written.keys() - wanted.keys()
        for path in gone:
            await asyncio.to_thread((folder / path).unlink, missing_ok=True)
            del written[path]
        intact = await asyncio.to_thread(_intact, folder, wanted)
        due = {p: u for p, u in wanted.items() if written.get(p) != u.id or p not in intact}
        for path, upload in due.items():
            # Less than its size means that it was removed or replaced this instant.
            if len(content := await content_of(services, upload)) == upload.size:
                await asyncio.to_thread(write_whole, folder / path, content)
                written[path] = upload.id
    return bool(gone or due)


async def content_of(services: Services, upload: Upload) -> bytes:
    parts = []
    for number in count():
        async with services.database() as db:
            if (part := await db.get(UploadPart, (upload.id, number))) is None:
                break
        parts.append(part.content)
    return b"".join(parts)


async def _added(services: Services) -> dict[str, Upload]:
    async with services.database() as db:
        return {_path(upload): upload for upload in await uploads_with(db, added=True)}


def _intact(folder: Path, uploads: dict[str, Upload]) -> set[str]:
    files = {path: folder / path for path in uploads}
    return {
        p for p, file in files.items() if file.exists() and file.stat().st_size == uploads[p].size
    }


def _path(upload: Upload) -> str:
    return f"{upload.collection}/{SUBFOLDER}/{upload.name}"
