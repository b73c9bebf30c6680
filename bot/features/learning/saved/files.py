"""Keeps each saved answer's row and its Markdown file alike, whichever of them is changed."""

import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.chat.cards import one_line
from bot.desk.services import Services
from bot.features.learning.written_folder import Written, write_whole, writing
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.audit import Action
from bot.store.database import Session
from bot.store.jobs import digest
from bot.store.learning import SavedAnswer
from config.decoding import text_of
from config.language import language_of
from config.texts import learning

PUBLISH = JobKind("publish answer", str)
LANE = "saved answers"

_BYLINE = re.compile(
    "|".join(
        re.escape(line).replace("NAME", ".+").replace("DATE", r"[\d-]+") + r"\s*\Z"
        for line in vars(learning.BYLINE.filled(name="NAME", date="DATE")).values()
    )
)
_HEADING = re.compile(r"\A\s*# +(.*)")


@dataclass(frozen=True)
class AnswerFile:
    path: Path
    markdown: str

    @property
    def digest(self) -> str:
        return digest(f"{self.path.parent.name}/{self.markdown}")


async def publish(
    services: Services, db: Session, saved: SavedAnswer, by: Person | None, detail: str = ""
) -> None:
    """Audits that it was saved or retracted, and has the index follow."""
    action: Action = "saved" if saved.state == "saved" else "retracted"
    entry = services.audit_entry(action, by, subject=saved.collection, detail=detail)
    entry.documents = (_source_of(services, saved),)
    db.add(entry)
    await services.inbox.add(db, PUBLISH, saved.id, lane=LANE)


def file_of(services: Services, saved: SavedAnswer) -> Path:
    return services.workspace.saved_answers(saved.collection) / f"{saved.id}.md"


def _source_of(services: Services, saved: SavedAnswer) -> str:
    return os.path.relpath(file_of(services, saved), services.workspace.root)


async def follow_saved_answers(services: Services) -> None:
    """Take in any edit by hand. A folder that cannot be used is reported by the next save."""
    with suppress(OSError):
        await mirror_saved_answers(services, write=False)


async def mirror_saved_answers(services: Services, *, write: bool = True) -> bool:
    """Returns whether a file was written or removed."""
    folder, zone = services.workspace.saved_answers(), services.settings.timezone
    if not await asyncio.to_thread(folder.is_dir):
        answers = await services.database.read(SavedAnswer.having, state="saved")
        if not answers:
            return False
    async with writing(folder, "answers") as written:
        files, folders = await asyncio.to_thread(_read, folder)
        async with services.database.begin() as db:
            answers = await SavedAnswer.having(db)
            for saved in answers:
                if _take_in(saved, files.get(saved.id), folders, written):
                    await publish(services, db, saved, None, "In its file.")
        return write and await asyncio.to_thread(_write_out, folder, answers, files, written, zone)


def _read(folder: Path) -> tuple[dict[str, AnswerFile], set[str]]:
    """The files by id, and the collections that have a folder."""
    files = {}
    for path in sorted(folder.glob("*/[!.]*.md")):
        if path.is_file() and not path.is_symlink():
            with suppress(FileNotFoundError):
                files[path.stem] = AnswerFile(path, text_of(path.read_bytes()) or "")
    return files, {path.name for path in folder.iterdir()}


def _take_in(
    saved: SavedAnswer, file: AnswerFile | None, folders: set[str], written: Written
) -> bool:
    """Change the row if its file was edited, moved or deleted, or outlived a restore."""
    revision, known = written.get(saved.id, (saved.revision if saved.file_leads else 0, ""))
    saved.file_leads = False
    if revision < saved.revision or (file and (revision, known) == (saved.revision, file.digest)):
        return False
    if file is None:
        # Without its whole folder, as on a new disk, it is written again.
        if saved.state != "saved" or saved.collection not in folders:
            return False
        saved.state, saved.revision = "retracted", revision + 1
        written[saved.id] = [saved.revision, ""]  # If the file is put back, so is the answer.
        return True
    heading = _HEADING.match(markdown := file.markdown.replace("\r\n", "\n"))
    question = heading[1].strip() if heading else saved.question
    text = _BYLINE.sub("", markdown[heading.end() if heading else 0 :]).strip()
    found = "saved", file.path.parent.name, question, text
    changed = found != (saved.state, saved.collection, one_line(saved.question), saved.text)
    saved.revision = revision + changed
    if changed:
        saved.state = "saved"
        _, saved.collection, saved.question, saved.text = found
    written[saved.id] = [saved.revision, file.digest]
    return changed


def _write_out(
    folder: Path,
    answers: Sequence[SavedAnswer],
    files: dict[str, AnswerFile],
    written: Written,
    zone: ZoneInfo,
) -> bool:
    changed = False
    for saved in answers:
        old, wanted = files.get(saved.id), saved.state == "saved"
        if old and wanted and written.get(saved.id, [0])[0] == saved.revision:
            continue
        if not (old or wanted):
            continue
        new = AnswerFile(folder / saved.collection / f"{saved.id}.md", _markdown(saved, zone))
        if old and not (wanted and old.path == new.path):
            old.path.unlink(missing_ok=True)
            written[saved.id] = [0 if wanted else saved.revision, ""]
        if wanted:
            write_whole(new.path, new.markdown.encode(errors="replace"))
            written[saved.id] = [saved.revision, new.digest]
        changed = True
    return changed


def _markdown(saved: SavedAnswer, zone: ZoneInfo) -> str:
    date = saved.written_at.astimezone(zone).date()
    byline = learning.BYLINE(language_of(saved.text), name=saved.author_name, date=date)
    return f"# {one_line(saved.question)}\n\n{saved.text}\n\n{byline}\n"
