"""What lies over the cells of an .xls: text boxes, tick boxes and rules. See [MS-XLS]."""

import io
import re
from collections.abc import Iterator

from xlrd.compdoc import CompDoc

from knowledge.readers.grid import Font, Grid
from knowledge.readers.inline import joined
from knowledge.readers.markup import paragraph
from knowledge.readers.office97.binary import number, utf16
from knowledge.readers.symbols import tick_box

_START, _END, _SHEET, _DRAWING, _OBJECT, _TEXT, _MORE = 0x809, 0xA, 0x85, 0xEC, 0x5D, 0x1B6, 0x3C
_SHAPES, _TICK_BOXES = {2, 3, 6, 9, 14, 30}, {11, 12}
"""Kinds of object. Comments and buttons are others."""
_ANY_TEXT = b"\xb6\x01\x12\0"
_RULE, _ANY_RULE = 0x1B1, re.compile(b"\xb1\x01..[\x01\x02][\0-\x08]", re.DOTALL)
_PLACE = b"\x10\xf0\x12\0\0\0"
_TICKED = re.compile(b"[\x12\x0a]\0\x08\0\x01\0")
"""Excel and LibreOffice number the part that holds a box's state differently."""


class Drawings:
    def __init__(self, content: bytes, fonts: list[Font]) -> None:
        book = CompDoc(content, logfile=io.StringIO()).get_named_stream("Workbook") or b""
        self._book = book if _ANY_TEXT in book or _ANY_RULE.search(book) else b""
        self._fonts = fonts
        sheets = (body for kind, body in self._records(0) if kind == _SHEET)
        self._starts = [number(sheet, 0, 4) for sheet in sheets if not sheet[5]]

    def add_to(self, grid: Grid, sheet: int) -> None:
        records = self._records(self._starts[sheet]) if self._starts else iter(())
        place = facts = b""
        for kind, body in records:
            if kind in {_DRAWING, _MORE} and _PLACE in body:
                place = body.rpartition(_PLACE)[2]
            elif kind == _RULE:
                grid.strikes_by_rule |= _strikes(body)
            elif kind == _OBJECT:
                facts = body
            elif kind == _TEXT:
                text = self._text(body, records)
                if number(facts, 4) in _SHAPES:
                    grid.notes.append(paragraph(text))
                elif number(facts, 4) in _TICK_BOXES:
                    box = tick_box(bool(_TICKED.search(facts, 22)))
                    row = (number(place, 6) + number(place, 14)) // 2 + 1
                    grid.add(row, number(place, 2), f"{box} {text}")

    def _text(self, head: bytes, records: Iterator[tuple[int, bytes]]) -> str:
        """Its characters, and then its changes of font, follow in records of their own."""
        text, changes = "", b""
        for _, body in records if number(head, 10) else ():
            if len(text.encode("utf-16-le")) < 2 * number(head, 10):
                text += utf16(body[1:]) if number(body) & 1 else body[1:].decode("latin-1")
            elif len(changes := changes + body) >= number(head, 12):
                break
        fonts = {number(changes, at): number(changes, at + 2) for at in range(0, len(changes), 8)}
        font, runs = Font(), []
        for at, character in enumerate(text):
            font = self._fonts[fonts[at]] if fonts.get(at, 2**16) < len(self._fonts) else font
            runs.append(font.run(character))
        return joined(runs)

    def _records(self, at: int) -> Iterator[tuple[int, bytes]]:
        """Of one sheet, without those of the charts within it."""
        depth = 0
        while head := self._book[at : at + 4]:
            kind, body = number(head), self._book[at + 4 : (at := at + 4 + number(head, 2))]
            depth += (kind == _START) - (kind == _END)
            if not depth:
                return
            if depth == 1:
                yield kind, body


def _strikes(rule: bytes) -> bool:
    has_format, has_font, is_own_format = (
        number(rule, 9) & 2,
        number(rule, 9) & 4,
        number(rule, 10) & 1,
    )
    font = 12 + ((number(rule, 12) if is_own_format else 2) if has_format else 0)
    is_on, is_unchanged = number(rule, font + 68) & 0x80, number(rule, font + 88) & 0x80
    return bool(has_font and is_on and not is_unchanged)
