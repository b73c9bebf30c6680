"""Notion: page trees and databases."""

from config.workspace import Workspace
from knowledge.sources.notion.addresses import parse_address
from knowledge.sources.service import Remote, Service, Source


def _open(workspace: Workspace, sources: list[Source]) -> Remote:
    from knowledge.sources.library.library import Library
    from knowledge.sources.notion.connector import Notion

    return Library(workspace, Notion(workspace), sources)


SERVICE = Service("Notion", lambda url, workspace: parse_address(url), _open)
