"""What the URL of a Slack channel or message names."""

import re
from urllib.parse import parse_qs, urlsplit

from knowledge.sources.service import Address

_PATH = re.compile(r"/(?:archives|client/[A-Z0-9]+)/([CGD][A-Z0-9]+)(?:/p(\d{10})(\d{6}))?/?")


def parse_address(url: str) -> Address | None:
    parts = urlsplit(url)
    if not (parts.hostname or "").endswith(".slack.com"):
        return None
    if not (found := _PATH.fullmatch(parts.path)):  # such as a page of Slack's own documentation
        return Address("slack") if parts.path.startswith(("/archives", "/client")) else None
    if not found[2]:
        return Address("slack", "channel", found[1])
    thread = parse_qs(parts.query).get("thread_ts", [f"{found[2]}.{found[3]}"])[0]
    return Address("slack", "thread", f"{found[1]}/{thread}")
