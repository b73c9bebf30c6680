"""Counts the calls of a refresh that finds nothing changed: python -m benchmarks.refreshing [PAGES]

Each service's emulator holds a hundred pages below each parent, of which one in ten is restricted
where the service can do that. The refresh is made by a catalog that starts from what is on disk.
Indexing fetches a document only if its entry is new or differs, so those are counted as well.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from config.settings import Settings
from config.workspace import Workspace
from knowledge.sources import Catalog
from tests.emulators.sources.confluence import ConfluenceCloud, ConfluenceDataCenter
from tests.emulators.sources.drive import MyDrive, SharedDrive
from tests.emulators.sources.notion import Notion
from tests.emulators.sources.service import PEOPLE, Service
from tests.emulators.sources.slack import SlackHistory

SERVICES = (ConfluenceCloud, ConfluenceDataCenter, MyDrive, SharedDrive, Notion, SlackHistory)
COLUMNS = ("Service", "Documents", "Calls", "Of them for content", "To fetch", "Permissions", "CPU")


def fill(site: Service, pages: int) -> str:
    top = site.top()
    if isinstance(site, SlackHistory):
        for _ in range(pages):
            site.add(site.add(top, "", "A question"), "", "An answer")
        return site.address(top)
    site.groups["finance"] = set(PEOPLE[:2])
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
    catalog = Catalog(workspace)
    before = await catalog.scan()
    await catalog.close()

    site.calls.clear()
    site.fetched.clear()
    began = time.process_time()
    catalog = Catalog(workspace)
    scan = await catalog.scan()
    seconds, calls, content = time.process_time() - began, len(site.calls), len(site.fetched)
    assert not scan.problems, scan.problems
    known = set(before.entries)
    due = sum(not entry.stamp or entry not in known for entry in scan.entries)

    site.calls.clear()
    assert len(await catalog.authorities[0].permissions()) == len(scan.entries)
    await catalog.close()
    counts = len(scan.entries), calls, content, due, len(site.calls)
    return type(site).__name__, *(f"{count:,}" for count in counts), f"{seconds:.1f} s"


async def main(pages: int) -> None:
    print("|", " | ".join(COLUMNS), "|\n|" + " --- |" * len(COLUMNS))
    for service in SERVICES:
        with tempfile.TemporaryDirectory() as root:
            async with service() as site:
                print("|", " | ".join(map(str, await measure(site, pages, Path(root)))), "|")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
