"""AsciiDoc. Most of it reads well as it is; headings, tables and what is not shown need work."""

import csv
import re
from collections.abc import Iterator

from knowledge.document import Document, Part
from knowledge.readers import html
from knowledge.readers.asciidoc_conditions import Conditions
from knowledge.readers.cells import WIDEST_CELL, plain_cells, spread, table
from knowledge.readers.counting import spelt
from knowledge.readers.decoding import decode
from knowledge.readers.inline import Run, joined, linked, shifted
from knowledge.readers.limits import UNREAD_INCLUDES
from knowledge.readers.markup import heading, sole_title, tidy

_BLOCK = re.compile(
    r"""^(?:\[comment\]\n(?=--$))?(?P<comment>/{4,}|(?<=comment\]\n)--)\n
            (?s:.*?)(?:^(?P=comment)$|\Z)
      | ^\[comment\](?:\n.+)*
      | ^//.*\n?
      | ^(?P<fence>-{4,}|\.{4,})\n(?P<code>(?s:.*?))(?:^(?P=fence)$|\Z)
      | ^:(?P<name>!?[\w-]+!?):(?:[ ]+(?P<setting>.*))?$\n?
      | ^\[(?P<options>[^\]\n]*)\]$\n?
      | ^(?P<bar>[|,])={3,}\n(?P<cells>(?s:.*?))(?:^[|,]={3,}|\Z)
      | ^(?P<level>={1,6})[ ]+(?P<title>.+)
      | ^(?P<depth>\.{1,5})[ ]+(?P<step>.+)
      | ^\.(?P<caption>[^.\s].*)
      | ^(?P<line>.+)
    """,
    re.MULTILINE | re.VERBOSE,
)
_WRAPPED = re.compile(
    r"footnote:[\w-]{0,40}\[(?:[^\]\n]|\n(?!\n)){0,2000}\]"
    r"|\[\.?line-through\]([#*_]{1,2})(?:.|\n(?!\n)){1,1000}?\1"
)
"""Marks that may go on in the paragraph's next line."""
_UNDERLINED = re.compile(r"^(\w.*)\n(={2,}|-{3,}|~{2,}|\^{2,})$", re.MULTILINE)
_INLINE = re.compile(
    r"""\{(?P<name>[\w-]+)\}
      | (?P<script>[~^])(?P<shifted>[^\s^~]{1,40})(?P=script)
      | \[\.?line-through\](?P<mark>[#*_]{1,2})(?P<struck>.{1,1000}?)(?P=mark)
      | \+{3}(?P<html>.{1,1000}?)\+{3}
      | footnote:[\w-]{0,40}\[(?P<note>[^\]\n]{0,2000})\]
      | icon:(?P<icon>check|times)\[[^\]\n]{0,100}\]
      | (?:link:)?(?P<address>(?:https?://|mailto:)[^\s\[]{1,2000})\[(?P<label>[^\]\n]{0,300})\]
    """,
    re.VERBOSE,
)
_CELL = re.compile(
    r"(?:(?<!\S)(?:(\d{1,2})\*|(\d{0,2})(?:\.(\d{1,3}))?\+)?(?:\.?[<^>]){0,2}[adehlms]?)?(?<!\\)\|"
)
_COLUMNS = re.compile(r'cols=("[^"]*"|[^,]*)')


def read(content: bytes) -> Document:
    conditions = Conditions()
    written = "\n".join(conditions.in_force(decode(content).splitlines()))
    written = _WRAPPED.sub(lambda found: found[0].replace("\n", " "), written)
    text = tidy(_BLOCK.sub(_Reader().block, _UNDERLINED.sub(_marked, written))).strip()
    warnings = (UNREAD_INCLUDES,) if re.search(r"(?m)^include::", text) else ()
    return Document(sole_title(text.splitlines()), (Part(text),), warnings + conditions.warnings)


def _marked(found: re.Match[str]) -> str:
    """The older kind of heading has a line of its own length under it."""
    title, rule = found.groups()
    is_heading = abs(len(title) - len(rule)) < 2 and not found.string.endswith(
        ("----\n", "====\n"), 0, found.start()
    )
    return f"{'=' * ('=-~^'.index(rule[0]) + 1)} {title}" if is_heading else found[0]


class _Reader:
    def __init__(self) -> None:
        self._attributes = {"nbsp": " "}
        self._options = ""
        """What stands in brackets above the next block."""
        self._counts: list[int] = []
        """Of the numbered list that is open, at each depth."""

    def block(self, found: re.Match[str]) -> str:
        if found["name"]:
            self._attributes[found["name"]] = (found["setting"] or "")[:200]
            return ""
        if found["caption"]:
            return self._inline(found["caption"])
        options, self._options = self._options, found["options"] or ""
        if found["step"]:
            return f"{self._label(len(found['depth']), options)} {self._inline(found['step'])}"
        if found.string.endswith("\n\n", 0, found.start()) and found[0][0] not in "*- ":
            self._counts = []
        if found["options"]:
            self._options = f"{options},{self._options}"[-1000:]
            return f"{found['options']}:\n" if found["options"].isupper() else ""  # as in [NOTE]
        if found["fence"]:
            return f"```\n{found['code']}```"
        if found["bar"]:
            cells = re.sub(r"(?m)^//.*\n", "", found["cells"])
            if found["bar"] == "," or re.search('format="?csv', options):
                return f"\n{table(plain_cells(csv.reader(self._inline(cells).splitlines())))}\n"
            return f"\n{self._table(cells, options)}\n"
        if found["level"]:
            return heading(len(found["level"]), self._inline(found["title"]))
        return "" if found["line"] == "+" else self._inline(found["line"] or "")

    def _label(self, depth: int, options: str) -> str:
        start = re.search(r'start="?(\d{1,6})', options)
        self._counts = counts = (self._counts + [0] * depth)[:depth]
        counts[-1] = int(start[1]) if start else counts[-1] + 1
        return f"{'  ' * (depth - 1)}{spelt(counts[-1], '1aiAI'[depth - 1])}."

    def _inline(self, text: str) -> str:
        def shown(found: re.Match[str]) -> str:
            match found.lastgroup:
                case "name":
                    return self._attributes.get(found["name"], found[0])
                case "shifted":
                    return shifted(found["shifted"], 1 if found["script"] == "^" else -1)
                case "struck":
                    return joined([Run(self._inline(found["struck"]), struck=True)])
                case "html":
                    return html.fragment(found["html"])
                case "note":
                    return f" ({self._inline(found['note'])})"
                case "icon":
                    return "✓" if found["icon"] == "check" else "✗"
            return linked(found["label"] or found["address"], found["address"])

        return _INLINE.sub(shown, text)

    def _cells(self, written: str) -> Iterator[tuple[str, int, int]]:
        pieces = _CELL.split(written)
        for times, width, height, text in zip(*(pieces[at::4] for at in (1, 2, 3, 4)), strict=True):
            cell = self._inline(text.strip().replace("\\|", "|")), int(width or 1), int(height or 1)
            yield from [cell] * min(int(times or 1), WIDEST_CELL)

    def _table(self, written: str, options: str) -> str:
        """Cells follow each other, and only the number of columns says where a row ends."""
        cells = list(self._cells(written))
        first_line = self._cells(written.strip().partition("\n")[0])
        columns = _declared_columns(options) or sum(width for _, width, _ in first_line)
        rows: list[list[tuple[str, int, int]]] = []
        taken = [0] * (len(cells) + 1000)
        for cell in cells:
            while not rows or taken[len(rows) - 1] >= max(columns, 1):
                rows.append([])
                taken.append(0)
            rows[-1].append(cell)
            for at in range(len(rows) - 1, len(rows) - 1 + cell[2]):
                taken[at] += cell[1]
        return table(spread(rows))


def _declared_columns(options: str) -> int:
    """As in cols="1,2", cols="3*" or cols=3."""
    if not (found := _COLUMNS.search(options)):
        return 0
    if (written := found[1].strip('"')).isdecimal():
        return int(written)
    times = (re.match(r"\s*(\d+)\*", column) for column in re.split("[,;]", written))
    return sum(int(number[1]) if number else 1 for number in times)
