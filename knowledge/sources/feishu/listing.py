"""Walks one Feishu source, and finds out which of its pages the whole company may read."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from knowledge.clients.feishu_api import FeishuApi, FeishuError, Json, Params
from knowledge.sources.feishu.addresses import Address, page_url

WIKI = "/open-apis/wiki/v2/spaces"
DRIVE = "/open-apis/drive/v1"
MAX_ITEMS = 50_000
CALLS_AT_ONCE = 4


@dataclass(frozen=True)
class Item:
    """A page, file, folder or shortcut, at one place in a wiki or in Drive."""

    url: str = ""
    kind: str = ""
    token: str = ""
    """Of the document itself, or of what a shortcut leads to."""
    title: str = ""
    edited: str = ""
    lineage: tuple[str, ...] = ()
    """The tokens from the space or folder down to this item."""
    path: str = ""
    """The titles from the source down to this item."""
    audience: str = ""
    """"company", "members" of its space or folder, "locked" away from those, or not known."""


class Listing:
    """`audience` is looked up only where `wants_audience` says so: it costs a call a page."""

    def __init__(
        self, api: FeishuApi, address: Address, wants_audience: Callable[[Item], bool]
    ) -> None:
        self._api = api
        self._address = address
        self._wants_audience = wants_audience
        self._turns = asyncio.Semaphore(CALLS_AT_ONCE)
        self._public_space = False
        self.items: list[Item] = []
        self.failures: dict[str, FeishuError] = {}
        """By the token at and below which the listing is incomplete."""
        self.refusals: list[FeishuError] = []
        """Look-ups of sharing that Feishu refused. The answer to those is no."""

    async def run(self) -> None:
        _, kind, token = self._address
        try:
            if kind == "space":
                await self._wiki_children(await self._space(token), "")
            elif kind == "wiki":
                await self._subtree(token)
            elif kind == "folder":
                await self._folder(Item(token=token, lineage=(token,)))
            else:
                await self._single(kind, token)
        except FeishuError as error:
            self.failures[token] = error
        except KeyError as field:
            self.failures[token] = FeishuError(f"Feishu's answer lacks {field}")

    async def _space(self, space_id: str) -> Item:
        space = Item(lineage=(space_id,))
        if self._wants_audience(space):
            found = await self._if_allowed(f"{WIKI}/{space_id}", {})
            self._public_space = found.get("space", {}).get("visibility") == "public"
        return space

    async def _subtree(self, token: str) -> None:
        """The pages above it count as well: they may be locked, excluded or restricted."""
        chain = [(await self._get(f"{WIKI}/get_node", {"token": token}))["node"]]
        while (higher := chain[0].get("parent_node_token")) and (
            found := await self._if_allowed(f"{WIKI}/get_node", {"token": higher})
        ):
            chain.insert(0, found["node"])
        parent = await self._space(str(chain[0]["space_id"]))
        if higher:  # closed to the app, so perhaps locked
            self._public_space = False
            parent = Item(lineage=(*parent.lineage, higher))
        for node in chain[:-1]:
            above = replace(self._node_item(node, parent), path="")
            parent = await self._with_audience(above, parent, "wiki", node["node_token"])
        await self._node(chain[-1], parent)

    async def _wiki_children(self, parent: Item, node_token: str) -> None:
        params: Params = {"page_size": 50, "parent_node_token": node_token}
        nodes = await self._all(f"{WIKI}/{parent.lineage[0]}/nodes", params, "items", "page_token")
        await asyncio.gather(*(self._node(node, parent) for node in nodes))

    async def _node(self, node: Json, parent: Item) -> None:
        item = self._node_item(node, parent)
        try:
            item = await self._with_audience(item, parent, "wiki", node["node_token"])
            self._add(item)
            if node.get("has_child") and item.kind != "shortcut":
                await self._wiki_children(item, node["node_token"])
        except FeishuError as error:
            self.failures[node["node_token"]] = error

    def _node_item(self, node: Json, parent: Item) -> Item:
        is_shortcut = node.get("node_type") == "shortcut"
        return Item(
            url=page_url(self._address.origin, "wiki", node["node_token"]),
            kind="shortcut" if is_shortcut else node["obj_type"],
            token=node["obj_token"],
            title=node.get("title", ""),
            edited=str(node.get("obj_edit_time", "")),
            lineage=(*parent.lineage, node["node_token"], *[node["obj_token"]] * (not is_shortcut)),
            path=f"{parent.path}/{node.get('title', '')}",
        )

    async def _folder(self, folder: Item) -> None:
        params: Params = {"page_size": 200, "folder_token": folder.token}
        files = await self._all(f"{DRIVE}/files", params, "files", "next_page_token")
        await asyncio.gather(*(self._file(file, folder) for file in files))

    async def _file(self, file: Json, folder: Item) -> None:
        kind, token = file["type"], file["token"]
        item = Item(
            url=page_url(self._address.origin, kind, token),
            kind=kind,
            token=file["shortcut_info"]["target_token"] if kind == "shortcut" else token,
            title=file.get("name", ""),
            edited=str(file.get("modified_time", "")),
            lineage=(*folder.lineage, token),
            path=f"{folder.path}/{file.get('name', '')}",
        )
        try:
            self._add(await self._with_audience(item, folder, kind, token))
            if kind == "folder":
                await self._folder(item)
        except FeishuError as error:
            self.failures[token] = error

    async def _single(self, kind: str, token: str) -> None:
        asked = {"request_docs": [{"doc_token": token, "doc_type": kind}]}
        found = await self._api.call("POST", f"{DRIVE}/metas/batch_query", json=asked)
        if not (metas := found["data"].get("metas")):
            raise FeishuError("it does not exist, or the app may not read it")
        file = {"name": metas[0]["title"], "modified_time": metas[0]["latest_modify_time"]}
        await self._file({"type": kind, "token": token, **file}, Item())

    async def _with_audience(self, item: Item, parent: Item, kind: str, token: str) -> Item:
        if parent.audience == "locked":
            return replace(item, audience="locked")
        if item.kind in {"shortcut", "folder"} or not self._wants_audience(item):
            return item
        path = f"/open-apis/drive/v2/permissions/{token}/public"
        sharing = (await self._if_allowed(path, {"type": kind})).get("permission_public")
        if sharing is None or sharing.get("lock_switch"):
            return replace(item, audience="locked")
        # Sharing by link does not count: that reaches only those who were given the link.
        return replace(item, audience="company" if self._public_space else "members")

    def _add(self, item: Item) -> None:
        if len(self.items) >= MAX_ITEMS:
            raise FeishuError(f"the source has more than {MAX_ITEMS:,} pages")
        self.items.append(item)

    async def _get(self, path: str, params: Params) -> Json:
        async with self._turns:
            given = {name: value for name, value in params.items() if value}
            data: Json = (await self._api.call("GET", path, params=given))["data"]
            return data

    async def _if_allowed(self, path: str, params: Params) -> Json:
        try:
            return await self._get(path, params)
        except FeishuError as error:
            if error.transient:
                raise
            self.refusals.append(error)
            return {}

    async def _all(self, path: str, params: Params, field: str, cursor: str) -> list[Json]:
        return await all_pages(partial(self._get, path), params, field, cursor)


async def all_pages(
    get: Callable[[Params], Awaitable[Json]], params: Params, field: str, cursor: str
) -> list[Json]:
    """A page may be empty although more follow."""
    found: list[Json] = []
    cursors = [""]
    while True:
        page = await get({**params, "page_token": cursors[-1]})
        found += page.get(field) or []
        if not page.get("has_more"):
            return found
        if page.get(cursor, "") in cursors:
            raise FeishuError("Feishu's list does not end")
        cursors.append(page[cursor])
