from knowledge.permissions.authority import Employee
from knowledge.permissions.readers import EMPLOYEES
from knowledge.readers import read_document
from tests.emulators.sources.service import PEOPLE

ANN, BOB, FAY = PEOPLE


def owners(scan):
    assert len({entry.source for entry in scan.entries}) == len(scan.entries)
    return {entry.source: entry.collection for entry in scan.entries}


def reasons(scan):
    return {problem.source: problem.reason for problem in scan.problems}


def left_out(scan):
    return {url for problem in scan.problems for url in problem.examples}


def employee(email):
    return Employee(frozenset({email}))


class Reader:
    """A catalog, in terms of an emulator's documents."""

    def __init__(self, site, catalog):
        self.site, self.catalog = site, catalog

    async def refresh(self):
        """The entry of each document that is listed."""
        self.scan = await self.catalog.scan()
        self.permissions = self.scan.permissions
        docs = {self.site.address(doc): doc for doc in self.site.docs.values()}
        self.entries = {docs[self.catalog.link(e.source, "")]: e for e in self.scan.entries}
        assert len(self.entries) == len(self.scan.entries)
        return self.entries

    async def refresh_permissions(self):
        [authority] = self.catalog.authorities
        self.permissions = await authority.permissions()

    async def text(self, entry):
        document = read_document(entry.name, (await self.catalog.fetch(entry)).content)
        return "\n".join(part.text for part in document.parts)

    async def admitted(self, doc):
        """Who is among its readers, before any veto."""
        source = self.entries[doc].source
        authority, readers = self.catalog.authority_of(source), self.permissions[source].readers
        return {
            email
            for email in PEOPLE
            if readers.admit({EMPLOYEES, *await authority.principals_of(employee(email))})
        }

    async def vetoed(self, doc):
        source = self.entries[doc].source
        authority = self.catalog.authority_of(source)
        return {email for email in PEOPLE if await authority.vetoes(source, employee(email))}
