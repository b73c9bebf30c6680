"""A table on a page, and how its pieces are joined across banners and page breaks."""

from dataclasses import dataclass

from knowledge.readers.cells import Cell, header_span, texts_of
from knowledge.readers.headers import has_figures, is_labels

ALIGNED = 10
"""Points by which the columns of two pieces may differ."""


@dataclass(eq=False)
class PageTable:
    rows: list[list[Cell]]
    columns: list[tuple[float, float]]
    """Where each starts and ends."""
    middle: float
    """Of its first row."""
    bottom: float
    has_header: bool | None = None
    """None where only its words can tell."""

    def continues(self, above: "PageTable", room_ran_out: bool) -> bool:
        """Whether it is the rest of the other. Without figures, a header looks like any row."""
        if self.has_header or not self._places_in(above):
            return False
        header = header_span(self.rows)
        if self.has_header is False or not header:
            return True
        first, *rest = map(texts_of, self.rows[header.start :])
        if any(first == row or first[0] == row[0] != "" for row in map(texts_of, above.header)):
            return False
        if not is_labels(first):
            return True
        return room_ran_out and not any(map(has_figures, (*rest[:3], texts_of(above.rows[-1]))))

    def rows_under(self, above: "PageTable") -> list[list[Cell]]:
        """With empty cells in the columns that only the other has."""
        own = {place: at for at, place in enumerate(self._places_in(above))}
        places = range(len(above.columns))
        return [[row[own[at]] if at in own else Cell() for at in places] for row in self.rows]

    def _places_in(self, above: "PageTable") -> list[int]:
        """The other's column for each of its own, or nothing if they do not line up."""

        def distance(a: tuple[float, float], b: tuple[float, float]) -> float:
            return min(abs(a[0] - b[0]), abs(a[1] - b[1]))

        nearest = [
            min((distance(a, b), at) for at, b in enumerate(above.columns)) for a in self.columns
        ]
        places = [at for miss, at in nearest if miss < ALIGNED]
        may_lack = self.has_header is False and len(places) > len(above.columns) / 2
        is_whole = len(set(places)) == len(self.columns)
        return places if is_whole and (may_lack or len(places) == len(above.columns)) else []

    @property
    def header(self) -> list[list[Cell]]:
        span = header_span(self.rows)
        return [] if self.has_header is False else self.rows[span.start : span.stop]

    def banner(self, text: str) -> list[Cell]:
        return [Cell(text)] * len(self.columns)
