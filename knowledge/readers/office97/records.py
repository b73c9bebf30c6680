"""The nested records of a .ppt, and of the drawings in a .doc. See [MS-PPT] and [MS-ODRAW]."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from knowledge.readers.office97.binary import Cursor, number, utf16

_WORD_ART, _SHAPE_FLAGS, _HIDDEN = 0xC0, 0x3BF, 0x20002


class Kind(IntEnum):
    DECK_FACTS = 0x03E9
    SLIDE_FACTS = 0x03EF
    SLIDE_ENTRY = 0x03F3
    SHOW_FACTS = 0x03F9
    FOOTER_PLACEHOLDER = 0x0420
    EMBEDDED_OBJECT = 0x0BC1
    PLACEHOLDER = 0x0BC3
    OUTLINE_REFERENCE = 0x0F9E
    TEXT_HEADER = 0x0F9F
    WIDE_TEXT = 0x0FA0
    TEXT_STYLES = 0x0FA1
    NARROW_TEXT = 0x0FA8
    NUMBERING = 0x0FAC
    NUMBERED_OUTLINE = 0x0FAF
    FONT = 0x0FB7
    STRING = 0x0FBA
    LINK_ID = 0x0FD3
    LINK = 0x0FD7
    LINK_RANGE = 0x0FDF
    OUTLINE = 0x0FF0
    ACTION = 0x0FF2
    EXTENSION = 0x138B
    GROUP = 0xF003
    SHAPE = 0xF004
    SHAPE_FACTS = 0xF00A
    OPTIONS = 0xF00B
    TEXT_BOX = 0xF00D
    PLACE_IN_GROUP = 0xF00F
    PLACE = 0xF010
    MORE_OPTIONS = 0xF122


class Record(NamedTuple):
    kind: int
    instance: int
    body: bytes
    is_container: bool

    @classmethod
    def at(cls, cursor: Cursor) -> "Record":
        head, kind = cursor.number(), cursor.number()
        return cls(kind, head >> 4, cursor.counted(4), head & 15 == 15 or kind == Kind.EXTENSION)

    def children(self) -> Iterator["Record"]:
        cursor = Cursor(self.body if self.is_container else b"")
        # Some writers pad a container, and other programs' extensions hold anything.
        while cursor.at + 8 + number(cursor.data, cursor.at + 4, 4) <= len(cursor.data):
            yield Record.at(cursor)

    def find_all(self, *kinds: Kind) -> Iterator["Record"]:
        """The outermost of these kinds within it."""
        for child in self.children():
            yield from [child] if child.kind in kinds else child.find_all(*kinds)

    def find(self, kind: Kind) -> bytes:
        return next((record.body for record in self.find_all(kind)), b"")

    @property
    def is_hidden(self) -> bool:
        return self.option(_SHAPE_FLAGS) & _HIDDEN == _HIDDEN

    @property
    def word_art(self) -> str:
        return "" if self.is_hidden else utf16(self.long_option(_WORD_ART)).partition("\0")[0]

    def option(self, code: int) -> int:
        """Of a shape."""
        for options in self.find_all(Kind.OPTIONS, Kind.MORE_OPTIONS):
            for at in range(0, 6 * options.instance, 6):
                if number(options.body, at) & 0x3FFF == code:
                    return number(options.body, at + 2, 4)
        return 0

    def long_option(self, code: int) -> bytes:
        """Those that do not fit in a number follow the list, which gives their sizes."""
        for options in self.find_all(Kind.OPTIONS, Kind.MORE_OPTIONS):
            start = 6 * options.instance
            for at in range(0, 6 * options.instance, 6):
                own = number(options.body, at)
                size = number(options.body, at + 2, 4) if own & 0x8000 else 0
                if own & 0x3FFF == code:
                    return options.body[start : start + size]
                start += size
        return b""
