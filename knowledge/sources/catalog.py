"""All the sources of a workspace."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from config.workspace import Workspace
from knowledge.permissions.authority import Authority
from knowledge.results import SourceState
from knowledge.sources.claims import narrowness
from knowledge.sources.folders import Folders
from knowledge.sources.registry import SERVICES
from knowledge.sources.scan import Entry, Fetched, Scan, is_url
from knowledge.sources.service import Address, Finding, Remote, Service, Source


class Catalog:
    """Follows one version of the settings: make a new one when they change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._settings = workspace.settings
        self._folders = Folders(workspace)
        self._remotes = {
            (service, site): service.open(workspace, sources)
            for (service, site), sources in _sources_by_site(workspace).items()
        }
        self._routes: dict[str, tuple[Service, str] | None] = {}

    @property
    def folders(self) -> list[Path]:
        """The folders and single files to watch. Some may not exist."""
        return self._folders.paths

    @property
    def refresh_seconds(self) -> float | None:
        """How often to scan the remote sources, if there are any."""
        collections = self._settings.collections.values()
        asked = (c.refresh_minutes * 60 for c in collections if any(map(is_url, c.sources)))
        return min(asked, default=None)

    @property
    def open_lifetime(self) -> float | None:
        """The fewest seconds in which a remote document of an open collection may grow stale."""
        opened = (c for c in self._settings.collections.values() if c.open)
        asked = (c.permissions_minutes * 60 for c in opened if any(map(is_url, c.sources)))
        return min(asked, default=None)

    @property
    def remotes(self) -> Sequence[Remote]:
        return list(self._remotes.values())

    @property
    def authorities(self) -> Sequence[Authority]:
        """Those that serve a collection with `access: source`."""
        return [remote.authority for remote in self._remotes.values() if remote.authority]

    def authority_of(self, source: str) -> Authority | None:
        return remote.authority if (remote := self._remote(source)) else None

    def states(self) -> tuple[SourceState, ...]:
        remote = (state for remote in self._remotes.values() for state in remote.states())
        return (*self._folders.states, *remote)

    def is_affected_by(self, path: str) -> bool:
        """Whether a change at this path may change what is indexed. Blocks."""
        return self._folders.is_affected_by(path)

    def is_chat(self, source: str) -> bool:
        return bool((route := self._route(source)) and route[0].is_chat)

    async def scan(self, remote: bool = True) -> Scan:
        """Without `remote` nothing goes over the network, and remote documents may still exist."""
        whole, *scans = await asyncio.gather(
            asyncio.to_thread(self._folders.scan),
            *(source.scan(remote) for source in self._remotes.values()),
        )
        await asyncio.to_thread(self._merge, whole, scans)
        return whole

    async def fetch(self, entry: Entry, etag: str = "") -> Fetched | None:
        """The content, or None if `etag` still holds. Raises `Unreadable`."""
        if remote := self._remote(entry.source):
            return await remote.fetch(entry, etag)
        return Fetched(await asyncio.to_thread(self._folders.read, entry))

    async def follow(self, url: str) -> bool:
        """A document has changed at its service. Whether a scan of any kind will now show that."""
        remote = self._remote(url)
        return bool(remote and await remote.follow(_recognised(url, self._workspace)[1].id))

    async def follow_missed(self, listening_since: float) -> bool:
        """As `follow`, for some of the documents whose events may have been missed before then."""
        changes = [await remote.follow_missed(listening_since) for remote in self.remotes]
        return any(changes)

    async def recheck(self) -> None:
        """Withdraw from open collections what their services no longer show to every employee."""
        await asyncio.gather(*(remote.recheck() for remote in self._remotes.values()))

    async def diagnose(self) -> list[Finding]:
        """After a scan, try the calls that it did not need."""
        return [found for remote in self._remotes.values() for found in await remote.diagnose()]

    def collection_of(self, source: str, indexed_as: str) -> str | None:
        return self.collections_of([(source, indexed_as)])[0]

    def collections_of(self, documents: Sequence[tuple[str, str]]) -> list[str | None]:
        """Where each belongs under these settings; None if nobody may see it.

        Each is given as its source, and the collection that it was indexed as. It is not shown to
        more people before it has been read again: its path may lead to another file by now.
        """
        places = self._folders.collections_of(s for s, _ in documents if not is_url(s))
        collections = self._settings.collections

        def place(source: str, indexed_as: str) -> str | None:
            remote = self._remote(source)
            now = remote.collection_of(source) if remote else places.get(source)
            was = narrowness(collections[indexed_as]) if indexed_as in collections else 0
            return None if now and narrowness(collections[now]) < was else now

        return [place(*document) for document in documents]

    def is_stale(self, source: str) -> bool:
        """It keeps its place in an open collection, but is hidden until its service answers."""
        return bool((remote := self._remote(source)) and remote.is_stale(source))

    def count_stale(self) -> Counter[str]:
        """By collection. Blocks."""
        return sum((remote.count_stale() for remote in self._remotes.values()), Counter())

    def link(self, source: str, collection: str) -> str | None:
        if not is_url(source):
            return self._folders.link(source, collection)
        return remote.link(source) if (remote := self._remote(source)) else source

    async def close(self) -> None:
        for remote in self._remotes.values():
            await remote.close()

    def _merge(self, whole: Scan, scans: Sequence[Scan]) -> None:
        for remote, scan in zip(self._remotes.values(), scans, strict=True):
            # A sitemap may list a page that a service decides on.
            whole.entries += (e for e in scan.entries if self._remote(e.source) is remote)
            whole.problems += scan.problems
            whole.unlisted |= scan.unlisted
            whole.skipped += scan.skipped
            whole.permissions |= scan.permissions

    def _remote(self, source: str) -> Remote | None:
        return self._remotes[route] if (route := self._route(source)) else None

    def _route(self, source: str) -> tuple[Service, str] | None:
        """The first of the sites in use that takes this URL."""
        if not is_url(source):
            return None
        if source not in self._routes:
            found = ((service, service.parse(source, self._workspace)) for service in SERVICES)
            sites = ((service, address.site) for service, address in found if address)
            self._routes[source] = next((site for site in sites if site in self._remotes), None)
        return self._routes[source]


def is_in_a_chat_source(url: str, workspace: Workspace) -> bool:
    """Of a thread, whose id begins with that of its channel."""
    service, address = _recognised(url, workspace)
    sources = _sources_by_site(workspace).get((service, address.site), ())
    return service.is_chat and any(f"{address.id}/".startswith(f"{s.address.id}/") for s in sources)


def _sources_by_site(workspace: Workspace) -> dict[tuple[Service, str], list[Source]]:
    sites = defaultdict(list)
    for name, collection in workspace.settings.collections.items():
        named = (_recognised(url, workspace) for url in filter(is_url, collection.exclude))
        excluded = frozenset(address.id for _, address in named if address.id)
        for url in filter(is_url, collection.sources):
            service, address = _recognised(url, workspace)
            sites[service, address.site].append(Source(name, collection, url, address, excluded))
    return sites


def _recognised(url: str, workspace: Workspace) -> tuple[Service, Address]:
    return next((s, address) for s in SERVICES if (address := s.parse(url, workspace)))
