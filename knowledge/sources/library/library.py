"""All the sources on one site: what they hold, who may read it, and what has changed."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from config.collections import Collection
from config.workspace import Workspace
from knowledge.clients.errors import NotFound, ServiceError, as_service_errors
from knowledge.clients.lanes import LANES
from knowledge.document import Unreadable
from knowledge.permissions.authority import Authority, Employee, Permission
from knowledge.permissions.readers import EVERY_EMPLOYEE, NOBODY, UNKNOWN
from knowledge.readers import SAVE_AS, suffix_of, unsupported
from knowledge.results import Problem, SourceState
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import SHORTCUT, Item, Listing
from knowledge.sources.library.memory import Memory, Shelf
from knowledge.sources.library.placement import Placed, SourceScope, place
from knowledge.sources.library.reporting import diagnose, state_of
from knowledge.sources.library.rereading import Reread, looked_at_again, read_before, reread_some
from knowledge.sources.library.surveying import shelved, survey
from knowledge.sources.scan import Entry, Fetched, Scan
from knowledge.sources.scan_cache import ScanCache
from knowledge.sources.service import Finding, Source

LEADS_OUT = "it is a shortcut that leads out of the sources; not followed"


class Library:
    """A `Remote`, and the `Authority` on its documents."""

    def __init__(self, workspace: Workspace, connector: Connector, sources: list[Source]) -> None:
        self._connector = connector
        self._sources = sources
        self._scopes = [SourceScope(source) for source in sources]
        self._memory = Memory(workspace, connector)
        self._listings: dict[str, Listing] = {}
        """The latest walks of this process, by the id of their address."""
        self._gone: set[str] = set()
        self._followed: dict[str, float] = {}
        """Documents that were looked at singly since the last walk, with when, by id."""
        self._walking = asyncio.Lock()
        self._shelving = asyncio.Lock()
        self._downloads = asyncio.Semaphore(LANES)
        self._learning: asyncio.Task[None] | None = None
        self._placed: dict[str, Placed] = {}
        self._place()

    @property
    def authority(self) -> Authority | None:
        return self if any(source.settings.per_document for source in self._sources) else None

    @property
    def cache(self) -> ScanCache:
        return self._memory.cache

    async def recall(self, content: bytes) -> None:
        async with self._shelving:
            if not self.cache.unshared:
                await asyncio.to_thread(self._memory.take, content)
                await asyncio.to_thread(self._place)
        if self._learning is None or self._learning.done():
            self._learning = asyncio.create_task(self._learn_people())

    def collection_of(self, source: str) -> str | None:
        placed = self._placed.get(source)
        if not placed or not placed.taken or (self._blind and not placed.settings.restricted):
            return None
        return placed.collection

    def is_stale(self, source: str) -> bool:
        placed = self._placed.get(source)
        if not (placed and placed.settings.open and placed.taken and placed.item.is_read):
            return False
        return _age(placed.confirmed_at) > self._lifetime(placed.settings)

    def count_stale(self) -> Counter[str]:
        return Counter(p.collection for url, p in self._placed.items() if self.is_stale(url))

    def link(self, source: str) -> str:
        return placed.item.link or source if (placed := self._placed.get(source)) else source

    def states(self) -> Sequence[SourceState]:
        return self._states

    async def scan(self, remote: bool) -> Scan:
        if remote:
            async with self._walking:
                listings = await self._survey(self._sources, readers_only=False)
                if not any(listing.failures for listing in listings):
                    self._followed = {}
        return await asyncio.to_thread(self._collect, remote)

    async def follow(self, id: str) -> bool:
        async with self._walking:  # or a walk that began before the change could undo this
            held = await asyncio.to_thread(self._memory.holding, {id})
            found = [(item, await looked_at_again(self._connector, item)) for _, item in held[:1]]
            return bool(found) and await self._take_in(found)

    async def follow_missed(self, listening_since: float) -> bool:
        shelves = self._memory.shelves.values()
        overdue = await asyncio.to_thread(read_before, listening_since, shelves)
        if not (found := await reread_some(self._connector, overdue)):
            return False
        async with self._walking:
            return await self._take_in(found)

    async def fetch(self, entry: Entry, etag: str) -> Fetched:
        async with self._downloads:
            placed = self._placed.get(entry.source)
            if not (placed and placed.taken and placed.collection == entry.collection):
                raise Unreadable("it was moved or closed while it was being indexed")
            with as_service_errors(self._connector.service):
                return await self._connector.fetch(placed.item)

    async def recheck(self) -> None:
        if due := await asyncio.to_thread(lambda: list(filter(self._is_due, self._sources))):
            await self._survey(due, readers_only=True)

    async def permissions(self) -> Mapping[str, Permission]:
        sources = [source for source in self._sources if source.settings.per_document]
        listings = await self._survey(sources, readers_only=True)
        failures = [error for listing in listings for error in listing.failures.values()]
        found = await asyncio.to_thread(self._permissions, listings)
        if failures and not found:
            raise failures[0]
        return found

    async def principals_of(self, employee: Employee) -> frozenset[str]:
        with as_service_errors(self._connector.service):
            return await self._connector.principals_of(employee, self._in_use)

    async def vetoes(self, source: str, employee: Employee) -> bool:
        if not (placed := self._placed.get(source)):
            return True
        if placed.readers == EVERY_EMPLOYEE:  # which holds for those without an account too
            return False
        with as_service_errors(self._connector.service):
            return await self._connector.vetoes(placed.item, employee)

    async def diagnose(self) -> Sequence[Finding]:
        return await diagnose(self._connector, self._placed, self._in_use)

    async def close(self) -> None:
        if self._learning:
            self._learning.cancel()
        await self._connector.close()

    def _lifetime(self, settings: Collection) -> float:
        """For how many seconds an open collection relies on what the service has said."""
        between_refreshes = settings.refresh_minutes * self._connector.metered
        return 60 * max(settings.permissions_minutes, 2 * between_refreshes)

    def _is_due(self, source: Source) -> bool:
        """Where calls are metered, only once a refresh has failed or is overdue, and seldom."""
        if not (source.settings.open and self._connector.metered):
            return source.settings.open
        shelf = self._memory.shelves.get(source.address.id, Shelf())
        answered_at = max((item.confirmed_at for item in shelf.items), default=shelf.walked_at)
        lifetime = self._lifetime(source.settings)
        return _age(answered_at) > lifetime * 2 / 3 and _age(shelf.walked_at) > lifetime / 12

    async def _take_in(self, found: Reread) -> bool:
        """Whether any has changed. What a walk or an event has replaced meanwhile is newer."""
        held = await asyncio.to_thread(self._memory.holding, {old.id for old, _ in found})
        versions = {(item.id, item.stamp) for _, item in held}
        found = [(old, now) for old, now in found if (old.id, old.stamp) in versions]
        async with self._shelving:
            await asyncio.to_thread(self._memory.amend, {old.id: now for old, now in found})
        if changed := {old.id for old, now in found if not now or now.stamp != old.stamp}:
            tops = {top for top, item in held if item.id in changed}
            sources = [source for source in self._sources if source.address.id in tops]
            listings = await self._survey(sources, readers_only=True)
            if not any(listing.failures for listing in listings):
                asked_at = min(listing.asked_at for listing in listings)
                self._followed = self._followed | dict.fromkeys(changed, asked_at)
        return bool(changed)

    async def _survey(self, sources: list[Source], *, readers_only: bool) -> list[Listing]:
        listings = [self._listing_for(s) for s in {s.address.id: s for s in sources}.values()]
        for listing in listings:
            await survey(self._connector, listing, readers_only=readers_only)
        async with self._shelving:
            listings = await asyncio.to_thread(self._shelve, listings, readers_only)
        await self._learn_people()
        return listings

    async def _learn_people(self) -> None:
        if self.authority:
            with contextlib.suppress(ServiceError), as_service_errors(self._connector.service):
                await self._connector.learn_people(self._in_use)  # or `principals_of` fails too

    def _listing_for(self, source: Source) -> Listing:
        id = source.address.id
        scopes = [s for s in self._scopes if s.source.address.id == id]
        scopes = [s for s in scopes if not s.source.settings.restricted]
        return Listing(
            source.address,
            self._memory.shelves.get(id, Shelf()).items,
            lambda item: any(not scope.excludes(item) for scope in scopes),
            any(scope.source.settings.per_document for scope in scopes),
        )

    def _shelve(self, listings: list[Listing], readers_only: bool) -> list[Listing]:
        """Surveys overlap. Of two walks of one address, the one that began later holds."""
        before, held = self._memory.shelves, []
        known = [item for shelf in before.values() for item in shelf.items]
        shelves = dict(before) if readers_only else {}
        surveyed = set(self._memory.surveyed)
        for listing in listings:
            id = listing.address.id
            shelf, latest = before.get(id, Shelf()), self._listings.get(id)
            if latest and listing.asked_at < latest.asked_at <= time.time():
                listing = latest
            elif not listing.asked_at < shelf.walked_at <= time.time():  # as another replica's is
                walked_at = listing.asked_at if listing.walked else shelf.walked_at
                shelf = replace(shelved(listing, shelf, known), walked_at=walked_at)
            if listing.walked:
                self._listings[id] = listing
            if listing.walked and not listing.incomplete:
                surveyed |= _ids_below(id, shelf)
            if not (readers_only or listing.failures):
                shelf = replace(shelf, refreshed_at=listing.asked_at)
            shelves[id] = shelf
            held.append(listing)
        still = set[str]().union(*(_ids_below(id, shelf) for id, shelf in shelves.items()))
        self._memory.save(shelves, surveyed & still)
        self._place()
        return held

    def _place(self) -> None:
        items = (item for shelf in self._memory.shelves.values() for item in shelf.items)
        placed = {placed.item.url: placed for placed in place(items, self._scopes)}
        was = {url for url, old in self._placed.items() if old.settings.per_document}
        self._gone = (self._gone | was) - {u for u, p in placed.items() if p.settings.per_document}
        readers = {p.readers for p in placed.values() if p.settings.per_document}
        self._in_use = frozenset[str]().union(*(level for r in readers for level in r.levels))
        # Until a restricted source has been listed, any other page may turn out to be in it.
        self._blind = any(
            source.settings.restricted and source.address.id not in self._memory.surveyed
            for source in self._sources
        )
        self._placed = placed
        self._states = [
            state_of(
                source,
                self._connector,
                self._memory.shelves.get(source.address.id, Shelf()),
                self._listings.get(source.address.id),
                placed,
            )
            for source in self._sources
        ]

    def _collect(self, remote: bool) -> Scan:
        scan = Scan()
        listings = list(self._listings.values()) if remote else []
        followed = {} if remote else self._followed
        fresh = {item.id for listing in listings for item in listing.items} | followed.keys()
        # What a restricted source has gained since it last answered may be any other page.
        held = remote and any(
            s.settings.restricted and self._listings[s.address.id].incomplete for s in self._sources
        )
        for url, placed in self._placed.items():
            item, collection = placed.item, placed.collection
            if not placed.taken:
                continue
            if not item.is_read:
                if item.unread or suffix_of(item.name) in SAVE_AS:
                    reason = item.unread or unsupported(item.name)
                    scan.problems += [Problem(url, reason, collection)] * remote
                else:
                    scan.skipped[collection, suffix_of(item.name)] += 1
            elif item.id not in fresh or (held and not placed.settings.restricted):
                scan.unlisted.add(url)
            else:
                title = _title(item)
                scan.entries.append(
                    Entry(url, collection, item.name, title, item.stamp, item.modified)
                )
                if item.id in followed and placed.settings.per_document:
                    scan.permissions[url] = Permission(
                        placed.readers, followed[item.id], item.stamp
                    )
        if remote:
            scan.problems += [problem for state in self._states for problem in state.problems]
            scan.problems += self._stray_shortcuts()
            scan.permissions = self._permissions(listings)
        return scan

    def _permissions(self, listings: list[Listing]) -> dict[str, Permission]:
        """What a listing could not reach is left out, and so grows stale."""
        confirmed = {item.id: listing.asked_at for listing in listings for item in listing.items}
        began = min((listing.asked_at for listing in listings), default=0)
        denied = {
            id for one in listings for id, e in one.failures.items() if isinstance(e, NotFound)
        }
        found = {url: Permission(NOBODY, began, "") for url in self._gone}
        for url, placed in self._placed.items():
            item = placed.item
            if not (placed.settings.per_document and item.is_read):
                continue
            if item.id in confirmed:
                found[url] = Permission(placed.readers, confirmed[item.id], item.stamp)
            elif not denied.isdisjoint(item.lineage):
                found[url] = Permission(UNKNOWN, began, item.stamp)
        return found

    def _stray_shortcuts(self) -> Iterator[Problem]:
        items = [item for shelf in self._memory.shelves.values() for item in shelf.items]
        held = {item.id for item in items if item.kind != SHORTCUT}
        for scope in self._scopes:
            for item in self._listings[scope.source.address.id].items:
                if item.kind == SHORTCUT and item.id not in held and not scope.excludes(item):
                    yield Problem(item.url, LEADS_OUT, scope.source.collection)


def _age(moment: float) -> float:
    """A moment that is far ahead was noted by a wrong clock, and is no fresher than an old one."""
    return abs(time.time() - moment)


def _title(item: Item) -> str:
    """A file is called by its name, without the extension."""
    return item.title.rpartition(".")[0] if item.title == item.name else item.title


def _ids_below(top: str, shelf: Shelf) -> set[str]:
    lineages = (item.lineage for item in shelf.items if top in item.lineage)
    return {top}.union(*(lineage[lineage.index(top) :] for lineage in lineages))
