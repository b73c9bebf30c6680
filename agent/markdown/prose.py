"""Tells prose from code, the way a CommonMark renderer will."""

import re
from collections.abc import Callable
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from knowledge.passages.lean import may_hold_code

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_CODE_SPAN = re.compile(r"\\.|(?P<ticks>`++)(?P<code>.{1,2000}?(?<!`)(?P=ticks)(?!`))?")
_CELL_BORDER = re.compile(r"((?<!\\)\|)")


def blocks_of(markdown: str) -> list[Token]:
    return _BLOCKS.parse(markdown)


def code_lines(markdown: str) -> set[int]:
    return _code_and_table_lines(markdown)[0]


def _code_and_table_lines(markdown: str) -> tuple[set[int], set[int]]:
    lines: dict[str, set[int]] = {"fence": set(), "table_open": set()}
    # Most answers can hold neither, and each is vetted again whenever it grows.
    if may_hold_code(markdown) or "|" in markdown:
        for block in blocks_of(markdown):
            if block.map and block.type in lines:
                lines[block.type].update(range(*block.map))
    return lines["fence"], lines["table_open"]


def rewrite_prose(markdown: str, rewrite: Callable[[str], str]) -> str:
    """Apply `rewrite` to each stretch of a line that is not code."""
    lines = re.split(r"\r\n?|\n", markdown)
    fenced, tabular = _code_and_table_lines(markdown)
    for number, line in enumerate(lines):
        if number not in fenced:
            # A table is cut into cells first, so a code span cannot cross a border.
            cells = _CELL_BORDER.split(line) if number in tabular else [line]
            lines[number] = "".join(_around_code(cell, rewrite) for cell in cells)
    return "\n".join(lines)


def _around_code(line: str, rewrite: Callable[[str], str]) -> str:
    done: list[str] = []
    prose, position = [], 0
    for match in _CODE_SPAN.finditer(line):
        prose.append(line[position : match.start()])
        position = match.end()
        if match["code"]:
            done += [rewrite("".join(prose)), match[0]]
            prose = []
        else:
            # An unpaired backtick would pair with one that we add, and turn code into prose.
            prose.append("\\`" * len(match["ticks"]) if match["ticks"] else match[0])
    return _joined([*done, rewrite("".join(prose) + line[position:])])


def _joined(parts: list[str]) -> str:
    """With a space between backticks that would touch."""
    return "".join(
        f" {right}" if left.endswith("`") and right.startswith("`") else right
        for left, right in pairwise(["", *filter(None, parts)])
    )
