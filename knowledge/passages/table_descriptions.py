"""Describes each table that one passage cannot hold, so that it can be found as a whole."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from operator import attrgetter

from config.language import language_of
from config.texts import tables
from knowledge.passages.cutting import Cut, cells_of
from knowledge.passages.statements import statements_in

LONGEST = 700
MOST_VALUES = 12
LONGEST_VALUE = 30


def with_descriptions(cuts: Iterable[Cut]) -> Iterator[Cut]:
    for _, group in groupby(cuts, attrgetter("block")):
        block = list(group)
        yield from block
        if long_ones := {cut.header for cut in block if cut.starts_in_table}:
            statements = statements_in("".join(cut.text for cut in block))
            for header, rows in groupby(statements, attrgetter("header")):
                if header and any(long.startswith(header) for long in long_ones):
                    text = _description(header, [cells_of(row.text) for row in rows])
                    yield block[0]._replace(header="", text=text, describes=True)


def _description(header: str, rows: Sequence[list[str]]) -> str:
    names = cells_of(header.partition("\n")[0])
    columns = zip(names, zip_longest(*rows, fillvalue=""), strict=False)
    listed = "; ".join(_column(name, cells) for name, cells in columns if name)
    if len(listed) > LONGEST:
        listed = "; ".join(filter(None, names))[:LONGEST]
    return tables.DESCRIPTION(language_of(header), rows=len(rows), columns=listed)


def _column(name: str, cells: Sequence[str]) -> str:
    """With its values, if they are a few that recur, as offices and departments do."""
    values = list(dict.fromkeys(filter(None, cells)))
    few = 0 < len(values) <= min(MOST_VALUES, sum(map(bool, cells)) / 3)
    short = all(len(value) <= LONGEST_VALUE for value in values)
    return f"{name} ({', '.join(values)})" if few and short else name
