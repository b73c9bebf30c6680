"""What the URL of a folder or file in Google Drive names."""

import re
from urllib.parse import parse_qs, urlsplit

from knowledge.sources.service import Address

_PATH = re.compile(
    r"(?:/a/[\w.-]+)?/(?:drive(?:/u/\d+)?(?:/mobile)?/folders"
    r"|(?:file|document|spreadsheets|presentation)(?:/u/\d+)?/d)"
    r"/([\w-]+)(?:/edit|/view|/preview)?/?",
    re.ASCII,
)


def parse_address(url: str) -> Address | None:
    parts = urlsplit(url)
    if parts.hostname not in {"drive.google.com", "docs.google.com"}:
        return None
    asked = {name: values[0] for name, values in parse_qs(parts.query).items()}
    found = _PATH.fullmatch(parts.path)
    id = found[1] if found else asked.get("id", "") * parts.path.endswith("/open")
    key = asked.get("resourcekey", "")
    if re.fullmatch(r"[\w-]+/[\w-]*", f"{id}/{key}", re.ASCII):
        return Address("drive", "file", id, key)
    # A document that is published to the web, or its export, is a web page.
    return Address("drive") if parts.hostname == "drive.google.com" else None
