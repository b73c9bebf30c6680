"""Notion, as a library's connector."""

import asyncio
import contextlib
import re
import time

from config.workspace import Workspace
from knowledge.clients.errors import NotFound
from knowledge.permissions.readers import UNKNOWN, Readers
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Item, Listing
from knowledge.sources.notion.addresses import plain_id
from knowledge.sources.notion.client import NotionClient
from knowledge.sources.notion.markdown import plain_markdown
from knowledge.sources.notion.walk import CHILDREN, NotionWalk, Outline, is_live, parent_of, top_of
from knowledge.sources.scan import Fetched
from knowledge.sources.scan_cache import ScanCache
from knowledge.sources.service import Address

CHECKPOINT_SECONDS = 30
"""The first walk of a large tree takes an hour or more, which a kill should not lose."""
_UNKNOWN_BLOCK = re.compile(r"<unknown\b[^<>]*>")


class Notion(Connector):
    service, site, memory_name = "Notion", "workspace", "notion"
    addresses = "a page or a database, which ends in its id"
    opening = "Notion cannot tell; write `shared_with_everyone: true` if they are"
    has_common_readers = takes_declared_audience = True

    def __init__(self, workspace: Workspace) -> None:
        self._client = NotionClient(workspace)
        self._state = workspace.state

    async def list(self, listing: Listing) -> None:
        file = self._state / f"notion-{listing.address.id}.json"
        cache = await asyncio.to_thread(ScanCache, file)
        known, saved_at = cache.facts, time.monotonic()

        async def checkpoint(outline: Outline) -> None:
            nonlocal saved_at
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                saved_at = time.monotonic()
                await asyncio.to_thread(cache.replace, known | outline)

        walk = NotionWalk(self._client, listing, known, checkpoint)
        await walk.run()
        await asyncio.to_thread(cache.replace, (known if listing.failures else {}) | walk.outline)

    async def fetch(self, item: Item) -> Fetched:
        text = await asyncio.to_thread(plain_markdown, await self._markdown(item.id, {item.id}))
        whole = "\n\n".join(filter(None, (item.facts.get("values"), text)))
        return Fetched((whole or item.title).encode(errors="replace"))

    async def is_in_place(self, item: Item) -> bool:
        found = await self._client.get("pages", item.id)
        for above in reversed(item.lineage[:-1]):
            while is_live(found) and found["parent"]["type"] == "block_id":
                found = await self._client.get("blocks", parent_of(found))
            if not is_live(found) or parent_of(found) != above:
                return False
            kind = "pages" if found["parent"]["type"] == "page_id" else "databases"
            found = await self._client.get(kind, above)
        return is_live(found)

    async def common_readers(self, address: Address) -> Readers:
        await top_of(self._client, address.id)
        return UNKNOWN

    async def close(self) -> None:
        await self._client.close()

    async def _markdown(self, id: str, asked: set[str]) -> str:
        """A very long page comes in parts, each of which takes the place of its tag."""
        found = await self._client.get("pages", id, "markdown")
        parts = {}
        for block in map(plain_id, found["unknown_block_ids"] if found.get("truncated") else ()):
            if block not in asked:
                asked.add(block)
                with contextlib.suppress(NotFound):  # not shared with us
                    if (await self._client.get("blocks", block))["type"] not in CHILDREN:
                        parts[block] = await self._markdown(block, asked)

        def filled(tag: re.Match[str]) -> str:
            ids = re.findall(r"[0-9a-f]{32}(?![0-9a-f])", plain_id(tag[0]))
            return parts.pop(ids[-1], "") if ids else ""

        text = _UNKNOWN_BLOCK.sub(filled, found["markdown"]) if parts else found["markdown"]
        return "\n".join([text, *parts.values()])
