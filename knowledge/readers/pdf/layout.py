"""Makes headings and paragraphs of lines, with what only the whole document can tell."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from knowledge.document import Part
from knowledge.readers.cells import table
from knowledge.readers.markup import blocks, heading, paragraph, unwrap
from knowledge.readers.pdf.lines import HYPHEN, Line
from knowledge.readers.pdf.tables import PageTable

BANNER_HEIGHT = 30
"""Points, at most."""
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(page |第 ?)?(?P<number>\d{1,4})( ?页)?([ ,，]*(/|of|共) ?共? ?\d+( ?页)?)?[-–— ]*",
    re.I,
)
_ITEM = re.compile(
    r"[•●▪■◦·①-⑳\uf020-\uf0ff]|[-–*] |\(?(\d{1,2}|[a-z])[.)] |\d{1,2}、"
    r"|[（(]?[一二三四五六七八九十]+[、）)]|第[零一二三四五六七八九十百\d]+[章节条] "
)
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w+){HYPHEN} ?(\w+)")


@dataclass(frozen=True, slots=True)
class _Text:
    """What is kept of a line. The words of thousands of pages would fill the memory."""

    text: str
    size: float
    bold: bool
    middle: float
    left: float
    """Of its last phrase, so that a row of short cells is not taken for a full line."""
    right: float


class Page:
    def __init__(
        self, groups: list[list[Line | PageTable]], stamps: list[str], foot: float
    ) -> None:
        """Each group runs in one direction. Below `foot`, the page is as good as full."""
        self.foot = foot
        self.items: list[_Text | PageTable] = [
            _Text(i.text, i.size, i.bold, i.middle, _last_start(i), i.right)
            if isinstance(i, Line)
            else i
            for items in groups
            for i in _top_first(items)
        ]
        self.items += [_Text(stamp, 0, False, foot, 0, 0) for stamp in stamps]

    @property
    def lines(self) -> list[_Text]:
        return [item for item in self.items if isinstance(item, _Text)]


def compose(pages: list[Page]) -> tuple[str, tuple[Part, ...]]:
    """The title, if the first page has one, and the pages as Markdown."""
    _drop_running_lines(pages)
    for page in pages:
        _join_across_banners(page)
    for before, after in pairwise(pages):
        _carry_header(before, after)
    styles = _Styles(pages)
    texts = _mend_words([list(_blocks(page, styles)) for page in pages])
    tops = [text for page in texts for text in page if text.startswith("# ")]
    title = tops[0][2:] if len(tops) == 1 and tops[0] in texts[0] else ""
    return title, tuple(Part(blocks(page), page=number) for number, page in enumerate(texts, 1))


def _last_start(line: Line) -> float:
    gaps = pairwise(line.phrases())
    return max((b.left for a, b in gaps if b.left - a.right > 1.5 * line.size), default=line.left)


def _top_first(items: list[Line | PageTable]) -> list[Line | PageTable]:
    """The order of drawing is that of reading, except where the top of the page is drawn last."""
    heights = [item.middle for item in items]
    highest_so_far = list(accumulate(heights, min))
    lowest_to_come = list(accumulate(reversed(heights), max))[::-1]
    for at in range(1, len(items)):
        if lowest_to_come[at] < highest_so_far[at - 1] - 3:
            return items[at:] + items[:at]
    return items


class _Styles:
    def __init__(self, pages: list[Page]) -> None:
        amounts: Counter[tuple[float, bool]] = Counter()
        for page in pages:
            for line in page.lines:
                amounts[line.size, line.bold] += len(line.text) if line.size else 0
        self._size, self._bold = max(amounts, key=amounts.__getitem__, default=(0.0, False))
        self._larger = sorted({s for s, _ in amounts if s > self._size * 1.12}, reverse=True)

    def level(self, line: _Text) -> int:
        """The level of heading that the line's type suggests, or 0."""
        if line.size in self._larger:
            return min(self._larger.index(line.size) + 1, 5)
        stands_out = line.bold and not self._bold and line.size >= self._size
        return min(len(self._larger) + 2, 6) if stands_out else 0


def _blocks(page: Page, styles: _Styles) -> Iterator[str]:
    for level, run in groupby(page.items, lambda i: isinstance(i, _Text) and styles.level(i)):
        lines: list[_Text] = []
        for item in run:
            if isinstance(item, PageTable):
                yield from _paragraphs(lines, level)
                lines = []
                yield table(item.rows, has_header=item.has_header is not False)
            else:
                lines.append(item)
        yield from _paragraphs(lines, level)


def _paragraphs(lines: list[_Text], level: int) -> Iterator[str]:
    if not lines:
        return
    steps = sorted(b.middle - a.middle for a, b in pairwise(lines) if b.middle - a.middle > a.size)
    usual = steps[len(steps) // 4] if steps else 0.0
    groups = [[[lines[0].text]]]  # paragraphs, of lines, of the pieces that were wrapped
    for at, (above, line) in enumerate(pairwise(lines)):
        step = line.middle - above.middle
        if step > min(usual * 1.3, line.size * 2.6) or line.size != above.size:
            groups.append([[line.text]])
        elif _is_full(above, lines[max(at - 3, 0) : at + 4]) and not _ITEM.match(line.text):
            groups[-1][-1].append(line.text)
        else:
            groups[-1].append([line.text])
    for group in groups:
        text = "\n".join(map(unwrap, group))
        is_heading = 1 < len(text) <= 120 and len(group) <= 2 and text[-1] not in ".,;。，；"
        yield heading(level, unwrap(text.split("\n"))) if level and is_heading else paragraph(text)


def _is_full(line: _Text, neighbours: list[_Text]) -> bool:
    """Whether the line ended only because its column did."""
    if line.text.endswith(HYPHEN):
        return True
    margin = max(other.right for other in neighbours if other.left <= line.right or other is line)
    return margin - line.right < line.size * 5 and line.right - line.left > line.size * 15


def _drop_running_lines(pages: list[Page]) -> None:
    """Page numbers go, and so do headers and footers after their first page."""
    outermost = [sorted(page.lines, key=lambda line: line.middle) for page in pages]
    outermost = [lines[:1] + lines[1:][-2:] for lines in outermost]
    counts = Counter((line.text, round(line.middle)) for lines in outermost for line in lines)
    offsets = Counter(_offset(line, at) for at, lines in enumerate(outermost) for line in lines)
    seen = set()
    for at, (page, lines) in enumerate(zip(pages, outermost, strict=True)):
        for line in lines if len(page.items) > len(lines) else ():
            key = (line.text, round(line.middle))
            offset = _offset(line, at)
            numbers_pages = offset is not None and offsets[offset] > max(1, len(pages) / 3)
            runs = counts[key] > max(2, len(pages) / 3)
            if numbers_pages or (runs and key in seen):
                page.items.remove(line)
            elif runs:
                page.items[page.items.index(line)] = replace(line, size=0, bold=False)
            seen.add(key)


def _offset(line: _Text, position: int) -> int | None:
    """Page numbers keep their distance from the page's position. Other lone figures do not."""
    found = _PAGE_NUMBER.fullmatch(line.text)
    return int(found["number"]) - position if found else None


def _join_across_banners(page: Page) -> None:
    """A banner, or a gap in the rules, does not start a new table."""
    items: list[_Text | PageTable] = []
    for item in page.items:
        at = next((at for at in (-1, -2, -3)[: len(items)] if isinstance(items[at], PageTable)), 0)
        if at and isinstance(item, PageTable) and isinstance(above := items[at], PageTable):
            between = [line for line in items[len(items) + at + 1 :] if isinstance(line, _Text)]
            is_near = 0 < item.middle - above.bottom < BANNER_HEIGHT * (len(between) + 1)
            if is_near and item.continues(above, room_ran_out=False):
                above.rows += [
                    *(above.banner(line.text) for line in between),
                    *item.rows_under(above),
                ]
                above.bottom = item.bottom
                del items[len(items) + at + 1 :]
                continue
        items.append(item)
    page.items = items


def _carry_header(before: Page, after: Page) -> None:
    """A table that runs on over the page gets its header again."""
    start, rest = _outermost(before.items[::-1], -1), _outermost(after.items, 1)
    if start is None or rest is None:
        return
    if start.header and rest.continues(start, room_ran_out=start.bottom > before.foot):
        rest.rows = [*start.header, *rest.rows_under(start)]
        rest.columns, rest.has_header = start.columns, True
    elif start.has_header is False and rest.continues(start, room_ran_out=False):
        rest.has_header = False


def _outermost(items: list[_Text | PageTable], inward: int) -> PageTable | None:
    """The first table, if no text stands between it and the top (1) or the foot (-1)."""
    for at, item in enumerate(items):
        if isinstance(item, PageTable):
            edge = item.middle if inward > 0 else item.bottom
            lines = [line for line in items[:at] if isinstance(line, _Text) and line.size]
            beyond = sum((edge - line.middle) * inward > 0 for line in lines)
            # A table that is known to lack a header may have a "continued" above it.
            return item if beyond <= 2 * (inward > 0 and item.has_header is False) else None
    return None


def _mend_words(pages: list[list[str]]) -> list[list[str]]:
    """Joins "effi-cient" but not "part-time", going by how the document spells them elsewhere."""
    whole = "\n".join(text for page in pages for text in page).lower()
    words = set(re.findall(r"[\w-]+", whole)) if HYPHEN in whole else set()
    hyphenates = any(start + end in words for start, end in _BROKEN_WORD.findall(whole))

    def mend(found: re.Match[str]) -> str:
        hyphenated = f"{found[1]}-{found[2]}"
        is_one_word = hyphenates and found[2].islower() and hyphenated.lower() not in words
        return found[1] + found[2] if is_one_word else hyphenated

    return [[_BROKEN_WORD.sub(mend, text).replace(HYPHEN, "-") for text in page] for page in pages]
