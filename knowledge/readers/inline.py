"""Marks within a line that change what it says: raised, lowered, struck and linked text."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

LONGEST_MARK = 40
"""Longer text is raised or lowered only for its looks."""
_PLAIN = "0123456789+-−=()"
_SCRIPTS = {
    1: str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"),
    -1: str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"),
}
_CLEAR_AS_IT_IS = re.compile(r"st|nd|rd|th|\W*|\[.*\]|\(\D*\),?")
_END_OF_NUMBER = re.compile(r"\d[.,]?\Z")
_START_OF_NUMBER = re.compile(r"[-−+.,]?\d")
_ADDRESS = re.compile(r"(https?://|mailto:|tel:)(\S.*)", re.IGNORECASE)


class Run(NamedTuple):
    """A stretch of text in one style."""

    text: str
    shift: float = 0
    """1 if it is raised, and -1 if it is lowered. Less than that may only align it."""
    struck: bool = False
    link: str = ""


def shift_by(points: float) -> float:
    """Of text that was moved up by hand. Half a point does not show."""
    return max(-1, min(points / 3, 1)) if abs(points) > 0.5 else 0


def joined(runs: Iterable[Run]) -> str:
    """Files cut text into runs anywhere, so neighbours in one style are marked as one."""
    runs = [run for run in runs if run.text]
    if not any(run.shift or run.struck or run.link for run in runs):
        return "".join(run.text for run in runs)
    pieces = []
    for link, under_link in groupby(runs, lambda run: run.link):
        styles = groupby(under_link, lambda run: run.struck)
        texts = [
            (False, ""),
            *((struck, _levelled(alike)) for struck, alike in styles),
            (False, ""),
        ]
        marked = (
            _struck(text, texts[at - 1][1], texts[at + 1][1]) if struck else text
            for at, (struck, text) in enumerate(texts)
        )
        pieces.append(linked("".join(marked), link))
    return "".join(pieces)


def _levelled(runs: Iterable[Run]) -> str:
    levels = groupby(runs, lambda run: run.shift)
    texts = [Run("".join(run.text for run in same), shift) for shift, same in levels]
    around = [Run(""), *texts, Run("")]
    return "".join(
        shifted(run.text, 1 if run.shift > 0 else -1) if _is_mark(before, run, after) else run.text
        for before, run, after in zip(around, texts, around[2:], strict=False)
    )


def _is_mark(before: Run, run: Run, after: Run) -> bool:
    """A point or two only aligns text, unless two numbers would then become one."""
    height = abs(run.shift)
    return len(run.text) <= LONGEST_MARK and (
        height == 1
        or (height > abs(before.shift) and numbers_meet(before.text, run.text))
        or (height > abs(after.shift) and numbers_meet(run.text, after.text))
    )


def numbers_meet(left: str, right: str) -> bool:
    return bool(_END_OF_NUMBER.search(left[-2:]) and _START_OF_NUMBER.match(right))


def shifted(text: str, shift: int) -> str:
    """So that $200 with note 1 never reads $2001."""
    core = text.strip()
    if not shift or _CLEAR_AS_IT_IS.fullmatch(core):
        return text
    if not core.strip(_PLAIN):
        return text.translate(_SCRIPTS[shift])
    return text.replace(core, ("^" if shift > 0 else "_") + bracketed(core))


def unshifted(text: str) -> str:
    """For a number that was taken for a raised or lowered mark as a whole."""
    return (
        unicodedata.normalize("NFKC", text)
        if text.isdigit() and not any(map(str.isdecimal, text))
        else text
    )


def bracketed(text: str) -> str:
    """As one operand of a formula."""
    is_one = re.fullmatch(r"[\d.]+|[^\W\d_]+|\([^()]*\)|.?", text)
    return text if is_one else f"({text})"


def _struck(text: str, before: str, after: str) -> str:
    """A struck figure stays apart from the one beside it, even where the marks are dropped."""
    if not text.strip():
        return text
    left, right = (" " * pair.isdecimal() for pair in (before[-1:] + text[0], text[-1] + after[:1]))
    return f"{left * bool(before)}~~{text}~~{right * bool(after)}"


def linked(text: str, target: str) -> str:
    address = _ADDRESS.fullmatch(target.strip())
    if not address or text.strip() in {"", address[0], address[2]}:
        return text
    written = address[0].replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    return text.replace(text.strip(), f"[{text.strip()}]({written})")
