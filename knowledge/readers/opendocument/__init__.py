"""OpenDocument texts and presentations, as they would print: nothing hidden, no comments."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from knowledge.document import Document, Part
from knowledge.readers.markup import blocks, heading, sole_title
from knowledge.readers.opendocument.content import OpenDocumentContent
from knowledge.readers.reading_order import Backdrop, Box, in_reading_order, on_slide

FURNITURE = {"title", "header", "footer", "date-time", "page-number"}
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72, "pt": 1}


def read(content: bytes) -> Document:
    file = OpenDocumentContent(content)
    if file.body.tag == "text":
        texts = [text for text in file.blocks(file.body) if text]
        return Document(sole_title(texts), (Part(blocks(texts)),), tuple(file.warnings))
    title, parts, backdrop = "", [], Backdrop()
    for number, page in enumerate(file.body.iterfind("page"), 1):
        if file.styles.of(page).get("visibility") == "hidden":
            continue
        titles = page.iterfind("*[@class='title']")
        headline = " ".join(text for frame in titles for text in file.blocks(frame))
        title = headline if number == 1 else title
        size = [_points(file.styles.layout(page).get(f"page-{s}", "")) for s in ("width", "height")]
        texts = [heading(1, headline), *in_reading_order(on_slide(_boxes(file, page), *size))]
        if file.styles.of(page).get("background-objects-visible") != "false":
            master = file.styles.master(page)
            own = (shape for shape in master if not shape.get("class"))  # the others are prompts
            texts += backdrop.of(master, _boxes(file, own), *size)
        parts.append(Part(blocks(texts), slide=number))
    return Document(title, tuple(parts), tuple(file.warnings))


def _boxes(file: OpenDocumentContent, parent: Iterable[Element]) -> Iterator[Box]:
    for shape in parent:
        if shape.tag == "g":
            yield from _boxes(file, shape)
        elif shape.get("class") not in FURNITURE and file.is_shown(shape):
            place = (_points(shape.get(name, "")) for name in ("x", "y", "width", "height"))
            yield Box(blocks(file.blocks(shape)), *place)


def _points(length: str) -> float:
    found = re.fullmatch(r"(-?[\d.]+)(cm|mm|in|pt)", length)
    return float(found[1]) * _POINTS[found[2]] if found else 0
