"""All the web pages and sitemaps of a workspace."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from yarl import URL

from config.collections import Collection
from config.workspace import Workspace
from knowledge.document import Unreadable
from knowledge.readers import SUFFIXES, suffix_of
from knowledge.results import Problem, SourceState
from knowledge.sources.claims import Claim, Patterns, folded, owner
from knowledge.sources.scan import Entry, Fetched, Scan, ancestry
from knowledge.sources.scan_cache import ScanCache
from knowledge.sources.service import Finding, Source
from knowledge.sources.web.client import WebClient
from knowledge.sources.web.sitemaps import is_sitemap, list_pages

NO_READERS = (
    "it is read as a web page, which cannot tell who may read it; put it in an open or a "
    "restricted collection, or set the token of the service that holds it"
)


@dataclass
class Site:
    """One entry of `sources`."""

    collection: str
    settings: Collection
    url: URL

    def __post_init__(self) -> None:
        self._exclude = Patterns(_key(p) if "://" in p else p for p in self.settings.exclude)
        self.remember(None if is_sitemap(self.url) else [str(self.url)])

    def remember(self, pages: list[str] | None) -> None:
        """None stands for a sitemap that has never been read."""
        self._keys = set(map(_key, pages or ()))
        self.pages = pages

    def lists(self, key: str) -> bool:
        return key in self._keys

    def excludes(self, key: str) -> bool:
        return self._exclude.match(key)

    def claim(self, key: str) -> Claim | None:
        if self.settings.restricted and self.pages is None:
            same_host = key.partition("/")[0] == self.url.host
            return Claim(self.collection, self.settings, -1, excluded=True) if same_host else None
        # Naming a page as restricted also restricts what lies below it.
        below = self.settings.restricted and _key(str(self.url)) in ancestry(key)
        if not (below or self.lists(key)):
            return None
        closeness = 0 if is_sitemap(self.url) else len(self.url.parts)
        return Claim(self.collection, self.settings, closeness, self.excludes(key))


class WebPages:
    authority = None

    def __init__(self, workspace: Workspace, sources: list[Source]) -> None:
        self._collections = workspace.settings.collections
        self._client = WebClient(workspace)
        self.cache = ScanCache(workspace.state / "sitemaps.json")
        self._scans = 0
        self._states = [SourceState(s.url, s.collection, "Web") for s in sources]
        self._sites = [
            Site(s.collection, s.settings, URL(s.url).with_fragment(None)) for s in sources
        ]
        self._sitemaps = [site for site in self._sites if is_sitemap(site.url)]
        self._remember()

    async def recall(self, content: bytes) -> None:
        # A scan that is under way has pages that are not in the cache yet.
        if not (self.cache.unshared or self._scans):
            await asyncio.to_thread(self.cache.take, content)
            await asyncio.to_thread(self._remember)

    def collection_of(self, source: str) -> str | None:
        key = _key(source)
        return owner(self._claims(key)) if any(site.lists(key) for site in self._sites) else None

    def link(self, source: str) -> str:
        return source

    def states(self) -> Sequence[SourceState]:
        return self._states

    async def scan(self, remote: bool) -> Scan:
        self._scans += 1
        try:
            fresh = [remote and await self._refresh(at) for at in range(len(self._sites))]
            scan = await asyncio.to_thread(self._collect, fresh)
        finally:
            self._scans -= 1
        scan.problems = [problem for state in self._states if remote for problem in state.problems]
        return scan

    async def follow(self, id: str) -> bool:
        return False

    async def follow_missed(self, listening_since: float) -> bool:
        return False

    async def recheck(self) -> None:
        """A site does not tell who may read it."""

    def is_stale(self, source: str) -> bool:
        return False

    def count_stale(self) -> Counter[str]:
        return Counter()

    async def diagnose(self) -> Sequence[Finding]:
        return ()

    async def fetch(self, entry: Entry, etag: str) -> Fetched | None:
        def may_follow(target: str) -> bool:
            key = _key(target)
            own = [site for site in self._sites if site.collection == entry.collection]
            claims = [claim for claim in self._claims(key) if claim.settings.restricted]
            allowed = not claims or owner(claims) == entry.collection
            return allowed and not any(site.excludes(key) for site in own)

        settings = self._collections[entry.collection]
        return await self._client.get(entry.source, settings, etag, may_follow)

    async def close(self) -> None:
        await self._client.close()

    def _remember(self) -> None:
        for site in self._sitemaps:
            site.remember(self.cache.facts.get(str(site.url)))

    def _claims(self, key: str) -> list[Claim]:
        return [claim for site in self._sites if (claim := site.claim(key))]

    async def _refresh(self, at: int) -> bool:
        site, state, problems = self._sites[at], self._states[at], list[Problem]()
        if listed := await self._list(site, problems):
            state = replace(state, documents=len(site.pages or ()), refreshed_at=time.time())
        self._states[at] = replace(state, problems=tuple(problems))
        return listed

    async def _list(self, site: Site, problems: list[Problem]) -> bool:
        if site.settings.per_document:
            problems.append(Problem(str(site.url), NO_READERS, site.collection))
            return False
        if not is_sitemap(site.url):
            return True
        try:
            pages, elsewhere = await list_pages(self._client, site.url, site.settings)
        except Unreadable as error:
            held = "; open pages of its site wait for it" if site.settings.restricted else ""
            problems.append(
                Problem(str(site.url), f"{error}{held}", site.collection, sweeping=True)
            )
            return False
        if elsewhere:
            reason = f"{elsewhere} of its addresses are on other sites; not followed"
            problems.append(Problem(str(site.url), reason, site.collection, warning=True))
        await asyncio.to_thread(site.remember, pages)
        return True

    def _collect(self, fresh: list[bool]) -> Scan:
        self.cache.replace({str(site.url): site.pages for site in self._sitemaps})
        sites = list(zip(self._sites, fresh, strict=True))
        # A restricted sitemap that cannot be read may have gained any page of its host.
        unsure = {s.url.host for s, is_fresh in sites if s.settings.restricted and not is_fresh}
        scan = Scan()
        entries: dict[str, Entry] = {}
        for site, is_fresh in sites:
            for page in site.pages or ():
                collection = self.collection_of(page)
                is_restricted = collection and self._collections[collection].restricted
                if not is_fresh or (site.url.host in unsure and not is_restricted):
                    scan.unlisted.add(page)
                elif collection:
                    entries.setdefault(page, Entry(page, collection, _file_name(page)))
        scan.entries = list(entries.values())
        return scan


@lru_cache(maxsize=4096)
def _key(address: str) -> str:
    """One spelling for the addresses that a server is likely to take for the same page."""
    url = URL(address)
    path = re.sub(r"/+(index\.\w+)?$", "", url.path)
    return folded(f"{url.host}{path}/?{url.query_string}".removesuffix("/?"))


def _file_name(address: str) -> str:
    url = URL(address)
    name = url.path.rstrip("/").rpartition("/")[2] or url.host or ""
    return name if suffix_of(name) in SUFFIXES else f"{name}.html"
