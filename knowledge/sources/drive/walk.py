"""Lists a folder, and finds out who may read each file."""

import mimetypes
import time
from collections.abc import Callable
from dataclasses import replace

from knowledge.clients.errors import Unavailable
from knowledge.clients.lanes import in_lanes
from knowledge.clients.service_client import Json
from knowledge.permissions.readers import EMPLOYEES, UNKNOWN, Readers
from knowledge.readers import SUFFIXES, suffix_of
from knowledge.sources.drive.client import DriveClient, resource_key
from knowledge.sources.library.listing import SHORTCUT, Item, Listing, Withdrawn, seconds_of

GOOGLE = "application/vnd.google-apps."
EXPORTS = {"document": "docx", "spreadsheet": "xlsx", "presentation": "pptx"}
SHARING = "type,role,emailAddress,domain,allowFileDiscovery,expirationTime,deleted,view"
FILE = (
    "id,name,mimeType,modifiedTime,md5Checksum,webViewLink,trashed,driveId,resourceKey,"
    "shortcutDetails(targetId),hasAugmentedPermissions,inheritedPermissionsDisabled"
)
ENDING = 900
"""Seconds. A permission that expires sooner would outlast its end in the index."""


class DriveWalk:
    def __init__(
        self,
        client: DriveClient,
        listing: Listing,
        principal: Callable[[str, str], str],
        everyone: list[str],
    ) -> None:
        self._client = client
        self._listing = listing
        self._principal = principal
        self._everyone = everyone
        self._fields = FILE + f",permissions({SHARING})" * listing.wants_readers(Item(""))
        self._shared: dict[Readers, Readers] = {}

    async def run(self) -> None:
        _, _, id, key = self._listing.address
        url = self._client.files(f"/{id}", fields=self._fields)
        file = await self._client.call(url, headers=resource_key(id, key))
        if file.get("trashed"):
            raise Withdrawn("it is in the trash")
        top = await self._item({"resourceKey": key} | file, Item(""))
        if top.kind != "folder":
            self._listing.add(top)
        else:  # as in a folder on disk, patterns match only what lies below
            await self._listing.descend([replace(top, lineage=(id,), path="")], self._children)

    async def _children(self, folder: Item) -> list[Item]:
        drive = folder.facts.get("drive")
        url = self._client.files(
            q=f"'{folder.id}' in parents and trashed=false",
            fields=f"nextPageToken,incompleteSearch,files({self._fields})",
            pageSize=1000,
            includeItemsFromAllDrives="true",
            **({"corpora": "drive", "driveId": drive} if drive else {}),
        )
        files: list[Json] = []
        key = resource_key(folder.id, folder.facts.get("key"))
        async for page in self._client.pages(url, headers=key):
            if page.get("incompleteSearch"):
                raise Unavailable("Google Drive says that its list is incomplete")
            files += page["files"]
        items = await in_lanes(lambda file: self._item(file, folder), files)
        for item in items:
            self._listing.add(item)
        return [item for item in items if item.kind == "folder"]

    async def _item(self, file: Json, folder: Item) -> Item:
        id, title, form = file["id"], file["name"], file["mimeType"]
        kind = form.removeprefix(GOOGLE) if form.startswith(GOOGLE) else "file"
        facts = {"drive": file.get("driveId"), "key": file.get("resourceKey")}
        item = Item(
            file["shortcutDetails"]["targetId"] if kind == SHORTCUT else id,
            f"https://drive.google.com/open?id={id}",
            kind,
            title,
            stamp=f"{file.get('modifiedTime')} {file.get('md5Checksum', '')}".strip(),
            modified=seconds_of(file.get("modifiedTime")),
            link=file.get("webViewLink", ""),
            lineage=(*folder.lineage, id),
            path=f"{folder.path}/{title}",
            facts={name: value for name, value in facts.items() if value},
        )
        if kind == "file":
            # Drive needs no extension. Text is not guessed at, since that is often code.
            guessed = form.startswith("application/") and mimetypes.guess_extension(form)
            lacks_one = suffix_of(title) not in SUFFIXES and guessed in SUFFIXES
            item = replace(item, name=f"{title}{guessed}" if lacks_one else title)
        elif kind in EXPORTS:
            item = replace(item, name=f"{title.replace('/', '-')}.{EXPORTS[kind]}")
        elif kind not in {"folder", SHORTCUT}:  # a form or a drawing, counted by its kind
            item = replace(item, name=f"{id}.g{kind}")
        hands_down = kind == "folder" and "drive" in item.facts
        if (item.name or hands_down) and self._listing.wants_readers(item):
            readers = await self._readers(file, item, folder)
            return replace(item, readers=self._shared.setdefault(readers, readers))
        return item

    async def _readers(self, file: Json, item: Item, folder: Item) -> Readers:
        # Only a shared drive says that a file has no permissions of its own.
        plain = file.get("hasAugmentedPermissions") is False
        if plain and not file.get("inheritedPermissionsDisabled") and folder.readers is not None:
            return folder.readers
        if (permissions := file.get("permissions")) is None:
            if item.name and not item.is_read:
                return folder.readers or UNKNOWN  # it is only counted
            permissions = await self._listing.if_allowed(self._permissions(item))
        if permissions is None:
            return UNKNOWN
        return Readers.of(filter(None, map(self._reader, permissions)))

    async def _permissions(self, item: Item) -> list[Json]:
        fields = f"nextPageToken,permissions({SHARING})"
        url = self._client.files(f"/{item.id}/permissions", fields=fields, pageSize=100)
        pages = self._client.pages(url, headers=resource_key(item.id, item.facts.get("key")))
        return [permission async for page in pages for permission in page["permissions"]]

    def _reader(self, permission: Json) -> str | None:
        kind, ends = permission["type"], seconds_of(permission.get("expirationTime"))
        ending = ends and ends < time.time() + ENDING
        if ending or permission.get("deleted") or permission.get("view"):
            return None
        if kind in {"domain", "anyone"} and not permission.get("allowFileDiscovery"):
            return None  # only for those who were given the link
        name = permission.get("domain" if kind == "domain" else "emailAddress", "").lower()
        if kind == "anyone" or (kind != "user" and name in self._everyone):
            return EMPLOYEES
        return name and self._principal(kind, name)
