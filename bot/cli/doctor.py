"""`askdesk doctor`."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

from agent.checkpoints.store import Checkpoints
from bot.chat.protocol import Check
from bot.cli.terminal import print_text
from bot.features.admin.diagnosis import (
    check_index,
    check_model,
    check_people,
    check_platforms,
    check_usage_records,
    findings,
)
from bot.people.directory import People
from bot.people.people_file import read_people
from bot.platforms import configured_chats
from bot.store.database import open_database
from bot.store.integrity import EVERYTHING, insist_on_sound
from bot.store.outages import disk_trouble
from bot.store.storage import Storage
from config.workspace import Workspace
from knowledge.opening import open_knowledge
from knowledge.sources import Catalog
from knowledge.sources.scan import is_url


async def doctor(workspace: Workspace, send_test: bool) -> bool:
    """Returns whether all is well."""
    healthy = True
    print_text("ok    Settings")
    parts = {
        "Platforms": _platforms(workspace, send_test),
        "Model and tools": check_model(workspace),
        "Usage records": check_usage_records(workspace),
        "Database": _database(workspace),
        "Sources": _sources(workspace),
        "Index": _index(workspace),
    }
    async for check in findings(parts):
        if check.problem:
            healthy = False
            print_text(f"FIX   {check.subject}: {check.problem}")
        else:
            print_text(f"ok    {check.subject}")
    return healthy


async def _platforms(workspace: Workspace, send_test: bool) -> AsyncIterator[Check]:
    records = read_people(workspace)
    chats = {chat.platform: chat for chat in configured_chats(workspace)}
    if not chats:
        yield Check("Platforms: none has credentials, so only the playground can run")
        return
    async with AsyncExitStack() as stack:
        for chat in chats.values():
            stack.push_async_callback(chat.close)
        async for check in check_platforms(chats):
            yield check
        people = People(chats, records)
        async for check in check_people(workspace.settings, people, chats, send_test=send_test):
            yield check


async def _database(workspace: Workspace) -> AsyncIterator[Check]:
    storage = Storage.of(workspace)
    if trouble := disk_trouble(storage.folder):
        yield Check(str(storage.folder), trouble)
    if problems := insist_on_sound(storage, EVERYTHING):
        yield Check("Database", " ".join(problems))
    elif storage.postgres or storage.desk_file.exists():
        async with open_database(storage), Checkpoints.open(storage.checkpoints):
            yield Check("Database")


async def _sources(workspace: Workspace) -> AsyncIterator[Check]:
    catalog = Catalog(workspace)
    try:
        for problem in (await catalog.scan()).problems:
            note = Check(f"{problem.source}: {problem.in_full}")
            yield note if problem.expected else Check(problem.source, problem.in_full)
        for state in catalog.states():
            if is_url(state.source) and not state.problems:
                yield Check(f"{state.source}: {state.documents:,} documents ({state.service})")
        for finding in await catalog.diagnose():
            yield Check(*finding)
    finally:
        await catalog.close()


async def _index(workspace: Workspace) -> AsyncIterator[Check]:
    async with open_knowledge(workspace) as knowledge:
        async for check in check_index(workspace, knowledge):
            yield check
