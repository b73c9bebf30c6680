"""What the URL of a Feishu page names."""

import re
from urllib.parse import urlsplit

from config.settings import Settings
from knowledge.sources.service import Address

DOMAINS = (".feishu.cn", ".larksuite.com", ".larkoffice.com")
KINDS = {
    "wiki/space": "space",
    "wiki/settings": "space",
    "wiki": "wiki",
    "drive/folder": "folder",
    "docx": "docx",
    "docs": "doc",
    "sheets": "sheet",
    "base": "bitable",
    "file": "file",
}
_PATH = re.compile(rf"/({'|'.join(KINDS)})/(\w+)/?")


def parse_address(url: str, settings: Settings) -> Address | None:
    if "://" not in url:
        return None
    parts = urlsplit(url)
    own_deployment = parts.netloc == urlsplit(settings.feishu.domain).netloc
    if (own_deployment or (parts.hostname or "").endswith(DOMAINS)) and (
        found := _PATH.fullmatch(parts.path)
    ):
        return Address("feishu", KINDS[found[1]], found[2], f"{parts.scheme}://{parts.netloc}")
    return None


def page_url(origin: str, kind: str, token: str) -> str:
    path = next((path for path, named in KINDS.items() if named == kind), kind)
    return f"{origin}/{path}/{token}"


def needed_scopes(settings: Settings) -> list[str]:
    """The permissions that the app needs for these settings' sources."""
    scopes = set()
    for collection in settings.collections.values():
        for address in filter(None, (parse_address(url, settings) for url in collection.sources)):
            scopes |= {"docs:document.content:read", "docs:document:export", "drive:drive:readonly"}
            scopes.add("docx:document:readonly")
            if address.kind in {"space", "wiki"}:
                scopes.add("wiki:wiki:readonly")
            elif address.kind != "folder":
                scopes.add("drive:drive.metadata:readonly")
            if not collection.restricted:
                scopes.add("docs:permission.setting:read")
            if collection.per_document:
                scopes.add("docs:permission.member:retrieve")
    return sorted(scopes)
