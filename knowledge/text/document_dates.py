"""The date of a document, as ISO text: 2026-03-01, or 2026-03 where no day is stated."""

import contextlib
import re
from datetime import UTC, date, datetime

from knowledge.document import Document

EDGE = 800
"""Characters. A document states its own date at its start or its end."""

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# 03/04/2026 is left alone: it means two different days.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/._](?P<month>\d\d?)[-/._]{_DAY}(?!\d)",
        rf"{_YEAR} ?年 ?(?P<month>\d\d?) ?月(?: ?{_DAY} ?日)?",
        rf"{_DAY} (?:of )?{_MONTH},? {_YEAR}",
        rf"{_MONTH} (?:{_DAY},? )?{_YEAR}",
    )
]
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
    labelled = [_date(edges, label.end()) for label in _LABEL.finditer(edges)]
    in_name = (_date(name, at) for at in range(len(name)))
    return max(labelled, default="") or next(filter(None, in_name), "")


def day_of(seconds: float | None) -> str:
    """Of a time since 1970, if there is one and it makes sense."""
    with contextlib.suppress(OverflowError, OSError, ValueError):
        return datetime.fromtimestamp(seconds, UTC).date().isoformat() if seconds else ""
    return ""


def _date(text: str, at: int) -> str:
    for form in _FORMS:
        if found := form.match(text, at):
            name, day = found["month"].lower(), found["day"]
            month = int(name) if name.isdigit() else _MONTHS.index(name) + 1
            with contextlib.suppress(ValueError):
                return date(int(found["year"]), month, int(day or 1)).isoformat()[
                    : 10 if day else 7
                ]
    return ""
