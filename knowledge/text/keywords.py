"""Texts as BM25 sparse vectors, in Chinese and English. Qdrant supplies the IDF."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import opencc
import Stemmer

Keywords = dict[int, float]

SATURATION = 1.2
LENGTH_MATTERS = 0.75
HEADING_WEIGHT = 0.4
USUAL_LENGTH = 600
"""Bytes of UTF-8."""

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_RUN = re.compile(rf"([{_CJK}]+)|([^\W_{_CJK}]+(?:[-_./][^\W_{_CJK}]+)*)")
_PIECE = re.compile(r"\d+|[^\W\d_]+")
_HAN = re.compile("[\u3400-\u9fff]")
_RAISED = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹])")
"""Or $200¹ would be folded into 2001."""
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ASKING = re.compile("请问|是?什么(?:意思)?|怎么[办样]?|如何|多[少久]|谁|哪[些里个]|是否|[吗呢吧]")
"""Rare in documents, so these would outweigh the subject of the question."""
STOP_WORDS = frozenset(
    "a about an and any are as at be been by can could did do does for from has have how i if in "  # noqa: SIM905
    "is its me my of on or our should that the them there they this to was we were what "
    "when where which who why will with would you your".split()
)
_SIMPLIFIER = opencc.OpenCC("t2s")


def normalized(text: str) -> str:
    """Full-width forms as plain ones, and traditional Chinese as simplified."""
    text = _RAISED.sub(" ", text.encode(errors="replace").decode())
    text = unicodedata.normalize("NFKC", text)
    return str(_SIMPLIFIER.convert(text)) if _HAN.search(text) else text


def of_passage(text: str) -> Keywords:
    length = len(text.encode()) / USUAL_LENGTH
    damping = SATURATION * (1 - LENGTH_MATTERS + LENGTH_MATTERS * length)
    counts = Counter(map(number_of, terms(text)))
    return {term: n * (SATURATION + 1) / (n + damping) for term, n in counts.items()}


def under_heading(text: str, heading: str) -> Keywords:
    """The `text` includes the heading, whose words count for more."""
    named = of_passage(heading)
    return {t: weight + HEADING_WEIGHT * named.get(t, 0) for t, weight in of_passage(text).items()}


def of_question(text: str, weight: float = 1) -> Keywords:
    return dict.fromkeys(map(number_of, terms(_ASKING.sub(" ", text))), weight)


def word_count(question: str) -> float:
    """Of the words that carry meaning. Two Chinese characters make a word."""
    runs = _RUN.findall(_ASKING.sub(" ", question).casefold())
    return sum(len(run) / 2 if run else word not in STOP_WORDS for run, word in runs)


def is_bare(question: str) -> bool:
    """Whether all its words carry meaning: "gross margin?"."""
    return not (_ASKING.search(question) or STOP_WORDS & set(_PIECE.findall(question.casefold())))


def codes(text: str) -> set[str]:
    """Such as E04, XR-200 and 40163 but no year, each as the term that stands for all of it."""
    words = ("".join(_PIECE.findall(word)) for _, word in _RUN.findall(text.casefold()))
    coded = (word for word in words if len(word) > 2 and any(map(str.isdigit, word)))
    return {word for word in coded if not YEAR.fullmatch(word)}


def terms(text: str) -> Iterator[str]:
    for characters, word in _RUN.findall(text.casefold()):
        if characters:
            yield from characters
            yield from (characters[at : at + 2] for at in range(len(characters) - 1))
        elif word not in STOP_WORDS:
            yield from _word_terms(word)


@lru_cache(maxsize=50_000)
def _word_terms(word: str) -> tuple[str, ...]:
    """A code such as XR-200 also counts whole, so that XR200 and "XR 200" both find it."""
    pieces = _PIECE.findall(word)
    return (*stems(pieces), "".join(pieces)) if len(pieces) > 1 else tuple(stems(pieces))


def stems(words: list[str]) -> list[str]:
    # A stemmer must not be shared between threads.
    return list(Stemmer.Stemmer("english", 0).stemWords(words))


def number_of(term: str) -> int:
    return zlib.crc32(term.encode())
