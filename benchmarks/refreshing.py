"""Counts the calls of a refresh that finds nothing changed: python -m benchmarks.refreshing [PAGES]

Each service's emulator holds a hundred pages below each parent, of which one in ten is restricted
where the service can do that. The refresh is made by a catalog that starts from what is on disk.
Indexing fetches a document only if its entry is new or differs, so those are counted as well.
A server also looks for the events that it has missed: none while it listens, and all after a break.
"""

import asyncio
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from config.settings import Settings
from config.workspace import Workspace
from knowledge.sources import Catalog
from tests.emulators.sources.confluence import ConfluenceCloud, ConfluenceDataCenter
from tests.emulators.sources.drive import MyDrive, SharedDrive
from tests.emulators.sources.feishu import FeishuDocs
from tests.emulators.sources.notion import Notion
from tests.emulators.sources.service import PEOPLE, Service
from tests.emulators.sources.slack import SlackHistory

SERVICES = (
    ConfluenceCloud,
    ConfluenceDataCenter,
    MyDrive,
    SharedDrive,
    Notion,
    SlackHistory,
    FeishuDocs,
)
COLUMNS = (
    "Service",
    "Documents",
    "Calls",
    "Of them for content",
    "To fetch",
    "Permissions",
    "After a break",
    "CPU",
)


def fill(site: Service, pages: int) -> str:
    top = site.top()
    if isinstance(site, SlackHistory):
        for _ in range(pages):
            site.add(site.add(top, "", "A question"), "", "An answer")
        site._below = cache(site._below)  # or each call would go through all the messages
        return site.address(top)
    site.groups["finance"] = set(PEOPLE[:2])
    if isinstance(site, FeishuDocs):
        site.empty_first_pages = False
    in_folders = isinstance(site, MyDrive)
    for branch in range(pages // 100):
        readers = None if branch % 10 else {"finance"}
        parent = site.add(top, f"Part {branch}", kind="folder" * in_folders, readers=readers)
        for leaf in range(99 + in_folders):
            site.add(parent, f"Page {branch}-{leaf}")
    return site.address(top)


async def measure(site: Service, pages: int, root: Path) -> tuple[object, ...]:
    wiki = {"access": "source", "sources": [fill(site, pages)], **site.collection}
    settings = Settings.model_validate({"collections": {"wiki": wiki}, **site.settings})
    workspace = Workspace(root, settings, site.secrets)
    catalog, listening_since = Catalog(workspace), time.time()
    before = await catalog.scan()
    await catalog.close()

    site.calls.clear()
    site.fetched.clear()
    began = time.process_time()
    catalog = Catalog(workspace)
    await catalog.follow_missed(listening_since)
    scan = await catalog.scan()
    seconds, calls, content = time.process_time() - began, len(site.calls), len(site.fetched)
    assert not scan.problems, scan.problems
    known = set(before.entries)
    due = sum(not entry.stamp or entry not in known for entry in scan.entries)

    site.calls.clear()
    assert len(await catalog.authorities[0].permissions()) == len(scan.entries)
    for_permissions = len(site.calls)

    site.calls.clear()
    listening_since, so_far = time.time(), -1
    while so_far < (so_far := len(site.calls)):
        await catalog.follow_missed(listening_since)
    await catalog.close()
    counts = len(scan.entries), calls, content, due, for_permissions, so_far
    return type(site).__name__, *(f"{count:,}" for count in counts), f"{seconds:.1f} s"


async def main(pages: int) -> None:
    print("|", " | ".join(COLUMNS), "|\n|" + " --- |" * len(COLUMNS))
    for service in SERVICES:
        with tempfile.TemporaryDirectory() as root:
            async with service() as site:
                print("|", " | ".join(map(str, await measure(site, pages, Path(root)))), "|")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
