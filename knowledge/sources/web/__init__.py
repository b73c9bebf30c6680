"""Web pages and sitemaps."""

from config.workspace import Workspace
from knowledge.sources.service import Address, Remote, Service, Source


def _open(workspace: Workspace, sources: list[Source]) -> Remote:
    from knowledge.sources.web.pages import WebPages

    return WebPages(workspace, sources)


SERVICE = Service("Web", lambda url, workspace: Address("web"), _open)
