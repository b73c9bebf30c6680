"""Confluence Cloud and Data Center."""

import base64
import re
from urllib.parse import quote_plus

from aiohttp import web

from tests.emulators.sources.service import Service

EMAIL, TOKEN = "askdesk@serviceaccount.example.com", "confluence-token"
CLOUD_ID = "5f1c0c6e-0000-4000-8000-000000000001"


class _Confluence(Service):
    """The first API, which both editions have."""

    def __init__(self):
        super().__init__()
        self.hidden_emails = set()
        self.deactivated = set()
        self.administrator = True
        self.unindexed = set()  # what the search has not caught up with

    @property
    def settings(self):
        return {"confluence": {"api_url": self.url, "everyone": ["staff"]}}

    def new_id(self, kind):
        return "att" * (kind == "attachment") + super().new_id(kind)

    def key(self, doc):
        return f"S{doc.chain[0].id}"

    def account(self, email):
        return f"5570:{email.partition('@')[0]}"

    def may_read(self, email, doc):
        levels = [above.readers for above in doc.chain if above.readers]
        return all(not self.names_of(email).isdisjoint(level) for level in levels)

    def not_found(self):
        return web.json_response({"statusCode": 404, "message": "Not found"}, status=404)

    def v1_routes(self, base):
        return {
            f"GET {base}/rest/api/content/search": self._search,
            f"GET {base}/rest/api/content/{{id}}/restriction/byOperation/read": self._restriction,
            f"GET {base}/rest/api/user": self._one_user,
            f"GET {base}/rest/api/user/memberof": self._member_of,
        }

    def _doc(self, request):
        doc = self.docs[request.match_info["id"]]
        if doc.hidden or doc.status == "draft":
            raise KeyError(doc.id)
        return doc

    def _space(self, key):
        return {self.key(d): d for d in self.docs.values() if not (d.parent or d.hidden)}[key]

    def _listed(self, space, kinds, statuses=("current",)):
        docs = () if self.lists_nothing else self.docs.values()
        docs = (d for d in docs if d.kind in kinds and d.status in statuses and not d.hidden)
        return [doc for doc in docs if doc.chain[0] is space]

    def _attachments(self, request):
        page = self._doc(request)
        return [d for d in self._listed(page.chain[0], ["attachment"]) if d.parent is page]

    def _storage(self, doc):
        self.fetched.append(doc)
        value = doc.text if doc.text.startswith("<") else f"<p>{doc.text}</p>"
        return {"storage": {"value": value, "representation": "storage"}}

    def _v1_page(self, request, found, shape=lambda found: found, cursor="start"):
        start, limit = request.query.get(cursor, 0), min(int(request.query.get("limit", 25)), 200)
        page, following = self.paged(found, start, limit, 200)
        query = request.rel_url.update_query({cursor: following or ""}).raw_query_string
        path = request.path[request.path.index("/rest/") :]
        links = {"base": self.site} | ({"next": f"{path}?{query}"} if following else {})
        counts = {"start": int(start), "limit": limit, "size": len(page)}
        return {"results": [shape(one) for one in page], **counts, "_links": links}

    async def _search(self, request):
        asked = re.fullmatch(
            r'space="(.+)" and type in \((.+)\) order by \w+', request.query["cql"]
        )
        found = self._listed(self._space(asked[1]), asked[2].split(","))
        found = [doc for doc in found if doc not in self.unindexed]
        return self._v1_page(request, found, lambda d: self._v1(d, request), self.search_cursor)

    def _v1(self, doc, request):
        expand = request.query.get("expand", "").split(",")

        def brief(doc):
            fields = {"id": doc.id, "type": doc.kind, "status": doc.status, "title": doc.title}
            return fields | {"_links": {"webui": self.webui(doc)}}

        found = brief(doc)
        if doc.kind == "attachment":
            path = f"/download/attachments/{doc.parent.id}/{doc.id}?version={doc.version}&api=v2"
            found["_links"]["download"] = path
        if "version" in expand:
            found["version"] = {"number": doc.version, "when": doc.when, "minorEdit": False}
        if "ancestors" in expand:
            found["ancestors"] = [brief(above) for above in doc.chain[1:-1]]
        if "container" in expand and doc.kind == "attachment":
            found["container"] = brief(doc.parent)
        if "space" in expand:
            found["space"] = {"key": self.key(doc)}
        if "body.storage" in expand:
            found["body"] = self._storage(doc)
        if "restrictions.read.restrictions.user" in expand:
            found["restrictions"] = {"read": self._own_restriction(doc, 0, 200)}
        return found

    async def _restriction(self, request):
        start, limit = int(request.query.get("start", 0)), int(request.query.get("limit", 200))
        return self._own_restriction(self._doc(request), start, limit)

    def _own_restriction(self, doc, start, limit):
        """Those of the pages above are left out."""
        names, limit = sorted(doc.readers or ()), min(limit, self.page_size)
        kinds = {
            "user": [self._user(name) for name in names if "@" in name],
            "group": [self._group(name) for name in names if "@" not in name],
        }
        parts = {
            kind: {"results": page, "start": start, "limit": limit, "size": len(page)}
            for kind, found in kinds.items()
            for page in [found[start : start + limit]]
        }
        return {"operation": "read", "restrictions": parts, "_expandable": {}, "_links": {}}

    def _email(self, request):
        people = {email for members in self.groups.values() for email in members}
        return {self.account(e): e for e in people}[request.query[self.user_argument]]

    async def _one_user(self, request):
        return self._user(self._email(request), alone=True)

    async def _member_of(self, request):
        names = self.names_of(self._email(request)) & self.groups.keys()
        return self._v1_page(request, sorted(names), self._group)

    async def _members(self, request):
        members = self.groups[request.match_info["group"].removeprefix("id-")]
        return self._v1_page(request, sorted(members), self._user)


class ConfluenceCloud(_Confluence):
    site = "https://example.atlassian.net/wiki"
    secrets = {"CONFLUENCE_EMAIL": EMAIL, "CONFLUENCE_TOKEN": TOKEN}
    base = f"/ex/confluence/{CLOUD_ID}/wiki"
    user_argument, search_cursor = "accountId", "cursor"

    def __init__(self):
        super().__init__()
        self.lacks_scope = None  # part of the paths that the token's scopes do not cover
        self.roles = False  # then a space's readers are role assignments, and may be access classes

    def address(self, doc):
        return self.site + self.webui(doc)

    def webui(self, doc):
        space = f"/spaces/{self.key(doc)}"
        if doc.kind == "attachment":
            return f"/pages/viewpageattachments.action?pageId={doc.parent.id}&preview={doc.id}"
        kind = {"page": "pages", "blogpost": "blog/2026/05/28"}.get(doc.kind, doc.kind)
        return f"{space}/{kind}/{doc.id}/{quote_plus(doc.title)}" if doc.parent else space

    def refusal(self, request):
        given = request.headers.get("Authorization")
        if request.path == "/_edge/tenant_info":
            return web.Response(status=400, text="no credentials are needed") if given else None
        if given != f"Basic {base64.b64encode(f'{EMAIL}:{TOKEN}'.encode()).decode()}":
            return web.json_response({"code": 401, "message": "Unauthorized"}, status=401)
        if self.lacks_scope and self.lacks_scope in request.path:
            body = {"code": 401, "message": "Unauthorized; scope does not match"}
            return web.json_response(body, status=401)
        return None

    def routes(self):
        base = self.base
        v1, v2 = f"{base}/rest/api", f"{base}/api/v2"
        return self.v1_routes(base) | {
            "GET /_edge/tenant_info": self._tenant,
            f"GET {v2}/spaces": self._spaces,
            f"GET {v2}/spaces/{{id}}/permissions": self._permissions,
            f"GET {v2}/spaces/{{id}}/role-assignments": self._role_assignments,
            f"GET {v2}/spaces/{{id}}/{{kind:page|blogpost}}s": self._pages,
            f"GET {v2}/{{kind:page|blogpost}}s/{{id}}/attachments": self._attachments_v2,
            f"GET {v2}/{{kind:[a-z]+}}s/{{id}}": self._one,
            f"GET {v1}/content/{{page}}/child/attachment/{{id}}/download": self._download,
            f"POST {v1}/content/{{id}}/permission/check": self._check,
            f"GET {v1}/group": self._groups,
            f"GET {v1}/group/{{group}}/membersByGroupId": self._members,
        }

    async def _tenant(self, request):
        return {"cloudId": CLOUD_ID}

    def _v2_page(self, request, found, shape=lambda found: found):
        asked = request.query
        page, cursor = self.paged(found, asked.get("cursor"), asked.get("limit", 25), 250)
        query = request.rel_url.update_query(cursor=cursor or "").raw_query_string
        following = f"{request.path[request.path.index('/wiki') :]}?{query}"
        links = {"base": self.site} | ({"next": following} if cursor else {})
        return {"results": [shape(one) for one in page], "_links": links}

    def _v2(self, doc):
        found = {"id": doc.id, "status": doc.status, "_links": {"webui": self.webui(doc)}}
        if not doc.parent:
            return found | {"key": self.key(doc), "name": doc.title} | doc.more
        found |= {"title": doc.title, "version": {"number": doc.version, "createdAt": doc.when}}
        if doc.kind == "attachment":
            return found | {"pageId" if doc.parent.kind == "page" else "blogPostId": doc.parent.id}
        above = doc.parent if doc.parent.parent else None
        place = {"parentId": above and above.id, "parentType": above and above.kind}
        return found | {"spaceId": doc.chain[0].id} | (place if doc.kind != "blogpost" else {})

    async def _spaces(self, request):
        spaces = [d for d in self.docs.values() if not (d.parent or d.hidden)]
        asked = [s for s in spaces if request.query["keys"] in (self.key(s), *s.more.values())]
        return self._v2_page(request, asked, self._v2)

    async def _pages(self, request):
        statuses = request.query.getall("status", ("current", "archived"))
        found = self._listed(self._doc(request), [request.match_info["kind"]], statuses)
        return self._v2_page(request, found, self._v2)

    async def _attachments_v2(self, request):
        return self._v2_page(request, self._attachments(request), self._v2)

    async def _one(self, request):
        doc = self._doc(request)
        if doc.kind != request.match_info["kind"]:
            raise KeyError(doc.kind)
        wants_body = request.query.get("body-format") == "storage"
        return self._v2(doc) | ({"body": self._storage(doc)} if wants_body else {})

    def _principal(self, name):
        if name == "ANONYMOUS":
            return "role", name
        if name.lower().endswith("users"):
            return "access_class", name
        return ("user", self.account(name)) if "@" in name else ("group", f"id-{name}")

    async def _permissions(self, request):
        named = map(self._principal, sorted(self._doc(request).readers))
        grants = [(("role", "viewer") if self.roles else who, "read", "space") for who in named]
        grants.append((self._principal("staff"), "create", "comment"))  # which is not reading
        found = [
            {"principal": {"type": kind, "id": id}, "operation": {"key": key, "targetType": target}}
            for (kind, id), key, target in grants
        ]
        return self._v2_page(request, found)

    async def _role_assignments(self, request):
        if not self.roles:
            raise KeyError("roles")
        found = [
            {"principal": {"principalType": kind.upper(), "principalId": id}, "roleId": "viewer"}
            for kind, id in map(self._principal, sorted(self._doc(request).readers))
        ]
        return self._v2_page(request, found)

    async def _download(self, request):
        return self.elsewhere(self._doc(request))

    async def _check(self, request):
        if not self.administrator:
            return web.json_response({"statusCode": 403, "message": "Forbidden"}, status=403)
        account = (await request.json())["subject"]["identifier"]
        email = next(email for email in self.groups["staff"] if self.account(email) == account)
        return {"hasPermission": self.may_read(email, self._doc(request))}

    async def _groups(self, request):
        return self._v1_page(request, sorted(self.groups), self._group)

    def _group(self, name):
        return {"type": "group", "name": name, "id": f"id-{name}"}

    def _user(self, email, alone=False):
        return {
            "type": "known",
            "accountId": self.account(email),
            "accountStatus": "inactive" if email in self.deactivated else "active",
            "displayName": email.partition("@")[0].title(),
            "email": None if email in self.hidden_emails else email,
        }


class ConfluenceCloudWithoutId(ConfluenceCloud):
    """`tenant_info` is no part of the API. A token without scopes works at the site itself."""

    base = "/wiki"

    async def _tenant(self, request):
        raise KeyError("tenant_info")


class ConfluenceDataCenter(_Confluence):
    site = "https://wiki.example.com/confluence"
    secrets = {"CONFLUENCE_TOKEN": TOKEN}
    user_argument, search_cursor = "key", "start"

    def address(self, doc):
        return self.site + self.webui(doc)

    def webui(self, doc):
        if doc.kind == "page":
            return f"/display/{self.key(doc)}/{quote_plus(doc.title)}"
        return (
            f"/pages/viewpage.action?pageId={doc.id}" if doc.parent else f"/display/{self.key(doc)}"
        )

    def refusal(self, request):
        allowed = request.headers.get("Authorization") == f"Bearer {TOKEN}"
        return None if allowed else web.Response(status=401)

    def routes(self):
        api = "/confluence/rest/api"
        return self.v1_routes("/confluence") | {
            f"GET {api}/space/{{key}}": self._one_space,
            f"GET {api}/space/{{key}}/permissions": self._permissions,
            f"GET {api}/content/{{id:(att)?[0-9]+}}": self._one,
            f"GET {api}/content/{{id}}/child/attachment": self._children,
            f"GET {api}/group/{{group}}/member": self._members,
            "GET /confluence/download/attachments/{page}/{id}": self._download,
        }

    async def _one_space(self, request):
        space = self._space(request.match_info["key"])
        return {"id": int(space.id), "key": self.key(space), "status": space.status}

    async def _permissions(self, request):
        if not self.administrator:
            return web.Response(status=500)
        grants = [
            (name, "read", "space") for name in self._space(request.match_info["key"]).readers
        ]
        return [
            {
                "operation": {"operationKey": key, "targetType": target},
                "subject": {"type": "user", "userKey": self.account(name)}
                if "@" in name
                else self._group(name),
            }
            for name, key, target in [*grants, ("staff", "create", "comment")]
        ]

    async def _one(self, request):
        doc = self._doc(request)
        if doc.status != "current":
            raise KeyError(doc.status)
        return self._v1(doc, request)

    async def _children(self, request):
        return self._v1_page(request, self._attachments(request), lambda d: self._v1(d, request))

    async def _download(self, request):
        self.fetched.append(doc := self._doc(request))
        return web.Response(body=self.bytes_of(doc))

    def _group(self, name):
        return {"type": "group", "name": name}

    def _user(self, email, alone=False):
        name = email.partition("@")[0]
        user = {"type": "known", "username": name, "userKey": self.account(email)}
        user["displayName"] = name.title()
        user["status"] = "deactivated" if email in self.deactivated else "current"
        return user | ({"email": email} if alone and email not in self.hidden_emails else {})
