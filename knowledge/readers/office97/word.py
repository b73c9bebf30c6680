"""A .doc, as the elements of a .docx, so that both are read alike."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from knowledge.document import Document
from knowledge.readers.cells import places_of
from knowledge.readers.office97.binary import Cursor, Streams, number
from knowledge.readers.office97.word_art import floating_word_art, inline_word_art
from knowledge.readers.office97.word_file import ROW_LAYOUT, FileSection, Properties, WordFile
from knowledge.readers.office97.word_styles import Formatting, put
from knowledge.readers.word import Notes, Reader
from knowledge.readers.word.styles import TWIPS_APART

_DELETED, _SYMBOL, _DATA_PLACE, _IS_FORM = 0x0800, 0x6A09, 0x6A03, 0x0806
_IN_TABLE, _TABLE_DEPTH = 0x2416, 0x6649
_ENDS_ROW, _ENDS_INNER_ROW, _ENDS_INNER_CELL = 0x2417, 0x244C, 0x244B
_CELL_END = "\x07"
_FIELD_MARKS = {"\x13": "begin", "\x14": "separate", "\x15": "end"}
_CHARACTERS = {"\t": "tab", "\x0b": "br", "\x0e": "br", "\x1e": "noBreakHyphen"}
_TOKEN = re.compile("[\0-\x1f]|[^\0-\x1f]+")


class _Paragraph(NamedTuple):
    element: Element
    mark: str
    """The character that ends it."""
    properties: Properties

    def has(self, *codes: int) -> int:
        return max(number(self.properties.get(code, b"")) for code in codes)


def read_word(streams: Streams) -> Document:
    file = WordFile(streams)
    formatting = Formatting(file)
    text = _Text(file, formatting)
    notes = text.notes()
    body = text.body()
    return Reader(formatting.styles(), formatting.lists(), notes).document(body)


class _Text:
    def __init__(self, file: WordFile, formatting: Formatting) -> None:
        self._file, self._formatting = file, formatting
        self._anchored: dict[int, Element] = {}
        """Text boxes, WordArt and the marks of notes, by their position."""
        self._fields: list[Element | None] = []
        """The start of each open field, until its instruction ends."""

    def notes(self) -> Notes:
        file, notes = self._file, Notes()
        for marks, texts, offset in (
            (FileSection.FOOTNOTE_MARKS, FileSection.FOOTNOTES, file.footnotes),
            (FileSection.ENDNOTE_MARKS, FileSection.ENDNOTES, file.endnotes),
        ):
            pairs = zip(file.entries(marks, 2), file.entries(texts, 0), strict=False)
            for (at, _, _), (start, end, _) in pairs:
                self._anchored[at] = Element("footnoteReference", id=str(at))
                notes["footnoteReference", str(at)] = self._story(offset + start, offset + end), {}
        return notes

    def body(self) -> Element:
        file, grouped = self._file, []
        anchors = {shape[:4]: at for at, _, shape in file.entries(FileSection.SHAPES, 26)}
        for shape, art in floating_word_art(file.section(FileSection.DRAWINGS)):
            if shape in anchors:
                self._anchored[anchors[shape]] = art
        for start, end, box in file.entries(FileSection.TEXT_BOXES, 22)[:-1]:
            if not number(box, 8):  # or else it was deleted
                story = self._story(file.text_boxes + start, file.text_boxes + end)
                if (at := anchors.get(box[14:18])) is None:
                    grouped.append(story)
                else:
                    self._anchored[at] = story
        body = self._story(0, file.footnotes)
        body.extend(grouped)
        return body

    def _story(self, start: int, end: int) -> Element:
        story, self._fields = Element("txbxContent"), []
        story.extend(_blocks(list(self._paragraphs(start, end)), 0))
        return story

    def _paragraphs(self, start: int, end: int) -> Iterator[_Paragraph]:
        paragraph = Element("p")
        for position, text, look, found in self._file.stretches(start, end):
            is_deleted = number(look.get(_DELETED, b"")) & 1
            for token in _TOKEN.findall(text):
                if token in {"\r", "\f", _CELL_END}:
                    paragraph.insert(0, self._formatting.element("pPr", found))
                    put(paragraph[0], "rPr/del", "1" if is_deleted else "")
                    yield _Paragraph(paragraph, token, found)
                    paragraph = Element("p")
                elif not is_deleted:
                    run = SubElement(paragraph, "r")
                    run.append(self._formatting.element("rPr", look))
                    run.extend([*self._content(token, position, look)])
                position += len(token.encode("utf-16-le")) // 2
        yield _Paragraph(paragraph, "", {})

    def _content(self, token: str, position: int, look: Properties) -> Iterator[Element]:
        field = self._fields[-1] if self._fields else None
        if (anchored := self._anchored.pop(position, None)) is not None:
            yield anchored
        if kind := _FIELD_MARKS.get(token):
            mark = Element("fldChar", fldCharType=kind)
            if kind == "begin":
                self._fields.append(mark)
            elif self._fields:
                self._fields[-1:] = [None] if kind == "separate" else []
            yield mark
        elif token == "\x01" and field is not None and _IS_FORM in look and _DATA_PLACE in look:
            field.append(_form(Cursor(self._file.data, number(look[_DATA_PLACE], 0, 4))))
        elif token == "\x01" and field is None and _DATA_PLACE in look:
            yield from inline_word_art(self._file.data, number(look[_DATA_PLACE], 0, 4))
        elif token in _CHARACTERS:
            yield Element(_CHARACTERS[token])
        elif (symbol := look.get(_SYMBOL)) and set(token) == {"("}:
            font = self._formatting.fonts.get(number(symbol), "")
            yield from (Element("sym", font=font, char=f"{number(symbol, 2):x}") for _ in token)
        elif token >= " ":
            element = Element("t" if field is None else "instrText")
            element.text = token
            yield element
            if field is not None and token.split()[:1] == ["EMBED"]:
                yield Element("OLEObject")


def _form(data: Cursor) -> Element:
    """The state of a tick box or a drop-down list. Links keep data in the same way."""
    form = Element("ffData")
    data.at += 68
    if data.data[data.at : data.at + 4] != b"\xff" * 4:
        return form
    state, kind = divmod(number(data.take(10), 4) & 0x7F, 4)
    if kind:
        _name, _, default = data.text(), data.take(2), data.number()
        chosen = default if state == 25 else state
        put(form, "checkBox/checked" if kind == 1 else "ddList/result", chosen)
    if kind == 2:
        for _unused_text in range(5):
            data.text(), data.take(2)
        for _entry in range(number(data.take(6), 2)):
            put(form, "ddList/listEntry", data.text())
    return form


def _blocks(paragraphs: list[_Paragraph], depth: int) -> list[Element]:
    """`depth` is how many tables they are in."""
    elements: list[Element] = []
    for in_table, run in groupby(paragraphs, lambda one: one.has(_IN_TABLE, _TABLE_DEPTH) > depth):
        alike = list(run)
        elements += _table(alike, depth + 1) if in_table else (one.element for one in alike)
    return elements


def _table(paragraphs: list[_Paragraph], depth: int) -> list[Element]:
    """With any paragraphs that no row has taken. A row's layout comes after its cells."""
    rows: list[tuple[list[Element], list[int], bytes]] = []
    cells: list[Element] = []
    waiting: list[_Paragraph] = []
    for one in paragraphs:
        is_own = one.has(_IN_TABLE, _TABLE_DEPTH) == depth
        if is_own and one.has(_ENDS_ROW, _ENDS_INNER_ROW):
            layout = one.properties.get(ROW_LAYOUT, b"")
            edges = [number(layout, 1 + 2 * at, signed=True) for at in range(len(cells) + 1)]
            rows.append((cells, edges, layout[3 + 2 * len(cells) :]))
            cells = []
            continue
        waiting.append(one)
        if is_own and (one.mark == _CELL_END or one.has(_ENDS_INNER_CELL)):
            cells.append(Element("tc"))
            cells[-1].extend(_blocks(waiting, depth))
            waiting = []
    places = places_of((edge for _, edges, _ in rows for edge in edges[1:]), TWIPS_APART)
    table = Element("tbl")
    for own, edges, layouts in rows:
        SubElement(table, "tr").extend(own)
        ends = pairwise([-1, *(places[edge] for edge in edges[1:])])
        for at, (cell, (left, right)) in enumerate(zip(own, ends, strict=True)):
            flags = number(layouts, 20 * at)
            put(cell, "tcPr/gridSpan", max(right - left, 1))
            put(cell, "tcPr/vMerge", "continue" if flags & 0x60 == 0x20 else "restart")
            is_covered = (
                at and flags & 3 and number(layouts, 20 * at - 20) & 3 and cell.find(".//t") is None
            )
            put(cell, "tcPr/hMerge", "continue" if is_covered else "restart")
    return [table, *cells, *(one.element for one in waiting)]
