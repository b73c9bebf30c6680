"""Feishu and Lark: wiki spaces, wiki subtrees, Drive folders and single documents."""

from config.workspace import Workspace
from knowledge.sources.feishu.addresses import parse_address
from knowledge.sources.service import Remote, Service, Source


def _open(workspace: Workspace, sources: list[Source]) -> Remote:
    from knowledge.sources.feishu.connector import Feishu
    from knowledge.sources.library.library import Library

    return Library(workspace, Feishu(workspace), sources)


SERVICE = Service("Feishu", lambda url, workspace: parse_address(url, workspace.settings), _open)
