"""All the sources of a workspace."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from config.workspace import Workspace
from knowledge.permissions.authority import Authority
from knowledge.sources.feishu.addresses import parse_address
from knowledge.sources.folders import Folders
from knowledge.sources.scan import Entry, Fetched, Scan, is_url


class Remote(Protocol):
    def collection_of(self, source: str) -> str | None: ...

    async def scan(self, remote: bool) -> Scan: ...

    async def fetch(self, entry: Entry, etag: str) -> Fetched | None: ...

    async def close(self) -> None: ...


class Catalog:
    """Follows one version of the settings: make a new one when they change."""

    def __init__(self, workspace: Workspace) -> None:
        self._settings = workspace.settings
        self._folders = Folders(workspace)
        self._remotes = _remotes(workspace)

    @property
    def folders(self) -> list[Path]:
        """The folders and single files to watch. Some may not exist."""
        return self._folders.paths

    @property
    def refresh_seconds(self) -> float | None:
        """How often to scan the remote sources, if there are any."""
        collections = self._settings.collections.values()
        asked = (c.refresh_minutes * 60 for c in collections if any(map(is_url, c.sources)))
        return min(asked, default=None)

    @property
    def authorities(self) -> Sequence[Authority]:
        return []

    def authority_of(self, source: str) -> Authority | None:
        return None

    def is_affected_by(self, path: str) -> bool:
        """Whether a change at this path may change what is indexed. Blocks."""
        return self._folders.is_affected_by(path)

    async def scan(self, remote: bool = True) -> Scan:
        """Without `remote` nothing goes over the network, and remote documents may still exist."""
        whole = Scan()
        remotes = (source.scan(remote) for source in self._remotes.values())
        for scan in await asyncio.gather(asyncio.to_thread(self._folders.scan), *remotes):
            whole.entries += scan.entries
            whole.problems += scan.problems
            whole.unlisted |= scan.unlisted
            whole.skipped += scan.skipped
            whole.permissions |= scan.permissions
        return whole

    async def fetch(self, entry: Entry, etag: str = "") -> Fetched | None:
        """The content, or None if `etag` still holds. Raises `Unreadable`."""
        if remote := self._remote(entry.source):
            return await remote.fetch(entry, etag)
        return Fetched(await asyncio.to_thread(self._folders.read, entry))

    def collection_of(self, source: str, indexed_as: str) -> str | None:
        """Where the document belongs under these settings; None if nobody may see it.

        What was indexed as restricted is not shown as open before it has been read again: its
        path may lead to another file by now.
        """
        if is_url(source):
            remote = self._remote(source)
            now = remote.collection_of(source) if remote else None
        else:
            now = self._folders.collection_of(source)
        collections = self._settings.collections
        was_restricted = indexed_as in collections and collections[indexed_as].restricted
        return None if now and was_restricted and not collections[now].restricted else now

    def link(self, source: str, collection: str) -> str | None:
        return source if is_url(source) else self._folders.link(source, collection)

    async def close(self) -> None:
        for remote in self._remotes.values():
            await remote.close()

    def _remote(self, source: str) -> Remote | None:
        if not is_url(source):
            return None
        return self._remotes.get("feishu" if parse_address(source, self._settings) else "web")


def _remotes(workspace: Workspace) -> dict[str, Remote]:
    """Imported only when needed, since aiohttp takes a fifth of a second."""
    settings = workspace.settings
    urls = [
        (name, url, parse_address(url, settings))
        for name, collection in settings.collections.items()
        for url in filter(is_url, collection.sources)
    ]
    remotes: dict[str, Remote] = {}
    if pages := [(name, url) for name, url, address in urls if not address]:
        from knowledge.sources.web import Web

        remotes["web"] = Web(workspace, pages)
    if len(pages) < len(urls):
        from knowledge.sources.feishu.access import Source
        from knowledge.sources.feishu.library import FeishuLibrary

        sources = [Source(name, url, address, settings) for name, url, address in urls if address]
        remotes["feishu"] = FeishuLibrary(workspace, sources)
    return remotes
