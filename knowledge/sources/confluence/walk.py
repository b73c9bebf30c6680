"""Lists a space or a page tree, and finds out who may read each page."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from knowledge.clients.errors import NotFound, Refused, Unavailable
from knowledge.clients.lanes import in_lanes
from knowledge.permissions.readers import EMPLOYEES, UNKNOWN, Readers
from knowledge.sources.confluence.addresses import space_id, title_id
from knowledge.sources.confluence.edition import (
    RESTRICTIONS,
    ConfluenceSpace,
    Content,
    Edition,
    Grant,
)
from knowledge.sources.library.listing import Item, Listing, Withdrawn, seconds_of

FEW = 50
"""Pages. More are asked about through the search, a hundred in a call, though that lags."""
DOCUMENTS = {"page", "blogpost"}


class ConfluenceWalk:
    def __init__(
        self,
        edition: Edition,
        listing: Listing,
        principal: Callable[[str, str], str],
        everyone: list[str],
    ) -> None:
        self._edition = edition
        self._listing = listing
        self._principal = principal
        self._everyone = everyone
        self._site = listing.address.site
        self._staff_groups: set[str] = set()
        self._contents: dict[str, Content] = {}

    async def run(self) -> None:
        address = self._listing.address
        space = await self._space()
        self._contents |= {page.id: page for page in await self._edition.pages(space)}
        await self._climb()
        items, wanted = await asyncio.to_thread(self._items, space)
        if not items and address.kind == "title":
            raise NotFound("the space has no page of this title, or no longer; paste it again")
        readers = await self._readers(space, wanted) if wanted else {}
        attachments = await self._attachments(space, [item.id for item in items if item.name])
        await asyncio.to_thread(self._add, items, readers, attachments)

    def _items(self, space: ConfluenceSpace) -> tuple[list[Item], dict[str, list[Content]]]:
        """And the way down to each page whose readers are wanted."""
        chains = {id: self._chain(content) for id, content in self._contents.items()}
        placed = (self._item(space, chain) for chain in chains.values())
        items = [item for item in placed if self._listing.address.id in item.lineage]
        wanted = (item.id for item in items if item.name and self._listing.wants_readers(item))
        return items, {id: chains[id] for id in wanted}

    def _add(
        self, items: list[Item], readers: dict[str, Readers], attachments: Iterable[Content]
    ) -> None:
        by_id = {item.id: replace(item, readers=readers.get(item.id)) for item in items}
        for item in by_id.values():
            self._listing.add(item)
        for attachment in attachments:
            if attachment.parent and (page := by_id.get(attachment.parent[1])) and page.name:
                self._listing.add(self._attached(attachment, page))

    async def _space(self) -> ConfluenceSpace:
        _, kind, id, named = self._listing.address
        if kind in {"space", "title"}:
            space = await self._edition.space(named.partition("/")[0])
        else:
            top = self._contents[id] = await self._edition.content(kind, id)
            if not top.current:
                raise Withdrawn("it is archived, or in the trash")
            space = await self._edition.space_of(top)
        if space.archived:
            raise Withdrawn("its space is archived")
        return space

    async def _climb(self) -> None:
        """Fetches what lies above pages but is not listed: folders, and archived pages."""

        async def fetch(parent: tuple[str, str]) -> None:
            with contextlib.suppress(NotFound):  # a draft, for one
                self._contents[parent[1]] = await self._edition.content(*parent)

        asked: set[tuple[str, str]] = set()
        while unknown := {
            c.parent
            for c in self._contents.values()
            if c.parent and c.parent[1] not in self._contents and c.parent not in asked
        }:
            asked |= unknown
            await in_lanes(lambda parent: self._listing.if_allowed(fetch(parent)), unknown)

    def _chain(self, content: Content) -> list[Content]:
        """From the top down. If the first has a parent, that one is closed to us."""
        chain = [content]
        while chain[-1].parent and (above := self._contents.get(chain[-1].parent[1])):
            chain.append(above)
            if len(chain) > len(self._contents):
                raise Unavailable("pages were moved while they were being listed")
        return chain[::-1]

    def _item(self, space: ConfluenceSpace, chain: list[Content]) -> Item:
        content, top = chain[-1], self._listing.address.id
        names = [
            (title_id(space.key, c.title), c.id) if c.kind == "page" else (c.id,) for c in chain
        ]
        start = next((at for at, ids in enumerate(names) if top in ids), 0)
        alias = [top] * (self._listing.address.kind == "space" and top != space_id(space.key))
        is_document = content.current and content.kind in DOCUMENTS
        return Item(
            content.id,
            f"{self._site}/pages/viewpage.action?pageId={content.id}",
            content.kind,
            content.title,
            name=f"{content.title.replace('/', '-')}.html" if is_document else "",
            stamp=str(content.version),
            modified=seconds_of(content.when),
            link=content.link and self._site + content.link,
            lineage=(space_id(space.key), *alias, *(id for ids in names for id in ids)),
            path="".join(f"/{c.title}" for c in chain[start:]),
        )

    def _attached(self, attachment: Content, page: Item) -> Item:
        """It has the readers of its page."""
        on_cloud = f"/rest/api/content/{page.id}/child/attachment/{attachment.id}/download"
        return Item(
            attachment.id,
            f"{page.url}&attachment={attachment.id}",
            "attachment",
            attachment.title,
            name=attachment.title,
            stamp=str(attachment.version),
            modified=seconds_of(attachment.when),
            link=self._site + attachment.link if attachment.link else page.link,
            lineage=(*page.lineage, attachment.id),
            path=f"{page.path}/{attachment.title}",
            readers=page.readers,
            facts={
                "page": page.id,
                "download": on_cloud if self._edition.client.cloud else attachment.download,
            },
        )

    async def _attachments(self, space: ConfluenceSpace, pages: list[str]) -> Iterable[Content]:
        if (found := await self._search(space, len(pages), "attachment", "container")) is not None:
            return found

        async def of(id: str) -> list[Content]:
            try:
                return await self._edition.attachments(self._contents[id])
            except NotFound:  # deleted this instant
                return []

        return (attachment for some in await in_lanes(of, pages) for attachment in some)

    async def _search(
        self, space: ConfluenceSpace, count: int, *asked: str
    ) -> list[Content] | None:
        """None where asking about each page will have to do."""
        try:
            return await self._edition.search(space, *asked) if count > FEW else None
        except Refused:
            return None

    async def _readers(
        self, space: ConfluenceSpace, chains: dict[str, list[Content]]
    ) -> dict[str, Readers]:
        """A reader needs the space, and a place in the restriction of every page on the way."""
        listing = self._listing
        if (in_space := await listing.if_allowed(self._edition.space_readers(space))) is None:
            return dict.fromkeys(chains, UNKNOWN)
        if (
            groups := await listing.if_allowed(self._edition.group_ids(self._everyone))
        ) is not None:
            self._staff_groups = set(groups.values())
            for name in set(self._everyone) - groups.keys():
                listing.warn(f"confluence.everyone names {name}, which is no group of the site")
        restrictions = await self._restrictions(space, {c.id for v in chains.values() for c in v})
        return await asyncio.to_thread(self._combined, in_space, restrictions, chains)

    def _combined(
        self,
        in_space: list[Grant],
        restrictions: dict[str, list[Grant] | None],
        chains: dict[str, list[Content]],
    ) -> dict[str, Readers]:
        limits = {
            id: UNKNOWN if grants is None else Readers.of(self._level(grants))
            for id, grants in restrictions.items()
            if grants != []
        }
        top, shared = Readers.of(self._level(in_space)), dict[Readers, Readers]()
        found = {}
        for id, chain in chains.items():
            readers = UNKNOWN if chain[0].parent else top
            for content in chain:
                readers = readers & limits[content.id] if content.id in limits else readers
            found[id] = shared.setdefault(readers, readers)
        return found

    async def _restrictions(
        self, space: ConfluenceSpace, ids: set[str]
    ) -> dict[str, list[Grant] | None]:
        known = {id: self._contents[id].restriction for id in ids}
        lacking = sum(grants is None for grants in known.values())
        for content in await self._search(space, lacking, "page,blogpost", RESTRICTIONS) or ():
            if content.id in known:
                known[content.id] = content.restriction
        rest = [id for id, grants in known.items() if grants is None]
        each = await in_lanes(
            lambda id: self._listing.if_allowed(self._edition.restriction(id)), rest
        )
        return known | dict(zip(rest, each, strict=True))

    def _level(self, grants: list[Grant]) -> set[str]:
        return {
            EMPLOYEES
            if kind == "staff" or (kind == "group" and id in self._staff_groups)
            else self._principal(kind, id)
            for kind, id in grants
        }
