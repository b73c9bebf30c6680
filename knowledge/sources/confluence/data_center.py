"""Confluence Data Center."""

from urllib.parse import quote

from knowledge.clients.errors import NotFound, Refused, ServiceError
from knowledge.clients.service_client import Json
from knowledge.sources.confluence.edition import (
    RESTRICTIONS,
    ConfluenceSpace,
    Content,
    Edition,
    Grant,
)

CONTENT = "/rest/api/content"


class DataCenter(Edition):
    user_id, user_argument = "userKey", "key"

    async def space(self, key: str) -> ConfluenceSpace:
        found = await self.get(f"/rest/api/space/{quote(key, safe='')}")
        return ConfluenceSpace(
            found["key"], str(found["id"]), found.get("status", "").lower() == "archived"
        )

    async def space_of(self, content: Content) -> ConfluenceSpace:
        return await self.space(content.space)

    async def space_readers(self, space: ConfluenceSpace) -> list[Grant]:
        try:
            found = await self.get(f"/rest/api/space/{quote(space.key, safe='')}/permissions")
        except ServiceError as error:
            if error.status not in {403, 404, 500}:  # 500 is its answer to a non-administrator
                raise
            raise Refused(
                "Confluence does not tell who may view the space; that needs version 9.1, "
                "and a token of one of the space's administrators"
            ) from error
        subjects = (
            permission["subject"]
            for permission in found
            if permission["operation"]["operationKey"] == "read"
            if permission["operation"]["targetType"] == "space"
        )
        return [
            Grant("user", s["userKey"]) if s["type"] == "user" else Grant("group", self.group_id(s))
            for s in subjects
            if s["type"] in {"user", "group"}
        ]

    async def pages(self, space: ConfluenceSpace) -> list[Content]:
        return await self.search(space, "page,blogpost", RESTRICTIONS)

    async def search(self, space: ConfluenceSpace, types: str, expand: str) -> list[Content]:
        return await super().search(space, types, f"ancestors,{expand}")

    async def content(self, kind: str, id: str) -> Content:
        expand = "version,ancestors,space,container"
        return self.from_v1(await self.get(f"{CONTENT}/{id}", expand=expand))

    async def attachments(self, page: Content) -> list[Content]:
        found = await self.results(f"{CONTENT}/{page.id}/child/attachment", expand="version")
        container = {"container": {"type": page.kind, "id": page.id}}
        return [self.from_v1(attachment | container) for attachment in found]

    async def storage(self, kind: str, id: str) -> str:
        found = await self.get(f"{CONTENT}/{id}", expand="body.storage")
        return str(found["body"]["storage"]["value"])

    async def group_ids(self, names: list[str]) -> dict[str, str]:
        known = {}
        for name in names:
            try:
                await self.get(self.members_path(name), limit=1)
                known[name] = name
            except NotFound:
                continue
        return known

    def from_v1(self, found: Json) -> Content:
        if found["type"] == "page" and "ancestors" not in found:
            raise KeyError("ancestors")  # or it would pass for a page that inherits nothing
        return super().from_v1(found)

    def group_id(self, group: Json) -> str:
        """Its name, which is all that it has, and in which letter case means nothing."""
        return str(group["name"]).lower()

    def members_path(self, group: str) -> str:
        return f"/rest/api/group/{quote(group, safe='')}/member"
