"""Which columns of the records name the person and the month, and which are shown."""

import re
from collections.abc import Sequence
from itertools import islice

from agent.phrases.months import folded
from bot.features.reports.measures import is_figures
from config.errors import SetupError
from config.reports import ReportSettings
from knowledge.readers.tables import Sheet

CELLS_JUDGED = 1000
"""Of a column, to tell whether it is one of figures."""
_NO_VALUE = re.compile(r"\W*|#?n/?a|无", re.IGNORECASE)


def with_records(source: str, sheets: Sequence[Sheet], settings: ReportSettings) -> list[Sheet]:
    """The sheets that have a person and a month. Raises `SetupError` for an unknown column."""
    for setting, name in (("person", settings.person), ("month", settings.month)):
        sheets = _having(source, sheets, setting, name)
    for name in settings.columns or ():
        _having(source, sheets, "columns", name)
    return list(sheets)


def shown_columns(sheet: Sheet, settings: ReportSettings) -> list[int]:
    if settings.columns is not None:
        found = (column_of(sheet, name) for name in settings.columns)
        return [at for at in dict.fromkeys(found) if at is not None]
    named = (at for at, title in enumerate(sheet.header) if title and at not in sheet.hidden)
    return [at for at in named if _holds_figures(sheet, at)]


def column_of(sheet: Sheet, name: str) -> int | None:
    """By its title or, failing that, with its group or by its name in one of two languages."""
    titles = [[title] for title in sheet.header]
    others = [
        [f"{g} {t}", *t.split(" · ")] for g, t in zip(sheet.groups, sheet.header, strict=True)
    ]
    for names in (titles, others):
        found = [at for at, theirs in enumerate(names) if _key(name) in map(_key, theirs)]
        if len(found) > 1:
            raise SetupError(f"reports: two columns are called {name}. Rename one.")
        if found:
            return found[0]
    return None


def titles_of(sheet: Sheet, columns: list[int]) -> list[str]:
    titles: list[str] = []
    for at in columns:
        title = " ".join(f"{sheet.groups[at]} {sheet.header[at]}".split())
        titles.append(f"{title} ({at + 1})" if title in titles else title)
    return titles


def _having(source: str, sheets: Sequence[Sheet], setting: str, name: str) -> list[Sheet]:
    if having := [sheet for sheet in sheets if column_of(sheet, name) is not None]:
        return having
    # Where the header is missing, the first row is someone's figures.
    titles = (t for s in sheets for t in s.header if t and not re.search(r"[\d@]", t))
    choice = ", ".join(list(dict.fromkeys(titles))[:20])
    raise SetupError(
        f"reports.{setting}: {source} has no column called {name}. "
        f"Name one of its columns{': ' + choice if choice else ', in a header row'}."
    )


def _holds_figures(sheet: Sheet, at: int) -> bool:
    filled = filter(None, (row.cells[at] for row in sheet.rows))
    cells = [cell for cell in islice(filled, CELLS_JUDGED) if not _NO_VALUE.fullmatch(cell)]
    return 0 < len(cells) <= 2 * sum(map(is_figures, cells))


def _key(title: str) -> str:
    return re.sub(r"[\s_*:-]", "", folded(title))
