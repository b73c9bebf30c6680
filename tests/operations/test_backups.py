"""What a backup holds, what a restore keeps, and what a kill leaves."""

import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from config.errors import SetupError
from tests.damage import overwrite, zero_a_page
from tests.emulators.platform import until
from tests.operations.helpers import askdesk, edit_desk
from tests.speedups.processes import PYTHON


def add_audit(company, subject, count):
    edit_desk(
        company,
        f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) "
        "INSERT INTO audit (at, action, person, name, email, subject, request, documents, detail) "
        f"SELECT '2027-01-01', 'revoked', '', '', '', '{subject}', '', '[]', i / 2 FROM n",
    )


def note_restricted(root, *names):
    with closing(sqlite3.connect(root / ".askdesk/restricted.db")) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS notes (name)")
        db.executemany("INSERT INTO notes VALUES (?)", zip(names))
        return [name for (name,) in db.execute("SELECT name FROM notes")]


async def test_a_restore_keeps_what_is_newer_and_fills_a_new_machine(one_company, tmp_path):
    company, root, saved = one_company, one_company.root, one_company.root / "saved-answers"
    company.write()
    for collection in ("handbook", "finance"):
        (saved / collection).mkdir(parents=True)
    for name in ("same", "edited", "moved", "lost"):
        (saved / f"handbook/{name}.md").write_text("Old")
    add_audit(company, "early", 3)
    note_restricted(root, "early")
    archive = await askdesk(root, "backup", tmp_path / "backup.zip")
    add_audit(company, "late", 3)
    note_restricted(root, "late")
    (saved / "handbook/edited.md").write_text("New")
    (saved / "handbook/moved.md").rename(saved / "finance/moved.md")
    (saved / "handbook/lost.md").unlink()

    def answers(root):
        files = (root / "saved-answers").glob("*/*")
        return {f"{file.parent.name}/{file.stem}": file.read_text() for file in files}

    said = await askdesk(root, "restore", archive)
    named = [f"{name}.md" in said for name in ("same", "edited", "moved", "lost")]
    assert named == [False, True, True, True]
    assert answers(root) == {
        "handbook/same": "Old",
        "handbook/edited": "New",
        "finance/moved": "Old",
        "handbook/lost": "Old",
    }
    await askdesk(root, "restore", archive)
    trail = [line.split()[1:3] for line in (await askdesk(root, "audit")).splitlines()]
    revoked = [["revoked", "early"]] * 3 + [["revoked", "late"]] * 3
    assert trail == revoked + [["restored", "From"]] * 2
    assert note_restricted(root) == ["early", "late"]

    zero_a_page(root / ".askdesk/restricted.db", "notes")
    with pytest.raises(SetupError, match=r"restricted\.db is damaged"):
        await askdesk(root, "backup", tmp_path / "bad.zip")
    (new := tmp_path / "new").mkdir()
    shutil.copy(root / "askdesk.yaml", new)
    for machine in (root, new):
        await askdesk(machine, "restore", archive)
        assert note_restricted(machine) == ["early"]
    assert answers(new) == {f"handbook/{n}": "Old" for n in ("same", "edited", "moved", "lost")}


async def test_audit_rows_are_rescued_from_around_a_damaged_page(one_company, tmp_path):
    company, desk = one_company, one_company.root / ".askdesk/desk.sqlite"
    company.write()
    archive = await askdesk(company.root, "backup", tmp_path / "backup.zip")
    for subject in ("before", "amid", "after"):
        add_audit(company, subject, 300)
    content = desk.read_bytes()
    middle = content.index(b"amid[]75")
    overwrite(desk, bytes(4096), middle - middle % 4096)
    assert "Others may be lost" in await askdesk(company.root, "restore", archive)
    counts = dict(edit_desk(company, "SELECT subject, count(*) FROM audit GROUP BY 1"))
    assert counts["before"] == counts["after"] == 300 and 150 < counts["amid"] < 300


async def test_a_backup_of_damaged_records_is_refused_and_cannot_write_elsewhere(root, tmp_path):
    archive, state = await askdesk(root, "backup", tmp_path / "backup.zip"), root / ".askdesk"
    with zipfile.ZipFile(archive, "a") as zipped:
        for name in ("saved-answers/../escaped.md", "saved-answers/a/../../escaped.md"):
            zipped.writestr(name, "Text")
        zipped.extractall(unpacked := tmp_path / "unpacked")
    await askdesk(root, "restore", archive)
    assert not list(root.rglob("escaped.md"))
    zero_a_page(unpacked / "checkpoints.sqlite", "checkpoints")
    before = set(state.iterdir()), (state / "desk.sqlite").read_bytes()
    with pytest.raises(SetupError, match=r"checkpoints\.sqlite in .* is damaged"):
        await askdesk(root, "restore", shutil.make_archive(tmp_path / "bad", "zip", unpacked))
    assert (set(state.iterdir()), (state / "desk.sqlite").read_bytes()) == before


KILLED = """
import os, shutil, sys
from pathlib import Path
from bot.store import backups, restoring
from bot.store.storage import Storage

root, archive, moment = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
storage, rename = Storage(root / ".askdesk"), Path.rename

def die(*_):
    files = [file for file in archive.parent.rglob("*") if file.is_file()]
    print(sum(file.read_bytes().startswith(b"SQLite") for file in files), flush=True)
    os.kill(os.getpid(), 9)

if moment == "packing":
    shutil.copyfileobj = die
    backups.back_up(storage, root, archive.with_name("next.zip"))
Path.rename = lambda file, to: die() if to == storage.checkpoints_file else rename(file, to)
restoring.restore(storage, root, archive, die if moment == "unpacked" else lambda _: None)
"""


async def test_a_kill_leaves_no_plain_copy_and_no_half_restore_in_use(one_company, tmp_path):
    company, root, backups = one_company, one_company.root, tmp_path / "backups"
    company.write()
    (backups / ".backup-powercut").mkdir(parents=True)
    archive = await askdesk(root, "backup", backups / "first.zip")
    for moment in ("packing", "unpacked", "swapping"):
        ran = await PYTHON.run("-c", KILLED, root, archive, moment)
        assert ran.stdout == b"0\n" and ran.returncode == -9
        await until(lambda: not [*backups.glob(".*"), *root.glob(".askdesk/.restore-*")])
    with pytest.raises(SetupError, match="restore was cut short"):
        await company.start()
    await askdesk(root, "restore", archive)
    await company.start()
    assert not list(root.glob(".askdesk/.restore*"))
