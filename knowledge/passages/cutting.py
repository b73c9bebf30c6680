"""Cuts a document into passages along its structure. Sizes are bytes of UTF-8."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from knowledge.document import Document
from knowledge.passages.lists import repeated, under_introductions

PATH_SEPARATOR = " › "
LONGEST_HEADING = 120
LONGEST_ROW = 4000
"""A row of a table stays whole up to this size, however small passages are."""

_HEADING = re.compile(
    r""" [ ]{0,3} (\#{1,6}+) (?:
        [ \t\u3000]+\S
        # Many writers leave the space out, but "#general" and "#1" are no headings.
      | (?<=\#\#)[^\s]
      | (?=[A-Z*\u2e80-\u9fff]|\d+[.、])[^\#。，,]{1,60}(?<![.!?\s])\s*$
    )""",
    re.VERBOSE,
)
_CLAUSE = re.compile(
    r"[\s*]{0,8}(第[〇零一二三四五六七八九十百千\d]{1,8}([编編章节節条條]))"
    r"(?=[\s*:：、（(【]|$|(?<![条條])[\u4e00-\u9fff]{1,12}[\s*]*$)"
)
_CLAUSE_LEVELS = {"编": 7, "編": 7, "章": 8, "节": 9, "節": 9, "条": 10, "條": 10}
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,})")
_TABLE_RULE = re.compile(r"\s*+\|?\s*+:?-++:?\s*+\|[\s|:-]*+")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\([^()\s]{0,2000}\)")
_BANNER = re.compile(rf"\s*+\|[^|]{{1,{LONGEST_HEADING}}}(?<![|\s])\s*+\|(?:\s*+\|)++\s*+")
_YEAR_OVER_FIGURES = re.compile(
    r"\s*+\|(?:\s*+\|)++ *+((?:19|20)\d\d年?) *+\|(?: *+\1? *+\|)*+\s*+"
)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_RULED = re.compile(r"[-=_*]{3,}")
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"(?<=[。！？!?；])(?![。！？!?；”」\s])|(?<=[.!?;。！？] )",
        r"(?<=\n)",
        r"(?<=[\s，、,])",
        r"(?s)(.{20})",
    )
]


class Cut(NamedTuple):
    """A passage. Those of one `block` follow each other, and join up without a gap."""

    block: int
    section: str
    header: str
    """What the text starts under: a table's head and banners, a list's introduction or a fence."""
    text: str
    page: int | None
    sheet: str | None
    slide: int | None
    describes: bool = False
    """Whether this is no text of the document, but a description of a table in its block."""

    @property
    def starts_in_table(self) -> bool:
        return any(map(_TABLE_RULE.fullmatch, self.header.splitlines()[1:2]))

    @property
    def prose(self) -> str:
        """The text without the addresses of links and without ruled lines."""
        return _RULED.sub(" ", without_addresses(self.header + self.text)).strip()

    @property
    def shown(self) -> str:
        """The text under its own heading and its `header`."""
        text, heading = (self.header + self.text).rstrip(), self.section.split(PATH_SEPARATOR)[-1]
        return text if heading in text[: len(heading) + 10] else f"{heading}\n\n{text}"

    def section_under(self, title: str) -> str:
        """The headings, less those that only repeat the title."""
        names = self.section.split(PATH_SEPARATOR)
        return PATH_SEPARATOR.join(name for name in names if name.casefold() != title.casefold())

    def heading(self, title: str) -> str:
        names = dict.fromkeys([title, self.sheet, self.section_under(title)])
        return PATH_SEPARATOR.join(filter(None, names))

    def under(self, title: str) -> str:
        """What the models and the keyword index read."""
        return f"{self.heading(title)}\n{self.prose}".strip()


@dataclass
class _Section:
    path: dict[int, str]
    """Headings by level."""
    lines: list[tuple[str, str]] = field(default_factory=list)
    """Each with its table's head or its code's fence, if any. An empty row opens a table."""


@dataclass
class Banners:
    """The rows that hold only a label, such as "2025", and say what the rows below are about."""

    header: str = ""
    rows: list[str] = field(default_factory=list)

    def label(self, rows: list[str]) -> Iterator[tuple[str, str]]:
        """Each row, joined to the banners right above it, with the earlier ones that still hold."""
        new: list[str] = []
        for row in rows:
            if len(new) < 2 and (_BANNER.fullmatch(row) or _YEAR_OVER_FIGURES.fullmatch(row)):
                new.append(row)
                continue
            if new:
                # A year holds until the next year, over the banners that divide it.
                years = [] if _YEAR.search("".join(new)) else filter(_YEAR.search, self.rows)
                self.rows = list(years)
            yield "".join(self.rows), "".join([*new, row])
            self.rows, new = self.rows + new, []
        if new:
            yield "".join(self.rows), "".join(new)
            self.rows = [f"{row.rstrip()}\n" for row in new]


def cut(document: Document, size: int) -> Iterator[Cut]:
    path: dict[int, str] = {}
    block, banners = 0, Banners()
    for part in document.parts:
        # A section runs on over a page break, but not into the next slide or sheet.
        for section in _sections(part.text, path if part.page else {}):
            if section.path is not path:
                banners = Banners()
            path = section.path
            block += 1
            for header, text in _packed(list(_unbreakable(section.lines, size, banners)), size):
                name = PATH_SEPARATOR.join(path.values())
                yield Cut(block, name, header, text, part.page, part.sheet, part.slide)


def without_addresses(markdown: str) -> str:
    return _LINK.sub(r"\1", markdown) if "](" in markdown else markdown


def size_of(text: str) -> int:
    return len(text.encode())


def _sections(text: str, path: dict[int, str]) -> Iterator[_Section]:
    section = _Section(path)
    title_line = fence = reopening = header = ""
    for line in text.splitlines(keepends=True):
        in_code = fence and reopening
        if mark := _FENCE.match(line):
            if not fence:  # One that is indented further could not be closed outside its list.
                reopening = f"{mark[1][:LONGEST_HEADING]}\n" if mark.start(1) < 4 else ""
            fence = ("" if mark[1].startswith(fence) else fence) if fence else mark[1]
        if not fence and (heading := _heading(line)):
            level, name = heading
            yield _kept(section, title_line if level <= max(section.path, default=0) else "")
            above = {depth: other for depth, other in section.path.items() if depth < level}
            section, title_line, header = _Section({**above, level: name}), name, ""
            if _plain(line) == name:
                continue
        if "|" not in line:
            header = ""
        if line.strip() or section.lines:
            section.lines.append((header or in_code, line))
        if not header and len(section.lines) > 1 and _TABLE_RULE.fullmatch(line):
            header = section.lines[-2][1] + line
            section.lines[-2:] = [(header, "")]
    yield _kept(section, title_line)


def _kept(section: _Section, heading: str) -> _Section:
    """A heading with nothing under it becomes a passage itself, or it could never be found."""
    return section if section.lines or not heading else _Section(section.path, [("", heading)])


def _heading(line: str) -> tuple[int, str] | None:
    if marked := _HEADING.match(line):
        return len(marked[1]), _plain(line)[:LONGEST_HEADING].rstrip()
    if clause := _CLAUSE.match(line):
        name = _plain(line)
        is_title = len(name) <= 30 and not re.search("[。，；,;]", name)
        return _CLAUSE_LEVELS[clause[2]], name if is_title else clause[1]
    return None


def _plain(heading: str) -> str:
    name = _LINK.sub(r"\1", heading).replace("**", "").strip().lstrip("#").strip()
    return name.rstrip("#").rstrip() if name.rstrip("#").endswith(" ") else name


def _packed(pieces: list[tuple[str, str]], size: int) -> Iterator[tuple[str, str]]:
    """Passages of about equal size, so that none is a stub."""
    left = sum(size_of(piece) for _, piece in pieces)
    header = text = ""
    filled, target = 0, 0.0
    for piece_header, piece in pieces:
        length = size_of(piece)
        if filled and piece.strip() and (filled + length > size or filled + length / 2 > target):
            yield header, text
            left -= filled
            text, filled = "", 0
        if not filled:
            header = piece_header
            target = left / math.ceil(left / size)
        if filled < 2 * size:  # only white space gets this far
            text += piece
        filled += length
    if text.strip():
        yield header, text


def _unbreakable(
    lines: list[tuple[str, str]], size: int, banners: Banners
) -> Iterator[tuple[str, str]]:
    """The pieces between which a cut may fall, each with the header that it would then need."""
    for at, (header, run) in enumerate(groupby(lines, itemgetter(0))):
        texts = [text for _, text in run]
        if not header:
            for above, text in under_introductions(texts):
                introduction = repeated(above, size)
                yield from ((introduction, piece) for piece in _pieces(text, size))
            continue
        if "|" not in header:
            yield from ((header, piece) for text in texts for piece in _pieces(text, size))
            continue
        if at or header != banners.header:  # or else the table runs on from the page before
            banners.header, banners.rows = header, []
        rows = list(banners.label([piece for text in texts if text for piece in _row_pieces(text)]))
        if size_of(header) <= LONGEST_ROW:
            yield "", header + "".join(rows[0] if rows else ())
            yield from ((header + above, row) for above, row in rows[1:])
        else:
            yield from (("", piece) for piece in _pieces(header, size))
            names, rule = header.splitlines(keepends=True)
            short = _row([name[:LONGEST_HEADING] for name in cells_of(names)]) + rule
            yield from ((short + above, row) for above, row in rows)


def _row_pieces(row: str) -> Iterator[str]:
    """A huge row becomes several. Each has its label, and each text stays in its column."""
    if size_of(row) <= LONGEST_ROW:
        yield row
        return
    cells = cells_of(row)
    blank = [cells[0][:LONGEST_HEADING], *[""] * (len(cells) - 1)]
    shown, filled = ["", *blank[1:]], 0
    for column, cell in enumerate(cells):
        for piece in _pieces(cell, LONGEST_ROW // 2):
            if filled + size_of(piece) > LONGEST_ROW // 2 + LONGEST_HEADING:
                yield _row(shown)
                shown, filled = list(blank) if column else ["", *blank[1:]], 0
            shown[column] += piece
            filled += size_of(piece)
    yield _row(shown)


def cells_of(row: str) -> list[str]:
    inner = row.strip().removeprefix("|").removesuffix("|")
    return [cell.strip() for cell in _BETWEEN_CELLS.split(inner)]


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _pieces(text: str, size: int, depth: int = 0) -> Iterator[str]:
    """The text whole if it fits; otherwise its sentences, lines or words, or any short runs."""
    if size_of(text) <= size:
        yield text
        return
    for piece in filter(None, _BREAKS[depth].split(text)):
        yield from _pieces(piece, size, depth + 1)
