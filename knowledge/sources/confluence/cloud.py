"""Confluence Cloud, through its second API where that has the call."""

from urllib.parse import quote

from knowledge.clients.errors import NotFound, Refused
from knowledge.clients.service_client import Json
from knowledge.sources.confluence.edition import ConfluenceSpace, Content, Edition, Grant

V2 = "/api/v2"
LARGEST_PAGE = 250
ALL_STAFF = {"all-licensed-users", "authenticated-users"}
"""Not `anonymous-users`, which needs a switch for the whole site that we cannot see."""


class Cloud(Edition):
    user_id = user_argument = "accountId"

    async def space(self, key: str) -> ConfluenceSpace:
        for found in await self.results(f"{V2}/spaces", keys=key):
            if key.upper() in {
                found["key"].upper(),
                (found.get("currentActiveAlias") or "").upper(),
            }:
                return _space(found)
        raise NotFound(f"Confluence has no space {key} that the token's account may view")

    async def space_of(self, content: Content) -> ConfluenceSpace:
        return _space(await self.get(f"{V2}/spaces/{content.space}"))

    async def space_readers(self, space: ConfluenceSpace) -> list[Grant]:
        found = await self.results(f"{V2}/spaces/{space.id}/permissions", limit=LARGEST_PAGE)
        reading = [one.get("principal") or {} for one in found if _is_viewing(one)]
        grants = [_grant(one.get("type", ""), one.get("id", "")) for one in reading]
        try:
            roles = await self.results(f"{V2}/spaces/{space.id}/role-assignments")
        except Refused as refusal:
            # A site without roles has no such call, though its anonymous access is a `role` too.
            by_role = any(one.get("type") == "role" for one in reading)
            if by_role and (refusal.code == "scope" or not any(grants)):
                raise
            roles = []
        assigned = (role.get("principal") or {} for role in roles)
        grants += [_grant(p.get("principalType", ""), p.get("principalId", "")) for p in assigned]
        return [grant for grant in grants if grant]

    async def pages(self, space: ConfluenceSpace) -> list[Content]:
        return [
            _content(kind, found)
            for kind in ("page", "blogpost")
            for found in await self.results(
                f"{V2}/spaces/{space.id}/{kind}s", status="current", limit=LARGEST_PAGE
            )
            if found["status"] == "current"
        ]

    async def content(self, kind: str, id: str) -> Content:
        return _content(kind, await self.get(f"{V2}/{kind}s/{id}"))

    async def attachments(self, page: Content) -> list[Content]:
        found = await self.results(f"{V2}/{page.kind}s/{page.id}/attachments", status="current")
        return [_content("attachment", attachment) for attachment in found]

    async def storage(self, kind: str, id: str) -> str:
        found = await self.get(f"{V2}/{kind}s/{id}", **{"body-format": "storage"})
        return str(found["body"]["storage"]["value"])

    async def group_ids(self, names: list[str]) -> dict[str, str]:
        groups = await self.results("/rest/api/group", limit=200) if names else []
        known = {
            key.lower(): group["id"] for group in groups for key in (group["id"], group["name"])
        }
        return {name: known[name] for name in names if name in known}

    def group_id(self, group: Json) -> str:
        return str(group["id"])

    def members_path(self, group: str) -> str:
        return f"/rest/api/group/{quote(group, safe='')}/membersByGroupId"

    async def permits(self, id: str, user: str) -> bool:
        url = await self.client.url(f"/rest/api/content/{id}/permission/check")
        asked = {"subject": {"type": "user", "identifier": user}, "operation": "read"}
        return (await self.client.call(url, asked))["hasPermission"] is True


def _is_viewing(permission: Json) -> bool:
    operation = permission.get("operation") or {}
    return (operation.get("key"), operation.get("targetType")) == ("read", "space")


def _grant(kind: str, id: str) -> Grant | None:
    kind = kind.lower()
    if kind == "access_class" and id.lower().replace("_", "-") in ALL_STAFF:
        return Grant("staff")
    return Grant(kind, id) if id and kind in {"user", "group"} else None


def _space(found: Json) -> ConfluenceSpace:
    return ConfluenceSpace(found["key"], str(found["id"]), found.get("status") == "archived")


def _content(kind: str, found: Json) -> Content:
    above = {
        found.get("parentType") or "page": found.get("parentId") or found.get("pageId"),
        "blogpost": found.get("blogPostId"),
    }
    version = found.get("version") or {}
    return Content(
        kind,
        str(found["id"]),
        found["title"],
        found["status"] == "current",
        next(((kind, str(id)) for kind, id in above.items() if id), None),
        str(found.get("spaceId", "")),
        version.get("number", 0),
        version.get("createdAt", ""),
        found.get("_links", {}).get("webui", ""),
    )
