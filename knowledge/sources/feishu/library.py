"""All the Feishu sources of a workspace."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from typing import Any

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients.feishu_api import FeishuApi, FeishuError
from knowledge.document import Unreadable
from knowledge.readers import SAVE_AS, SUFFIXES, suffix_of, unsupported
from knowledge.results import Problem
from knowledge.sources.feishu.access import Source, Verdict, judge
from knowledge.sources.feishu.content import download, explain, file_name, may_list_blocks
from knowledge.sources.feishu.listing import CALLS_AT_ONCE, Item, Listing
from knowledge.sources.scan import Entry, Fetched, Scan
from knowledge.sources.scan_cache import ScanCache

NOT_FOR_EVERYONE = (
    "it is not known to be open to the whole company (a link does not count), so it is left out "
    "of an open collection; see `shared_with_everyone`"
)
BLIND_TO_EMBEDS = (
    "Sheets and Base that are embedded in its pages are not read, and cannot be named without "
    "the permission docx:document:readonly"
)
LEADS_OUT = "it is a shortcut that leads out of the sources; not followed"


class FeishuLibrary:
    def __init__(self, workspace: Workspace, sources: list[Source]) -> None:
        self._workspace = workspace
        self._sources = sources
        self._client: FeishuApi | None = None
        self._downloads = asyncio.Semaphore(CALLS_AT_ONCE)
        self._sees_blocks = True
        self._memory = ScanCache(workspace.state / "feishu.json")
        facts = self._memory.facts
        self._items = {
            token: [_restored(fields) for fields in items]
            for token, items in facts.get("items", {}).items()
        }
        self._surveyed = set(facts.get("surveyed", ()))
        """Tokens below which everything has been listed at some time."""
        self._judge()

    def collection_of(self, source: str) -> str | None:
        verdict = self._verdicts.get(source)
        if not verdict or not verdict.readable or (self._blind and self._is_open(verdict)):
            return None
        return verdict.collection

    async def scan(self, remote: bool) -> Scan:
        if not remote:
            readable = {url for url, verdict in self._verdicts.items() if verdict.readable}
            return Scan(unlisted=readable, skipped=self._skipped())
        listings: dict[str, Listing] = {}
        try:
            for source in self._sources:
                if source.address.token not in listings:
                    listings[source.address.token] = await self._list(source)
        except SetupError as error:
            scan = await self.scan(remote=False)
            scan.problems = [
                Problem(s.url, str(error), s.collection, sweeping=True) for s in self._sources
            ]
            return scan
        pages = (i for listing in listings.values() for i in listing.items if i.kind == "docx")
        if page := next(pages, None):
            self._sees_blocks = await may_list_blocks(self._api, page)
        return await asyncio.to_thread(self._conclude, listings)

    async def fetch(self, entry: Entry, etag: str) -> Fetched:
        if not (verdict := self._verdicts.get(entry.source)):
            raise Unreadable("it is no longer in its source")
        try:
            async with self._downloads:
                return await download(self._api, verdict.item, sees_blocks=self._sees_blocks)
        except FeishuError as error:
            raise Unreadable(explain(error)) from error

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    @property
    def _api(self) -> FeishuApi:
        self._client = self._client or FeishuApi(self._workspace)
        return self._client

    async def _list(self, source: Source) -> Listing:
        token = source.address.token
        opening = [
            s for s in self._sources if s.address.token == token and not s.settings.restricted
        ]
        listing = Listing(
            self._api, source.address, lambda item: any(not s.excludes(item) for s in opening)
        )
        await listing.run()
        return listing

    def _conclude(self, listings: dict[str, Listing]) -> Scan:
        self._remember(listings)
        self._judge()
        scan = Scan(problems=list(self._listing_problems(listings)), skipped=self._skipped())
        # What a restricted source has gained since it last answered may be any open page.
        held = any(
            s.settings.restricted and listings[s.address.token].failures for s in self._sources
        )
        fresh = {item.token for listing in listings.values() for item in listing.items}
        for url, verdict in self._verdicts.items():
            item, name = verdict.item, file_name(verdict.item)
            if suffix_of(name) not in SUFFIXES:
                if reason := _why_not_read(item, name):
                    scan.problems.append(Problem(url, reason, verdict.collection))
            elif not verdict.readable:
                scan.problems.append(Problem(url, NOT_FOR_EVERYONE, verdict.collection))
            elif item.token not in fresh or (held and self._is_open(verdict)):
                scan.unlisted.add(url)
            else:
                title = item.title.rpartition(".")[0] if item.kind == "file" else item.title
                stamp = item.edited and f"{item.edited}:{item.title}"
                if stamp and item.kind == "docx":  # so that it is read again once they are seen
                    stamp += f":{self._sees_blocks}"
                edited = int(item.edited) if item.edited.isdecimal() else None
                scan.entries.append(Entry(url, verdict.collection, name, title, stamp, edited))
        return scan

    def _skipped(self) -> Counter[tuple[str, str]]:
        return Counter(
            (verdict.collection, suffix)
            for verdict in self._verdicts.values()
            if verdict.readable and verdict.item.kind == "file"
            if (suffix := suffix_of(verdict.item.title)) not in SUFFIXES and suffix not in SAVE_AS
        )

    def _listing_problems(self, listings: dict[str, Listing]) -> Iterator[Problem]:
        documents = {verdict.item.token for verdict in self._verdicts.values()}
        for source in self._sources:
            listing = listings[source.address.token]
            errors = list(listing.failures.values())
            waiting = ""
            if source.settings.restricted:
                waiting = "; open Feishu pages wait until it can be listed"
            else:
                errors += listing.refusals
            for error in {error.code: error for error in errors}.values():
                reason, sweeping = explain(error) + waiting, bool(listing.failures)
                yield Problem(source.url, reason, source.collection, sweeping)
            if not self._sees_blocks and any(item.kind == "docx" for item in listing.items):
                yield Problem(source.url, BLIND_TO_EMBEDS, source.collection)
            for item in listing.items:
                leads_out = item.kind == "shortcut" and item.token not in documents
                if leads_out and not source.excludes(item):
                    yield Problem(item.url, LEADS_OUT, source.collection)

    def _remember(self, listings: dict[str, Listing]) -> None:
        """Where a listing failed, what the one before found still stands."""
        before = [item for items in self._items.values() for item in items]
        items, surveyed = {}, set()
        for token, listing in listings.items():
            failed = listing.failures.keys()
            found = {item.url: item for item in before if not failed.isdisjoint(item.lineage)}
            found |= {item.url: item for item in listing.items}
            items[token] = sorted(found.values(), key=lambda item: item.url)
            below = {token, *(t for item in items[token] for t in item.lineage[-2:])}
            surveyed |= below & self._surveyed if failed else below
        self._items, self._surveyed = items, surveyed
        stored = {token: [vars(item) for item in found] for token, found in items.items()}
        self._memory.replace({"items": stored, "surveyed": sorted(surveyed)})

    def _judge(self) -> None:
        items = (item for items in self._items.values() for item in items)
        self._verdicts = {verdict.item.url: verdict for verdict in judge(items, self._sources)}
        # Until a restricted source has been listed, any open page may turn out to be in it.
        self._blind = any(
            source.settings.restricted and source.address.token not in self._surveyed
            for source in self._sources
        )

    def _is_open(self, verdict: Verdict) -> bool:
        return not self._workspace.settings.collections[verdict.collection].restricted


def _restored(fields: dict[str, Any]) -> Item:
    return Item(**{**fields, "lineage": tuple(fields["lineage"])})


def _why_not_read(item: Item, name: str) -> str:
    """Empty for folders, pictures and the like, which nobody expects to be read."""
    if item.kind == "file":
        return unsupported(name) if suffix_of(name) in SAVE_AS else ""
    return "" if item.kind == "folder" else f"Feishu does not hand out the text of a {item.kind}"
