"""Feishu, as a library's connector."""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import Any

from config.workspace import Workspace
from knowledge.permissions.authority import Employee
from knowledge.permissions.readers import EVERY_EMPLOYEE, UNKNOWN
from knowledge.sources.feishu.client import FeishuClient
from knowledge.sources.feishu.content import download, may_list_blocks
from knowledge.sources.feishu.listing import DRIVE, WIKI, FeishuWalk, described
from knowledge.sources.feishu.people import FeishuPeople
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Item, Listing
from knowledge.sources.scan import Fetched
from knowledge.sources.service import Finding

BLIND_TO_EMBEDS = (
    "Sheets and Base that are embedded in its pages are not read, and cannot be named without "
    "the permission docx:document:readonly"
)


class Feishu(Connector):
    service, site, memory_name = "Feishu", "tenant", "feishu"
    addresses = "a wiki, a folder or a document"
    opening = "a link does not count; see `shared_with_everyone`"
    metered = takes_declared_audience = True

    def __init__(self, workspace: Workspace) -> None:
        self._client = FeishuClient(workspace)
        self._sees_blocks = True
        self._listed_empty: set[str] = set()

    async def list(self, listing: Listing) -> None:
        await FeishuWalk(self._client, listing, self.principal).run()
        self._listed_empty.discard(listing.address.id)
        if not listing.items:
            self._listed_empty.add(listing.address.id)
        if page := next((item for item in listing.items if item.kind == "docx"), None):
            self._sees_blocks = await may_list_blocks(self._client, page)
            if not self._sees_blocks:
                listing.warn(BLIND_TO_EMBEDS)
        listing.items = [  # so that a page is read again once its blocks are seen
            replace(i, stamp=f"{i.stamp}:{self._sees_blocks}")
            if i.kind == "docx" and i.stamp
            else i
            for i in listing.items
        ]

    async def fetch(self, item: Item) -> Fetched:
        return await download(self._client, item, sees_blocks=self._sees_blocks)

    async def is_in_place(self, item: Item) -> bool:
        if "/wiki/" not in item.url:
            # Drive does not tell a file's folder, so only a list with nothing in it is doubted.
            asked = {"request_docs": [{"doc_token": item.id, "doc_type": item.kind}]}
            found = await self._client.post(f"{DRIVE}/metas/batch_query", asked)
            return item.lineage[0] in self._listed_empty and bool(found.get("metas"))
        for at in range(len(item.lineage) - 2, 0, -2):  # a page has two tokens, its node's first
            node = (await self._client.get(f"{WIKI}/get_node", token=item.lineage[at]))["node"]
            above = node.get("parent_node_token") or str(node["space_id"])
            if above not in item.lineage[max(at - 2, 0) : at]:
                return False
        return True

    async def principals_of(self, employee: Employee, in_use: Set[str]) -> frozenset[str]:
        found = await self._people.memberships(employee, lambda kind: self.ids_among(in_use, kind))
        return frozenset(self.principal(kind, id) for kind, id in found)

    async def diagnose_people(self, in_use: Set[str], sample: Item) -> Sequence[Finding]:
        for user in self.ids_among(in_use, "openid")[:1]:
            await self.principals_of(Employee(accounts=frozenset({f"feishu:{user}"})), in_use)
            return [Finding("Feishu: people and groups")]
        return []

    async def close(self) -> None:
        await self._client.close()

    def upgraded(self, stored: dict[str, Any]) -> Item:
        audience = stored["audience"]
        return replace(
            described(stored["kind"], stored["token"], stored["title"], stored["edited"]),
            url=stored["url"],
            lineage=tuple(stored["lineage"]),
            path=stored["path"],
            readers={"": None, "company": EVERY_EMPLOYEE}.get(audience, UNKNOWN),
            for_members=audience == "members",
        )

    @cached_property
    def _people(self) -> FeishuPeople:
        return FeishuPeople(self._client)
