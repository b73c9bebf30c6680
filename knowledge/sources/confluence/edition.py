"""The calls that Cloud and Data Center have in common, and the names of those that differ."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

from knowledge.clients.errors import Unavailable
from knowledge.clients.service_client import Json
from knowledge.sources.confluence.client import ConfluenceClient

RESTRICTIONS = "restrictions.read.restrictions.user,restrictions.read.restrictions.group"
PAGE_SIZE = 100


class ConfluenceSpace(NamedTuple):
    key: str
    id: str
    archived: bool


class Grant(NamedTuple):
    kind: str
    """ "user", "group", or "staff" for all who have a licence."""
    id: str = ""


@dataclass(frozen=True, slots=True)
class Content:
    """A page, blog post, attachment, or whatever else can lie above a page."""

    kind: str
    id: str
    title: str
    current: bool
    parent: tuple[str, str] | None
    """Its kind and id."""
    space: str
    """What `Edition.space_of` takes."""
    version: int
    when: str
    link: str
    download: str = ""
    restriction: list[Grant] | None = None
    """Where it came along. Empty if the content is not restricted."""


class Edition(ABC):
    user_id: str
    """The field that holds a user's lasting id."""
    user_argument: str

    def __init__(self, client: ConfluenceClient) -> None:
        self.client = client

    @abstractmethod
    async def space(self, key: str) -> ConfluenceSpace: ...

    @abstractmethod
    async def space_of(self, content: Content) -> ConfluenceSpace: ...

    @abstractmethod
    async def space_readers(self, space: ConfluenceSpace) -> list[Grant]: ...

    @abstractmethod
    async def pages(self, space: ConfluenceSpace) -> list[Content]:
        """Its current pages and blog posts."""

    @abstractmethod
    async def content(self, kind: str, id: str) -> Content: ...

    @abstractmethod
    async def attachments(self, page: Content) -> list[Content]: ...

    @abstractmethod
    async def storage(self, kind: str, id: str) -> str:
        """Never the rendered page, which includes others with our rights instead of a reader's."""

    @abstractmethod
    async def group_ids(self, names: list[str]) -> dict[str, str]:
        """Of those that exist."""

    @abstractmethod
    def group_id(self, group: Json) -> str: ...

    @abstractmethod
    def members_path(self, group: str) -> str: ...

    async def permits(self, id: str, user: str) -> bool:
        """True where there is no such check."""
        return True

    async def get(self, path: str, **query: str | int) -> Any:
        return await self.client.call(await self.client.url(path, **query))

    async def results(self, path: str, **query: str | int) -> list[Json]:
        url = await self.client.url(path, **{"limit": PAGE_SIZE, **query})
        return await self.client.all(url, "results")

    async def search(self, space: ConfluenceSpace, types: str, expand: str) -> list[Content]:
        key = space.key.replace("\\", "\\\\").replace('"', '\\"')
        cql = f'space="{key}" and type in ({types}) order by created'
        found = await self.results("/rest/api/content/search", cql=cql, expand=f"version,{expand}")
        return [content for content in map(self.from_v1, found) if content.current]

    async def restriction(self, id: str) -> list[Grant]:
        """Only its own: Confluence leaves out those that it inherits."""
        path, expand = f"/rest/api/content/{id}/restriction/byOperation/read", "restrictions"
        grants: list[Grant] = []
        start = 0
        while True:
            found = await self.get(
                path, expand=f"{expand}.user,{expand}.group", start=start, limit=PAGE_SIZE
            )
            page, step = self._grants(found)
            if page and set(page) <= set(grants):
                raise Unavailable("Confluence's list of a page's readers does not end")
            grants += page
            if not step:
                return grants
            start += step

    def from_v1(self, found: Json) -> Content:
        above = [found["container"]] if found["type"] == "attachment" else found.get("ancestors")
        read = found.get("restrictions", {}).get("read", {})
        expanded = {"user", "group"} <= read.get("restrictions", {}).keys()
        grants, more = self._grants(read) if expanded else ([], 1)
        version = found.get("version", {})
        return Content(
            found["type"],
            str(found["id"]),
            found["title"],
            found["status"] == "current",
            (above[-1]["type"], str(above[-1]["id"])) if above else None,
            found.get("space", {}).get("key", ""),
            version.get("number", 0),
            version.get("when", ""),
            found["_links"].get("webui", ""),
            found["_links"].get("download", ""),
            None if more else grants,
        )

    def _grants(self, restriction: Json) -> tuple[list[Grant], int]:
        """And the size of a page of them, if one is full."""
        users, groups = (restriction["restrictions"][kind] for kind in ("user", "group"))
        grants = [Grant("user", user.get(self.user_id) or "?") for user in users["results"]]
        grants += [Grant("group", self.group_id(group)) for group in groups["results"]]
        full = [
            len(part["results"])
            for part in (users, groups)
            if len(part["results"]) >= part.get("limit", PAGE_SIZE)
        ]
        return grants, min(full, default=0)
