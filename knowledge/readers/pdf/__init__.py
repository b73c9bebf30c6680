"""PDF files. PDFium gives the characters and their order; the structure is inferred here."""

from collections.abc import Sequence
from contextlib import closing

import pypdfium2 as pdfium

from knowledge.document import Document, Unreadable
from knowledge.readers import HAS_OCR
from knowledge.readers.limits import MAX_OCR_PAGES, MAX_PAGES, OUT_OF_TIME, pages_are
from knowledge.readers.pace import Pace
from knowledge.readers.pdf.aligned import with_aligned_tables
from knowledge.readers.pdf.characters import PageText, read_text
from knowledge.readers.pdf.fractions import join_fractions
from knowledge.readers.pdf.layout import Page, compose
from knowledge.readers.pdf.lines import TURNS, Box, Line, Word
from knowledge.readers.pdf.marks import add_marks
from knowledge.readers.pdf.ruled import with_ruled_tables
from knowledge.readers.pdf.scans import is_nonsense, is_scan
from knowledge.readers.pdf.shapes import Shapes, read_shapes
from knowledge.readers.pdf.tables import PageTable


def read(content: bytes, passwords: Sequence[str] = ()) -> Document:
    pages = []
    scans = _Scans()
    with closing(_open(content, passwords)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Unreadable(f"it has more than {MAX_PAGES:,} pages; split it")
        if pdf.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
            raise Unreadable("it is a form that only Adobe Reader shows; print it to a new PDF")
        pdf.init_forms()
        for index in range(len(pdf)):
            with closing(pdf[index]) as page:
                pages.append(_page(page, scans.text_of(page, index + 1)))
    title, parts = compose(pages)
    return Document(title, parts, scans.warnings())


def _page(page: pdfium.PdfPage, text: PageText) -> Page:
    (turn, lines), *others = text.lines.items()
    sideways = []
    for other, theirs in others:
        # They are a table that is printed sideways, or else labels within the upright text.
        items = _with_tables(theirs, read_shapes(page, other)) if len(theirs) > 2 else []
        if any(isinstance(item, PageTable) and len(item.rows) > 2 for item in items):
            sideways.append(items)
        else:
            lines += text.across[other]
    shapes = read_shapes(page, turn)
    join_fractions(lines, shapes)
    add_marks(page, turn, lines, shapes)
    _, top, _, bottom = _bounds(page, turn)
    return Page([_with_tables(lines, shapes), *sideways], text.stamps, bottom - (bottom - top) / 4)


def _with_tables(lines: list[Line], shapes: Shapes) -> list[Line | PageTable]:
    return with_aligned_tables(with_ruled_tables(lines, shapes), shapes)


def _bounds(page: pdfium.PdfPage, turn: int) -> Box:
    left, bottom, right, top = page.get_bbox()
    return TURNS[turn](left, top, right, bottom)


class _Scans:
    """Recognises the pages that need it, and remembers those that stay unread."""

    def __init__(self) -> None:
        self._unread: dict[tuple[str, str], list[int]] = {}
        self._count = 0
        self._turn = 0
        self._pace = Pace()

    def text_of(self, page: pdfium.PdfPage, number: int) -> PageText:
        text = read_text(page)
        turn, lines = next(iter(text.lines.items()))
        if is_nonsense(lines):
            fault, text = "set in fonts whose text is broken", PageText({turn: []}, {}, [], False)
        elif not text.is_invisible and is_scan(page, lines):
            fault = "scanned"
        else:
            return text
        self._count += 1
        if not HAS_OCR:
            cause = "; install Askdesk's ocr extra to read scans"
        elif self._count > MAX_OCR_PAGES:
            cause = f", and OCR stops after {MAX_OCR_PAGES} pages; split the file"
        elif not self._pace.allows_another():
            cause = f", and {OUT_OF_TIME}"
        elif recognised := self._recognised(page, text):
            return recognised
        else:
            cause = ", and OCR finds nothing legible there"
        self._unread.setdefault((fault, cause), []).append(number)
        return text

    def warnings(self) -> tuple[str, ...]:
        return tuple(
            f"{pages_are(numbers)} {fault}{cause}"
            for (fault, cause), numbers in self._unread.items()
        )

    def _recognised(self, page: pdfium.PdfPage, text: PageText) -> PageText | None:
        from knowledge.readers.pdf import ocr

        # What the file has as text is exact, and a stamp may lie another way up than its scan.
        for one in (
            page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]) if any(text.lines.values()) else ()
        ):
            pdfium.raw.FPDFPageObj_SetIsActive(one, False)
        scale = ocr.LONGER_SIDE / max(page.get_size())
        found = ocr.recognise(page.render(scale=scale).to_numpy(), self._turn)
        if found.confidence < ocr.LEGIBLE:
            return None
        self._turn, turn = found.turn, (page.get_rotation() + found.turn) % 360
        x, y, _, _ = _bounds(page, turn)
        words = [
            Word(
                w.text,
                x + w.left / scale,
                x + w.right / scale,
                y + w.middle / scale,
                w.height / scale,
            )
            for w in found.words
        ]
        typed = [line.text for lines in text.lines.values() for line in lines]
        return PageText({turn: ocr.as_lines(words)}, {}, [*typed, *text.stamps], False)


def _open(content: bytes, passwords: Sequence[str]) -> pdfium.PdfDocument:
    for password in (None, *passwords):
        try:
            return pdfium.PdfDocument(content, password=password)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
                raise Unreadable("it is encrypted by a rights management system") from None
            if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
                raise
    fix = "no PDF_PASSWORD opens it" if passwords else "set PDF_PASSWORD to open it"
    raise Unreadable(f"it is protected by a password; {fix}")
