"""`askdesk forget`."""

import shutil
import sqlite3
from contextlib import closing, nullcontext

from pydantic import TypeAdapter, ValidationError

from agent.checkpoints.store import Checkpoints
from bot.cli.terminal import print_text
from bot.people.people_file import read_people
from bot.store.database import open_database
from bot.store.forgetting import forget
from bot.store.integrity import insist_on_sound
from bot.store.storage import Storage
from config.base import PLAYGROUND, Who, ways_to_name_a_person
from config.errors import SetupError
from config.workspace import Workspace


async def forget_person(workspace: Workspace, person: str) -> None:
    try:
        person = TypeAdapter(Who).validate_python(person.strip())
    except ValidationError:
        raise SetupError(f"PERSON must be an {ways_to_name_a_person()}") from None
    listed = (record.names for record in read_people(workspace) if person in record.names)
    playground = person.startswith(f"{PLAYGROUND}:")
    storage = Storage.of(workspace, playground)
    insist_on_sound(storage)
    # The playground keeps its messages in memory too, so it must not be running.
    with storage.exclusive() if playground else nullcontext():
        async with (
            open_database(storage) as database,
            Checkpoints.open(storage.checkpoints) as checkpoints,
        ):
            result = await forget(database, checkpoints, {person}.union(*listed))
        if playground:  # One person plays every role there, so all of its messages are theirs.
            for shown in ("messages", "uploads"):
                shutil.rmtree(storage.folder / shown, ignore_errors=True)
    if not storage.postgres:
        _empty_journals(storage)
    erased = ", ".join(f"{table} {count}" for table, count in (+result.rows).items())
    if result.busy:
        raise SetupError(
            f"Some work that concerns {person} is unfinished, and was spared. "
            f"Let the server finish it, then run this again. Erased so far: {erased or 'nothing'}."
        )
    names = ", ".join(sorted(result.names))
    print_text(f"Forgot {names}: {erased}." if erased else f"Nothing was kept about {names}.")


def _empty_journals(storage: Storage) -> None:
    """They hold earlier states of the pages that were erased."""
    for file in (storage.desk_file, storage.checkpoints_file):
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
