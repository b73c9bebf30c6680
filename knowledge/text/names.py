"""The words of a document's file name and folders, and those of a question that may name it."""

import re
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from knowledge.index.records import Version
from knowledge.sources.scan import is_url
from knowledge.text import keywords

START = 3
"""So many letters may stand for a longer word, as JPM does for JPMorgan."""

_LETTER_AND_NUMBER = re.compile(r"(?<![a-z])[a-z]\d+", re.IGNORECASE)
_LETTERS = re.compile(r"[a-z]+")


def name_of(source: str, title: str = "") -> str:
    """Folders and file name, and the `title` if the document is known by that instead."""
    path = unquote(urlsplit(source).path) if is_url(source) else source
    name = path.removesuffix(PurePosixPath(path).suffix).replace("/", " ")
    return keywords.normalized(f"{name} {title}")


@lru_cache(maxsize=4096)
def terms_of(document: Version) -> frozenset[str]:
    return frozenset(terms_in(name_of(document.source, document.title * document.named)))


def terms_in(name: str) -> set[str]:
    starts = (f"{word[:START]}…" for word in _LETTERS.findall(name.lower()) if len(word) > START)
    return {*_words(name), *_words(re.sub(r"[_-]", " ", name)), *starts}


def terms_asked(question: str) -> set[str]:
    """Names often run words together, so neighbours count as one word too."""
    words = _LETTERS.findall(question.lower())
    runs = ("".join(words[at : at + n]) for n in (2, 3) for at in range(len(words) - n + 1))
    starts = (f"{word}…" for word in words if len(word) == START)
    return {*_words(question), *keywords.stems(list(runs)), *starts}


def mark_of(term: str) -> int:
    """The keyword of the first passage of each document that has this in its name."""
    return keywords.number_of(f"name {term}")


def _words(text: str) -> set[str]:
    """A lone letter or digit tells nothing, but does with its neighbour: Q2 in 2023Q2."""
    pairs = map(str.lower, _LETTER_AND_NUMBER.findall(text))
    return {term for term in (*keywords.terms(text), *pairs) if len(term) > 1}
