"""A .ppt, as the audience sees it: no hidden slides, no speaker notes."""

import struct
from collections.abc import Iterator

from knowledge.document import Document, Part, Unreadable
from knowledge.readers.cells import Cell, places_of, table
from knowledge.readers.drawings import shape_text
from knowledge.readers.limits import check_cells, listed
from knowledge.readers.markup import blocks, heading, paragraph
from knowledge.readers.office97.binary import Cursor, Streams, number, utf16
from knowledge.readers.office97.newer_shapes import NewerShape
from knowledge.readers.office97.records import Kind, Record
from knowledge.readers.office97.slide_text import text_body, units_of
from knowledge.readers.package import PROTECTED, Relation
from knowledge.readers.reading_order import Backdrop, Box, in_reading_order, on_slide
from knowledge.readers.slides import unread_objects

_ENCRYPTED = 0xF3D1C4DF
_TITLES = {0, 6}
_FURNITURE = range(7, 11)
_TABLE_FLAGS, _NEWER_SHAPE = 0x39F, 0x3A9
_FREE_TEXT = 4
_UNITS_APART = 8

Outline = list[list[Record]]
"""The texts of a slide's placeholders, which the deck keeps apart from their shapes."""


def read_slides(streams: Streams) -> Document:
    # A file for both PowerPoint 95 and 97 has the newer one in a folder.
    folder = "PP97_DUALSTORAGE/" * ("PP97_DUALSTORAGE" in streams)
    if not folder and ("Header" in streams or "PP40" in streams):
        raise Unreadable("it is in the format of PowerPoint 95 or older; save it as .pptx")
    content = streams.read(f"{folder}PowerPoint Document")
    places, deck = _latest(content, streams.read(f"{folder}Current User"))
    size = struct.unpack_from("<ii", deck.find(Kind.DECK_FACTS))
    shapes, masters, backdrop = _Shapes(deck), _masters(deck), Backdrop()
    title, parts, with_objects, with_strokes = "", [], [], []
    for count, (key, outline) in enumerate(_outlines(deck), 1):
        slide = Record.at(Cursor(content, places[key]))
        if number(slide.find(Kind.SHOW_FACTS), 10) & 4:
            continue
        titles: list[str] = []
        boxes = on_slide(shapes.boxes(slide, outline, titles), *size)
        facts, behind = slide.find(Kind.SLIDE_FACTS), []
        if number(facts, 20) & 1 and (master := masters.get(number(facts, 12, 4), -1)) in places:
            drawn = Record.at(Cursor(content, places[master]))
            behind = backdrop.of(master, shapes.boxes(drawn, None, []), *size)
        title = " ".join(titles) if count == 1 else title
        with_objects += [count] * bool(slide.find(Kind.EMBEDDED_OBJECT))
        with_strokes += [count] * shapes.lost_strokes
        shapes.lost_strokes = False
        texts = [heading(1, " ".join(titles)), *in_reading_order(boxes), *behind]
        parts.append(Part(blocks(texts), slide=count))
    lost = f"struck-out text reads as current (slide {listed(with_strokes)}); save it as .pptx"
    return Document(
        title, tuple(parts), unread_objects(with_objects) + (lost,) * bool(with_strokes)
    )


def _latest(content: bytes, user: bytes) -> tuple[dict[int, int], Record]:
    """Where each slide is, and the deck. Saving may only append, and leave old versions behind."""
    if number(user, 12, 4) == _ENCRYPTED:
        raise Unreadable(PROTECTED)
    places: dict[int, int] = {}
    edits: dict[int, bytes] = {}
    at = number(user, 16, 4)
    while at and at not in edits:
        edits[at] = edit = Record.at(Cursor(content, at)).body
        listing = Cursor(Record.at(Cursor(content, number(edit, 12, 4))).body)
        while listing:
            count, first = divmod(listing.number(4), 2**20)
            for key in range(first, first + count):
                places.setdefault(key, listing.number(4))
        at = number(edit, 8, 4)
    return places, Record.at(Cursor(content, places[number(edits[number(user, 16, 4)], 16, 4)]))


def _masters(deck: Record) -> dict[int, int]:
    """The key to the place of each, by its id."""
    listings = (one for one in deck.find_all(Kind.OUTLINE) if one.instance == 1)
    entries = (entry.body for one in listings for entry in one.find_all(Kind.SLIDE_ENTRY))
    return {number(entry, 12, 4): number(entry, 0, 4) for entry in entries}


def _is_prompt(shape: Record) -> bool:
    """On a master, where it stands for what each slide fills in."""
    header = shape.find(Kind.TEXT_HEADER)
    is_placeholder = shape.find(Kind.PLACEHOLDER) or shape.find(Kind.FOOTER_PLACEHOLDER)
    return bool(is_placeholder or (header and number(header) != _FREE_TEXT))


def _outlines(deck: Record) -> list[tuple[int, Outline]]:
    slides: dict[int, tuple[int, Outline]] = {}
    outline: Outline = []
    for listing in (one for one in deck.find_all(Kind.OUTLINE) if not one.instance):
        for record in listing.children():
            if record.kind == Kind.SLIDE_ENTRY:
                slides[number(record.body, 12, 4)] = number(record.body, 0, 4), (outline := [])
            elif record.kind == Kind.TEXT_HEADER:
                outline.append([record])
            elif outline:
                outline[-1].append(record)
    texts: Outline = []
    for record in deck.find_all(Kind.NUMBERED_OUTLINE, Kind.NUMBERING):
        if record.kind == Kind.NUMBERED_OUTLINE:
            texts = slides.get(number(record.body, 0, 4), (0, []))[1][record.instance :]
        elif texts:
            texts[0].append(record)
    return list(slides.values())


class _Shapes:
    def __init__(self, deck: Record) -> None:
        self.lost_strokes = False
        """Whether text is struck out, and it is not known which."""
        fonts = deck.find_all(Kind.FONT)
        self._fonts = {font.instance: utf16(font.body[:64]).partition("\0")[0] for font in fonts}
        self._links = {
            str(number(link.find(Kind.LINK_ID), 0, 4)): Relation("hyperlink", utf16(text.body))
            for link in deck.find_all(Kind.LINK)
            for text in link.find_all(Kind.STRING)
            if text.instance == 1
        }

    def boxes(self, parent: Record, outline: Outline | None, titles: list[str]) -> Iterator[Box]:
        """A master has no outline."""
        for shape in parent.find_all(Kind.GROUP, Kind.SHAPE):
            own = next(shape.children()) if shape.kind == Kind.GROUP else shape
            kind = number(own.find(Kind.PLACEHOLDER), 4, 1)
            if own.is_hidden or kind in _FURNITURE or (outline is None and _is_prompt(own)):
                continue
            newer = NewerShape(own.long_option(_NEWER_SHAPE))
            if shape is own:
                yield _box(shape, self._text(shape, newer, outline or [], titles))
            elif parent.kind != Kind.GROUP:  # the slide's own
                yield from self.boxes(shape, outline, titles)
            else:
                self.lost_strokes |= bool(newer.struck)
                inner = list(self.boxes(shape, outline, titles))[1:]
                is_table = own.option(_TABLE_FLAGS) & 1
                text = _table(inner) if is_table else blocks(in_reading_order(inner))
                yield _box(own, text or paragraph(newer.text))

    def _text(self, shape: Record, newer: NewerShape, outline: Outline, titles: list[str]) -> str:
        records = [record for box in shape.find_all(Kind.TEXT_BOX) for record in box.children()]
        if reference := shape.find(Kind.OUTLINE_REFERENCE):
            records = [r for text in outline[number(reference, 0, 4) :][:1] for r in text]
        fits = 2 * newer.length == len(units_of(records))
        records += shape.find_all(Kind.NUMBERING)
        text = shape_text(text_body(records, self._fonts, newer.struck * fits), self._links)
        self.lost_strokes |= bool(text and newer.struck) and not fits
        text = text or newer.text or shape.word_art
        if any(r.kind == Kind.TEXT_HEADER and number(r.body) in _TITLES for r in records):
            titles.append(text)
            return ""
        return paragraph(text)


def _box(shape: Record, text: str) -> Box:
    if place := shape.find(Kind.PLACE_IN_GROUP):
        left, top, right, bottom = struct.unpack("<4i", place)
    else:
        place = shape.find(Kind.PLACE) or bytes(8)
        top, left, right, bottom = struct.unpack("<4h" if len(place) == 8 else "<4i", place)
    return Box(text, left, top, right - left, bottom - top)


def _table(boxes: list[Box]) -> str:
    """It is a group of boxes, and of lines between them."""
    boxes = [box for box in boxes if min(box.width, box.height) > _UNITS_APART]
    xs = places_of((x for b in boxes for x in (b.left, b.left + b.width)), _UNITS_APART)
    ys = places_of((y for b in boxes for y in (b.top, b.top + b.height)), _UNITS_APART)
    width, height = max(xs.values(), default=0), max(ys.values(), default=0)
    check_cells(width * height)
    rows = [[Cell() for _ in range(width)] for _ in range(height)]
    for box in sorted(boxes, key=lambda box: bool(box.text)):
        left, right, cell = xs[box.left], xs[box.left + box.width], Cell(box.text)
        for row in rows[ys[box.top] : ys[box.top + box.height]]:
            row[left:right] = [cell] * (right - left)
    return table(rows)
