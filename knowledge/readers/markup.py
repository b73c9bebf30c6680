"""The Markdown that all readers write."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from knowledge.readers.symbols import in_unknown_font

CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffe\ud800-\udfff]")
# Ligatures, and the radicals that PDFs put in the place of the characters that they look like.
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5\xa0]")
_MARKUP = re.compile(r"^(?=#[^a-z\d]|#\d+[.、]|```|~~~|\|)", re.MULTILINE)
_BREAK_IN_CJK = re.compile(f"(?<=[{CJK}])\n(?=[{CJK}])")


def tidy(text: str) -> str:
    text = _INVISIBLE.sub("", _COLOUR.sub("", text))
    text = _LOOK_ALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return in_unknown_font(text)


def blocks(texts: Iterable[str]) -> str:
    return tidy("\n\n".join(text for text in texts if text.strip()))


def paragraph(text: str) -> str:
    """Plain text that cannot be mistaken for a heading, a table or a code fence."""
    return _MARKUP.sub(r"\\", text.strip())


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {' '.join(text.split())}" if text.strip() else ""


def unwrap(lines: Iterable[str]) -> str:
    """Lines that were broken only to fit. Chinese has no space where they meet."""
    return _BREAK_IN_CJK.sub("", "\n".join(lines)).replace("\n", " ")


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. All rows are equally long."""
    lines = [
        "| " + " | ".join([c and " ".join(c.split()).replace("|", r"\|") for c in row]) + " |"
        for row in rows
    ]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def sole_title(texts: Sequence[str]) -> str:
    """The heading at the top, if no other is of its rank."""
    chapters = [text for text in texts if text.startswith("# ")]
    return chapters[0][2:] if len(chapters) == 1 and chapters[0] in texts[:3] else ""
