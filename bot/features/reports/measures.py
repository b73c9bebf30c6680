"""Finds the numbers in a cell, which may be prose such as "覆盖率:85%，日均清扫:45㎡"."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agent.phrases.months import folded
from config.reports import DecimalMark
from knowledge.text.quantities import UNIT, Quantity, quantity_in

_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
_CLAUSE = re.compile(r"(?:[^，；;、|。,.]|(?<=\d),(?=\d)|\.(?=\d))+")
_LABELLED = re.compile(
    r"(?P<label>(?:[A-Za-z]-?\d++(?:\.\d+)?+|\D)+?)"
    rf"(?P<quantity>[-+]?[$€£¥]?\d++(?:[.,]\d+)*+(?: ?[%％]|{UNIT}?(?= *$| +[^\d:：]+[:：])))"
)
_NAMED_FIGURES = re.compile(
    rf"(?:[^:：]{{1,30}}[:：] ?[\u4e00-\u9fff]{{0,4}}[-+]?[$€£¥]?\d[\d.,]*+(?: ?[%％]|{UNIT})?"
    r"(?: |$)){1,6}"
)
_DURATION = re.compile(r"\d+(:\d\d){1,2}")
LINE_BREAK = re.compile(r"[\r\n]+|\\n(?![a-z])")
"""Exports often write one as a backslash and an n."""
_OF_A_DATE = ("年", "月", "日", "号", "点", "am", "pm", "st", "nd", "rd", "th")

LONGEST_CELL = 1000

Key = tuple[str, str, str]
"""What makes a measure the same from month to month: its column, label and unit."""


@dataclass(frozen=True)
class CellFigure:
    column: str
    label: str
    """The words before the number. Empty if the cell holds nothing else."""
    quantity: Quantity
    end: int
    """Where in the cell its change belongs."""
    mid_sentence: bool = False

    @property
    def key(self) -> Key:
        return self.column, folded(self.label), self.unit

    @property
    def name(self) -> str:
        return self.column if self.mid_sentence else self.label or self.column

    @property
    def unit(self) -> str:
        return self.quantity.currency + self.quantity.unit.strip()

    @property
    def is_percentage(self) -> bool:
        return self.unit == "%" or (not self.label and "%" in folded(self.column))


def measures_in(column: str, cell: str, mark: DecimalMark | None) -> list[CellFigure]:
    """Whatever is in doubt is left out, and so is shown with no change and no trend."""
    if quantity := quantity_in(cell, mark):
        found = [CellFigure(column, "", quantity, len(cell))]
    else:
        blanked = _ASIDE.sub(lambda aside: " " * len(aside[0]), cell)
        clauses = _CLAUSE.finditer(blanked)
        found = [measure for clause in clauses for measure in _in_clause(column, clause, mark)]
    counts = Counter(measure.key for measure in found)
    return [m for m in found if counts[m.key] == 1 and m.unit.lower() not in _OF_A_DATE]


def is_figures(cell: str) -> bool:
    """Whether a cell is one number or a list such as "runs: 9, area: 40 m²", and so no remark."""
    if len(cell) > LONGEST_CELL:
        return False
    marks: tuple[DecimalMark, ...] = (".", ",")
    if _DURATION.fullmatch(cell) or any(quantity_in(cell, mark) for mark in marks):
        return True
    clauses = [c for line in LINE_BREAK.split(cell) for c in _CLAUSE.findall(line) if c.strip()]
    return bool(clauses) and all(_NAMED_FIGURES.fullmatch(clause.strip()) for clause in clauses)


def _in_clause(
    column: str, clause: re.Match[str], mark: DecimalMark | None
) -> Iterator[CellFigure]:
    text, at = clause[0].rstrip(), 0
    while found := _LABELLED.match(text, at):
        at = found.end()
        label = " ".join(re.sub("[:：=]", " ", found["label"]).split())
        # In "Top-5%" the dash may or may not be a minus.
        hyphenated = found["label"][-1].isalpha() and found["quantity"][0] == "-"
        if label and not hyphenated and (quantity := quantity_in(found["quantity"], mark)):
            measure = CellFigure(column, label, quantity, clause.start() + at)
            if text[at:] and not re.search(r"\d", text[at:]):
                measure = replace(measure, end=clause.start() + len(text), mid_sentence=True)
            yield measure
