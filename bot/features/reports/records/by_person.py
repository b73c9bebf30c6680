"""Usage records, checked and filed by person."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from agent.phrases.months import Month, folded
from bot.features.reports.measures import is_figures
from bot.features.reports.records.columns import column_of, shown_columns, titles_of, with_records
from bot.features.reports.records.dates import read_months
from bot.features.reports.records.identity import RecordKeys, name_in, spellings
from config.errors import SetupError
from config.language import Language
from config.reports import DecimalMark, ReportSettings
from config.texts import COMMA, Text, reports
from knowledge.readers.tables import Sheet
from knowledge.text.quantities import decimal_mark, quantity_in

MOST_COLUMNS = 100
MOST_PLACES_NAMED = 5
_TOTAL = re.compile(r"(grand |sub-?)?totals?|sum|average|[合总小共] ?计|汇总|平均值?")


class RowLocation(NamedTuple):
    sheet: str
    row: int


@dataclass(frozen=True)
class RowProblem:
    """Says where, and never what a cell holds."""

    places: tuple[RowLocation, ...]
    why: Text

    def describe(self, language: Language) -> str:
        named = self.places[:MOST_PLACES_NAMED]
        where = [reports.ROW(language, where=sheet, row=row) for sheet, row in named]
        return f"{COMMA(language).join(where)}: {self.why(language)}"

    def __str__(self) -> str:
        return self.describe("en")


class UsageRow(NamedTuple):
    month: str
    sheet: int
    row: int
    cells: list[str] | None
    """None if the row cannot be trusted."""


@dataclass
class UsageHistory:
    """One person's records."""

    months: dict[Month, dict[str, str]] = field(default_factory=dict)
    """Each month's cells, by column."""
    unclear: set[Month] = field(default_factory=set)
    decimal: DecimalMark | None = "."
    problems: list[RowProblem] = field(default_factory=list)
    """Those that show only now that the person's rows have been gathered."""


class RecordsByPerson:
    def __init__(
        self, source: str, sheets: Sequence[Sheet], settings: ReportSettings, twins: frozenset[str]
    ) -> None:
        """`twins` are employee numbers that differ from a colleague's only in leading zeros."""
        self.problems: list[RowProblem] = []
        self._twins = twins
        self._sheets: list[tuple[str, list[str]]] = []
        entries: dict[str, list[UsageRow]] = defaultdict(list)
        self._figures_only = settings.columns is None
        for sheet in with_records(source, sheets, settings):
            where = f"{source} ({sheet.name})" if len(sheets) > 1 else source
            for name, entry in self._read(where, sheet, settings):
                entries[name].append(entry)
        self._decimal = settings.decimal or self._find_decimal_mark(entries.values())
        self._by_number = self._match_numbers(entries)
        # One string a person is small, quick to pass between processes, and no work to collect.
        self._packed = {
            name: json.dumps(self._one_a_month(theirs, self.problems), ensure_ascii=False)
            for name, theirs in entries.items()
        }
        self.problems.sort(key=lambda problem: problem.places)

    def history(self, who: RecordKeys) -> UsageHistory:
        names = who.names
        if who.number.isdigit() and who.number not in self._twins:
            names.add(self._by_number.get(who.number.lstrip("0"), who.number))
        packed = (self._packed.get(name, "[]") for name in sorted(names))
        entries = [UsageRow(*entry) for theirs in packed for entry in json.loads(theirs)]
        history = UsageHistory(decimal=self._decimal)
        for entry in self._one_a_month(entries, history.problems):
            month = Month.from_iso(entry.month)
            if entry.cells is None:
                history.unclear.add(month)
            elif cells := self._by_column(entry):
                history.months[month] = cells
        return history

    def _read(
        self, where: str, sheet: Sheet, settings: ReportSettings
    ) -> Iterator[tuple[str, UsageRow]]:
        person_at, month_at = (column_of(sheet, name) for name in (settings.person, settings.month))
        assert person_at is not None and month_at is not None
        named = [at for at, title in enumerate(sheet.header) if title]
        shown = [at for at in shown_columns(sheet, settings) if at not in (person_at, month_at)]
        if sheet.rows and self._figures_only and not shown:
            self.problems.append(
                RowProblem((RowLocation(where, sheet.rows[0].number),), reports.NO_FIGURES)
            )
        if len(shown) > MOST_COLUMNS:
            raise SetupError(f"reports: {where} has over {MOST_COLUMNS} columns. Leave some out.")
        index = len(self._sheets)
        self._sheets.append((where, titles_of(sheet, shown)))
        # In a CSV file, cells beyond the header mean that an unquoted separator has moved them.
        end = len(sheet.header) if sheet.name else named[-1] + 1
        found = read_months(row.cells[month_at] for row in sheet.rows)
        months = {cell: str(month) for cell, month in found.items() if month}
        names = {cell: name_in(cell) for cell in {row.cells[person_at] for row in sheet.rows}}
        for number, cells in sheet.rows:
            name, month, moved = names[cells[person_at]], months.get(cells[month_at]), cells[end:]
            why = reports.TOO_MANY_CELLS if any(moved) else None
            if name and month:
                figures = None if why else [cells[at] for at in shown]
                yield name, UsageRow(month, index, number, figures)
            elif _is_remark(name, cells):
                continue
            else:
                why = why or (reports.NO_MONTH if name else reports.NO_PERSON)
            if why:
                self.problems.append(RowProblem((RowLocation(where, number),), why))

    def _one_a_month(self, entries: list[UsageRow], problems: list[RowProblem]) -> list[UsageRow]:
        by_month = defaultdict(list)
        for entry in entries:
            by_month[entry.month].append(entry)
        kept = []
        for first, *others in by_month.values():
            if others:
                same = all(self._meaning(other) == self._meaning(first) for other in others)
                why = reports.REPEATED if same else reports.CONFLICTING
                problems.append(RowProblem(self._places([first, *others]), why))
                first = first if same else first._replace(cells=None)
            kept.append(first)
        return kept

    def _find_decimal_mark(self, people: Iterable[list[UsageRow]]) -> DecimalMark | None:
        entries = list(chain.from_iterable(people))
        mark, ambiguous = decimal_mark({cell for entry in entries for cell in entry.cells or ()})
        if ambiguous:
            affected = [entry for entry in entries if not ambiguous.isdisjoint(entry.cells or ())]
            self.problems.append(RowProblem(self._places(affected), reports.AMBIGUOUS_NUMBER))
        return mark

    def _match_numbers(self, entries: dict[str, list[UsageRow]]) -> dict[str, str]:
        """How the records write each number, where they write it in only one way."""
        by_number = {}
        for number, written in spellings(entries).items():
            if len(written) == 1:
                [by_number[number]] = written
            elif not written <= self._twins:
                firsts = [entries[name][0] for name in written]
                self.problems.append(RowProblem(self._places(firsts), reports.ZEROS_DIFFER))
        return by_number

    def _by_column(self, entry: UsageRow) -> dict[str, str]:
        cells = zip(self._sheets[entry.sheet][1], entry.cells or (), strict=False)
        return {
            t: cell for t, cell in cells if cell and (not self._figures_only or is_figures(cell))
        }

    def _meaning(self, entry: UsageRow) -> dict[str, object]:
        cells = self._by_column(entry).items()
        return {title: quantity_in(cell, self._decimal) or cell for title, cell in cells}

    def _places(self, entries: Iterable[UsageRow]) -> tuple[RowLocation, ...]:
        return tuple(sorted(RowLocation(self._sheets[e.sheet][0], e.row) for e in entries))


def _is_remark(name: str, cells: list[str]) -> bool:
    """A total, a row of units, or a note under the table."""
    filled = list(filter(None, cells))
    if len(filled) == 1 or not (name or any(re.match(r"\W*\d", cell) for cell in filled)):
        return True
    return any(_TOTAL.fullmatch(folded(c).rstrip(":")) for c in filled[:2])
