"""The WordArt of a .doc, whose text is a property of its shape."""

from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from knowledge.readers.office97.binary import Cursor, number
from knowledge.readers.office97.records import Kind, Record


def floating_word_art(drawings: bytes) -> Iterator[tuple[bytes, Element]]:
    """Each with the id of its outermost shape. Watermarks are in the headers' drawing."""
    cursor = Cursor(drawings)
    with suppress(EOFError):
        Record.at(cursor)  # what the drawings share
        while cursor:
            is_in_header, drawing = cursor.number(1), Record.at(cursor)
            groups = () if is_in_header else drawing.find_all(Kind.GROUP)
            for outer in (shape for group in groups for shape in group.children()):
                shapes = [*outer.find_all(Kind.SHAPE)] or [outer]
                text = " ".join(filter(None, (shape.word_art for shape in shapes)))
                if text and not shapes[0].is_hidden:
                    yield outer.find(Kind.SHAPE_FACTS)[:4], Element("textpath", string=text)


def inline_word_art(data: bytes, at: int) -> Iterator[Element]:
    """It is kept as a picture is, with its shape after the header."""
    with suppress(EOFError):
        if text := Record.at(Cursor(data, at + number(data, at + 4))).word_art:
            yield Element("textpath", string=text)
