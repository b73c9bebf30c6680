"""Which of the two languages a text is written in."""

import re
from typing import Literal

Language = Literal["en", "zh"]

_HAN = re.compile(r"[\u3400-\u9fff]+")
_WORD = re.compile(r"[A-Za-z]{2,}")
_QUOTED = re.compile(r"```.*?```|`[^`]*`|https?://\S+", re.DOTALL)


def language_of(text: str, default: Language = "en") -> Language:
    """Chinese speakers mix in many English terms, so one character weighs as much as a word."""
    if default == "en" and text.isascii():
        return "en"
    prose = _QUOTED.sub("", text)
    if not (characters := sum(map(len, _HAN.findall(prose)))):
        return "en" if _WORD.search(prose) else default
    return "zh" if characters >= len(_WORD.findall(prose)) else "en"


def half_in(language: Language, text: str) -> str:
    """Of a text in both languages, such as "Coverage · 覆盖率". Any other stays whole."""
    halves = text.split(" · ")
    by_language = {"zh" if _HAN.search(half) else "en": half for half in halves}
    return by_language[language] if len(halves) == len(by_language) == 2 else text
