"""Where a .doc keeps its text and the properties of it. The layout is that of [MS-DOC]."""

from bisect import bisect
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from knowledge.document import Unreadable
from knowledge.readers.office97.binary import Cursor, Streams, number, utf16
from knowledge.readers.package import PROTECTED

Properties = dict[int, bytes]
"""Operands by their code, which the format calls a sprm."""

PARAGRAPH_STYLE, ROW_LAYOUT = 0x4600, 0xD608
_KEPT_IN_DATA = 0x6646
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_SHORT_CODES = {0x18: 0x2416, 0x19: 0x2417, 0x41: 0x0800, 0x57: 0x0837, 0x5C: 0x083C, 0x68: 0x2A48}
_WORD_97 = 106


class FileSection(IntEnum):
    """By their place in the file's header."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    CHARACTERS = 12
    PARAGRAPHS = 13
    FONTS = 15
    PIECES = 33
    SHAPES = 40
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    DRAWINGS = 50
    TEXT_BOXES = 56
    LISTS = 73
    LIST_USES = 74


class Stretch(NamedTuple):
    """Text in one look. A paragraph's mark ends its stretch."""

    position: int
    text: str
    look: Properties
    paragraph: Properties


class WordFile:
    def __init__(self, streams: Streams) -> None:
        self._main = main = streams.read("WordDocument")
        if not main:
            raise Unreadable("it is damaged, or not what its extension says")
        if number(main, 10) & 0x100:
            raise Unreadable(PROTECTED)
        if number(main, 2) < _WORD_97:
            raise Unreadable("it is in the format of Word 95 or older; save it as .docx")
        self._tables = streams.read("1Table" if number(main, 10) & 0x200 else "0Table")
        self.data = streams.read("Data")
        lengths = (number(main, at, 4) for at in range(0x4C, 0x64, 4))
        self.footnotes, *_, self.endnotes, self.text_boxes = accumulate(lengths)
        """Where each starts. The main text ends where the footnotes start."""
        self._properties = cache(self._parsed)
        self._looks = self._ranges(FileSection.CHARACTERS)
        self._paragraphs = self._ranges(FileSection.PARAGRAPHS)
        pieces = self.table(FileSection.PIECES)
        self._changes = []
        while pieces.number(1) == 1:
            self._changes.append(pieces.counted())
        self._pieces = _entries(pieces.counted(4), 8)

    def table(self, which: FileSection) -> Cursor:
        start, size = self._place(which)
        return Cursor(self._tables, start) if size else Cursor(b"")

    def section(self, which: FileSection) -> bytes:
        start, length = self._place(which)
        return self._tables[start : start + length]

    def entries(self, which: FileSection, size: int) -> list[tuple[int, int, bytes]]:
        return _entries(self.section(which), size)

    def stretches(self, start: int, end: int) -> Iterator[Stretch]:
        at = bisect(self._pieces, start, key=lambda piece: piece[0]) - 1
        while start < end:
            first, last, piece = self._pieces[at]
            place = number(piece, 2, 4)
            width = 1 if place & 1 << 30 else 2
            place = (place & ~(1 << 30)) * width // 2 + (start - first) * width
            look_end, look = _found(self._looks, place)
            paragraph_end, paragraph = _found(self._paragraphs, place)
            count = min(min(end, last) - start, -((place - min(look_end, paragraph_end)) // width))
            written = Cursor(self._main, place).take(count * width)
            text = utf16(written) if width == 2 else written.decode("cp1252", "replace")
            change = self._properties(self._change(number(piece, 6)))
            yield Stretch(
                start, text, *(self._properties(own) | change for own in (look, paragraph))
            )
            start += count
            at += start >= last

    def _change(self, written: int) -> bytes:
        """A fast save keeps new properties with the piece of text that they are for."""
        if written & 1:
            return self._changes[written >> 1]
        code = _SHORT_CODES.get(written >> 1 & 0x7F)
        return (code | written >> 8 << 16).to_bytes(3, "little") if code else b""

    def _place(self, which: FileSection) -> tuple[int, int]:
        return number(self._main, 0x9A + 8 * which, 4), number(self._main, 0x9E + 8 * which, 4)

    def _ranges(self, which: FileSection) -> list[tuple[int, bytes]]:
        """Where in the stream each set of properties ends. They are kept in pages."""
        ranges = []
        for _, _, entry in self.entries(which, 4):
            page = Cursor(self._main, 512 * (number(entry, 0, 4) & 0x3FFFFF)).take(512)
            size = 13 if which is FileSection.PARAGRAPHS else 1
            for _, end, pointer in _entries(page[: 4 + page[511] * (4 + size)], size):
                cursor = Cursor(page, 2 * pointer[0])
                if not pointer[0] or which is FileSection.CHARACTERS:
                    ranges.append((end, cursor.counted(1) if pointer[0] else b""))
                else:
                    length = 2 * half - 1 if (half := cursor.number(1)) else 2 * cursor.number(1)
                    ranges.append(
                        (end, PARAGRAPH_STYLE.to_bytes(2, "little") + cursor.take(length))
                    )
        return sorted(ranges)

    def _parsed(self, written: bytes) -> Properties:
        found = properties(written)
        if place := found.get(_KEPT_IN_DATA):
            found |= properties(Cursor(self.data, number(place, 0, 4)).counted())
        return found


def properties(written: bytes) -> Properties:
    found, at = {}, 0
    while at + 2 < len(written):
        code, at = number(written, at), at + 2
        if code == ROW_LAYOUT:
            size, at = max(number(written, at) - 1, 0), at + 2
        elif not (size := _OPERAND_SIZES[code >> 13]):
            size, at = written[at], at + 1
        found[code], at = written[at : at + size], at + size
    return found


def _entries(written: bytes, size: int) -> list[tuple[int, int, bytes]]:
    """Each with its start and end: all the positions come first, and then all the data."""
    count = (len(written) - 4) // (4 + size)
    data = Cursor(written, 4 * count + 4)
    return [
        (number(written, 4 * at, 4), number(written, 4 * at + 4, 4), data.take(size))
        for at in range(count)
    ]


def _found(ranges: list[tuple[int, bytes]], place: int) -> tuple[int, bytes]:
    at = bisect(ranges, place, key=lambda one: one[0])
    return ranges[at] if at < len(ranges) else (2**32, b"")
