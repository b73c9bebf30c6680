"""The checks of `askdesk doctor`, which the console runs too."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from datetime import timedelta
from uuid import uuid4

from agent.providers.probes import check_agent
from bot.chat.cards import Button, Card
from bot.chat.protocol import Chat, ChatError, Check
from bot.desk.clock import TOLERANCE, machine_time
from bot.desk.services import Services
from bot.features.reports.records.source import check_records
from bot.people.directory import People, Person
from config.approvals import Gate
from config.base import PLAYGROUND, Platform, platform_settings
from config.errors import SetupError
from config.settings import Settings
from config.texts import approvals
from config.workspace import Workspace
from knowledge.base import KnowledgeBase
from knowledge.clients import platform_time
from knowledge.holds.register import Register
from knowledge.results import Reindexed


async def diagnose_running(services: Services) -> list[Check]:
    """With the bot's own connections. No finding names a document."""
    workspace, chats = services.workspace, services.chats
    parts = {"Platforms": check_platforms(chats)}
    if chats.keys() - {PLAYGROUND}:  # Its people are invented.
        parts["People"] = check_people(services.settings, services.people, chats, send_test=False)
    parts |= {
        "Model and tools": check_model(workspace),
        "Usage records": check_usage_records(workspace),
        "Sources": _count_unreadable(services.knowledge),
        "Index": check_index(workspace, services.knowledge),
    }
    return [check async for check in findings(parts)]


async def findings(parts: Mapping[str, AsyncIterator[Check]]) -> AsyncIterator[Check]:
    """A part that cannot go on is a finding too."""
    for subject, checks in parts.items():
        try:
            async for check in checks:
                yield check
        except SetupError as error:
            yield Check(subject, str(error))


async def check_platforms(chats: Mapping[Platform, Chat]) -> AsyncIterator[Check]:
    for chat in chats.values():
        for check in await chat.diagnose():
            yield check
    if (heard := platform_time.heard()) and abs(error := machine_time() - heard) > TOLERANCE:
        off = f"it is off by {error / timedelta(hours=1):+,.2f} hours"
        yield Check("Clock", f"{off}. Check this machine's time service.")


async def check_people(
    settings: Settings, people: People, chats: Mapping[Platform, Chat], *, send_test: bool
) -> AsyncIterator[Check]:
    approvers: dict[str, Person] = {}
    for setting, names in _named_people(settings).items():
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


async def check_model(workspace: Workspace) -> AsyncIterator[Check]:
    async for subject, problem in check_agent(workspace):
        yield Check(subject, problem)


async def check_usage_records(workspace: Workspace) -> AsyncIterator[Check]:
    problems = await check_records(workspace)
    for problem in problems:
        yield Check("Usage records", str(problem))
    if not problems and (workspace.settings.reports.records or workspace.settings.reports.query):
        yield Check("Usage records")


async def _count_unreadable(knowledge: KnowledgeBase) -> AsyncIterator[Check]:
    counts = Reindexed(problems=list((await knowledge.state()).problems)).counts()
    found = "{unreadable:,} could not be read, {warning:,} with a warning. See Knowledge."
    yield Check(
        "Sources", found.format(**counts) if counts["unreadable"] + counts["warning"] else ""
    )


async def check_index(workspace: Workspace, knowledge: KnowledgeBase) -> AsyncIterator[Check]:
    await knowledge.check(thorough=True)
    state = await knowledge.state()
    if state.damage:
        yield Check(f"Index: {state.damage}; that has been rebuilt")
    if holds := await asyncio.to_thread(lambda: Register(workspace).holds()):
        yield Check("Held documents", f"{len(holds):,} were restricted before. See `askdesk held`.")
    if not state.built:
        yield Check("Index", "it has not been built. Run `askdesk reindex`.")
        return
    for name in workspace.settings.collections:
        count = state.documents.get(name, 0)
        empty = "" if count else "check its sources, then run `askdesk reindex`."
        yield Check(f"Collection {name}: {count:,} documents", empty)
