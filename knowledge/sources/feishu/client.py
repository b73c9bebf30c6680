"""Calls to Feishu's document APIs, as the app that answers."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from yarl import URL

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients.errors import NotFound, Refused, ServiceError, Throttled, Unavailable
from knowledge.clients.feishu_api import (
    RATE_LIMITED,
    RESET_HEADER,
    TOKEN_REJECTED,
    FeishuApi,
    FeishuError,
    refusal_in,
)
from knowledge.clients.service_client import Json, Reply, ServiceClient

SCOPE_MISSING, QUOTA_SPENT = 99991672, 99991403
NOT_SHARED = {131006, 2889902, 1061004, 1063002}
NOT_FOUND = {131005, 1061003, 1061007}


class FeishuClient(ServiceClient):
    """`get` and `post` give the `data` of Feishu's answer."""

    service, wait_header = "Feishu", RESET_HEADER

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.settings.feishu.domain, workspace.settings.feishu.proxy)
        self._workspace = workspace
        self._token = ""

    async def get(self, path: str, **params: str | int) -> Json:
        return dict((await self.call(self._url(path, params)))["data"])

    async def post(self, path: str, body: Json) -> Json:
        return dict((await self.call(self._url(path, {}), body))["data"])

    async def file(self, path: str) -> bytes:
        return await self.download(self._url(f"{path}/download", {}))

    async def listed(self, path: str, field: str, **params: str | int) -> list[Any]:
        pages = self.pages(self._url(path, params))
        return [found async for page in pages for found in page["data"].get(field) or ()]

    async def credentials(self, url: URL) -> Mapping[str, str]:
        try:
            self._token = await self._app.token()
        except FeishuError as error:
            if error.transient or error.code is None:
                raise Unavailable(str(error)) from None
            raise SetupError(f"check FEISHU_APP_ID and FEISHU_APP_SECRET: {error}") from None
        self._app.count_call()
        return {"Authorization": f"Bearer {self._token}"}

    def refusal(self, reply: Reply) -> ServiceError | None:
        if reply.status == 200 and reply.url.name == "download":  # which may itself be JSON
            return None
        if (error := refusal_in(reply.status, reply.headers, reply.fields)) is None:
            return None
        if error.code in TOKEN_REJECTED:
            self._app.evict(self._token)
        return _kind_of(error, reply.status)(_explained(error), code=str(error.code))

    def next_page(self, reply: Reply) -> Mapping[str, str]:
        page = reply.fields["data"]
        cursor = page.get("next_page_token") or page.get("page_token", "")
        return {"page_token": cursor} if page.get("has_more") else {}

    async def close(self) -> None:
        await super().close()
        if "_app" in vars(self):
            await self._app.close()

    @cached_property
    def _app(self) -> FeishuApi:
        """Only now are the secrets needed."""
        return FeishuApi(self._workspace)

    def _url(self, path: str, params: Mapping[str, str | int]) -> URL:
        return self.address("", path) % {name: value for name, value in params.items() if value}


def _kind_of(error: FeishuError, status: int) -> type[ServiceError]:
    if error.code in RATE_LIMITED or (error.code is None and status == 429):
        return Throttled
    if error.transient or error.code in {None, QUOTA_SPENT, *TOKEN_REJECTED}:
        return Unavailable
    return NotFound if error.code in NOT_FOUND else Refused


def _explained(error: FeishuError) -> str:
    if error.code == SCOPE_MISSING:
        return f"the app lacks a permission; `askdesk manifest feishu` lists them all: {error}"
    if error.code in NOT_SHARED:
        return f"the app may not read it; share it with a group that holds the bot: {error}"
    return str(error)
