"""A service with permissions, reduced to what it tells the index, so that it can misbehave."""

import asyncio
import time
from dataclasses import dataclass, replace

from knowledge.permissions.authority import Employee, Permission
from knowledge.permissions.readers import EVERY_EMPLOYEE, Readers
from knowledge.sources import Catalog, Entry, Fetched

SITE = "http://127.0.0.1:9/wiki"
ANN, BEN = (Employee(frozenset({f"{name}@example.com"})) for name in ("ann", "ben"))


@dataclass
class Page:
    text: str
    readers: Readers | None = EVERY_EMPLOYEE


class Wiki:
    def __init__(self):
        self.pages, self.groups, self.denied = {}, {}, set()
        self.fetched, self.broken, self.stalled = [], set(), set()
        self.ahead = 0

    monotonic = staticmethod(time.monotonic)

    def time(self):
        return time.time() + self.ahead

    def catalog(self, workspace):
        return _Catalog(workspace, self)

    async def permissions(self):
        await self._asked("permissions")
        return {
            f"{SITE}/{name}": Permission(page.readers, self.time(), str(hash(page.text)))
            for name, page in self.pages.items()
            if page.readers is not None
        }

    async def principals_of(self, employee):
        await self._asked("principals")
        return frozenset(group for email in employee.emails for group in self.groups.get(email, ()))

    async def vetoes(self, source, employee):
        await self._asked("veto")
        name = source.removeprefix(f"{SITE}/")
        return any((name, email) in self.denied for email in employee.emails)

    async def _asked(self, what):
        if what in self.broken:
            raise ConnectionError
        if what in self.stalled:
            await asyncio.Event().wait()


class _Catalog(Catalog):
    """Lists every page whatever its collection's access is, as no real connector may."""

    def __init__(self, workspace, wiki):
        collections = workspace.settings.collections
        folders = {name: c for name, c in collections.items() if SITE not in c.sources}
        settings = workspace.settings.model_copy(update={"collections": folders})
        super().__init__(replace(workspace, settings=settings))
        self._wiki, [self._name] = wiki, collections.keys() - folders.keys()
        self._per_document = collections[self._name].per_document

    @property
    def authorities(self):
        return [self._wiki]

    def authority_of(self, source):
        return self._wiki

    async def scan(self, remote=True):
        scan = await super().scan(remote)
        pages = {f"{SITE}/{name}": page for name, page in self._wiki.pages.items()}
        if not remote:
            scan.unlisted |= pages.keys()
            return scan
        for source, page in pages.items():
            name = source.rpartition("/")[2]
            scan.entries.append(Entry(source, self._name, name, stamp=str(hash(page.text))))
        scan.permissions = await self._wiki.permissions() if self._per_document else {}
        return scan

    async def fetch(self, entry, etag=""):
        if not entry.source.startswith(SITE):
            return await super().fetch(entry, etag)
        self._wiki.fetched.append(entry.name)
        return Fetched(self._wiki.pages[entry.name].text.encode())

    def collections_of(self, documents):
        places = zip(documents, super().collections_of(documents), strict=True)
        return [self._name if source.startswith(SITE) else place for (source, _), place in places]
