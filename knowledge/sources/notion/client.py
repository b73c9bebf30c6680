"""Calls to Notion's API."""

from collections.abc import Mapping
from uuid import UUID

from yarl import URL

from config.workspace import Workspace
from knowledge.clients.errors import ServiceError
from knowledge.clients.service_client import Json, Reply, ServiceClient, token

VERSION = "2026-03-11"
_REMEDIES = {
    401: "check NOTION_TOKEN",
    403: "give the connection the capability Read content",
    404: "add the connection to the page, under ••• and Connections",
}


class NotionClient(ServiceClient):
    service = "Notion"

    def __init__(self, workspace: Workspace) -> None:
        settings = workspace.settings.notion
        super().__init__(settings.api_url, settings.proxy)
        self._workspace = workspace
        self.calls_a_minute = settings.calls_a_minute

    def url(self, kind: str, id: str = "", part: str = "") -> URL:
        path = "/".join(filter(None, (kind, id and str(UUID(id)), part)))
        return self.address("https://api.notion.com", f"/{path}", root="/v1")

    async def get(self, kind: str, id: str, part: str = "") -> Json:
        return dict(await self.call(self.url(kind, id, part)))

    async def credentials(self, url: URL) -> Mapping[str, str]:
        secret = token(self._workspace, "NOTION_TOKEN", "Notion")
        return {"Authorization": f"Bearer {secret}", "Notion-Version": VERSION}

    def refusal(self, reply: Reply) -> ServiceError | None:
        if reply.status == 200:
            return None
        return self.failure(reply, reply.fields.get("code", ""), _REMEDIES.get(reply.status, ""))

    def next_page(self, reply: Reply) -> Mapping[str, str]:
        return {"start_cursor": reply.body["next_cursor"]} if reply.body["has_more"] else {}
