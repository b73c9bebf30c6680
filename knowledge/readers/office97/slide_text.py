"""The text of a shape in a .ppt, as the elements that a .pptx has for it."""

from bisect import bisect
from collections.abc import Iterator, Mapping
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement

from knowledge.readers.office97.binary import Cursor, number, utf16
from knowledge.readers.office97.records import Kind, Record

Fields = dict[int, int]
"""Settings, by the bits that say that they are there."""

_BULLET_FLAGS, _BULLET, _BULLET_FONT, _TABS = 0xF, 0x80, 0x10, 0x100000
_STYLE, _FONT, _SYMBOL_FONT, _HEIGHT = 0xFFFF, 0x10000, 0x800000, 0x80000
_IS_NUMBERED, _SCHEME = 0x2000000, 0x1000000
_STRUCK = 0x100
"""A style that PowerPoint leaves unused, and that LibreOffice draws."""
# The size of each setting, in the order of the file.
_PARAGRAPH = {
    **{_BULLET_FLAGS: 2, _BULLET: 2, _BULLET_FONT: 2, 0x40: 2, 0x20: 4},
    **dict.fromkeys((0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000), 2),
    **dict.fromkeys((_TABS, 0x10000, 0xE0000, 0x200000), 2),
}
_LOOK = {
    **dict.fromkeys((_STYLE, _FONT, 0x200000, 0x400000, _SYMBOL_FONT, 0x20000), 2),
    **{0x40000: 4, _HEIGHT: 2},
}
_NUMBERING = ({0x800000: 2, _IS_NUMBERED: 2, _SCHEME: 4}, {0x100000: 4}, {1: 2, 2: 2, 4: 2, 64: 2})
_SCHEMES = dict(
    enumerate(
        """alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR
        romanLcPeriod romanUcPeriod alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR
        arabicParenBoth arabicPlain romanUcParenBoth romanUcParenR""".split()  # noqa: SIM905
    )
)


def units_of(records: list[Record]) -> bytes:
    """The text in UTF-16, which positions count in."""
    found = {record.kind: record.body for record in records}
    narrow = found.get(Kind.NARROW_TEXT, b"")
    return found.get(Kind.WIDE_TEXT) or narrow.decode("latin-1").encode("utf-16-le")


def text_body(records: list[Record], fonts: Mapping[int, str], struck: list[range]) -> Element:
    found, units = {record.kind: record.body for record in records}, units_of(records)
    length, styles = len(units) // 2, Cursor(found.get(Kind.TEXT_STYLES, b""))
    paragraphs, looks = _spans(styles, length, _PARAGRAPH), _spans(styles, length, _LOOK)
    numberings = dict(enumerate(_numberings(Cursor(found.get(Kind.NUMBERING, b"")))))
    links = [
        (range(number(span.body, 0, 4), number(span.body, 4, 4)), number(action.body, 12, 4))
        for action, span in pairwise(records)
        if action.kind == Kind.ACTION and span.kind == Kind.LINK_RANGE
    ]
    ends = {at + 1 for at in range(length) if units[2 * at : 2 * at + 2] == b"\r\0"}
    cuts = {0, length, *ends, *(end for end, _, _ in looks)}
    cuts.update(edge for span in (*dict(links), *struck) for edge in (span.start, span.stop))
    body = Element("txBody")
    for start, end in pairwise(sorted(cut for cut in cuts if cut <= length)):
        _, look = _span_at(looks, start)
        if not start or start in ends:
            numbering = numberings.get(look.get(_STYLE, 0) >> 10 & 15, {})
            SubElement(body, "p").append(_label(*_span_at(paragraphs, start), numbering, fonts))
        run = SubElement(body[-1], "r")
        SubElement(run, "t").text = utf16(units[2 * start : 2 * end]).replace("\v", "\n")
        marks = SubElement(run, "rPr", baseline=str(look.get(_HEIGHT, 0)))
        if look.get(_STYLE, 0) & _STRUCK or any(start in span for span in struck):
            marks.set("strike", "sngStrike")
        for tag, field in (("latin", _FONT), ("sym", _SYMBOL_FONT)):
            SubElement(marks, tag, typeface=fonts.get(look.get(field, -1), ""))
        for link in (link for span, link in links if start in span):
            SubElement(marks, "hlinkClick", {"r:id": str(link)})
    return body


def _label(depth: int, paragraph: Fields, numbering: Fields, fonts: Mapping[int, str]) -> Element:
    element = Element("pPr", lvl=str(depth))
    if not paragraph.get(_BULLET_FLAGS, 1) & 1:
        return element
    if numbering.get(_IS_NUMBERED):
        start, scheme = divmod(numbering.get(_SCHEME, 0x10003), 0x10000)
        SubElement(element, "buAutoNum", type=_SCHEMES.get(scheme, "Period"), startAt=str(start))
    elif _BULLET in paragraph:
        SubElement(element, "buChar", char=chr(paragraph[_BULLET] & 0xFFFF))
        SubElement(element, "buFont", typeface=fonts.get(paragraph.get(_BULLET_FONT, -1), ""))
    return element


def _spans(styles: Cursor, length: int, sizes: Fields) -> list[tuple[int, int, Fields]]:
    """The end, depth and settings of each. They cover one more character than the text has."""
    spans, end = [], 0
    while styles and end <= length:
        end += styles.number(4)
        spans.append((end, styles.number() if sizes is _PARAGRAPH else 0, _fields(styles, sizes)))
    return spans


def _span_at(spans: list[tuple[int, int, Fields]], position: int) -> tuple[int, Fields]:
    at = bisect(spans, position, key=lambda span: span[0])
    return spans[at][1:] if at < len(spans) else (0, {})


def _numberings(cursor: Cursor) -> Iterator[Fields]:
    while cursor:
        yield [_fields(cursor, sizes) for sizes in _NUMBERING][0]  # noqa: RUF015


def _fields(cursor: Cursor, sizes: Fields) -> Fields:
    present, fields = number(cursor.data, cursor.at, 4), {}
    cursor.at += 4
    for bits, size in sizes.items():
        if present & bits:
            fields[bits] = number(cursor.data, cursor.at, size, signed=True)
            cursor.at += size + (
                4 * abs(fields[bits]) if sizes is _PARAGRAPH and bits == _TABS else 0
            )
    return fields
