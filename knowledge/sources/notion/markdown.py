"""Turns Notion's enhanced Markdown into ordinary Markdown.

Each block has a line of its own, children are indented by tabs, and all that Markdown lacks is
written as tags. A `<` in the text is escaped.
"""

import html
import re
from collections.abc import Iterator

from knowledge.readers.markup import pipe_table

_INLINE = re.compile(
    r"""\\(?P<escaped>[^\w\s])
      | `[^`]+`
      | <(?P<child>page|database)\b[^<>]*>(?:\\.|[^<\\])*</(?P=child)>
      | <mention-(?P<other>page|database|data-source)\b[^<>]*>(?:\\.|[^<\\])*</mention-(?P=other)>
      | <mention-date\b(?P<date>[^<>]*)>
      | !\[(?P<caption>[^\[\]]*)\]\([^()]*\)
      | (?P<tag></?[a-z][^<>]*>|\{(?:[\w-]+="[^"]*"[ ]?)+\}$)
    """,
    re.VERBOSE,
)
_ROW = re.compile(r"<tr\b[^<>]*>")
_CELL = re.compile(r"<t[dh]\b[^<>]*>")
_RUNS_ON = re.compile(r" *(?:[-|]|\d+\.) ")


def plain_markdown(enhanced: str) -> str:
    text, before = [], ""
    for block in filter(str.strip, _blocks(enhanced)):
        text += ["\n" if _RUNS_ON.match(before) and _RUNS_ON.match(block) else "\n\n", block]
        before = block
    return "".join(text).strip()


def _blocks(enhanced: str) -> Iterator[str]:
    """A synced block from elsewhere is left out, since its own page may have other readers."""
    lines, borrowed = iter(enhanced.split("\n")), 0
    for line in lines:
        text = line.lstrip("\t")
        indent = line[: len(line) - len(text)]
        if text.startswith("```"):
            code = [part.removeprefix(indent) for part in _until(lines, "```")]
            block = "\n".join([text, *code])
        elif re.match(r"<table[ >]", text):
            block = _table(text if "</table>" in text else "".join(_until(lines, "</table>")))
        elif text.startswith(("<synced_block_reference", "</synced_block_reference")):
            borrowed += -1 if text.startswith("</") else not text.rstrip().endswith("/>")
            continue
        else:
            block = "  " * len(indent) * bool(_RUNS_ON.match(text)) + _inline(text)
        if not borrowed:
            yield block


def _until(lines: Iterator[str], last: str) -> Iterator[str]:
    for line in lines:
        yield line
        if line.strip() == last:
            return


def _table(tags: str) -> str:
    rows = [
        [_inline(cell).replace(r"\|", "|") for cell in _CELL.split(row)[1:]]
        for row in _ROW.split(tags)[1:]
    ]
    width = max(map(len, rows), default=0)
    return pipe_table([row + [""] * (width - len(row)) for row in rows]) if width else ""


def _inline(text: str) -> str:
    return _INLINE.sub(_shown, text.strip()).strip()


def _shown(found: re.Match[str]) -> str:
    """Other pages lose their titles, and pictures their signed addresses."""
    if found["escaped"]:
        return found[0] if found["escaped"] == "|" else found["escaped"]
    if found["other"]:
        return "(another page)"
    if found["date"]:
        return " to ".join(map(html.unescape, re.findall(r'\b(?:start|end)="([^"]*)"', found[0])))
    if found["child"] or found["tag"]:
        return " " * found[0].startswith("<br")
    return found[0] if found["caption"] is None else found["caption"]
