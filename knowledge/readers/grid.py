"""A sheet's cells as a file holds them, before anything is known about its header."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

from knowledge.readers.inline import Run
from knowledge.readers.symbols import in_font, symbol_font


def cleaned(text: str) -> str:
    """Without the characters that make two cells differ although they look the same."""
    return text.replace("\xa0", " ").replace("\0", "").replace("\u200b", "").replace("\ufeff", "")


class Font(NamedTuple):
    name: str = ""
    shift: int = 0
    struck: bool = False
    blank: bool = False
    """Whether the cell's format shows nothing."""

    @property
    def is_telling(self) -> bool:
        return bool(self.shift or self.struck or self.blank or symbol_font(self.name))

    def run(self, text: str) -> Run:
        return Run("" if self.blank else in_font(text, self.name), self.shift, self.struck)


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it, from 1."""
    cells: list[str]


class Merge(NamedTuple):
    rows: range
    """Row numbers."""
    columns: range
    """Positions in `Row.cells`."""


@dataclass
class Grid:
    name: str
    rows: list[Row]
    """Only those that hold something. They may differ in length."""
    merges: list[Merge] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    """The number of each position's column, from 1, if empty columns have been left out."""
    hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    """Row numbers."""
    hidden_columns: set[int] = field(default_factory=set)
    """Positions in `Row.cells`."""
    notes: list[str] = field(default_factory=list)
    """Text boxes, as Markdown."""
    strikes_by_rule: bool = False
    """Whether conditional formatting, which is not worked out, may strike out cells."""

    def add(self, number: int, position: int, text: str) -> None:
        at = bisect_left(self.rows, number, key=lambda row: row.number)
        if at == len(self.rows) or self.rows[at].number != number:
            self.rows.insert(at, Row(number, []))
        cells = self.rows[at].cells
        cells += [""] * (position + 1 - len(cells))
        cells[position] = f"{cells[position]} {text}".strip()

    def column(self, position: int) -> int:
        return self.columns[position] if self.columns else position + 1
