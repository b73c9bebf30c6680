"""The rows of a table without rules, and the columns that their phrases form."""

import re
from collections import Counter
from itertools import pairwise

from knowledge.readers.pdf.lines import Line, Word

_AMOUNT = re.compile(
    r"(?:~~)?[-+−–(<>~≤≥]?(?:[A-Z]{0,3}[$€£¥￥] ?)?[-+−(]?(?:\.?\d[\d,.]*+|[—–-]+)"
    r"(?: ?[%)x€元天]| ?bps| ?pts?)*(?:~~)?(?: ?(?:\([a-z\d]\),?|[*⁰¹²³⁴-⁹⁽⁾]|\^\S+))*"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?!\d|[.,]\d).*|\([a-z\d]\)[⁰¹²³⁴-⁹⁽⁾]+")
WIDEST_YEARS = 20
"""Numbers such as 1950 and 2000 in one row are further apart than the years of a header."""
_NOTE = re.compile(r"\(\d\)")


def is_amount(text: str) -> bool:
    """A figure, or the dash that stands for none. A year is more often a label."""
    return bool(_AMOUNT.fullmatch(text)) and not _YEAR.fullmatch(text)


class LevelLines:
    """The lines that are level with each other."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self._measure()

    def take(self, other: "LevelLines") -> None:
        self.lines += other.lines
        self._measure()

    def _measure(self) -> None:
        self.phrases = sorted((p for x in self.lines for p in x.phrases()), key=lambda p: p.left)
        self.left, self.right = self.phrases[0].left, self.phrases[-1].right
        self.middle, self.size = self.lines[0].middle, max(line.size for line in self.lines)
        self.bold = all(line.bold for line in self.lines)
        amounts = sum(is_amount(phrase.text) for phrase in self.phrases[1:])
        years = sum(bool(_YEAR.fullmatch(phrase.text)) for phrase in self.phrases[1:])
        bare = [int(p.text) for p in self.phrases[1:] if p.text.isdecimal() and len(p.text) == 4]
        if bare and max(bare) - min(bare) > WIDEST_YEARS:
            amounts, years = amounts + years, 0
        notes = sum(bool(_NOTE.fullmatch(phrase.text)) for phrase in self.phrases[1:])
        words = sum(phrase.text[:3].isalpha() for phrase in self.phrases[1:])
        self.has_amounts = amounts > notes * (words > 1) and (years < 2 or amounts >= years)

    def is_level_with(self, other: "LevelLines") -> bool:
        return abs(self.middle - other.middle) < min(self.size, other.size) * 0.45

    def is_prose(self, left: float, right: float) -> bool:
        return any(phrase.overlap(left, right) > (right - left) * 0.85 for phrase in self.phrases)


class Columns:
    def __init__(self, rows: list[LevelLines]) -> None:
        self.spans: list[tuple[float, float]] = []
        self.size = rows[0].size
        # The fullest rows go first, so that a phrase across two columns does not make them one.
        for row in sorted(rows, key=lambda row: -len(row.phrases)):
            for phrase in row.phrases:
                self._add(phrase)
        self._join_strays(rows)
        places = [[self.of(phrase) for phrase in row.phrases] for row in rows]
        kinds = Counter(
            (at, is_amount(phrase.text))
            for row, theirs in zip(rows, places, strict=True)
            for phrase, at in zip(row.phrases, theirs, strict=True)
        )
        self._of_amounts = [kinds[at, True] >= kinds[at, False] for at in range(len(self))]
        self.has_labels = not self._of_amounts[0]
        self.in_doubt = any(
            a == b and is_amount(first.text) and is_amount(second.text)
            for row, theirs in zip(rows, places, strict=True)
            for (a, first), (b, second) in pairwise(zip(theirs, row.phrases, strict=True))
        )

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def amounts(self) -> int:
        return sum(self._of_amounts)

    def under(self, phrase: Word) -> list[int]:
        return [at for at, (a, b) in enumerate(self.spans) if phrase.left < b and a < phrase.right]

    def of(self, phrase: Word) -> int:
        """Words belong to the column in which they start, and a figure to that which it fills."""
        if (under := self.under(phrase)) and (len(under) == 1 or not is_amount(phrase.text)):
            return under[0]
        return self.nearest(phrase)

    def nearest(self, phrase: Word) -> int:
        return max(range(len(self)), key=lambda at: phrase.overlap(*self.spans[at]))

    def insert(self, phrase: Word) -> None:
        """A column that has a name and nothing else."""
        at = sum(left < phrase.left for left, _ in self.spans)
        self.spans.insert(at, (phrase.left, phrase.right))
        self._of_amounts.insert(at, True)

    def is_over_values(self, phrase: Word) -> bool:
        """Whether it stands to the right of the rows' labels."""
        if not self.has_labels or len(self) < 2:
            return phrase.right > self.spans[0][0] - self.size
        (start, end), (following, _) = self.spans[:2]
        if phrase.left < start + 2 * self.size:
            return False
        return phrase.right > following or phrase.centre > (end + following) / 2

    def is_over_amounts(self, phrase: Word) -> bool:
        return self.is_over_values(phrase) and self._of_amounts[self.nearest(phrase)]

    def is_crossed_by(self, row: LevelLines) -> bool:
        """Whether it is prose or a title, which runs from the labels into the values."""
        if len(self) < 2:
            return False
        (start, end), values = self.spans[0], self.spans[1]
        margin = start + max((end - start) / 2, 4 * self.size) * self.has_labels
        crossing = (p for p in row.phrases if p.left < margin and p.right > sum(values) / 2)
        return len(row.phrases) < 3 and any(crossing)

    def is_title(self, row: LevelLines) -> bool:
        """A group's name stays over its own columns, but this starts over the rows' labels."""
        is_alone = self.has_labels and len(row.phrases) == 1
        return (
            is_alone
            and row.left < self.spans[0][1] - self.size
            and self.is_over_values(row.phrases[0])
        )

    def is_banner(self, row: LevelLines) -> bool:
        values = [phrase for phrase in row.phrases if self.is_over_values(phrase)]
        if len(values) != 1 or len(self) < 3:
            return False
        left, right = self.spans[self.has_labels][0], self.spans[-1][1]
        return abs(values[0].centre - (left + right) / 2) < (right - left) / 8

    def _add(self, phrase: Word) -> None:
        under = self.under(phrase)
        if not under:
            self.spans = sorted([*self.spans, (phrase.left, phrase.right)])
        elif len(under) == 1:
            left, right = self.spans[under[0]]
            self.spans[under[0]] = min(left, phrase.left), max(right, phrase.right)

    def _join_strays(self, rows: list[LevelLines]) -> None:
        """A centred dash or an indented label may miss the rest of its column."""
        texts: list[dict[int, str]] = [{} for _ in self.spans]
        for number, row in enumerate(rows):
            for phrase in row.phrases:
                texts[self.of(phrase)][number] = phrase.text
        for at in reversed(range(1, len(texts))):
            one, other = texts[at - 1], texts[at]
            if one.keys() & other.keys():
                continue
            are_labels = at == 1 and not any(map(is_amount, (*one.values(), *other.values())))
            has_digits = all(any(map(str.isalnum, "".join(c.values()))) for c in (one, other))
            gap = self.spans[at][0] - self.spans[at - 1][1]
            if are_labels or gap < self.size * (0.5 if has_digits else 2):
                one.update(texts.pop(at))
                self.spans[at - 1 : at + 1] = [(self.spans[at - 1][0], self.spans[at][1])]
