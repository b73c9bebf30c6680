"""Feishu's wiki, Drive and permission APIs on a loopback port, as its documentation has them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from tests.emulators.sources.service import EVERYONE, PEOPLE, Doc, Fault, Service

APP_ID, APP_SECRET = "cli_docs", "docs-secret"
TENANT = "https://example.feishu.cn"
BLOCK_TYPES = {"bitable": 18, "image": 27, "sheet": 30}


@dataclass(eq=False)
class Node(Doc):
    """A space, a wiki page, or a file or folder in Drive. A page with `readers` is locked."""

    link_share: str = "closed"
    target: "Node | None" = None  # of a shortcut
    embedded: tuple[str, ...] = ()  # blocks that the Markdown export leaves out
    collaborators: tuple[tuple[str, str], ...] = ()  # more: an id, "container" or "single_page"

    @property
    def space(self):
        return top if (top := self.chain[0]).kind == "space" else None

    @property
    def document(self):
        return f"doc{self.id}" if self.space else self.id

    @property
    def url(self):
        paths = {"space": "wiki/space", "folder": "drive/folder", "sheet": "sheets"}
        path = "wiki" if self.parent and self.space else paths.get(self.kind, self.kind)
        return f"{TENANT}/{path}/{self.id}"


class FeishuDocs(Service):
    """A group's name is its id, and so tells a department (od-) or a chat (oc_) from a group."""

    page_kind, doc_type = "docx", Node
    secrets = {"FEISHU_APP_ID": APP_ID, "FEISHU_APP_SECRET": APP_SECRET}
    trusted_minutes = 720

    def __init__(self):
        super().__init__()
        self.departments_above = {}
        self.empty_first_pages = True  # filtering by permission can leave a page empty
        self.tokens = []  # only the last is valid
        self._exports = {}  # ticket -> [node, polls left]

    @property
    def settings(self):
        return {"feishu": {"domain": self.url}}

    def new_id(self, kind):
        return ("700" if kind == "space" else "tok") + super().new_id(kind)

    def address(self, doc):
        return doc.url

    def refuse(self, path_holds, code, status=400, times=float("inf"), headers=None):
        self.faults.append(Fault(path_holds, lambda: _error(code, status, headers), times))

    def throttle(self, seconds, times=float("inf")):
        self.refuse("", 99991400, 429, times, {"x-ogw-ratelimit-reset": str(seconds)})

    def routes(self):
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
        return {
            route.replace(" ", " /open-apis/"): partial(self._call, handler)
            for route, handler in routes.items()
        }

    def refusal(self, request):
        valid = [f"Bearer {token}" for token in self.tokens[-1:]]
        signed = "/auth/" in request.path or request.headers.get("Authorization") in valid
        return None if signed else _error(99991663)

    async def _call(self, handler, request):
        try:
            empty = self.lists_nothing and request.path.endswith(("/nodes", "/files"))
            answer = {"has_more": False} if empty else await handler(request)
        except LookupError:
            return _error(131005 if "/wiki/" in request.path else 1061003)
        return {"code": 0, "msg": "success", "data": answer} if isinstance(answer, dict) else answer

    def _node(self, token):
        if any(node.hidden or node.status != "current" for node in self.docs[token].chain):
            raise KeyError(token)
        return self.docs[token]

    def _below(self):
        below = defaultdict(list)
        for node in self.docs.values():
            below[node.parent] += [node] * (node.status == "current" and not node.hidden)
        return below

    def _paged(self, request, everything, field, cursor, most):
        size = request.query.get("page_size", 20)
        if int(size) > most:
            return _error(99992402)
        page, following = self.paged(everything, request.query.get("page_token"), size, most)
        answer = {field: page, "has_more": bool(following)}
        return answer | {cursor: following} if following else answer

    async def _token(self, request):
        if await request.json() != {"app_id": APP_ID, "app_secret": APP_SECRET}:
            return _error(10014, status=200)
        self.tokens.append(f"t-{next(self._ids)}")
        return web.json_response(
            {"code": 0, "tenant_access_token": self.tokens[-1], "expire": 7200}
        )

    async def _space(self, request):
        space = self._node(request.match_info["space"])
        visibility = "public" if space.readers == EVERYONE else "private"
        return {"space": {"space_id": space.id, "visibility": visibility}}

    async def _get_node(self, request):
        return {"node": _wiki_node(self._node(request.query["token"]), self._below())}

    async def _children(self, request):
        parent = self._node(request.query.get("parent_node_token") or request.match_info["space"])
        if self.empty_first_pages and "page_token" not in request.query:
            return {"has_more": True, "page_token": "0"}
        below = self._below()
        nodes = [_wiki_node(node, below) for node in below[parent]]
        return self._paged(request, nodes, "items", "page_token", most=50)

    async def _files(self, request):
        files = [
            {"token": n.id, "name": n.title, "type": n.kind, "modified_time": str(n.edited)}
            | (_drive_shortcut(n.target) if n.target else {})
            for n in self._below()[self._node(request.query["folder_token"])]
        ]
        return self._paged(request, files, "files", "next_page_token", most=200)

    async def _permissions(self, request):
        node = self._node(request.match_info["token"])
        if request.query["type"] != ("wiki" if node.space else node.kind):
            return _error(1063001)
        sharing = {"link_share_entity": node.link_share, "lock_switch": node.readers is not None}
        return {"permission_public": sharing}

    async def _collaborators(self, request):
        node = self._node(request.match_info["token"])
        named = [*node.collaborators, *((name, "container") for name in node.readers or ())]
        return {
            "items": [_member(id) | {"perm": "view", "perm_type": reach} for id, reach in named]
        }

    async def _space_members(self, request):
        names = self._node(request.match_info["space"]).readers - EVERYONE
        members = [_member(name) | {"member_role": "member"} for name in sorted(names)]
        return self._paged(request, members, "members", "page_token", most=50)

    async def _open_ids(self, request):
        emails = (await request.json())["emails"]
        return {"user_list": [{"email": e, "user_id": _open_id(e)} for e in emails]}

    def _holding(self, user, kind):
        email = {_open_id(email): email for email in PEOPLE}[user]
        return [id for id in sorted(self.names_of(email)) if _member(id)["member_type"] == kind]

    async def _user(self, request):
        departments = self._holding(request.match_info["user"], "opendepartmentid")
        return {"user": {"department_ids": departments}}

    async def _departments_above(self, request):
        ids = self.departments_above.get(request.query["department_id"], ())
        above = [{"open_department_id": id} for id in ids]
        return self._paged(request, above, "items", "page_token", most=50)

    async def _groups(self, request):
        groups = self._holding(request.query["member_id"], "groupid")
        return self._paged(request, groups, "group_list", "page_token", most=1000)

    async def _chat_members(self, request):
        members = [
            {"member_id": _open_id(email)} for email in self.groups[request.match_info["chat"]]
        ]
        return self._paged(request, members, "items", "page_token", most=100)

    async def _metas(self, request):
        asked = (await request.json())["request_docs"]
        nodes = [self._document(one["doc_token"], one["doc_type"]) for one in asked]
        return {"metas": [{"title": n.title, "latest_modify_time": str(n.edited)} for n in nodes]}

    async def _content(self, request):
        if request.query["content_type"] != "markdown":
            return _error(2889904)
        node = self._document(request.query["doc_token"], "docx")
        return {"content": self._handed_out(node).decode()}

    async def _blocks(self, request):
        node = self._document(request.match_info["token"], "docx")
        blocks = [{"block_type": 1, "page": {"elements": []}}]
        blocks += [{"block_type": BLOCK_TYPES[k], k: {"token": "tok_1"}} for k in node.embedded]
        return self._paged(request, blocks, "items", "page_token", most=500)

    async def _download(self, request):
        node = self._document(request.match_info["token"], "file")
        return web.Response(body=self._handed_out(node))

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
        return web.Response(body=self._handed_out(self._exports[request.match_info["ticket"]][0]))

    def _document(self, token, kind):
        """Content is asked for by the document's token, never by that of its wiki node."""
        node = self._node(token.removeprefix("doc"))
        return {(node.document, node.kind): node}[token, kind]

    def _handed_out(self, node):
        self.fetched.append(node)
        return self.bytes_of(node)


def _wiki_node(node, below):
    origin = node.target or node
    return {
        "space_id": node.space.id,
        "node_token": node.id,
        "obj_token": origin.document,
        "obj_type": origin.kind,
        "parent_node_token": "" if node.parent is node.space else node.parent.id,
        "node_type": "shortcut" if node.target else "origin",
        "origin_node_token": origin.id,
        "origin_space_id": origin.space.id,
        "has_child": bool(below[node]),
        "title": node.title,
        "obj_edit_time": str(origin.edited),
    }


def _open_id(email):
    return f"ou_{email.partition('@')[0]}"


def _member(name):
    id = _open_id(name) if "@" in name else name
    kind = {"ou_": "openid", "oc_": "openchat", "od-": "opendepartmentid"}.get(id[:3], "groupid")
    return {"member_type": kind, "member_id": id}


def _drive_shortcut(target):
    info = {"target_type": target.kind, "target_token": target.document}
    return {"type": "shortcut", "shortcut_info": info}


def _error(code, status=400, headers=None):
    headers = {"x-tt-logid": "log-1", **(headers or {})}
    return web.json_response({"code": code, "msg": "refused"}, status=status, headers=headers)
