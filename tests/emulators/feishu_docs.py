"""Feishu's wiki, Drive and permission APIs on a loopback port, as its documentation has them."""

import itertools
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.test_utils import TestServer

APP_ID, APP_SECRET = "cli_docs", "docs-secret"
TENANT = "https://example.feishu.cn"
BLOCK_TYPES = {"bitable": 18, "image": 27, "sheet": 30}


@dataclass(eq=False)
class Node:
    """A wiki page, or a file or folder in Drive."""

    token: str
    document: str
    title: str
    parent: str
    space: str = ""
    kind: str = "docx"
    content: str | bytes = ""
    link_share: str = "closed"
    locked: bool = False
    edited: int = 1_700_000_000
    target: "Node | None" = None  # of a shortcut
    embedded: tuple[str, ...] = ()  # blocks that the Markdown export leaves out
    collaborators: tuple[tuple[str, str], ...] = ()  # an id, and "container" or "single_page"

    @property
    def url(self):
        path = {"folder": "drive/folder", "sheet": "sheets"}.get(self.kind, self.kind)
        return f"{TENANT}/{'wiki' if self.space else path}/{self.token}"


@dataclass
class Fault:
    path_holds: str
    code: int | None  # None: a gateway's page instead of JSON
    status: int = 400
    times: float = float("inf")
    headers: dict = field(default_factory=dict)


class FeishuDocs:
    def __init__(self):
        self.spaces = {}  # id -> visibility
        self.space_members = {}  # id -> the ids of people, departments, groups and chats
        self.members = {}  # the id of a department, group or chat -> open ids
        self.departments_above = {}
        self.nodes = {}
        self.lists_nothing = False
        self.faults = []
        self.calls = []
        self.tokens = []  # only the last is valid
        self._exports = {}  # ticket -> [node, polls left]
        self._ids = itertools.count(1)
        app = web.Application(middlewares=[self._gateway])
        routes = {
            "POST auth/v3/tenant_access_token/internal": self._token,
            "GET wiki/v2/spaces/get_node": self._get_node,
            "GET wiki/v2/spaces/{space}": self._space,
            "GET wiki/v2/spaces/{space}/nodes": self._children,
            "GET docs/v1/content": self._content,
            "GET docx/v1/documents/{token}/blocks": self._blocks,
            "GET drive/v1/files": self._files,
            "GET drive/v1/files/{token}/download": self._download,
            "GET drive/v2/permissions/{token}/public": self._permissions,
            "GET drive/v1/permissions/{token}/members": self._collaborators,
            "GET wiki/v2/spaces/{space}/members": self._space_members,
            "POST contact/v3/users/batch_get_id": self._open_ids,
            "GET contact/v3/users/{user}": self._user,
            "GET contact/v3/departments/parent": self._departments_above,
            "GET contact/v3/group/member_belong": self._groups,
            "GET im/v1/chats/{chat}/members": self._chat_members,
            "POST drive/v1/metas/batch_query": self._metas,
            "POST drive/v1/export_tasks": self._start_export,
            "GET drive/v1/export_tasks/{ticket}": self._poll_export,
            "GET drive/v1/export_tasks/file/{ticket}/download": self._exported,
        }
        for route, handler in routes.items():
            method, path = route.split()
            app.router.add_route(method, f"/open-apis/{path}", handler)
        self._server = TestServer(app)

    async def __aenter__(self):
        await self._server.start_server()
        self.url = str(self._server.make_url("")).rstrip("/")
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    def space(self, visibility="public"):
        """The id of a new wiki space, whose URL is `{TENANT}/wiki/space/{id}`."""
        space = str(7_000_000 + next(self._ids))
        self.spaces[space] = visibility
        return space

    def page(self, above, title, content="text", **more):
        """A wiki page, at the top of a space or below another page."""
        space, parent = (above, "") if isinstance(above, str) else (above.space, above.token)
        number = next(self._ids)
        node = Node(f"wik{number}", f"doc{number}", title, parent, space, content=content, **more)
        self.nodes[node.token] = node
        return node

    def file(self, folder, title, content="text", **more):
        token = f"box{next(self._ids)}"
        node = Node(token, token, title, folder.token if folder else "", content=content, **more)
        self.nodes[token] = node
        return node

    def fail(self, path_holds, code, **more):
        self.faults.append(Fault(path_holds, code, **more))

    @web.middleware
    async def _gateway(self, request, handler):
        self.calls.append(request.path_qs)
        for fault in self.faults:
            if fault.times and fault.path_holds in request.path_qs:
                fault.times -= 1
                if fault.code is None:
                    return web.Response(text="<h1>Bad Gateway</h1>", status=fault.status)
                return _error(fault.code, fault.status, fault.headers)
        valid = [f"Bearer {token}" for token in self.tokens[-1:]]
        if "/auth/" not in request.path and request.headers.get("Authorization") not in valid:
            return _error(99991663)
        try:
            empty = self.lists_nothing and request.path.endswith(("/nodes", "/files"))
            answer = {"has_more": False} if empty else await handler(request)
        except LookupError:
            return _error(131005 if "/wiki/" in request.path else 1061003)
        if isinstance(answer, dict):
            return web.json_response({"code": 0, "msg": "success", "data": answer})
        return answer

    async def _token(self, request):
        if await request.json() != {"app_id": APP_ID, "app_secret": APP_SECRET}:
            return _error(10014, status=200)
        self.tokens.append(f"t-{next(self._ids)}")
        return web.json_response(
            {"code": 0, "tenant_access_token": self.tokens[-1], "expire": 7200}
        )

    async def _space(self, request):
        space = request.match_info["space"]
        return {"space": {"space_id": space, "visibility": self.spaces[space]}}

    async def _get_node(self, request):
        return {"node": self._wiki_node(self.nodes[request.query["token"]])}

    async def _children(self, request):
        place = (request.match_info["space"], request.query.get("parent_node_token", ""))
        if place[0] not in self.spaces:
            return _error(131005)
        nodes = [self._wiki_node(n) for n in self.nodes.values() if (n.space, n.parent) == place]
        if "page_token" not in request.query:  # filtering by permission can leave a page empty
            return {"has_more": True, "page_token": "0"}
        return _paged(request, nodes, "items", "page_token", most=50)

    def _wiki_node(self, node):
        origin = node.target or node
        return {
            "space_id": node.space,
            "node_token": node.token,
            "obj_token": origin.document,
            "obj_type": origin.kind,
            "parent_node_token": node.parent,
            "node_type": "shortcut" if node.target else "origin",
            "origin_node_token": origin.token,
            "origin_space_id": origin.space,
            "has_child": any(other.parent == node.token for other in self.nodes.values()),
            "title": node.title,
            "obj_edit_time": str(origin.edited),
        }

    async def _files(self, request):
        folder = self.nodes[request.query["folder_token"]]
        files = [
            {"token": n.token, "name": n.title, "type": n.kind, "modified_time": str(n.edited)}
            | (_drive_shortcut(n.target) if n.target else {})
            for n in self.nodes.values()
            if n.parent == folder.token
        ]
        return _paged(request, files, "files", "next_page_token", most=200)

    async def _permissions(self, request):
        node = self.nodes[request.match_info["token"]]
        if request.query["type"] != ("wiki" if node.space else node.kind):
            return _error(1063001)
        sharing = {"link_share_entity": node.link_share, "lock_switch": node.locked}
        return {"permission_public": sharing}

    async def _collaborators(self, request):
        named = self.nodes[request.match_info["token"]].collaborators
        return {
            "items": [_member(id) | {"perm": "view", "perm_type": reach} for id, reach in named]
        }

    async def _space_members(self, request):
        ids = self.space_members.get(request.match_info["space"], ())
        members = [_member(id) | {"member_role": "member"} for id in ids]
        return _paged(request, members, "members", "page_token", most=50)

    async def _open_ids(self, request):
        emails = (await request.json())["emails"]
        return {"user_list": [{"email": e, "user_id": f"ou_{e.split('@')[0]}"} for e in emails]}

    def _holding(self, user, prefix):
        return [id for id, users in self.members.items() if id.startswith(prefix) and user in users]

    async def _user(self, request):
        return {"user": {"department_ids": self._holding(request.match_info["user"], "od-")}}

    async def _departments_above(self, request):
        ids = self.departments_above.get(request.query["department_id"], ())
        above = [{"open_department_id": id} for id in ids]
        return _paged(request, above, "items", "page_token", most=50)

    async def _groups(self, request):
        groups = self._holding(request.query["member_id"], "g")
        return _paged(request, groups, "group_list", "page_token", most=1000)

    async def _chat_members(self, request):
        members = [{"member_id": id} for id in self.members[request.match_info["chat"]]]
        return _paged(request, members, "items", "page_token", most=100)

    async def _metas(self, request):
        asked = (await request.json())["request_docs"]
        nodes = [self._document(one["doc_token"], one["doc_type"]) for one in asked]
        return {"metas": [{"title": n.title, "latest_modify_time": str(n.edited)} for n in nodes]}

    async def _content(self, request):
        if request.query["content_type"] != "markdown":
            return _error(2889904)
        return {"content": self._document(request.query["doc_token"], "docx").content}

    async def _blocks(self, request):
        node = self._document(request.match_info["token"], "docx")
        blocks = [{"block_type": 1, "page": {"elements": []}}]
        blocks += [{"block_type": BLOCK_TYPES[k], k: {"token": "tok_1"}} for k in node.embedded]
        return _paged(request, blocks, "items", "page_token", most=500)

    async def _download(self, request):
        return web.Response(body=self._document(request.match_info["token"], "file").content)

    async def _start_export(self, request):
        asked = await request.json()
        ticket = str(next(self._ids))
        self._exports[ticket] = [self._document(asked["token"], asked["type"]), 1]
        return {"ticket": ticket}

    async def _poll_export(self, request):
        export = self._exports[ticket := request.match_info["ticket"]]
        if request.query["token"] != export[0].document:
            return _error(1069914)
        export[1] -= 1
        done = {"job_status": 0, "file_token": ticket}
        return {"result": done if export[1] < 0 else {"job_status": 2}}

    async def _exported(self, request):
        return web.Response(body=self._exports[request.match_info["ticket"]][0].content)

    def _document(self, token, kind):
        """Content is asked for by the document's token, never by that of its wiki node."""
        return {(node.document, node.kind): node for node in self.nodes.values()}[token, kind]


def _member(id):
    kind = {"ou": "openid", "oc": "openchat", "od": "opendepartmentid"}.get(id[:2], "groupid")
    return {"member_type": kind, "member_id": id}


def _drive_shortcut(target):
    info = {"target_type": target.kind, "target_token": target.document}
    return {"type": "shortcut", "shortcut_info": info}


def _paged(request, everything, field, cursor, most):
    size, start = int(request.query.get("page_size", 20)), int(request.query.get("page_token", 0))
    if size > most:
        return _error(99992402)
    more = start + size < len(everything)
    page = {field: everything[start : start + size], "has_more": more}
    return page | {cursor: str(start + size)} if more else page


def _error(code, status=400, headers=None):
    headers = {"x-tt-logid": "log-1", **(headers or {})}
    return web.json_response({"code": code, "msg": "refused"}, status=status, headers=headers)
