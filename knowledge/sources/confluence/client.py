"""Calls to a Confluence site."""

import base64
import contextlib
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from yarl import URL

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients.errors import Refused, ServiceError
from knowledge.clients.service_client import Reply, ServiceClient, token
from knowledge.sources.confluence.addresses import hosts_in_use, is_cloud

GATEWAY = "https://api.atlassian.com"
_SCOPES = {
    "/permission/check": "content.permission",
    "/role-assignments": "space.permission",
    "/attachment": "attachment",
    "/restriction/|/search": "content-details",
    "/group|/memberof": "group:confluence and read:user",
    "/user": "content-details:confluence and read:user",
    "/pages|/blogposts": "page",
    "/folders": "folder",
    "/whiteboards": "whiteboard",
    "/databases": "database",
    "/embeds": "embed",
    "/spaces": "space",
}


class ConfluenceClient(ServiceClient):
    service = "Confluence"

    def __init__(self, workspace: Workspace, site: str) -> None:
        settings = workspace.settings.confluence
        super().__init__(settings.api_url, settings.proxy)
        self._workspace = workspace
        self._site = site
        self._base: URL | None = None
        self.cloud = is_cloud(site, workspace)

    async def url(self, path: str, **query: str | int) -> URL:
        """`path` follows the site's context path."""
        self._base = self._base or await self._find_base()
        return URL(f"{self._base}{path}").update_query(query)

    async def credentials(self, url: URL) -> Mapping[str, str]:
        secret = token(self._workspace, "CONFLUENCE_TOKEN", "Confluence")
        if not self.cloud:
            return {"Authorization": f"Bearer {secret}"}
        email = token(self._workspace, "CONFLUENCE_EMAIL", "Confluence Cloud")
        return {"Authorization": f"Basic {base64.b64encode(f'{email}:{secret}'.encode()).decode()}"}

    def refusal(self, reply: Reply) -> ServiceError | None:
        if reply.status == 200:
            return None
        remedy = "check the address, and that the token's account may view it"
        if reply.status == 401 and b"scope" in reply.content:
            scope = next((s for p, s in _SCOPES.items() if re.search(p, reply.url.path)), "page")
            return self.failure(reply, "scope", f"the token needs read:{scope}:confluence")
        if reply.status == 401:
            self._base = None  # The site may tell its id next time.
            names = "CONFLUENCE_EMAIL and CONFLUENCE_TOKEN" if self.cloud else "CONFLUENCE_TOKEN"
            remedy = f"check {names}; the token may have expired"
        return self.failure(reply, remedy=remedy)

    def next_page(self, reply: Reply) -> Mapping[str, str]:
        """Only the link's arguments are taken, since its host and path may be the browser's."""
        return dict(URL(reply.fields.get("_links", {}).get("next") or reply.next_link).query)

    async def _find_base(self) -> URL:
        await self.credentials(URL(self._site))  # nothing is called without them
        site, named = urlsplit(self._site), self._workspace.settings.confluence.site
        origin = f"{site.scheme}://{site.netloc}"
        if self.cloud:
            # Without its id the site itself is called, which takes only tokens without scopes.
            with contextlib.suppress(Refused):
                found = await self.call(self.address(origin, "/_edge/tenant_info"), signed=False)
                return self.address(GATEWAY, f"/ex/confluence/{found['cloudId']}/wiki")
        elif not (self._api_url or named) and len(hosts_in_use(self._workspace)) > 1:
            # Here the token goes to the site itself, and another one may be a stranger's.
            raise SetupError(
                "Several sites among the sources look like Confluence. If CONFLUENCE_TOKEN belongs "
                f"to this one, write confluence.site: {origin}. The others are then web pages."
            )
        return self.address(origin, "", root=site.path)
