"""Google Drive: folders and shared drives, with Docs, Sheets, Slides and files."""

from config.workspace import Workspace
from knowledge.sources.drive.addresses import parse_address
from knowledge.sources.service import Remote, Service, Source


def _open(workspace: Workspace, sources: list[Source]) -> Remote:
    from knowledge.sources.drive.connector import Drive
    from knowledge.sources.library.library import Library

    return Library(workspace, Drive(workspace), sources)


SERVICE = Service("Google Drive", lambda url, workspace: parse_address(url), _open)
