"""The words that say what a question is about."""

import re
from collections.abc import Set

from knowledge.text import keywords

_ASKING = re.compile(
    r"\b(?:how (?:long|many|much|often)|it|whats)\b|(?<=['’])[a-z]\b|[它那呢]",
    re.IGNORECASE | re.ASCII,
)


def words_of(question: str) -> Set[int]:
    return keywords.of_question(_ASKING.sub(" ", keywords.normalized(question))).keys()


def share_of_words(question: str, text: str) -> float:
    asked = words_of(question)
    return len(asked & keywords.of_passage(keywords.normalized(text)).keys()) / (len(asked) or 1)
