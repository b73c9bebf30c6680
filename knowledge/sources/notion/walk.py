"""Lists a tree of pages and databases.

Only its blocks tell what lies below a page, at a call or more for each. A large tree therefore
takes its pages' edit times from the search, and opens only those that have changed.
"""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any

from knowledge.clients.errors import NotFound, Refused, Unavailable
from knowledge.clients.service_client import Json
from knowledge.sources.library.listing import Item, Listing, Withdrawn, seconds_of
from knowledge.sources.notion.addresses import plain_id
from knowledge.sources.notion.client import NotionClient
from knowledge.sources.notion.properties import as_table, title_of

FEW = 100
"""Pages. So many are each asked about, which is exact, whereas the search lags."""
UNSETTLED = 180
"""Seconds. Edit times are rounded down to the minute, so a recent one may hide another edit."""
CHILDREN = {"child_page": "pages", "child_database": "databases"}

Outline = dict[str, Any]
"""By page: its edit time, and for each child its kind, its id and the block that holds it."""


class NotionWalk:
    def __init__(
        self,
        client: NotionClient,
        listing: Listing,
        known: Outline,
        checkpoint: Callable[[Outline], Awaitable[None]],
    ) -> None:
        self._client = client
        self._listing = listing
        self._known = known if len(known) > FEW else {}
        self._checkpoint = checkpoint
        self._searched: dict[str, Json] = {}
        self._searched_below: dict[str, set[str]] = defaultdict(set)
        self._objects: dict[str, Json] = {}
        self.outline: Outline = {}

    async def run(self) -> None:
        found = await top_of(self._client, self._listing.address.id)
        if self._known:
            await self._search()
        await self._listing.descend(self._add([found], Item("")), self._children)

    async def _search(self) -> None:
        asked = {"filter": {"property": "object", "value": "page"}, "page_size": 100}
        async for some in self._client.pages(self._client.url("search"), asked):
            for page in filter(is_live, some["results"]):
                self._searched[id := plain_id(page["id"])] = page
                self._searched_below[parent_of(page)].add(id)

    async def _children(self, parent: Item) -> list[Item]:
        found = self._objects.pop(parent.id)
        if parent.kind == "database":
            rows = [
                row for source in found["data_sources"] for row in await self._rows(source["id"])
            ]
            # A linked view shows the rows of a database that lies elsewhere.
            own = (
                r for r in rows if plain_id(r["parent"].get("database_id", parent.id)) == parent.id
            )
            return await asyncio.to_thread(self._add, list(own), parent)
        edited, children = self._known.get(parent.id, ("", []))
        searched = self._searched_below.get(parent.id, set())
        if edited != _edited(found) or searched - {id for _, id, _ in children}:
            children = await self._blocks(parent.id)
        self.outline[parent.id] = _edited(found), children
        await self._checkpoint(self.outline)
        below = [await self._child(*child) for child in children]
        return self._add([child for child in below if child], parent)

    async def _child(self, kind: str, id: str, holder: str) -> Json | None:
        if (searched := self._searched.get(id)) and parent_of(searched) == holder:
            return searched
        try:
            found = await self._client.get(kind, id)
        except Refused as refusal:  # not shared with us, or a view that the API does not serve
            if refusal.status not in {400, 404}:
                raise
            return None
        return found if not self._known or parent_of(found) == holder else None

    async def _blocks(self, page: str) -> list[tuple[str, str, str]]:
        children, holders = [], [page]
        for holder in holders:
            url = self._client.url("blocks", holder, "children") % {"page_size": 100}
            for block in await self._client.all(url, "results"):
                kind, id = block["type"], plain_id(block["id"])
                borrowed = kind == "synced_block" and block[kind].get("synced_from")
                if kind in CHILDREN:
                    children.append((CHILDREN[kind], id, holder))
                elif (
                    block["has_children"] and not borrowed and kind not in {"table", "unsupported"}
                ):
                    holders.append(id)
        return children

    async def _rows(self, source: str) -> list[Json]:
        """A query stops at 10,000 rows, so the next starts at the last one's time of creation."""
        url, rows = self._client.url("data_sources", source, "query"), dict[str, Json]()
        asked: Json = {"sorts": [{"timestamp": "created_time", "direction": "ascending"}]}
        while True:
            count, cut = len(rows), False
            async for some in self._client.pages(url, asked | {"page_size": 100}):
                rows |= {row["id"]: row for row in some["results"]}
                cut = (some.get("request_status") or {}).get("type") == "incomplete"
            if not cut:
                return [row for row in rows.values() if row["object"] == "page"]
            if len(rows) == count:
                raise Unavailable("a database has more rows from one minute than Notion lists")
            since = max(row["created_time"] for row in rows.values())
            asked["filter"] = {"timestamp": "created_time", "created_time": {"on_or_after": since}}

    def _add(self, found: list[Json], parent: Item) -> list[Item]:
        items = []
        for one in filter(is_live, found):
            id, kind, title = plain_id(one["id"]), one["object"], title_of(one)
            if id in self._objects or id in self.outline:
                continue  # a wiki's pages are rows of it as well
            values = as_table(one) if kind == "page" else ""
            digest = hashlib.sha256(values.encode(errors="replace")).hexdigest()[:12]
            self._objects[id] = one
            items.append(
                Item(
                    id,
                    f"https://www.notion.so/{id}",
                    kind,
                    title,
                    name="page.md" if kind == "page" else "",
                    stamp=f"{_edited(one)} {digest}",  # a formula changes without an edit
                    modified=seconds_of(one["last_edited_time"]),
                    link=one["url"],
                    lineage=(*parent.lineage, id),
                    path=f"{parent.path}/{title}",
                    for_members=True,
                    facts={"values": values} if values else {},
                )
            )
            self._listing.add(items[-1])
        return items


async def top_of(client: NotionClient, id: str) -> Json:
    """An address does not say whether it is a page's or a database's."""
    try:
        found = await client.get("pages", id)
    except Refused as refusal:
        if not (isinstance(refusal, NotFound) or refusal.status == 400):
            raise
        found = await client.get("databases", id)
    if not is_live(found):
        raise Withdrawn("it is archived, or in the trash")
    return found


def is_live(found: Json) -> bool:
    return not (found.get("in_trash") or found.get("is_archived"))


def parent_of(found: Json) -> str:
    parent = found["parent"]
    return plain_id(str(parent.get("database_id") or parent[parent["type"]]))


def _edited(found: Json) -> str:
    """Differs each time while it is recent."""
    edited, now = str(found["last_edited_time"]), time.time()
    return edited if now - (seconds_of(edited) or 0) > UNSETTLED else f"{edited} {now}"
