"""Confluence Cloud and Data Center: spaces and page trees, with their attachments."""

from config.workspace import Workspace
from knowledge.sources.confluence.addresses import parse_address
from knowledge.sources.service import Remote, Service, Source


def _open(workspace: Workspace, sources: list[Source]) -> Remote:
    from knowledge.sources.confluence.connector import Confluence
    from knowledge.sources.library.library import Library

    return Library(workspace, Confluence(workspace, sources[0].address.site), sources)


SERVICE = Service("Confluence", parse_address, _open)
