"""What the URL of a Notion page or database names."""

import re
from urllib.parse import parse_qs, urlsplit

from knowledge.sources.service import Address

_HOST = re.compile(r"(www\.)?notion\.so|app\.notion\.com|[\w-]+\.notion\.site")
_ID = re.compile(r"([0-9a-f]{32})/?$")


def parse_address(url: str) -> Address | None:
    parts = urlsplit(url)
    if not _HOST.fullmatch(parts.hostname or ""):
        return None
    named = parse_qs(parts.query).get("p", [parts.path])[0]  # a row that is open beside its table
    found = _ID.search(plain_id(named))
    return Address("notion", "page", found[1]) if found else Address("notion")


def plain_id(id: str) -> str:
    return id.replace("-", "").lower()
