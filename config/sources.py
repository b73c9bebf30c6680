"""Where a collection's documents come from."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints

from config.base import Address, Group

_WITHOUT_SCHEME = (
    r"www\.|([\w.-]+\.)?(feishu\.cn|larksuite\.com|atlassian\.net|notion\.(so|site|com)"
    r"|(drive|docs)\.google\.com|slack\.com)/"
)


def _source(written: str) -> str:
    if not written or "\0" in written:
        raise ValueError("write a folder, a file or a URL")
    if re.match(_WITHOUT_SCHEME, written):
        raise ValueError("write the whole URL, with https:// in front")
    if "://" in written:
        url = urlsplit(written)
        if url.scheme not in {"http", "https"} or not url.hostname or url.port == 0:
            raise ValueError("a URL must start with http:// or https://; mount anything else")
        if url.username:
            raise ValueError("citations would show the password in this URL; use `login` instead")
    elif "*" in written:
        raise ValueError("name the folder without wildcards, and leave files out with `exclude`")
    return written


def _link(template: str) -> str:
    if unknown := set(re.findall(r"\{[^{}]*\}", template)) - {"{path}", "{page}", "{id}"}:
        raise ValueError(f"{min(unknown)} means nothing here; write {{path}}, {{page}} or {{id}}")
    return template


Source = Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(_source)]
Pattern = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_]\w*$")]


class SourceSettings(Group):
    sources: list[Source] = Field(min_length=1)
    """Folders, files, sitemaps, web pages, and addresses in a service such as Confluence."""
    exclude: list[Pattern] = []
    """Patterns of files and pages to leave out."""
    link: Annotated[Address, AfterValidator(_link)] | None = None
    """Where people open a file, with `{path}`, `{page}` or `{id}` in the place of its name."""

    refresh_minutes: float = Field(default=360, ge=1)
    """How often a source that is not a folder is listed again."""
    login: dict[str, Variable] = {}
    """For a web host, the environment variable that holds its `Header: value`."""
    proxy: Address | None = None
    """For web pages and sitemaps."""
    shared_with_everyone: bool = False
    """The whole company may read these Notion and Feishu sources, which their APIs cannot tell."""
