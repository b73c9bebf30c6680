"""What a reindex would change, worked out without reading or changing anything."""

import asyncio
from dataclasses import dataclass

from config.workspace import Workspace
from knowledge.base import KnowledgeBase
from knowledge.holds.register import Register
from knowledge.permissions.readers import EVERY_EMPLOYEE
from knowledge.results import Problem
from knowledge.sources import Catalog, Scan


@dataclass(frozen=True)
class Preview:
    readable: dict[str, str]
    """Each document that is new, or would move, with its collection. None is limited."""
    removed: list[str]
    problems: list[Problem]


async def preview(workspace: Workspace, knowledge: KnowledgeBase) -> Preview:
    indexed, scan = await knowledge.indexed(), await _scan(workspace)
    held = {hold.source for hold in await asyncio.to_thread(Register(workspace).holds)}
    limited = {source for source, p in scan.permissions.items() if p.readers != EVERY_EMPLOYEE}
    unnamed = held | limited
    listed = {e.source: e.collection for e in scan.entries if e.source not in unnamed}
    return Preview(
        dict(sorted(listed.items() - indexed.items())),
        sorted(s for s in indexed.keys() - listed.keys() if not scan.may_still_exist(s)),
        scan.problems,
    )


async def _scan(workspace: Workspace) -> Scan:
    catalog = Catalog(workspace)
    try:
        return await catalog.scan()
    finally:
        await catalog.close()
