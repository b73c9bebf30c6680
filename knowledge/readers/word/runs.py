"""The running text of a Word paragraph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from knowledge.readers.drawings import Relations, icon
from knowledge.readers.equations import office_math
from knowledge.readers.inline import Run
from knowledge.readers.package import value
from knowledge.readers.symbols import in_font, tick_box
from knowledge.readers.word.fields import drawn_by, link_of
from knowledge.readers.word.styles import WordStyles, is_on

# `Fallback` repeats its sibling for older programs.
SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
FLOATING = {"txbxContent", "chart", "relIds", "OLEObject"}
CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


@dataclass
class _Field:
    instruction: str = ""
    has_result: bool = False


class Runs:
    def __init__(
        self, styles: WordStyles, links: Relations, note: Callable[[Element], str]
    ) -> None:
        self._styles, self._links, self._note = styles, links, note
        self._fields: list[_Field] = []
        """Those that are open. One may span paragraphs."""

    def of(self, paragraph: Element, floating: list[Element]) -> Iterator[Run]:
        """Text boxes and charts are added to `floating`, to follow the paragraph."""
        return self._within(paragraph, value(paragraph, "pPr/pStyle"), "", floating)

    def _within(
        self, parent: Element, style: str, link: str, floating: list[Element]
    ) -> Iterator[Run]:
        for element in parent:
            if element.tag == "r":
                look = self._styles.look(element, style)
                for child in () if look.hidden else element:
                    if text := self._text(child, look.font, floating):
                        target = link or "".join(link_of(f.instruction) for f in self._fields[-1:])
                        is_note = child.tag.endswith("noteReference")
                        yield Run(text, 0 if is_note else look.shift, look.struck, target)
            elif element.tag in {"oMath", "oMathPara"}:
                yield Run(office_math(element))
            elif element.tag not in SKIPPED:
                found = self._links.get(element.get("r:id", ""))
                target = found.target if found else link_of(element.get("instr", ""))
                yield from self._within(element, style, target or link, floating)

    def _text(self, element: Element, font: str, floating: list[Element]) -> str:
        match element.tag:
            case "t":
                # A field within another's instruction is not shown.
                is_shown = all(field.has_result for field in self._fields)
                return in_font(element.text or "", font) if is_shown else ""
            case "sym":
                return in_font(chr(int(element.get("char", "20"), 16)), element.get("font", ""))
            case "textpath" if art := element.get("string"):  # WordArt, which stands apart
                return f" {art} "
            case "fldChar":
                return self._field_mark(element)
            case "instrText" if self._fields:
                self._fields[-1].instruction += element.text or ""
            case "footnoteReference" | "endnoteReference":
                return self._note(element)
            case "inline" | "anchor" if element.find("graphic/graphicData/pic") is not None:
                return icon(element.find("docPr"), element.find("extent"))
            case tag if tag in FLOATING:
                floating.append(element)
            case tag if tag in CHARACTERS:
                return CHARACTERS[tag]
            case tag if tag not in SKIPPED:
                return "".join(self._text(child, font, floating) for child in element)
        return ""

    def _field_mark(self, mark: Element) -> str:
        kind = mark.get("fldCharType")
        if kind == "begin":
            self._fields.append(_Field())
            return _form_value(mark)
        if self._fields and kind == "separate":
            self._fields[-1].has_result = True
        elif self._fields and not (field := self._fields.pop()).has_result:
            return drawn_by(field.instruction)
        return ""


def _form_value(mark: Element) -> str:
    if (box := mark.find("ffData/checkBox")) is not None:
        return tick_box(is_on(value(box, "checked") or value(box, "default")))
    choices = [entry.get("val", "") for entry in mark.iterfind("ffData/ddList/listEntry")]
    chosen = int(value(mark, "ffData/ddList/result") or value(mark, "ffData/ddList/default", "0"))
    return "".join(choices[chosen : chosen + 1])
