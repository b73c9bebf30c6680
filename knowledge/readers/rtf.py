"""Rich Text Format, as it would print with all changes accepted."""

import codecs
import re
from dataclasses import dataclass, field, replace

from knowledge.document import Document, Part, Unreadable
from knowledge.readers import html, read_within
from knowledge.readers.cells import Cell, places_of, table
from knowledge.readers.decoding import codec_of
from knowledge.readers.inline import Run, joined, shift_by
from knowledge.readers.limits import CUT_SHORT, UNREAD_OBJECTS
from knowledge.readers.markup import blocks, heading, paragraph, sole_title
from knowledge.readers.package import OLE
from knowledge.readers.symbols import in_font, symbol_font, tick_box
from knowledge.readers.word.fields import drawn_by, link_of
from knowledge.readers.word.styles import TWIPS_APART

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}]|\\[\\{}])++)|\\(.)|([{}])",
    re.DOTALL,
)
_BYTE = re.compile(rb"\\'([0-9a-fA-F]{2})|\\(.)|[\r\n]")
_CHARACTERS = {
    **{"line": "\n", "tab": " ", "~": " ", "_": "-", "nestcell": " ", "nestrow": "; "},
    **{"page": "\n", "column": "\n", "qmspace": " "},
    **{"emdash": "—", "endash": "–", "bullet": "•", "emspace": " ", "enspace": " "},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
}
_UNSHOWN = re.compile(
    r"colortbl|info|(header|footer)[lrf]?|shprslt|nonesttables|objdata|xe|tc|m\w+Pr|upr"
)
_SHOWN_THOUGH_OPTIONAL = re.compile(
    r"fldinst|shpinst|formfield|footnote|moMath\w*|nesttableprops|cs|ffl|htmltag"
)
_WORD_ART = re.compile(rb"\s*gtextUNICODE\s*}")
_OF_ENCODING = {"ansicpg", "deff", "f", "fcharset", "fonttbl", "stylesheet", "u", "uc"}
# What stands before and after a group.
_AROUND = {
    **{"footnote": (" (", ")"), "mnum": (" (", ")"), "mden": ("/(", ") "), "msup": ("^(", ")")},
    **{"msub": ("_(", ")"), "mrad": ("√(", ")"), "md": ("(", ")"), "shptxt": ("\n", "\n")},
}
_CODE_PAGES = {
    **{77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 89: 10007},
    **{128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255},
    **{178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250},
}
"""By a font's character set."""


@dataclass
class _Group:
    """What a pair of braces keeps to itself."""

    target: str = "text"
    """Or "fonttbl", "stylesheet", "fldinst", "ffl", "shape" or "nowhere"."""
    marks: dict[str, int] = field(default_factory=dict)
    """The last number of each control word that sets the look of text."""
    font: int = 0
    fallback: int = 1
    """How many bytes follow a Unicode character, for older programs."""
    link: str = ""
    in_table: bool = False
    is_aside: bool = False
    closing: str = ""


def read(content: bytes) -> Document:
    if content.startswith((OLE, b"PK\x03\x04")):
        return read_within(".doc", content)
    if not content.lstrip().startswith(b"{\\rt"):
        raise Unreadable("it is not in Rich Text Format")
    reader = _MailReader() if b"\\fromhtml1" in content[:100] else _Reader()
    texts = [text for text in reader.read(content) if text]
    return Document(sole_title(texts), (Part(blocks(texts)),), tuple(sorted(reader.warnings)))


class _Reader:
    def __init__(self) -> None:
        self.warnings: set[str] = set()
        self._groups = [_Group()]
        self._texts: list[str] = []
        self._runs: list[Run] = []
        self._code_page = 1252
        self._fonts: dict[int, str] = {}
        self._font_pages: dict[int, int] = {}
        self._styles: dict[int, str] = {}
        self._style = self._level = self._to_skip = self._default_font = 0
        self._instruction = ""
        self._form: dict[str, int] = {}
        self._choices: list[str] = []
        self._row: list[Cell] = []
        self._edges: list[tuple[int, str]] = []
        """The right edge of each cell of the row, and how it is merged."""
        self._merge = ""
        self._rows: list[list[tuple[int, str, Cell]]] = []

    def read(self, content: bytes) -> list[str]:
        at, is_optional = 0, False
        while token := _TOKEN.search(content, at):
            word, number, text, symbol, brace = token.groups()
            at, name = token.end(), (word or symbol or b"").decode("latin-1")
            if brace == b"{":
                self._groups.append(replace(self._groups[-1], closing=""))
            elif brace and len(self._groups) > 1:
                self._close()
            elif name == "bin":
                at += max(int(number or 0), 0)
            elif name == "ud" and self._groups[2:]:  # the Unicode twin of what was skipped
                self._groups[-1].target = self._groups[-3].target
            elif self._groups[-1].target == "nowhere":
                continue
            elif self._groups[-1].target == "shape":  # of whose properties only one is text
                if name == "sn" and self._groups[2:] and _WORD_ART.match(content, at):
                    self._groups[-2].target, self._groups[-2].closing = "text", " "
                    self._runs.append(Run(" "))
            elif name in {"sp", "pict"}:
                self._groups[-1].target = "shape"
            elif text:
                self._bytes(text)
            elif _UNSHOWN.fullmatch(name) or (
                is_optional and not _SHOWN_THOUGH_OPTIONAL.fullmatch(name)
            ):
                self._groups[-1].target = "nowhere"
            else:
                self._control(name, int(number or 1))
            is_optional = name == "*"
        self._end_paragraph()
        self.warnings.update([CUT_SHORT] if self._groups[1:] else [])
        return self._texts

    def _close(self) -> None:
        group = self._groups.pop()
        if group.closing == "field":
            self._add(self._field())
            self._instruction, self._form, self._choices = "", {}, []
        elif group.closing:
            self._add(group.closing)

    def _field(self) -> str:
        """What it shows, if it had no result."""
        # 25 stands for the default.
        state = self._form.get("ffres" if self._form.get("ffres", 25) != 25 else "ffdefres", 0)
        if "FORMCHECKBOX" not in self._instruction:
            return "".join(self._choices[state : state + 1]) or drawn_by(self._instruction)
        if not self._form:
            self.warnings.add("its tick boxes were saved without their ticks; save it as .docx")
        return tick_box(bool(state)) if self._form else ""

    def _control(self, name: str, number: int) -> None:
        group = self._groups[-1]
        match name:
            case "v" | "deleted" | "strike" | "striked" | "up":
                group.marks = {**group.marks, name: number}
            case "super" | "sub" | "nosupersub":
                group.marks = {**group.marks, "up": {"super": 6, "sub": -6}.get(name, 0)}
            case "dn":
                group.marks = {**group.marks, "up": -number}
            case "deff":
                group.font = self._default_font = number
            case "plain":
                group.marks, group.font = {}, self._default_font
            case "object":
                self.warnings.add(UNREAD_OBJECTS)
            case "ffl":
                group.target = name
                self._choices.append("")
            case "f":
                group.font = number
            case "fcharset":
                self._font_pages[group.font] = _CODE_PAGES.get(number, 0)
            case "ansicpg":
                self._code_page = number
            case "mac":
                self._code_page = 10000
            case "uc":
                group.fallback = number
            case "u":
                self._add(chr(number % 0x10000))
                self._to_skip = group.fallback
            case "fonttbl" | "stylesheet" | "fldinst":
                group.target = name
            case "field":
                group.closing = name
            case "fldrslt":
                group.link = link_of(self._instruction)
                self._instruction *= (
                    "FORMCHECKBOX" in self._instruction or "EQ" in self._instruction
                )
            case "ffres" | "ffdefres" | "fftype":
                self._form[name] = number
            case "s":
                self._style = number
            case _ if name in _CHARACTERS:
                self._add(_CHARACTERS[name])
            case _ if name in _AROUND:
                self._add(_AROUND[name][0])
                group.closing, group.is_aside = _AROUND[name][1], True
            case _ if group.target == "text" and not (group.is_aside and name != "par"):
                self._layout(name, number, group)

    def _layout(self, name: str, number: int, group: _Group) -> None:
        match name:
            case "par" | "\n" | "\r" | "sect" if group.in_table or group.is_aside:
                self._add("\n")
            case "par" | "\n" | "\r" | "sect":
                self._end_paragraph()
            case "pard":
                group.in_table, self._style, self._level = False, 0, 0
            case "intbl":
                group.in_table = True
            case "outlinelevel":
                self._level = number + 1
            case "trowd":
                self._edges = []
            case "clmrg" | "clvmrg":
                self._merge = name
            case "cellx":
                self._edges.append((number, self._merge))
                self._merge = ""
            case "cell":
                self._row.append(Cell(self._taken()))
            case "row":
                self._rows.append([(*e, c) for e, c in zip(self._edges, self._row, strict=False)])
                self._row = []

    def _bytes(self, written: bytes) -> None:
        data = _BYTE.sub(lambda b: bytes.fromhex(b[1].decode()) if b[1] else b[2] or b"", written)
        data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
        font = self._groups[-1].font
        page = codec_of(self._font_pages.get(font) or self._code_page)
        is_symbols = symbol_font(self._fonts.get(font, ""))
        self._add(codecs.decode(data, "latin-1" if is_symbols else page, "replace"))

    def _add(self, text: str) -> None:
        group = self._groups[-1]
        marks = group.marks
        if group.target == "fonttbl":
            self._fonts[group.font] = self._fonts.get(group.font, "") + text.strip(";")
        elif group.target == "stylesheet":
            self._styles.setdefault(self._style, text.strip(" ;").lower())
        elif group.target == "fldinst":
            self._instruction += text
        elif group.target == "ffl" and self._choices:
            self._choices[-1] += text
        elif group.target == "text" and not (marks.get("v") or marks.get("deleted")):
            shown = in_font(text, self._font())
            struck = bool(marks.get("strike") or marks.get("striked"))
            self._runs.append(Run(shown, shift_by(marks.get("up", 0) / 2), struck, group.link))
            self._choices.clear()  # a list that has a result needs none of them

    def _font(self) -> str:
        return self._fonts.get(self._groups[-1].font, "")

    def _taken(self) -> str:
        text, self._runs = joined(self._runs), []
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()

    def _end_paragraph(self) -> None:
        if self._rows:
            self._texts.append(table(_grid(self._rows)))
            self._rows = []
        style, text = self._styles.get(self._style, ""), self._taken()
        level = int(style[-1]) if re.fullmatch(r"heading \d", style) else self._level
        if not re.fullmatch(r"toc \d", style):
            self._texts.append(heading(level, text) if 0 < level < 10 else paragraph(text))


class _MailReader(_Reader):
    """Outlook keeps a mail's HTML in RTF, between a rough likeness of it: see [MS-OXRTFEX]."""

    def _control(self, name: str, number: int) -> None:
        group = self._groups[-1]
        if name in {"htmlrtf", "htmltag"}:
            group.marks = {"v": number if name == "htmlrtf" else 0}
        elif name == "par":
            self._add("\n")
        elif name in _CHARACTERS or name in _OF_ENCODING:
            super()._control(name, number)

    def _font(self) -> str:
        return ""  # the HTML names it too

    def _end_paragraph(self) -> None:
        self._texts.append(html.fragment(self._taken()))


def _grid(rows: list[list[tuple[int, str, Cell]]]) -> list[list[Cell]]:
    """Each row has its own edges, and a cell covers the columns up to its own."""
    places = places_of((edge for row in rows for edge, _, _ in row), TWIPS_APART)
    grid: list[list[Cell]] = []
    for row in rows:
        cells: list[Cell] = []
        for edge, merge, cell in row:
            if merge == "clmrg" and cells:
                cell = cells[-1]
            elif merge == "clvmrg" and grid and len(cells) < len(grid[-1]):
                cell = grid[-1][len(cells)]
            cells += [cell] * max(places[edge] + 1 - len(cells), 1)
        grid.append(cells)
    return grid
