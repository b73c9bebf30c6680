"""`askdesk held`."""

import getpass
import os
from collections.abc import Sequence

from bot.cli.terminal import print_text
from bot.store.audit import record_event
from bot.store.database import open_database
from bot.store.storage import Storage
from config.errors import SetupError
from config.workspace import Workspace
from knowledge.holds.records import Hold
from knowledge.holds.register import Register
from knowledge.opening import open_knowledge
from knowledge.sources.scan import ancestry


async def held(workspace: Workspace, to_open: Sequence[str]) -> None:
    register = Register(workspace)
    holds = register.holds()
    if not to_open:
        for hold in holds:
            print_text(f"{hold.source}: from {hold.origin}, would join {hold.collection}")
        print_text("Open one, or a folder, with --open PATH." if holds else "Nothing is held.")
        return
    chosen = [hold for path in to_open for hold in _at(path, holds)]
    count = register.open(chosen, {"person": "operator", "name": getpass.getuser()})
    events = register.events()
    async with open_database(Storage.of(workspace)) as database, database.begin() as db:
        for event in events:
            await record_event(db, event)
    async with open_knowledge(workspace) as knowledge:
        await knowledge.reindex()
    print_text(f"{count:,} opened.")


def _at(path: str, holds: Sequence[Hold]) -> list[Hold]:
    spellings = {path, os.path.normpath(path)}
    if not (found := [h for h in holds if path == "." or spellings & {*ancestry(h.source)}]):
        raise SetupError(f"Nothing is held at {path}. Write it as `askdesk held` lists it.")
    return found
