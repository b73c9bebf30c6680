"""`askdesk reindex`."""

import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from bot.cli.terminal import print_json, print_text, progress_bar
from config.collections import Collection
from config.errors import SetupError
from config.texts import commands, operations
from config.workspace import Workspace
from knowledge.base import KnowledgeBase
from knowledge.curation import UNCURATED, Curation
from knowledge.indexing.preview import preview
from knowledge.opening import open_knowledge
from knowledge.results import Problem


async def reindex(workspace: Workspace, json: bool) -> None:
    async with open_knowledge(workspace) as knowledge:
        with progress_bar() as on_progress:
            report = await knowledge.reindex(on_progress)
        for name, count in (await knowledge.state()).unconfirmed.items():
            print(operations.UNCONFIRMED("en", collection=name, count=count), file=sys.stderr)
    skipped = report.skipped_in(report.skipped)
    if json:
        print_json(vars(report) | {"problems": _as_json(report.problems), "skipped": skipped})
    else:
        print_text(commands.REINDEXED("en", **report.counts()))
        for problem in report.problems:
            print_text(f"  {problem.source}: {problem.in_full}")
        if skipped:
            print_text(f"{operations.SKIPPED('en')}: {operations.by_extension(skipped, 'en')}")
    if stale := next((problem for problem in report.problems if problem.sweeping), None):
        raise SetupError(f"{stale.source} is not up to date: {stale.reason}")


async def dry_run(workspace: Workspace, json: bool) -> None:
    async with open_knowledge(workspace) as knowledge:
        plan = await preview(workspace, knowledge)
    audiences = {name: _audience(c) for name, c in workspace.settings.collections.items()}
    if json:
        readable = [
            {"source": source, "collection": name, "by": audiences[name]}
            for source, name in plan.readable.items()
        ]
        print_json(vars(plan) | {"readable": readable, "problems": _as_json(plan.problems)})
        return
    for name, audience in audiences.items():
        sources = [source for source, collection in plan.readable.items() if collection == name]
        heading = f"{name}: {len(sources):,} would become readable by {audience}"
        print_text("\n  ".join([heading, *sources]))
    print_text("\n  ".join([f"{len(plan.removed):,} would be removed", *plan.removed]))
    warn_of(plan.problems)


@asynccontextmanager
async def built_index(workspace: Workspace) -> AsyncIterator[KnowledgeBase]:
    async with open_knowledge(workspace) as knowledge:
        state = await knowledge.state()
        if not state.built:
            with progress_bar() as on_progress:
                warn_of((await knowledge.reindex(on_progress)).problems)
        elif not any(map(state.documents.get, workspace.settings.unrestricted_collections)):
            print("No open document is indexed. Run `askdesk reindex`.", file=sys.stderr)
        knowledge.curate(await _curation(workspace))
        yield knowledge


async def _curation(workspace: Workspace) -> Curation:
    """What the console has changed, so that a command finds what the bot does."""
    if not (workspace.settings.database or (workspace.state / "desk.sqlite").exists()):
        return UNCURATED
    # Imported only now, since a search in a workspace that has never served needs no database.
    from bot.desk.curation import for_searches
    from bot.store.curation import CurationEntry
    from bot.store.database import open_database
    from bot.store.storage import Storage

    async with open_database(Storage.of(workspace)) as database, database() as db:
        return for_searches(workspace.settings, await CurationEntry.having(db))


def warn_of(problems: Iterable[Problem]) -> None:
    for problem in problems:
        print(f"{problem.source}: {problem.in_full}", file=sys.stderr)


def _as_json(problems: Iterable[Problem]) -> list[dict[str, str]]:
    return [{"source": problem.source, "reason": problem.in_full} for problem in problems]


def _audience(collection: Collection) -> str:
    if collection.restricted:
        named = ", ".join([*collection.readers, *collection.approvers])
        who = f"{named or 'nobody'}, and whoever is approved"
    elif collection.per_document:
        who = "the employees whom each document's service admits"
    else:
        who = ", ".join(["every employee", *["guests"] * collection.guests, *collection.readers])
    return f"{who} on {', '.join(collection.platforms)}" if collection.platforms else who
