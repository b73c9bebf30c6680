"""The client that the chat adapter uses too, with a source's errors and paging."""

import contextlib
from collections.abc import Iterator
from typing import Any

from config.workspace import Workspace
from knowledge.clients.errors import NotFound, Refused, Unavailable
from knowledge.clients.feishu_api import FeishuApi, FeishuError, Json
from knowledge.readers.limits import MAX_FILE_BYTES

SCOPE_MISSING = 99991672
NOT_SHARED = {131006, 2889902, 1061004, 1063002}
NOT_FOUND = {131005, 1061003, 1061007}


class Calls:
    """Each gives the `data` of Feishu's answer."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._client: FeishuApi | None = None

    async def get(self, path: str, **params: str | int) -> Json:
        given = {name: value for name, value in params.items() if value}
        with self._api() as api:
            return dict((await api.call("GET", path, params=given))["data"])

    async def post(self, path: str, body: Json) -> Json:
        with self._api() as api:
            return dict((await api.call("POST", path, json=body))["data"])

    async def download(self, path: str) -> bytes:
        with self._api() as api:
            return await api.download(path, max_bytes=MAX_FILE_BYTES)

    async def all(self, path: str, field: str, **params: str | int) -> list[Any]:
        """A page may be empty although more follow."""
        found: list[Any] = []
        cursors = [""]
        while True:
            page = await self.get(path, **params, page_token=cursors[-1])
            found += page.get(field) or []
            if not page.get("has_more"):
                return found
            if (cursor := page.get("next_page_token") or page.get("page_token", "")) in cursors:
                raise Unavailable("Feishu's list does not end")
            cursors.append(cursor)

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    @contextlib.contextmanager
    def _api(self) -> Iterator[FeishuApi]:
        self._client = self._client or FeishuApi(self._workspace)
        try:
            yield self._client
        except FeishuError as error:
            refused = NotFound if error.code in NOT_FOUND else Refused
            kind = Unavailable if error.transient else refused
            raise kind(_explained(error), code=str(error.code)) from error


def _explained(error: FeishuError) -> str:
    if error.code == SCOPE_MISSING:
        return f"the app lacks a permission; `askdesk manifest feishu` lists them all: {error}"
    if error.code in NOT_SHARED:
        return f"the app may not read it; share it with a group that holds the bot: {error}"
    return str(error)
