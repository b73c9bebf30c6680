"""Calls to Google's Drive and Directory APIs."""

from collections.abc import Mapping

from yarl import URL

from config.workspace import Workspace
from knowledge.clients.errors import ServiceError, Throttled
from knowledge.clients.service_client import Reply, ServiceClient
from knowledge.sources.drive.tokens import FILES, GROUPS, KEY, DriveTokens

_DIRECTORY = "/admin/directory/v1"
_ANY_DRIVE = {"supportsAllDrives": "true"}
_THROTTLED = {"userRateLimitExceeded", "rateLimitExceeded"}


class DriveClient(ServiceClient):
    service = "Google Drive"

    def __init__(self, workspace: Workspace) -> None:
        settings = workspace.settings.drive
        super().__init__(settings.api_url, settings.proxy)
        self._act_as = settings.act_as
        self.tokens = DriveTokens(workspace)

    def files(self, path: str = "", **query: str | int) -> URL:
        url = self.address("https://www.googleapis.com", f"/drive/v3/files{path}")
        return url.with_query(query if path.endswith("/export") else query | _ANY_DRIVE)

    def groups(self, *path: str) -> URL:
        return self.address("https://admin.googleapis.com", _DIRECTORY).joinpath("groups", *path)

    async def credentials(self, url: URL) -> Mapping[str, str]:
        return await self.tokens.header(GROUPS if _DIRECTORY in url.path else FILES, self._act_as)

    def refusal(self, reply: Reply) -> ServiceError | None:
        if reply.status == 200:
            return None
        error = reply.fields.get("error")
        errors = error.get("errors") if isinstance(error, dict) else None
        reason, us = errors[0].get("reason", "") if errors else "", self.tokens.email
        if reason in _THROTTLED:
            return Throttled(f"Google Drive asks us to slow down ({reason})", code=reason)
        if reply.status == 401:
            self.tokens.forget()
            remedy = f"check {KEY}"
        elif reason == "accessNotConfigured":
            remedy = "enable the Drive and Admin SDK APIs in the service account's project"
        elif _DIRECTORY in reply.url.path:
            remedy = f"{us} needs an admin role that reads groups, and the scope {GROUPS}"
        elif reply.url.path.endswith("/permissions"):
            remedy = f"only editors see who may read, so make {us} an editor or contributor"
        else:
            remedy = f"share it with {us}, and let them download it"
        return self.failure(reply, reason, remedy)

    def next_page(self, reply: Reply) -> Mapping[str, str]:
        return {"pageToken": cursor} if (cursor := reply.fields.get("nextPageToken")) else {}


def resource_key(id: str, key: str | None) -> dict[str, str]:
    """The header that opens what was shared by a link from before 2021."""
    return {"X-Goog-Drive-Resource-Keys": f"{id}/{key}"} if key else {}
