"""Calendar months, and how people name them."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from typing import Self

from agent.phrases.typos import is_typo_for
from config.language import Language

# Not `calendar.month_name`, which follows the server's locale.
_ENGLISH = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_CHINESE = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
NUMBER_OF = {
    name.lower(): number
    for number, (english, chinese) in enumerate(zip(_ENGLISH, _CHINESE, strict=True), 1)
    for name in (english, english[:3], chinese, str(number), f"{number:02}")
} | {"sept": 9}

_MONTHS_AGO = {
    0: ("this month", "本月", "这个月", "这月", "当月"),
    1: ("last month", "previous month", "上个月", "上月", "上一个月"),
    2: ("month before last", "上上个月", "上上月"),
}
_YEARS_AGO = {"今年": 0, "this year": 0, "去年": 1, "last year": 1, "前年": 2}
_NAME = "|".join(sorted((n for n in NUMBER_OF if n.isascii() and n.isalpha()), reverse=True))
_YEAR = r"(?:19|20)\d\d"
_SPOKEN_YEAR = f"(?P<year>{_YEAR}|{'|'.join(_YEARS_AGO)})"
_FORMS = (
    rf"(?:{_SPOKEN_YEAR} ?年? ?的?)?(?P<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?",
    rf"(?P<year>{_YEAR})(?:[-/. ]|(?=\d\d))(?P<month>\d\d?)",
    rf"(?P<month>\d\d?)[-/.](?P<year>{_YEAR})",
    rf"(?P<month>{_NAME})\.?(?:(?:,? |-| of ){_SPOKEN_YEAR})?",
    rf"(?P<year>{_YEAR})[- ](?P<month>{_NAME})",
    rf"(?P<last>last) (?P<month>{_NAME})",
)
MONTH_PHRASE = "|".join(
    [re.sub(r"\?P<\w+>", "?:", form) for form in _FORMS]
    + [phrase for phrases in _MONTHS_AGO.values() for phrase in phrases]
)
"""A pattern for what `month_meant` understands, in `folded` text."""
_DATE_LIKE = re.compile(rf"(?:for |in )?(?:[-/. \d年月份日q{''.join(_CHINESE)}]|{_NAME})++")


@dataclass(frozen=True, order=True)
class Month:
    year: int
    number: int

    @classmethod
    def of(cls, day: date) -> Self:
        return cls(day.year, day.month)

    @classmethod
    def from_iso(cls, text: str) -> Self:
        return cls(*map(int, text.split("-")))

    def __str__(self) -> str:
        return f"{self.year}-{self.number:02}"

    def __add__(self, months: int) -> "Month":
        year, index = divmod(self.year * 12 + self.number - 1 + months, 12)
        return Month(year, index + 1)

    def __sub__(self, months: int) -> "Month":
        return self + -months

    def start(self, zone: tzinfo) -> datetime:
        return datetime(self.year, self.number, 1, tzinfo=zone)

    def name(self, language: Language) -> str:
        if language == "zh":
            return f"{self.year}年{self.number}月"
        return f"{_ENGLISH[self.number - 1]} {self.year}"

    def short_name(self, language: Language) -> str:
        return f"{self.number}月" if language == "zh" else _ENGLISH[self.number - 1][:3]


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())


def month_meant(phrase: str, current: Month) -> Month | None:
    """A month without a year is the latest of that name that has begun."""
    phrase = re.sub(r"^(for |of |in )?(the )?|[.?!。]$", "", folded(phrase))
    for ago, phrases in _MONTHS_AGO.items():
        if phrase in phrases:
            return current - ago
    forms = (re.fullmatch(form, phrase) for form in (*_FORMS, r"(?P<month>\d\d?)"))
    parts = next((found.groupdict() for found in forms if found), {})
    if (number := NUMBER_OF.get(parts.get("month", ""))) is None:
        return None
    if year := parts.get("year"):
        return Month(int(year) if year.isdigit() else current.year - _YEARS_AGO[year], number)
    latest = current - 1 if parts.get("last") else current
    return latest - (latest.number - number) % 12


def is_nearly_a_month(phrase: str) -> bool:
    """Like "2026-13" or "last novmber"."""
    names = [*(name.lower() for name in _ENGLISH), "month"]
    words = folded(phrase).rstrip(".?!。").split()
    mended = (next((name for name in names if is_typo_for(w, name)), w) for w in words)
    return bool(_DATE_LIKE.fullmatch(" ".join(words)) or month_meant(" ".join(mended), Month(1, 1)))
