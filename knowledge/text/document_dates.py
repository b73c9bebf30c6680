"""The date of a document, as ISO text: 2026-03-01, or 2026-03 where no day is stated."""

import contextlib
import re
from datetime import UTC, date, datetime

from knowledge.document import Document
from knowledge.text.written_dates import dates_in

EDGE = 800
"""Characters. A document states its own date at its start or its end."""

_TWO_NUMBERS = re.compile(r"\d+\W\d+")
# At the start of a line, a sentence or a cell, so that a date that is only mentioned is left.
_LABEL = re.compile(
    r"""(?:^|[|(（·;；。]|\.\ )[\W_]{0,6}(?:
        (?:last|date)?[\ _-]?
        (?:updated?|reviewed|revised|modified|edited|lastmod|published|issued|effective|dated?)
        (?:[\ _-]?(?:at|on|from|as\ of|date))?
      | (?:最[后近])?(?:更新|修订|修改|发布|生效|实施|施行)(?:日期|时间|于)? | 日期
    )[:：=*_"'\ ]{0,8}(?=\w)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def stated_date(document: Document, name: str) -> str:
    """The latest that it gives for itself, else the one in its name, else nothing."""
    first, last = document.parts[0].text, document.parts[-1].text
    edges = "\n".join([document.properties, first[:EDGE], last[-EDGE:]])
    written = _dates(edges)
    labelled = [written.get(label.end(), "") for label in _LABEL.finditer(edges)]
    # In a name, 2026_03_01 is a date too, and the dot of a version or an ending is no decimal mark.
    in_name = _dates(re.sub(r"[_.]", "-", name))
    return max(labelled, default="") or (in_name[min(in_name)] if in_name else "")


def day_of(seconds: float | None) -> str:
    """Of a time since 1970, if there is one and it makes sense."""
    with contextlib.suppress(OverflowError, OSError, ValueError):
        return datetime.fromtimestamp(seconds, UTC).date().isoformat() if seconds else ""
    return ""


def _dates(text: str) -> dict[int, str]:
    """By where they start. 03/04/2026 means two different days, and 2022-10K is no October."""
    dates = {}
    for start, end, (day, *others) in dates_in(text):
        if not (others or _TWO_NUMBERS.fullmatch(text, start, end)):
            with contextlib.suppress(ValueError):  # no year, or no such day
                date(day.year, day.month, day.day or 1)
                dates[start] = str(day)
    return dates
