"""The abbreviations that a text explains, as in "paid time off (PTO)" or "PTO (paid time off)"."""

import re
from collections.abc import Iterator, Sequence

from knowledge.text import keywords

LONGEST = 6
"""Letters, or words that count."""

_SHORT = rf"[A-Z][A-Za-z&]{{0,{LONGEST - 2}}}[A-Z]"
_WORDS = r"[A-Za-z' &-]{5,80}"
_SHORT_LAST = re.compile(rf"\([\"“*]*({_SHORT})s?[\"”*]*\)")
_SHORT_FIRST = re.compile(rf"\b({_SHORT})s?\** ?\(({_WORDS})\)")
_WORD = re.compile(r"[a-z']+")


def explained_in(text: str) -> Iterator[tuple[str, str]]:
    """Each abbreviation with its long form, in lower case."""
    for found in _SHORT_LAST.finditer(text):
        before = text[max(found.start() - 25 * LONGEST, 0) : found.start()]
        yield from _spelt_out(found[1], _WORD.findall(before.lower()))
    for short, long in _SHORT_FIRST.findall(text):
        yield from _spelt_out(short, _WORD.findall(long.lower()))


def mark_of(form: str) -> int:
    """The keyword of a passage that explains this abbreviation, or has one for these words."""
    return keywords.number_of("abbreviation " + " ".join(keywords.terms(form)))


def _spelt_out(short: str, words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The last few words, if the letters are their initials. Small words may lend none."""
    letters = short.lower().replace("&", "")
    for count in range(len(letters), min(2 * len(letters), len(words)) + 1):
        long = words[-count:]
        initials = "".join(f"{w[0]}?" if w in keywords.STOP_WORDS else w[0] for w in long)
        if re.fullmatch(initials, letters):
            yield short.lower(), " ".join(long)
            return
