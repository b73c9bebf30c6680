"""Confluence, as a library's connector."""

import asyncio
from collections.abc import Sequence, Set

from config.workspace import Workspace
from knowledge.clients.errors import NotFound, Refused
from knowledge.permissions.authority import Employee
from knowledge.sources.confluence.addresses import space_id
from knowledge.sources.confluence.client import ConfluenceClient
from knowledge.sources.confluence.cloud import Cloud
from knowledge.sources.confluence.data_center import DataCenter
from knowledge.sources.confluence.people import ConfluencePeople
from knowledge.sources.confluence.storage import as_html, mentioned
from knowledge.sources.confluence.walk import ConfluenceWalk
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Item, Listing
from knowledge.sources.scan import Fetched
from knowledge.sources.service import Finding


class Confluence(Connector):
    service = "Confluence"
    addresses = "a space, a page or a folder"
    opening = "confluence.everyone names the groups that mean all staff"

    def __init__(self, workspace: Workspace, site: str) -> None:
        self.site = site.partition("://")[2]
        self._settings = workspace.settings.confluence
        self._client = ConfluenceClient(workspace, site)
        self._edition = (Cloud if self._client.cloud else DataCenter)(self._client)
        self._people = ConfluencePeople(self._edition, self._settings.accounts)

    async def list(self, listing: Listing) -> None:
        await ConfluenceWalk(self._edition, listing, self.principal, self._settings.everyone).run()

    async def fetch(self, item: Item) -> Fetched:
        if path := item.facts.get("download"):
            url = await self._client.url(f"/{path.lstrip('/')}")
            return Fetched(await self._client.download(url))
        storage = await self._edition.storage(item.kind, item.id)
        names, warning = {}, ""
        try:
            for account in mentioned(storage):
                names[account] = await self._people.name_of(account)
        except Refused as refusal:
            warning = f"the people whom it mentions cannot be named: {refusal}"
        page = await asyncio.to_thread(as_html, storage, names)
        return Fetched(page.encode(errors="replace"), warning=warning)

    async def is_in_place(self, item: Item) -> bool:
        found = await self._edition.content(item.kind, item.id)
        if item.kind == "attachment" or not found.current:
            return False  # an attachment says nothing of its page
        if space_id((await self._edition.space_of(found)).key) != item.lineage[0]:
            return False
        above = [id for id in item.lineage[:-1] if id.isdecimal()]
        while found.parent and above[-1:] == [found.parent[1]]:
            found = await self._edition.content(found.parent[0], above.pop())
        return not (found.parent or above)

    async def learn_people(self, in_use: Set[str]) -> None:
        await self._people.learn(self.ids_among(in_use, "user"), self.ids_among(in_use, "group"))

    async def principals_of(self, employee: Employee, in_use: Set[str]) -> frozenset[str]:
        if self._people.emails is None:
            await self.learn_people(in_use)
        if not (account := await self._people.account_of(employee)):
            return frozenset()
        groups = (self.principal("group", id) for id in await self._people.groups_of(account))
        return frozenset({self.principal("user", account), *groups})

    async def vetoes(self, item: Item, employee: Employee) -> bool:
        if not self._client.cloud:
            return False
        if not (account := await self._people.account_of(employee)):
            return True
        try:
            return not await self._edition.permits(item.facts.get("page", item.id), account)
        except NotFound:
            return True
        except Refused as refusal:  # only an administrator's token has this check
            if refusal.status != 403 and refusal.code != "scope":
                raise
            return False

    async def diagnose_people(self, in_use: Set[str], sample: Item) -> Sequence[Finding]:
        await self.learn_people(in_use)
        if not (emails := self._people.emails):
            return []
        await self._people.groups_of(account := min(emails))
        given = set(self._settings.accounts.values())
        hidden = sorted(id for id, email in emails.items() if not email and id not in given)
        problem = (
            f"{len(hidden):,} hide their email, and so get only what every employee may read; "
            f"add them to confluence.accounts: {' '.join(hidden[:10])}"
        )
        findings = [Finding(f"Confluence: {len(emails):,} people", problem if hidden else "")]
        try:
            await self._edition.permits(sample.facts.get("page", sample.id), account)
        except Refused as refusal:
            subject = "Confluence: its own check of each person is not used"
            needed = "it needs an administrator" if refusal.status == 403 else refusal
            findings.append(Finding(f"{subject} ({needed})"))
        return findings

    async def close(self) -> None:
        await self._client.close()
