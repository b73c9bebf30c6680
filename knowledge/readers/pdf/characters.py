"""Makes words and lines of PDFium's characters."""

import ctypes
import math
import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from knowledge.readers.pdf.line_building import mended
from knowledge.readers.pdf.lines import TURNS, Line, Word
from knowledge.readers.symbols import PRIVATE, in_font, symbol_font

SLANT = 5
"""Degrees by which text may miss the page's edges and still count as straight."""
WIDEST_DIGIT = 0.8
"""In heights of its type. Real ones take about half."""

_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
# Chinese has no spaces, so a row of cells could pass for one word if these ran on.
_WORD = re.compile(r"([^\s\u2e80-\u9fff\uff00-\uffef]+|\S) *")
_SPACE = re.compile("[\t\xa0\u2000-\u200a\u202f\u3000]")
_LETTERS = re.compile(r"\w(.*\w)?")
_DIGIT = re.compile(r"\d")
_MAY_BE_SYMBOL = re.compile("[A-Za-z!-#\xa1-\xff\uf020-\uf0ff]")
_HALVES = re.compile("[\ud800-\udfff]")
_BOLD = re.compile("bold|-medi\\b|cmbx", re.IGNORECASE)
_four_floats = struct.Struct("4f").unpack


class _Span(NamedTuple):
    start: int
    end: int
    angle: int
    size: float


class PageText(NamedTuple):
    lines: dict[int, list[Line]]
    """By the turn of the page that makes them upright, the most used first."""
    across: dict[int, list[Line]]
    """The lines of the lesser turns, as they stand in the first."""
    stamps: list[str]
    """Large slanted words, which belong to no line that they cross."""
    is_invisible: bool
    """As the text is that a scanner has recognised."""


def read_text(page: pdfium.PdfPage) -> PageText:
    with closing(page.get_textpage()) as owner:
        characters = _Characters(owner)
        spans, stamps = characters.without_watermarks(list(characters.spans()))
        amounts: Counter[int] = Counter()
        for span in spans:
            amounts[span.angle if span.angle in TURNS else page.get_rotation()] += (
                span.end - span.start
            )
        main = max(amounts, key=amounts.__getitem__, default=page.get_rotation())
        by_turn: dict[int, list[_Span]] = defaultdict(list, {main: []})
        for span in spans:
            by_turn[span.angle if span.angle in TURNS else main].append(span)
        return PageText(
            {turn: characters.lines(theirs, turn) for turn, theirs in by_turn.items()},
            {turn: characters.lines(by_turn[turn], main) for turn in by_turn.keys() - {main}},
            stamps,
            bool(spans) and characters.is_invisible(spans[len(spans) // 2].start),
        )


class _Characters:
    def __init__(self, owner: pdfium.PdfTextPage) -> None:
        self._raw = owner.raw
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._name = ctypes.create_string_buffer(128)
        self._levels: dict[tuple[float, float], tuple[float, float]] = {}
        count = owner.count_chars()
        buffer = (ctypes.c_ushort * (2 * count + 2))()
        written = raw.FPDFText_GetText(self._raw, 0, count, buffer) - 1
        self._text = bytes(buffer)[: 2 * written].decode("utf-16-le", "replace") if count else ""
        self._text = self._text.replace("\ufffe", "\x02")
        if not len(self._text) == written == count:
            # Positions in the whole text differ from PDFium's indices where a character is odd.
            codes = (raw.FPDFText_GetUnicode(self._raw, at) for at in range(count))
            self._text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        self._text = _SPACE.sub(" ", self._text)

    def spans(self) -> Iterator[_Span]:
        """PDFium's lines, cut where their direction changes."""
        for line in _LINE.finditer(self._text):
            start, end = line.start(), line.start() + len(line[0].rstrip())
            inner = (at for at in range((start + end) // 2, end) if self._text[at].isalnum())
            angle, size = self._direction(next(inner, start))
            if angle == self._direction(start)[0] == self._direction(end - 1)[0]:
                yield _Span(start, line.end(), angle, size)
                continue
            for word in _WORD.finditer(self._text, *line.span()):
                yield _Span(*word.span(), *self._direction(word.start()))

    def without_watermarks(self, spans: list[_Span]) -> tuple[list[_Span], list[str]]:
        """A tiled watermark goes. A single one is set apart."""
        texts = [self._text[span.start : span.end].strip() for span in spans]
        counts = Counter(texts)
        faint = {
            at
            for at, span in enumerate(spans)
            if span.angle not in TURNS or (counts[texts[at]] > 2 and self._is_pale(span.start))
        }
        if not faint:
            return spans, []
        words = Counter(word for at in faint for word in texts[at].split())
        tiles = " ".join(word for word, count in words.items() if count > 2)
        sizes = sorted(span.size for at, span in enumerate(spans) if at not in faint)
        large = 1.5 * sizes[len(sizes) // 2] if sizes else math.inf
        gone = {at for at in faint if all(word in tiles for word in texts[at].split())}
        stamps = {at for at in faint - gone if spans[at].size > large}
        kept = [span for at, span in enumerate(spans) if at not in gone and at not in stamps]
        return kept, list(dict.fromkeys(texts[at] for at in sorted(stamps)))

    def lines(self, spans: list[_Span], turn: int) -> list[Line]:
        return mended(self._line(span, turn) for span in spans)

    def _line(self, span: _Span, turn: int) -> Line:
        start, end, angle, size = span
        if abs((angle - turn + 180) % 360 - 180) > 3 * SLANT:
            return Line([self._as_one_word(start, end, turn)], 0)
        letters = _LETTERS.search(self._text, start, end)
        ends = (letters.start(), letters.end() - 1) if letters else (start,)
        bold = all(_BOLD.search(self._font(at)) for at in ends)
        return Line(self._words(start, end, turn), size, bold)

    def is_invisible(self, at: int) -> bool:
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self._raw, at))
        return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    def _words(self, start: int, end: int, turn: int) -> list[Word]:
        characters, box, turned = self._raw, self._box, TURNS[turn]
        measure, levels = raw.FPDFText_GetLooseCharBox, self._levels
        words = []
        for found in _WORD.finditer(self._text, start, end):
            text, (first, stop) = found[0], found.span(1)
            measure(characters, first, box)
            left, top, right, bottom = turned(*_four_floats(box))
            if stop - first > 1:
                measure(characters, stop - 1, box)
                width = right - left
                _, last_top, right, _ = turned(*_four_floats(box))
                if abs(last_top - top) > 0.5 or (
                    _DIGIT.search(text) and not self._is_one_piece(first, stop, right - left, width)
                ):
                    words += self._pieces(first, stop, found.end(), turn)
                    continue
            if not text.isascii() or stop - first == 1:
                text = self._shown(text, first)
            middle, height = levels.get((top, bottom)) or self._level(first, turn, top, bottom)
            words.append(Word(text, left, right, middle, height))
        return words

    def _is_one_piece(self, first: int, stop: int, width: float, first_width: float) -> bool:
        one, other = (raw.FPDFText_GetTextObject(self._raw, at) for at in (first, stop - 1))
        is_tight = 0 < width < (stop - first) * first_width * 1.3
        return is_tight and bytes(one) == bytes(other)

    def _pieces(self, first: int, stop: int, end: int, turn: int) -> list[Word]:
        """PDFium puts no space before a superscript, nor always between neighbouring cells."""
        pieces: list[Word] = []
        owners = [bytes(raw.FPDFText_GetTextObject(self._raw, at)) for at in range(first, stop)]
        # Some programs draw each letter by itself, and then a new drawing means nothing.
        is_by_letter = len(set(owners)) == len(owners)
        for at, before, owner in zip(range(first, stop), [b"", *owners], owners, strict=False):
            new = self._character(at, turn, self._text[at : end if at == stop - 1 else at + 1])
            last = pieces[-1] if pieces else new
            gap = (new.left - last.right) / (max(last.height, new.height) or 1)
            is_new = before != owner and not is_by_letter
            # Digits never overlap, unless one cell's text runs on under the next.
            are_digits = new.text[0].isdigit() and last.text[-1].isdigit()
            is_apart = gap > 0.3 or (are_digits and gap < (-0.1 if is_new else -0.2))
            if pieces and is_apart:
                pieces[-1] = last.spaced()
            if not pieces or is_apart or is_new or abs(new.middle - last.middle) > 0.5:
                pieces.append(new)
            else:
                pieces[-1] = Word(last.text + new.text, last.left, new.right, *last[3:])
        return pieces

    def _character(self, at: int, turn: int, text: str) -> Word:
        raw.FPDFText_GetLooseCharBox(self._raw, at, self._box)
        shown = text if text[0].isdigit() else self._shown(text, at)
        left, top, right, bottom = TURNS[turn](*_four_floats(self._box))
        level = self._levels.get((top, bottom)) or self._level(at, turn, top, bottom)
        if shown.isascii() and right - left > WIDEST_DIGIT * level[1] and not shown[0].isalpha():
            left, right = self._inked(at, turn, (right - left) / 2)
        return Word(shown, left, right, *level)

    def _inked(self, at: int, turn: int, width: float) -> tuple[float, float]:
        """Chinese typesetters give each digit a whole square, and let the squares overlap."""
        left, right, bottom, top = edges = [ctypes.c_double() for _ in range(4)]
        raw.FPDFText_GetCharBox(self._raw, at, *edges)
        start, _, end, _ = TURNS[turn](left.value, top.value, right.value, bottom.value)
        margin = max(width - (end - start), 0) / 2
        return start - margin, end + margin

    def _level(self, at: int, turn: int, top: float, bottom: float) -> tuple[float, float]:
        """A character's middle and height, by its baseline: fonts differ in their boxes."""
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._raw, at, x, y)
        baseline = TURNS[turn](x.value, y.value, x.value, y.value)[1]
        angle, size = self._direction(at)
        is_sound = angle == turn and size / 2 < bottom - top < size * 3
        level = (
            (baseline - size * 0.3, size * 1.1) if is_sound else ((top + bottom) / 2, bottom - top)
        )
        self._levels[top, bottom] = level
        return level

    def _as_one_word(self, start: int, end: int, turn: int) -> Word:
        text = self._text[start:end].rstrip()
        a, b = (self._character(at, turn, " ") for at in (start, start + len(text) - 1))
        left, right = min(a.left, b.left), max(a.right, b.right)
        return Word(f"{self._shown(text, start)} ", left, right, (a.middle + b.middle) / 2, 0)

    def _shown(self, text: str, at: int) -> str:
        if _HALVES.search(text):  # a rare character comes in two, as in UTF-16
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore") or " "
        if private := PRIVATE.search(text):
            font = self._font(at + private.start())
            return PRIVATE.sub(lambda found: in_font(found[0], font), text)
        if _MAY_BE_SYMBOL.match(text) and symbol_font(font := self._font(at)) not in {"", "symbol"}:
            return in_font(text, font)  # PDFium knows Symbol's own encoding
        return text

    def _direction(self, at: int) -> tuple[int, float]:
        """In degrees against the clock, and the size of the type."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._raw, at, matrix)
        size = raw.FPDFText_GetFontSize(self._raw, at)
        angle = round(math.degrees(math.atan2(matrix.b * size, matrix.a * size))) % 360
        straight = round(angle / 90) * 90
        size = round(abs(size) * math.hypot(matrix.c, matrix.d) * 2) / 2
        return straight % 360 if abs(angle - straight) <= SLANT else angle, size

    def _font(self, at: int) -> str:
        self._name[0] = b"\0"
        raw.FPDFText_GetFontInfo(self._raw, at, self._name, len(self._name), None)
        return self._name.value.decode("latin-1")

    def _is_pale(self, at: int) -> bool:
        red, green, blue, alpha = channels = [ctypes.c_uint() for _ in range(4)]
        if not raw.FPDFText_GetFillColor(self._raw, at, *channels):
            return False
        return alpha.value < 128 or 190 < min(red.value, green.value, blue.value) < 245
