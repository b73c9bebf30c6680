"""Word files, as they would print with all changes accepted: no comments, no hidden text."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from knowledge.document import Document, Part, Unreadable
from knowledge.readers import read_within
from knowledge.readers.cells import WIDEST_CELL, Cell, table, texts_of
from knowledge.readers.drawings import Relations, graphic
from knowledge.readers.inline import joined
from knowledge.readers.limits import UNREAD_OBJECTS
from knowledge.readers.markup import blocks, heading, paragraph, sole_title
from knowledge.readers.package import Package, value
from knowledge.readers.word.numbering import Numbering
from knowledge.readers.word.runs import SKIPPED, Runs
from knowledge.readers.word.styles import WordStyles, is_on

LONGEST_HEADING = 120

Notes = dict[tuple[str, str | None], tuple[Element, Relations]]
"""Each with its links, by the tag and id of what refers to it."""


def read(content: bytes) -> Document:
    package = Package(content)
    main = package.main
    notes: Notes = {
        (f"{kind}Reference", note.get("id")): (note, links)
        for kind in ("footnote", "endnote")
        for part in package.related(main, f"{kind}s")
        for links in [package.relations(part)]
        for note in package.xml(part)
    }
    styles = package.find_all(main, "styles", "style")
    reader = Reader(styles, package.find_all(main, "numbering", "*"), notes, package)
    return reader.document(package.xml(main))


class Reader:
    def __init__(
        self,
        styles: Iterable[Element],
        lists: Iterable[Element],
        notes: Notes,
        package: Package | None = None,
    ) -> None:
        self._title = ""
        self._warnings: set[str] = set()
        self._package = package
        self._relations = package.relations(package.main) if package else {}
        self._styles = WordStyles(styles)
        self._runs = Runs(self._styles, self._relations, self._note)
        self._numbering = Numbering(lists)
        self._notes = notes

    def document(self, body: Element) -> Document:
        texts = [text for text in self.blocks(body) if text]
        title = self._title or sole_title(texts)
        return Document(title, (Part(blocks(texts)),), tuple(sorted(self._warnings)))

    def blocks(self, parent: Element, in_cell: bool = False) -> Iterator[str]:
        for element in _descendants(parent, "p", "tbl", "altChunk"):
            if element.tag == "p":
                floating: list[Element] = []
                text = joined(self._runs.of(element, floating))
                yield self._paragraph(element, text.strip(), in_cell)
                for other in floating:
                    yield from self._floating(other, in_cell)
            elif element.tag == "altChunk":
                yield from self._inserted(self._relations[element.attrib["r:id"]].target)
            elif in_cell:
                yield "; ".join(" ".join(texts_of(row)) for row in self._rows(element))
            else:
                yield table(self._rows(element))

    def _floating(self, element: Element, in_cell: bool) -> Iterator[str]:
        if element.tag == "txbxContent":
            yield from self.blocks(element, in_cell)
        elif element.tag == "OLEObject":
            self._warnings.add(UNREAD_OBJECTS)
        elif self._package:
            yield from graphic(element, self._package, self._relations)

    def _inserted(self, name: str) -> Iterator[str]:
        """A web page or another document, which Word would convert on opening the file."""
        assert self._package
        try:
            document = read_within(name, self._package.read(name))
        except Unreadable as error:
            self._warnings.add(f"a document within it is not read: {error}")
        else:
            self._warnings.update(document.warnings)
            yield from (part.text for part in document.parts)

    def _note(self, reference: Element) -> str:
        if not (found := self._notes.get((reference.tag, reference.get("id")))):
            return ""
        outer, self._runs = self._runs, Runs(self._styles, found[1], lambda _: "")
        text = " ".join(self.blocks(found[0], in_cell=True)).strip()
        self._runs = outer
        return f" ({text})"

    def _paragraph(self, element: Element, text: str, in_cell: bool) -> str:
        layers = [element, *self._styles.layers(value(element, "pPr/pStyle"))]

        def inherited(path: str) -> str:
            return next(filter(None, (value(layer, path) for layer in layers)), "")

        style = inherited("name").lower()
        if re.fullmatch(r"toc \d", style) or (not text and value(element, "pPr/rPr/del")):
            return ""
        depth = int(inherited("pPr/numPr/ilvl") or 0)
        label = self._numbering.next(inherited("pPr/numPr/numId"), depth)
        if not text:
            return ""
        labelled = f"{label} {text}".strip()
        if in_cell:
            return labelled
        if style == "title":
            self._title = self._title or text
            return heading(1, text)
        named = re.fullmatch(r"heading (\d)", style)
        level = int(named[1]) if named else int(inherited("pPr/outlineLvl") or 9) + 1
        if len(text) <= LONGEST_HEADING:
            if level <= 9:
                return heading(level + bool(self._title), labelled.removeprefix("- "))
            if not label.startswith("-") and _looks_like_heading(element, text):
                return heading(6, labelled)
        return "  " * min(depth, 1) * label.startswith("-") + paragraph(labelled)

    def _rows(self, element: Element) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        for row in _descendants(element, "tr"):
            if value(row, "trPr/del"):
                continue
            cells = [Cell()] * min(int(value(row, "trPr/gridBefore", "0")), WIDEST_CELL)
            for cell in _descendants(row, "tc"):
                if _continues(cell, "vMerge") and rows and len(cells) < len(rows[-1]):
                    found = rows[-1][len(cells)]
                elif _continues(cell, "hMerge") and cells:
                    found = cells[-1]
                else:
                    found = Cell("\n".join(filter(None, self.blocks(cell, in_cell=True))))
                cells += [found] * min(int(value(cell, "tcPr/gridSpan", "1")), WIDEST_CELL)
            rows.append(cells)
        return rows


def _continues(cell: Element, merge: str) -> bool:
    return value(cell, f"tcPr/{merge}", "restart") != "restart"


def _descendants(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost of these elements, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in SKIPPED:
            yield from _descendants(child, *tags)


def _looks_like_heading(element: Element, text: str) -> bool:
    """Many authors make a heading by putting a short line in bold."""
    runs = [run for run in element.iter("r") if run.findtext("t", "").strip()]
    short = len(text) <= 60 and text[-1] not in ".!,;。！，；"
    return short and bool(runs) and all(is_on(value(run, "rPr/b")) for run in runs)
