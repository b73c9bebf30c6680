"""Notion's pages, blocks and databases, in its API of 2026-03-11."""

from collections import defaultdict
from uuid import UUID

from aiohttp import web

from tests.emulators.sources.service import LONG_AGO, Service, iso

TOKEN = "ntn_token"
SOMEONE = {"object": "user", "id": str(UUID(int=1))}


def rich_text(text):
    marks = dict.fromkeys(("bold", "italic", "strikethrough", "underline", "code"), False)
    part = {"type": "text", "text": {"content": text, "link": None}, "plain_text": text}
    return [part | {"annotations": marks | {"color": "default"}, "href": None}]


class Notion(Service):
    """Kinds are page, database, toggle and synced_block. A database is its own one data source."""

    top_kind = "page"
    collection = {"shared_with_everyone": True}
    secrets = {"NOTION_TOKEN": TOKEN}

    def __init__(self):
        super().__init__()
        self.most_rows = 10_000
        self.unindexed = set()  # what the search does not find
        self._below = None

    @property
    def settings(self):
        return {"notion": {"api_url": self.url, "calls_a_minute": 100_000}}

    def new_id(self, kind):
        return str(UUID(int=0xABC << 116 | int(super().new_id(kind))))

    def add(self, *args, **more):
        self._below = None
        return super().add(*args, **more)

    def move(self, doc, parent):
        self._below = None
        super().move(doc, parent)

    def address(self, doc):
        return f"https://app.notion.com/p/{doc.title.replace(' ', '-')}-{UUID(doc.id).hex}"

    def routes(self):
        return {
            "POST /v1/search": self._search,
            "GET /v1/{kind:page|database}s/{id}": self._one,
            "GET /v1/pages/{id}/markdown": self._markdown,
            "GET /v1/blocks/{id}": self._one_block,
            "GET /v1/blocks/{id}/children": self._blocks,
            "POST /v1/data_sources/{id}/query": self._query,
        }

    def refusal(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return _error(401, "unauthorized")
        return None if "Notion-Version" in request.headers else _error(400, "missing_version")

    def not_found(self):
        return _error(404, "object_not_found")

    def _doc(self, request):
        doc = self.docs[str(UUID(request.match_info["id"]))]
        if any(above.hidden for above in doc.chain):
            raise KeyError(doc.id)
        return doc

    def _children(self, parent):
        if self._below is None:
            self._below = defaultdict(list)
            for doc in self.docs.values():
                self._below[doc.parent].append(doc)
        found = () if self.lists_nothing else self._below[parent]
        return [doc for doc in found if doc.id in self.docs and doc.status != "trashed"]

    def _common(self, doc):
        parent = {"type": "workspace", "workspace": True}
        if above := doc.parent:
            kind = {"page": "page_id", "database": "data_source_id"}.get(above.kind, "block_id")
            parent = {"type": kind, kind: above.id}
            parent |= {"database_id": above.id} if above.kind == "database" else {}
        trashed = doc.status == "trashed"
        return {
            "id": doc.id,
            "parent": parent,
            "created_time": iso(doc.more.get("created", LONG_AGO) // 60 * 60),
            "last_edited_time": iso(doc.edited // 60 * 60),
            "in_trash": trashed,
            "archived": trashed,
        }

    def _object(self, doc):
        found = self._common(doc) | {"object": doc.kind, "url": self.address(doc)}
        found |= {"is_locked": False, "icon": None, "cover": None, "public_url": None}
        if doc.kind == "database":
            found |= {"title": rich_text(doc.title), "description": [], "is_inline": False}
            return found | {"data_sources": [{"id": doc.id, "name": doc.title}]}
        values = {"Name": ("title", rich_text(doc.title)), **doc.more.get("values", {})}
        found["properties"] = {n: {"id": n, "type": k, k: v} for n, (k, v) in values.items()}
        found["is_archived"] = doc.status == "archived"
        return found | {"created_by": SOMEONE, "last_edited_by": SOMEONE}

    def _block(self, doc):
        kind = f"child_{doc.kind}" if doc.kind in {"page", "database"} else doc.kind
        inside = {
            "toggle": {"rich_text": rich_text(doc.title), "color": "default"},
            "synced_block": {"synced_from": {"type": "block_id", "block_id": SOMEONE["id"]}},
        }.get(kind, {"title": doc.title})
        found = {"object": "block", "type": kind, kind: inside, "has_children": True}
        return self._common(doc) | found | {"created_by": SOMEONE, "last_edited_by": SOMEONE}

    def _list(self, found, asked, shape, kind):
        page, cursor = self.paged(
            found, asked.get("start_cursor"), asked.get("page_size", 100), 100
        )
        results = {"results": [shape(doc) for doc in page], "type": kind, kind: {}}
        return {"object": "list", "has_more": bool(cursor), "next_cursor": cursor} | results

    async def _one(self, request):
        doc = self._doc(request)
        right = doc.kind == request.match_info["kind"]
        return self._object(doc) if right else _error(400, "validation_error")

    async def _one_block(self, request):
        return self._block(self._doc(request))

    async def _blocks(self, request):
        return self._list(self._children(self._doc(request)), request.query, self._block, "block")

    async def _markdown(self, request):
        self.fetched.append(doc := self._doc(request))
        cut = [block.id for block in doc.more.get("cut", ())]
        found = {"object": "page_markdown", "id": doc.id, "markdown": doc.text}
        return found | {"truncated": bool(cut), "unknown_block_ids": cut}

    async def _search(self, request):
        pages = (d for d in self.docs.values() if d.kind == "page" and d not in self.unindexed)
        pages = [d for d in pages if d.status != "trashed" and not d.hidden]
        return self._list(pages, await request.json(), self._object, "page_or_data_source")

    async def _query(self, request):
        asked, rows = await request.json(), self._children(self._doc(request))
        since = asked.get("filter", {}).get("created_time", {}).get("on_or_after", "")
        rows = sorted(rows, key=lambda row: row.more.get("created", LONG_AGO))
        rows = [row for row in rows if not since or self._common(row)["created_time"] >= since]
        found = self._list(rows[: self.most_rows], asked, self._object, "page_or_data_source")
        cut = len(rows) > self.most_rows and not found["has_more"]
        return found | {"request_status": {"type": "incomplete" if cut else "complete"}}


def _error(status, code):
    body = {"object": "error", "status": status, "code": code, "message": code}
    return web.json_response(body, status=status)
