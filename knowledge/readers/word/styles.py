"""Word's properties, which a paragraph or a run may have itself or take from its styles."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from knowledge.readers.inline import shift_by
from knowledge.readers.package import value

TWIPS_APART = 40
"""The edges of cells in different rows may miss each other by two points."""
_SHIFTS = {"superscript": 1, "subscript": -1}
_HEIGHT = re.compile(r"(-?\d+(?:\.\d+)?)(pt)?")
"""In half points, unless it says otherwise."""


class Look(NamedTuple):
    hidden: bool = False
    struck: bool = False
    script: int = 0
    moved: float = 0
    font: str = ""

    @property
    def shift(self) -> float:
        return self.script or self.moved


class WordStyles:
    def __init__(self, styles: Iterable[Element]) -> None:
        self._styles = {style.get("styleId"): style for style in styles}
        self._looks: dict[tuple[str, str], Look] = {}

    def layers(self, name: str) -> list[Element]:
        """A style, and those that it is based on."""
        layers: list[Element] = []
        style = self._styles.get(name)
        while style is not None and style not in layers:
            layers.append(style)
            style = self._styles.get(value(style, "basedOn"))
        return layers

    def look(self, run: Element, paragraph_style: str) -> Look:
        own = run.find("rPr")
        names = value(own, "rStyle"), paragraph_style
        if names not in self._looks:
            self._looks[names] = Look()
            for style in reversed([*self.layers(names[0]), *self.layers(names[1])]):
                self._looks[names] = _changed(self._looks[names], style.find("rPr"))
        return _changed(self._looks[names], own)


def is_on(setting: str) -> bool:
    return setting not in {"", "0", "false", "off"}


def _changed(look: Look, properties: Element | None) -> Look:
    hidden, struck, script, moved, font = look
    for one in () if properties is None else properties:
        match one.tag:
            case "vanish":
                hidden = is_on(one.get("val", "1"))
            case "strike":
                struck = is_on(one.get("val", "1"))
            case "dstrike":
                struck = struck or is_on(one.get("val", "1"))
            case "vertAlign":
                script = _SHIFTS.get(one.get("val", ""), 0)
            case "position" if height := _HEIGHT.fullmatch(one.get("val", "")):
                moved = shift_by(float(height[1]) / (1 if height[2] else 2))
            case "rFonts":
                font = one.get("ascii", font)
    return Look(hidden, struck, script, moved, font)
