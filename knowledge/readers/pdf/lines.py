"""Words and lines, placed as a reader holds the page: to the right, and down."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from knowledge.readers.inline import numbers_meet

HYPHEN = "\x02"
"""PDFium's mark for a hyphen at the end of a line."""

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Turn = Callable[[float, float, float, float], Box]
TURNS: dict[int, Turn] = {
    0: lambda left, top, right, bottom: (left, -top, right, -bottom),
    90: lambda left, top, right, bottom: (bottom, left, top, right),
    180: lambda left, top, right, bottom: (-right, bottom, -left, top),
    270: lambda left, top, right, bottom: (-top, -right, -bottom, -left),
}
"""A box of the file as it stands once the page is turned clockwise by so many degrees."""

_AMOUNT = re.compile(r"[-+−–(]?[$€£¥￥]?[(-]?\.?\d(?:[\d,.]*\d)?[%)]* *|[—–] *")
_CURRENCY = re.compile(r"[(-]?(?:[A-Z]{0,2}\$|[€£¥￥#])[ (]*")
_TRAILING = re.compile(r"(?:[%)]+|(?:\([a-z]\),?)+|\*+|[⁰¹²³⁴-⁹⁽⁾]+) *")
_LEADER = re.compile(r"(?:[.·…] ?){4,}")
_FILLING = re.compile(rf"{_LEADER.pattern}|(?<=^[$€£¥]) +")


class Word(NamedTuple):
    text: str
    """With the spaces that follow it."""
    left: float
    right: float
    middle: float
    height: float

    @classmethod
    def within(cls, text: str, box: Box) -> "Word":
        left, top, right, bottom = box
        return cls(text, left, right, (top + bottom) / 2, bottom - top)

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def baseline(self) -> float:
        return self.middle + self.height * 3 / 11

    def spaced(self) -> "Word":
        return self._replace(text=f"{self.text.rstrip()} ")

    def overlap(self, left: float, right: float) -> float:
        return min(self.right, right) - max(self.left, left)

    def shift_from(self, base: "Word") -> int:
        """1 if it is a superscript of the other, and -1 if it is a subscript."""
        step = base.baseline - self.baseline
        touches = abs(self.left - base.right) < base.height / 8
        if touches and 0.6 < abs(step) < base.height / 3 and numbers_meet(base.text, self.text):
            return 1 if step > 0 else -1
        if abs(self.middle - base.middle) <= 0.5:
            return 0
        rise = (base.middle + base.height / 2 - self.middle - self.height / 2) / (base.height or 1)
        if self.text[0] >= "\u2e80":
            return 0  # Chinese fonts stand higher or lower than the Latin ones beside them
        if self.height > base.height * 0.9:
            return int(0.3 < rise < 0.7 and (base.text[-1] + self.text[0]).isdigit())
        return 1 if 0.2 < rise < 0.9 else -1 if -0.5 < rise < -0.04 else 0


@dataclass(slots=True, eq=False)
class Line:
    words: list[Word]
    size: float
    """0 for text that runs across the page's other text."""
    bold: bool = False
    _phrases: list[Word] = field(default_factory=list, init=False)

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words).strip()

    @property
    def middle(self) -> float:
        return self.words[0].middle

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    def phrases(self) -> list[Word]:
        """The line, cut where a table's cells would end. For a line that no longer changes."""
        if not self._phrases:
            self._phrases = _phrases(self.words, self.size)
        return self._phrases


def place(word: Word, lines: list[Line]) -> None:
    """Adds what is no part of the page's text, such as a form's field, to the line beside it."""
    level = [line for line in lines if abs(line.middle - word.middle) < max(line.size, 6) * 0.7]
    if not level:
        at = next((at for at, line in enumerate(lines) if line.middle > word.middle), len(lines))
        lines.insert(at, Line([word], lines[at - 1].size if lines else 10))
        return
    line = max(level, key=lambda line: word.overlap(line.left, line.right))
    at = sum(other.left < word.left for other in line.words)
    if at:
        line.words[at - 1] = line.words[at - 1].spaced()
    line.words.insert(at, word._replace(middle=line.middle))


def _phrases(words: list[Word], size: float) -> list[Word]:
    phrases: list[Word] = []
    text, left, right, middle, height = words[0]
    before = text
    for word, following in pairwise([*words[1:], words[-1]]):
        gap = word.left - right
        if gap < -size / 10 and before.endswith(" ") and _AMOUNT.fullmatch(word.text):
            ends = True  # the cell before it is too narrow for its text
        elif -size / 2 < gap < size * 0.4 and word.text[0] not in ".$#":
            ends = False
        elif _LEADER.search(before + word.text) or word.text.strip() == before.strip() == ".":
            ends = word.text[0] != "."
        elif (
            _CURRENCY.fullmatch(text) and (word.text[0].isdigit() or word.text[0] in "(-−–—.")
        ) or (text.strip() in {"☐", "☒", "☑"} and gap < size * 2.5):
            ends = False
        elif _TRAILING.fullmatch(word.text) and _AMOUNT.fullmatch(before) and gap < size * 2.5:
            is_unit = word.text[0] in "%)"
            text = f"{text.rstrip()}{' ' * (not is_unit)}{word.text}"
            right = max(right, min(word.right, right + size))
            continue
        elif _CURRENCY.fullmatch(word.text) and not following.text[0].isalpha():
            is_after_amount = any(map(_AMOUNT.fullmatch, (before, text.replace(" ", ""))))
            ends = gap > size * 0.6 or before.endswith("... ") or is_after_amount
        else:
            are_amounts = _AMOUNT.fullmatch(before) and _AMOUNT.fullmatch(word.text)
            ends = not -size / 2 < gap <= size * (0.4 if are_amounts else 0.95)
        if ends:
            phrases.append(
                Word(
                    text,
                    left,
                    min(right, word.left - 0.1) if word.left > left else right,
                    middle,
                    height,
                )
            )
            text, left, right, middle, height = word
        else:
            text, right = text + word.text, max(right, word.right)
        before = word.text
    phrases.append(Word(text, left, right, middle, height))
    return [
        Word(text, *p[1:]) for p in phrases if (text := _FILLING.sub("", p.text).strip())
    ] or phrases
