"""`askdesk doctor`."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

from agent.checkpoints.store import Checkpoints
from agent.providers.probes import check_agent
from bot.chat.cards import Button, Card
from bot.chat.protocol import Chat, ChatError, Check
from bot.cli.common import print_text, start
from bot.desk.clock import TOLERANCE, machine_time
from bot.features.reports.records.source import check_records
from bot.people.directory import People, Person
from bot.people.people_file import read_people
from bot.platforms import configured_chats
from bot.store.database import open_database
from bot.store.integrity import EVERYTHING, insist_on_sound
from bot.store.outages import disk_trouble
from bot.store.storage import Storage
from config.approvals import Gate
from config.base import Platform, platform_settings
from config.errors import SetupError
from config.settings import Settings
from config.texts import approvals
from config.workspace import Workspace
from knowledge.clients import platform_time
from knowledge.holds.register import Register
from knowledge.opening import open_knowledge
from knowledge.sources import Catalog
from knowledge.sources.scan import is_url


def doctor(root: Path, send_test: bool) -> None:
    workspace = start(root)
    print_text("ok    Settings")

    async def run() -> bool:
        healthy = True
        for subject, checks in {
            "Platforms": _platforms(workspace, send_test),
            "Model and tools": _agent(workspace),
            "Usage records": _records(workspace),
            "Database": _database(workspace),
            "Sources": _sources(workspace),
            "Index": _index(workspace),
        }.items():
            try:
                async for check in checks:
                    healthy &= _report(check)
            except SetupError as error:
                healthy &= _report(Check(subject, str(error)))
        return healthy

    sys.exit(0 if asyncio.run(run()) else 1)


def _report(check: Check) -> bool:
    print_text(
        f"FIX   {check.subject}: {check.problem}" if check.problem else f"ok    {check.subject}"
    )
    return not check.problem


async def _platforms(workspace: Workspace, send_test: bool) -> AsyncIterator[Check]:
    records = read_people(workspace)
    chats = {chat.platform: chat for chat in configured_chats(workspace)}
    if not chats:
        yield Check("Platforms: none has credentials, so only the playground can run")
        return
    async with AsyncExitStack() as stack:
        for chat in chats.values():
            stack.push_async_callback(chat.close)
            for check in await chat.diagnose():
                yield check
        if (heard := platform_time.heard()) and abs(error := machine_time() - heard) > TOLERANCE:
            off = f"it is off by {error / timedelta(hours=1):+,.2f} hours"
            yield Check("Clock", f"{off}. Check this machine's time service.")
        people = People(chats, records)
        approvers: dict[str, Person] = {}
        for setting, names in _named_people(workspace.settings).items():
            roster = await people.roster(names)
            for name, why in roster.unmatched.items():
                yield Check(setting, f"{name}: {why}. Correct it, or add it to the people file.")
            if setting.endswith("approvers"):
                approvers |= {person.id: person for person in roster.people}
            if not names:
                yield Check(setting, "nobody can approve. Name at least one person.")
            elif not roster.unmatched:
                yield Check(f"{setting}: {', '.join(sorted({p.name for p in roster.people}))}")
        for person in approvers.values():
            if len(chats) > 1 and len(person.names) < 2:
                fix = "Grant the email scope, or list both ids in the people file."
                yield Check(person.name, f"{person.id} cannot be matched across platforms. {fix}")
            if send_test:
                yield await _send_test(chats, person)


def _named_people(settings: Settings) -> dict[str, list[str]]:
    """Each list of people, by its setting. Of the empty ones, only those that must not be."""
    gates: dict[str, Gate] = {
        f"approvals.tools.{n}": g for n, g in settings.approvals.tools.items()
    }
    gates |= {f"collections.{n}": c for n, c in settings.collections.items() if c.restricted}
    optional = {"admins": settings.admins}
    optional |= {f"{name}.backup_approvers": gate.backup_approvers for name, gate in gates.items()}
    optional |= {f"collections.{n}.readers": c.readers for n, c in settings.collections.items()}
    optional |= {f"collections.{n}.experts": c.experts for n, c in settings.collections.items()}
    required = {f"{name}.approvers": gate.approvers for name, gate in gates.items()}
    return required | {setting: names for setting, names in optional.items() if names}


async def _send_test(chats: Mapping[Platform, Chat], person: Person) -> Check:
    language = person.profile.language or platform_settings()[person.platform].usual_language
    button = Button(approvals.TEST_BUTTON(language), "test", style="primary")
    card = Card(text=approvals.TEST_CARD(language), buttons=(button,), language=language)
    subject = f"Test card for {person.name} ({person.id})"
    try:
        await chats[person.platform].post(person.dm, card, uuid4().hex)
    except ChatError as error:
        return Check(subject, f"{error}. Make the app available to them.")
    return Check(f"{subject}: sent. Its button works while `askdesk serve` runs")


async def _agent(workspace: Workspace) -> AsyncIterator[Check]:
    async for subject, problem in check_agent(workspace):
        yield Check(subject, problem)


async def _records(workspace: Workspace) -> AsyncIterator[Check]:
    problems = await check_records(workspace)
    for problem in problems:
        yield Check("Usage records", str(problem))
    if not problems and (workspace.settings.reports.records or workspace.settings.reports.query):
        yield Check("Usage records")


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
            note = Check(f"{problem.source}: {problem.reason}")
            yield note if problem.expected else Check(problem.source, problem.reason)
        for state in catalog.states():
            if is_url(state.source) and not state.problems:
                yield Check(f"{state.source}: {state.documents:,} documents ({state.service})")
        for finding in await catalog.diagnose():
            yield Check(*finding)
    finally:
        await catalog.close()


async def _index(workspace: Workspace) -> AsyncIterator[Check]:
    async with open_knowledge(workspace) as knowledge:
        await knowledge.check(thorough=True)
        state = await knowledge.state()
    if state.damage:
        yield Check(f"Index: {state.damage}; that has been rebuilt")
    if holds := Register(workspace).holds():
        yield Check("Held documents", f"{len(holds):,} were restricted before. See `askdesk held`.")
    if not state.built:
        yield Check("Index", "it has not been built. Run `askdesk reindex`.")
        return
    for name in workspace.settings.collections:
        count = state.documents.get(name, 0)
        empty = "" if count else "check its sources, then run `askdesk reindex`."
        yield Check(f"Collection {name}: {count:,} documents", empty)
