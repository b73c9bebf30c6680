"""Slack channels, of which each thread is a document."""

from config.workspace import Workspace
from knowledge.sources.service import Remote, Service, Source
from knowledge.sources.slack.addresses import parse_address


def _open(workspace: Workspace, sources: list[Source]) -> Remote:
    from knowledge.sources.library.library import Library
    from knowledge.sources.slack.connector import Slack

    return Library(workspace, Slack(workspace), sources)


SERVICE = Service("Slack", lambda url, workspace: parse_address(url), _open, is_chat=True)
