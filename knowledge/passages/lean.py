"""A passage's text without what would only cost bytes."""

import re

from knowledge.passages.cutting import PATH_SEPARATOR

# An address without a host leads nowhere from a chat. `rows[0](x)` is code, and no link.
_LOCAL_LINK = re.compile(
    r"(?<![\w\]`])!?\[([^\[\]\n]{0,300})\]\((?=[^()\s]{0,2000}[/#.])[^()\s:]{1,2000}\)", re.ASCII
)
_PADDING = re.compile(r"(?<=[^|\s] ) ++(?=\|)|(?<=\| ) ++(?!\|)|(?<=---)-++(?=:? *\|)")
_TABLE_ROW = re.compile(r"^\|.*\|$", re.MULTILINE)


def lean(text: str, section: str) -> str:
    """Without the heading, which its caption gives, and a table's padding. Code stays as it is."""
    first, _, rest = text.strip().partition("\n")
    text = rest.strip("\n") if rest and first == section.split(PATH_SEPARATOR)[-1] else text.strip()
    if "](" in text and not may_hold_code(text):
        text = _LOCAL_LINK.sub(r"\1", text)
    return unpadded(text)


def unpadded(text: str) -> str:
    """Without the spaces and dashes that only line up a table's columns."""
    if "|" not in text or may_hold_code(text):
        return text
    return _TABLE_ROW.sub(lambda row: _PADDING.sub("", row[0]), text)


def may_hold_code(text: str) -> bool:
    return "```" in text or "~~~" in text
