"""As much of CSS as changes what a page says: hidden, struck, raised and set-apart text."""

import re
from collections.abc import Iterable
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from knowledge.readers.inline import shift_by

MOST_RULES = 500
_TELLING = re.compile(
    r"display|visibility|line-through|list-style|dings|symbol|float"
    r"|vertical-align\s*:\s*(su|t|[-.\d])|top\s*:\s*-|(?<![\w-])bottom\s*:",
    re.IGNORECASE,
)
# Rules for print, or for one size of screen, stand within other braces.
_NOT_FOR_ALL = re.compile(r"/\*.*?(?:\*/|\Z)|@[^{};]*+(?:;|\{(?:[^{}]++|\{[^{}]*+\})*+\})", re.S)
_NO_SIZE = re.compile(r"0(px|pt|em|%)?")
_SMALLER = re.compile(r"smaller|x+-small|[1-8]\d%|0?\.[1-8]\d*r?em")
_POINTS = {"pt": 1, "px": 0.75, "em": 12, "%": 0.12}
_LENGTH = re.compile(r"(-?\d{0,4}\.?\d{1,9})(pt|px|em|%)")


def apply_style_sheets(page: LexborHTMLParser, linked: Iterable[str] = ()) -> None:
    """Writes the rules into the `style` of their elements. A later rule wins."""
    sheets = [*linked, *(node.text() for node in page.css("style:not([media=print])"))]
    rules = [rule for sheet in sheets for rule in _NOT_FOR_ALL.sub("", sheet).split("}")]
    for rule in reversed([rule for rule in rules if _TELLING.search(rule)][:MOST_RULES]):
        selector, _, declarations = rule.replace("<!--", "").partition("{")
        with suppress(SelectolaxError):
            for node in page.css(selector) if "::" not in selector else ():
                node.attrs["style"] = f"{declarations};{node.attrs.get('style') or ''}"


def style_of(node: LexborNode) -> dict[str, str]:
    if not (written := node.attributes.get("style")):
        return {}
    pairs = (one.partition(":") for one in written.lower().replace("!important", "").split(";"))
    return {name.strip(): setting.strip() for name, _, setting in pairs}


def is_hidden(node: LexborNode) -> bool:
    style = style_of(node)
    is_invisible = style.get("display") == "none" or style.get("visibility") == "hidden"
    # A holder may have no size only to close the gaps between its children, which have their own.
    is_nothing = _NO_SIZE.fullmatch(style.get("font-size", "")) and not any(node.iter())
    is_shut = style.get("overflow") == "hidden" and _NO_SIZE.fullmatch(style.get("max-height", ""))
    is_comment = style.get("mso-element") == "comment-list"
    return bool(is_invisible or is_nothing or is_shut or is_comment or "hidden" in node.attributes)


def shift_of(style: dict[str, str]) -> float:
    """Of an inline element, as a `Run` has it."""
    align = style.get("vertical-align", "")
    if align in {"top", "text-top"}:
        return int(_SMALLER.fullmatch(style.get("font-size", "")) is not None)
    moved = _points(style.get("bottom", "")) - _points(style.get("top", ""))
    return shift_by(moved * (style.get("position") == "relative") + _points(align))


def _points(length: str) -> float:
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS[found[2]] if found else 0
