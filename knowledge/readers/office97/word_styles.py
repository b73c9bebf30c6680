"""The styles, lists and properties of a .doc, as the elements that a .docx has for them."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from knowledge.readers.office97.binary import Cursor, number, utf16
from knowledge.readers.office97.word_file import (
    PARAGRAPH_STYLE,
    FileSection,
    Properties,
    WordFile,
    properties,
)

_SWITCHES = {0x0835: "b", 0x0837: "strike", 0x2A53: "dstrike", 0x083C: "vanish"}
_AS_IN_STYLE, _OF_CHARACTERS = 0x80, 2
_NUMBERS = {
    **{0x4A30: "rStyle", 0x4845: "position", PARAGRAPH_STYLE: "pStyle"},
    **{0x460B: "numPr/numId", 0x260A: "numPr/ilvl", 0x2640: "outlineLvl"},
}
_SCRIPT, _FONT = 0x2A48, 0x4A4F
_BUILT_IN = {62: "title", **{n: f"heading {n}" for n in range(1, 10)}}
_BUILT_IN |= {18 + n: f"toc {n}" for n in range(1, 10)}
_NUMBER_FORMATS = {
    **{1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 22: "decimalZero"},
    **{23: "bullet", 30: "ideographTraditional", 38: "chineseLegalSimplified", 255: "none"},
    **dict.fromkeys((18, 28), "decimalEnclosedCircle"),
    **dict.fromkeys((10, 11, 33, 35, 37, 39), "chineseCounting"),
}


class Formatting:
    def __init__(self, file: WordFile) -> None:
        self._file = file
        table = file.table(FileSection.FONTS)
        count = number(table.take(4)) if table else 0
        self.fonts = {at: utf16(table.counted(1)[39:]).partition("\0")[0] for at in range(count)}

    def element(self, tag: str, found: Properties) -> Element:
        """The rPr of a run, or the pPr of a paragraph."""
        element = Element(tag)
        for code, operand in found.items():
            if (code >> 10 & 7 == _OF_CHARACTERS) != (tag == "rPr"):
                continue
            setting = number(operand, signed=len(operand) > 1)
            if code in _NUMBERS:
                put(element, _NUMBERS[code], setting)
            elif code in _SWITCHES and setting != _AS_IN_STYLE:
                put(element, _SWITCHES[code], setting)
            elif code == _SCRIPT:
                put(element, "vertAlign", {1: "superscript", 2: "subscript"}.get(setting, ""))
            elif code == _FONT:
                SubElement(element, "rFonts", ascii=self.fonts.get(setting, ""))
        return element

    def styles(self) -> Iterator[Element]:
        table = self._file.table(FileSection.STYLES)
        header = table.counted()
        for at in range(number(header)):
            written = table.counted()
            based_on, kind = divmod(number(written, 2), 16)
            if kind not in {1, 2}:  # of paragraphs, and of characters
                continue
            style, rest = Element("style", styleId=str(at)), Cursor(written, number(header, 2))
            put(style, "basedOn", based_on)
            put(style, "name", _BUILT_IN.get(number(written) & 0xFFF, rest.text()))
            rest.take(2)
            if kind == 1 and rest:
                style.append(self.element("pPr", properties(rest.counted()[2:])))
                rest.at += rest.at % 2
            style.append(self.element("rPr", properties(rest.counted() if rest else b"")))
            yield style

    def lists(self) -> Iterator[Element]:
        table = self._file.table(FileSection.LISTS)
        for head in [table.take(28) for _ in range(table.number() if table else 0)]:
            scheme = Element("abstractNum", abstractNumId=head[:4].hex())
            scheme.extend([self._level(table, depth) for depth in range(1 if head[26] & 1 else 9)])
            yield scheme
        table = self._file.table(FileSection.LIST_USES)
        heads = [table.take(16) for _ in range(table.number(4) if table else 0)]
        for at, head in enumerate(heads, 1):
            put(use := Element("num", numId=str(at)), "abstractNumId", head[:4].hex())
            table.at += 4
            for _ in range(head[12]):
                start, flags = table.number(4), table.number(4)
                change = SubElement(use, "lvlOverride", ilvl=str(flags & 15))
                if flags & 0x20:
                    start = number(table.data, table.at, 4)
                    change.append(self._level(table, flags & 15))
                if flags & 0x10:
                    put(change, "startOverride", start)
            yield use

    def _level(self, table: Cursor, depth: int) -> Element:
        head, level = table.take(28), Element("lvl", ilvl=str(depth))
        table.take(head[25])
        level.append(self.element("rPr", properties(table.take(head[24]))))
        put(level, "lvlText", re.sub("[\0-\x08]", lambda c: f"%{ord(c[0]) + 1}", table.text()))
        put(level, "start", number(head, 0, 4))
        put(level, "numFmt", _NUMBER_FORMATS.get(head[4], "decimal"))
        put(level, "isLgl", "1" if head[5] & 4 else "")
        return level


def put(element: Element, path: str, setting: object) -> None:
    for tag in path.split("/"):
        element = SubElement(element, tag)
    element.set("val", str(setting))
