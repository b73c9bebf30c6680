"""What introduces a list. Without "You may not:", an item may mean the opposite.

So may an item under the wrong introduction, so in doubt a list is taken to have ended.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

MOST_NESTED = 3
NARROWEST_WRAP = 40
"""A line of fewer bytes was ended on purpose."""
GAP = " …"

_CHINESE = "[一二三四五六七八九十]{1,3}"
_MARKER = re.compile(
    rf"\s*+(?:([-*+•] )|(\d{{1,3}}[.)、](?!\d))|({_CHINESE}、)"
    rf"|[(（](?:(\d{{1,3}})|([a-z]|[ivx]{{2,4}})|({_CHINESE}))[)）])?"
)
"""A group for each kind."""
_SENTENCE_START = re.compile(r"""(?<=[。！？])|(?<=[\w)"”]{2}[.!?] )(?=[A-Z*_])""")
_SENTENCE_ENDS = tuple(".!?:;。！？：；")


class Level(NamedTuple):
    indent: int
    marker: int | None
    """Its kind, if the line is an item."""

    @classmethod
    def of(cls, line: str) -> Self:
        marked = _MARKER.match(line)
        return cls(len(line) - len(line.lstrip()), marked.lastindex if marked else None)


@dataclass(frozen=True)
class Introduction:
    sentence: str
    end: int
    """Its position in the text."""
    level: Level
    items: Level | None = None
    """Known from the first one on."""

    def covers(self, line: Level) -> bool:
        if self.items:
            return line == self.items or line.indent > self.items.indent
        # Chinese lists nest by their markers, with no indent.
        other_kind = line.marker not in (None, self.level.marker)
        return line.indent + other_kind > self.level.indent


def under_introductions(lines: Iterable[str]) -> Iterator[tuple[Sequence[Introduction], str]]:
    """Each paragraph or item, with the introductions that it stands under, outermost first."""
    above: list[Introduction] = []
    position = 0
    for line in _unwrapped(lines):
        start, position = position, position + len(line)
        if not (text := line.rstrip()):
            yield (), line
            continue
        level = Level.of(line)
        while above and not above[-1].covers(level):
            above.pop()
        yield tuple(above), line
        if above and not above[-1].items:
            above[-1] = replace(above[-1], items=level)
        if _introduces(text) and len(above) < MOST_NESTED:
            above.append(Introduction(_SENTENCE_START.split(text)[-1], start + len(text), level))


def repeated(above: Sequence[Introduction], room: int) -> str:
    """For a passage that starts under these. A mark shows where items are left out."""
    if sum(len(one.sentence) for one in above) > room:  # Or a huge one is copied for each item.
        return ""
    text = "".join(f"{one.sentence}{GAP * bool(one.items)}\n" for one in above)
    return text if len(text.encode()) <= room else ""


def _introduces(text: str) -> bool:
    return text.rstrip(f"*_\r\n{GAP}").endswith((":", "："))


def _unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """A line that breaks off within a sentence stays with the next."""
    run: list[str] = []
    for line in lines:
        if run and (_is_finished(run[-1]) or not _goes_on(Level.of(run[0]), line)):
            yield "".join(run)
            run = []
        run.append(line)
    if run:
        yield "".join(run)


def _is_finished(line: str) -> bool:
    text = line.rstrip().rstrip("*_")
    return len(text.encode()) < NARROWEST_WRAP or text.endswith(_SENTENCE_ENDS)


def _goes_on(begun: Level, line: str) -> bool:
    indent, marker = Level.of(line)
    if marker or not line.strip():
        return False
    in_line = indent >= begun.indent + bool(begun.marker)
    return in_line or (line[indent].islower() and not _introduces(line))
