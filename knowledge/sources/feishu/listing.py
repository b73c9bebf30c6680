"""Walks one Feishu source, and finds out who may read each of its pages."""

from collections.abc import Callable
from dataclasses import replace

from knowledge.clients.errors import NotFound
from knowledge.clients.feishu_api import Json
from knowledge.clients.lanes import in_lanes
from knowledge.permissions.readers import EVERY_EMPLOYEE, UNKNOWN, Readers
from knowledge.sources.feishu.addresses import page_url
from knowledge.sources.feishu.client import FeishuClient
from knowledge.sources.library.listing import SHORTCUT, Item, Listing

WIKI = "/open-apis/wiki/v2/spaces"
DRIVE = "/open-apis/drive/v1"
SUFFIXES = {"docx": "md", "doc": "docx", "sheet": "xlsx", "bitable": "xlsx"}
MEMBER_TYPES = {"openid", "openchat", "opendepartmentid", "groupid"}


def described(kind: str, token: str, title: str, edited: str) -> Item:
    item = Item(token, kind=kind, title=title, stamp=edited and f"{edited}:{title}")
    item = replace(item, modified=int(edited) if edited.isdecimal() else None)
    if kind == "file":
        return replace(item, name=title)
    if kind in SUFFIXES:
        return replace(item, name=f"{title.replace('/', '-') or token}.{SUFFIXES[kind]}")
    if kind in {"folder", SHORTCUT}:
        return item
    return replace(item, unread=f"Feishu does not hand out the text of a {kind}")


class FeishuWalk:
    def __init__(
        self, client: FeishuClient, listing: Listing, principal: Callable[[str, str], str]
    ):
        self._client = client
        self._listing = listing
        self._principal = principal
        self._origin = listing.address.extra
        self._public_space = False
        self._handed_down: dict[str, frozenset[str]] = {}
        """By a page's address, the collaborators that the pages below it inherit."""
        self._locked: set[str] = set()
        """Pages that are cut off from their space's members, or lie below one that is."""

    async def run(self) -> None:
        _, kind, token, _ = self._listing.address
        if kind == "space":
            await self._listing.descend([await self._space(token)], self._wiki_children)
        elif kind == "wiki":
            await self._subtree(token)
        elif kind == "folder":
            await self._listing.descend([Item(token, lineage=(token,))], self._files)
        else:
            await self._single(kind, token)

    async def _space(self, id: str) -> Item:
        space, listing = Item(id, lineage=(id,)), self._listing
        if listing.wants_readers(space):
            found = await listing.if_allowed(self._client.get(f"{WIKI}/{id}")) or {}
            self._public_space = found.get("space", {}).get("visibility") == "public"
        if listing.wants_people:
            members = self._client.listed(f"{WIKI}/{id}/members", "members", page_size=50)
            self._handed_down[space.url] = self._principals(await listing.if_allowed(members) or [])
        return space

    async def _subtree(self, token: str) -> None:
        """The pages above it count as well: they may be locked, excluded or restricted."""
        path = f"{WIKI}/get_node"
        chain = [(await self._client.get(path, token=token))["node"]]
        while (higher := chain[0].get("parent_node_token")) and (
            found := await self._listing.if_allowed(self._client.get(path, token=higher))
        ):
            chain.insert(0, found["node"])
        parent = await self._space(str(chain[0]["space_id"]))
        if higher:  # closed to the app, so perhaps locked
            self._public_space = False
            parent = Item(higher, higher, lineage=(*parent.lineage, higher))
        for node in chain[:-1]:
            parent = await self._with_readers(replace(self._node(node, parent), path=""), parent)
        top = await self._with_readers(self._node(chain[-1], parent), parent)
        self._listing.add(top)
        if chain[-1].get("has_child") and top.kind != SHORTCUT:
            await self._listing.descend([top], self._wiki_children)

    async def _wiki_children(self, parent: Item) -> list[Item]:
        space, token = parent.lineage[0], parent.facts.get("node", "")
        path = f"{WIKI}/{space}/nodes"
        nodes = await self._client.listed(path, "items", page_size=50, parent_node_token=token)
        items = await self._add([self._node(node, parent) for node in nodes], parent)
        pairs = zip(items, nodes, strict=True)
        return [item for item, node in pairs if node.get("has_child") and item.kind != SHORTCUT]

    def _node(self, node: Json, parent: Item) -> Item:
        kind = SHORTCUT if node.get("node_type") == "shortcut" else node["obj_type"]
        title, token = node.get("title", ""), node["node_token"]
        return replace(
            described(kind, node["obj_token"], title, str(node.get("obj_edit_time", ""))),
            url=page_url(self._origin, "wiki", token),
            lineage=(*parent.lineage, token, *[node["obj_token"]] * (kind != SHORTCUT)),
            path=f"{parent.path}/{title}",
            facts={"node": token},
        )

    async def _files(self, folder: Item) -> list[Item]:
        path = f"{DRIVE}/files"
        files = await self._client.listed(path, "files", page_size=200, folder_token=folder.id)
        items = await self._add([self._file(file, folder) for file in files], folder)
        return [item for item in items if item.kind == "folder"]

    def _file(self, file: Json, folder: Item) -> Item:
        kind, token, title = file["type"], file["token"], file.get("name", "")
        id = file["shortcut_info"]["target_token"] if kind == SHORTCUT else token
        return replace(
            described(kind, id, title, str(file.get("modified_time", ""))),
            url=page_url(self._origin, kind, token),
            lineage=(*folder.lineage, token),
            path=f"{folder.path}/{title}",
        )

    async def _single(self, kind: str, token: str) -> None:
        asked = {"request_docs": [{"doc_token": token, "doc_type": kind}]}
        if not (
            metas := (await self._client.post(f"{DRIVE}/metas/batch_query", asked)).get("metas")
        ):
            raise NotFound("it does not exist, or the app may not read it")
        file = {"name": metas[0]["title"], "modified_time": metas[0]["latest_modify_time"]}
        await self._add([self._file({"type": kind, "token": token, **file}, Item(""))], Item(""))

    async def _add(self, items: list[Item], parent: Item) -> list[Item]:
        items = await in_lanes(lambda item: self._with_readers(item, parent), items)
        for item in items:
            self._listing.add(item)
        return items

    async def _with_readers(self, item: Item, parent: Item) -> Item:
        listing, locked_above = self._listing, parent.url in self._locked
        if locked_above:
            self._locked.add(item.url)
            item = replace(item, readers=UNKNOWN)
        if item.kind in {SHORTCUT, "folder"} or not listing.wants_readers(item):
            return item
        if locked_above and not listing.wants_people:
            return item
        token, kind = (node, "wiki") if (node := item.facts.get("node")) else (item.id, item.kind)
        path = f"/open-apis/drive/v2/permissions/{token}/public"
        sharing = await listing.if_allowed(self._client.get(path, type=kind))
        if inherits := sharing is not None and not sharing["permission_public"].get("lock_switch"):
            item = replace(item, for_members=not locked_above)
        else:
            self._locked.add(item.url)
        # Sharing by link does not count: that reaches only those who were given the link.
        everyone = self._public_space and item.for_members
        if not listing.wants_people:
            return replace(item, readers=EVERY_EMPLOYEE if everyone else UNKNOWN)
        asked = self._client.get(f"{DRIVE}/permissions/{token}/members", type=kind)
        members = (await listing.if_allowed(asked) or {}).get("items") or []
        inherited = self._handed_down.get(parent.url, frozenset()) if inherits else frozenset()
        below = [member for member in members if member.get("perm_type") == "container"]
        self._handed_down[item.url] = inherited | self._principals(below)
        people = inherited | self._principals(members)
        named = Readers.of(people) if people else UNKNOWN
        return replace(item, readers=EVERY_EMPLOYEE if everyone else named)

    def _principals(self, members: list[Json]) -> frozenset[str]:
        named = (m for m in members if m["member_type"] in MEMBER_TYPES)
        return frozenset(self._principal(m["member_type"], m["member_id"]) for m in named)
