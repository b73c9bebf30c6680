"""PowerPoint files, as the audience sees them: no hidden slides, no speaker notes."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from itertools import chain
from xml.etree.ElementTree import Element

from knowledge.document import Document, Part
from knowledge.readers.cells import Cell, table
from knowledge.readers.drawings import graphic, icon, is_hidden, shape_text
from knowledge.readers.limits import listed
from knowledge.readers.markup import blocks, heading, paragraph
from knowledge.readers.package import TRUE, Package
from knowledge.readers.reading_order import Backdrop, Box, in_reading_order, on_slide

TITLES = {"title", "ctrTitle"}
FURNITURE = {"sldNum", "dt", "ftr", "hdr"}
_HOLDERS = {"cSld", "spTree", "AlternateContent", "Choice"}


def read(content: bytes) -> Document:
    package = Package(content)
    deck, relations = package.xml(package.main), package.relations(package.main)
    width, height = _pair(deck.find("sldSz"), "cx", "cy")
    template = cache(package.xml)
    title = ""
    parts, with_objects, backdrop = [], [], Backdrop()
    for number, entry in enumerate(deck.iterfind("sldIdLst/sldId"), 1):
        name = relations[entry.attrib["r:id"]].target
        xml = package.xml(name)
        if xml.get("show", "1") not in TRUE:
            continue
        headline = " ".join(shape_text(s, {}) for s in xml.iter("sp") if _kind(s) in TITLES)
        if number == 1:
            title = headline
        if xml.find(".//oleObj") is not None:
            with_objects.append(number)
        slide = _Slide(package, name, xml, template)
        texts = [*in_reading_order(on_slide(slide.boxes(xml), width, height))]
        for behind in slide.templates_shown():
            texts += backdrop.of(behind, _own_boxes(package, behind, template), width, height)
        parts.append(Part(blocks([heading(1, headline), *texts]), slide=number))
    return Document(title, tuple(parts), unread_objects(with_objects))


def unread_objects(slides: list[int]) -> tuple[str, ...]:
    warning = f"embedded objects are not read (slide {listed(slides)}); save it as .pdf"
    return (warning,) if slides else ()


def _own_boxes(package: Package, name: str, template: Callable[[str], Element]) -> Iterator[Box]:
    """Of a layout or a master, whose placeholders only hold prompts."""
    xml = deepcopy(template(name))
    for parent in [*xml.iter("spTree"), *xml.iter("grpSp")]:
        parent[:] = [s for s in parent if s.tag != "pic" and s.find("*/nvPr/ph") is None]
    yield from _Slide(package, name, xml, template).boxes(xml)


class _Slide:
    def __init__(
        self, package: Package, name: str, xml: Element, template: Callable[[str], Element]
    ) -> None:
        self._package, self._name, self._template = package, name, template
        self._xml = xml
        self._links = package.relations(name) if xml.find(".//hlinkClick") is not None else {}
        texts = (s for s in xml.iter("sp") if _kind(s) not in TITLES | FURNITURE)
        shapes = chain(texts, xml.iter("graphicFrame"), xml.iter("pic"))
        self._has_order = len(list(shapes)) > 1
        """Layouts cost more to read than slides, and a lone box needs no place."""

    def templates_shown(self) -> Iterator[str]:
        """A slide may hide what its layout draws, and a layout what its master does."""
        above = self._xml
        for name in self._templates():
            if above.get("showMasterSp", "1") not in TRUE:
                return
            yield name
            above = self._template(name)

    def _templates(self) -> Iterator[str]:
        for layout in self._package.related(self._name, "slideLayout"):
            yield layout
            yield from self._package.related(layout, "slideMaster")

    def _placeholders(self) -> Iterator[Element]:
        return (shape for name in self._templates() for shape in self._template(name).iter("sp"))

    def boxes(self, parent: Element) -> Iterator[Box]:
        for element in parent:
            if is_hidden(element):
                continue
            if element.tag == "grpSp":
                yield self._box(element, blocks(in_reading_order(list(self.boxes(element)))))
            elif element.tag == "graphicFrame":
                yield self._box(element, blocks(self._framed(element)))
            elif element.tag == "pic":
                name = icon(element.find("*/cNvPr"), element.find("spPr/xfrm/ext"))
                yield self._box(element, paragraph(name))
            elif element.tag in _HOLDERS:
                yield from self.boxes(element)
            elif element.tag == "sp" and _kind(element) not in TITLES | FURNITURE:
                yield self._box(element, paragraph(shape_text(element, self._links)))

    def _box(self, shape: Element, text: str) -> Box:
        """A placeholder that has not been moved stands where its layout has it."""
        own = shape.find("*/nvPr/ph")
        same = [] if own is None else [f"*/nvPr/ph[@idx='{int(own.get('idx', 0))}']"]
        same += [] if own is None else ["*/nvPr/ph[@type='body']"]
        models = (s for path in same for s in self._placeholders() if s.find(path) is not None)
        for candidate in chain([shape], models if text and self._has_order else ()):
            for frame in (*candidate.iterfind("xfrm"), *candidate.iterfind("*/xfrm")):
                return Box(
                    text, *_pair(frame.find("off"), "x", "y"), *_pair(frame.find("ext"), "cx", "cy")
                )
        return Box(text, 0, 0, 0, 0)

    def _framed(self, frame: Element) -> Iterator[str]:
        for element in frame.iterfind("graphic/graphicData/*"):
            if element.tag == "tbl":
                yield table(self._rows(element))
            elif element.tag in {"chart", "relIds"}:
                yield from graphic(element, self._package, self._package.relations(self._name))

    def _rows(self, element: Element) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        for row in element.iterfind("tr"):
            cells: list[Cell] = []
            for cell in row.iterfind("tc"):
                if cells and cell.get("hMerge") in TRUE:
                    cells.append(cells[-1])
                elif rows and cell.get("vMerge") in TRUE:
                    cells.append(rows[-1][len(cells)])
                else:
                    cells.append(Cell(shape_text(cell, self._links)))
            rows.append(cells)
        return rows


def _kind(shape: Element) -> str | None:
    found = shape.find("nvSpPr/nvPr/ph")
    return None if found is None else found.get("type")


def _pair(element: Element | None, first: str, second: str) -> tuple[float, float]:
    attributes = {} if element is None else element.attrib
    return float(attributes.get(first, 0)), float(attributes.get(second, 0))
