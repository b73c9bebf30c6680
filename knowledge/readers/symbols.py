"""Symbol fonts put their pictures in the places of letters: ü in Wingdings is a tick."""

import re
from functools import lru_cache

BULLET = "•"
PRIVATE = re.compile("[\uf020-\uf0ff]")
"""Where Office keeps the characters of whichever symbol font is in use."""


def _table(stretches: dict[int, str]) -> dict[int, str]:
    return {start + at: sign for start, signs in stretches.items() for at, sign in enumerate(signs)}


# Pictures that only decorate are left out, and read as bullets.
_FONTS = {
    "symbol": _table(
        {
            0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
            0x61: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
            0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
            0xC4: "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
            0xF1: "〉∫",
        }
    ),
    "wingdings2": _table(
        {0x2A: "☐", 0x4F: "✗✓☒☑☒☒", 0x6A: "①②③④⑤⑥⑦⑧⑨⑩", 0x75: "❶❷❸❹❺❻❼❽❾❿", 0x98: "●○", 0xA2: "■☐"}
    ),
    "wingdings3": _table({0x21: "←→↑↓", 0x70: "▲▼△▽"}),
    "wingdings": _table(
        {
            0x28: "☎",
            0x2A: "✉",
            0x43: "👍👎",
            0x4A: "☺😐☹",
            0x6C: "●○■☐☐☐☐",
            0x78: "☒",
            0x81: "①②③④⑤⑥⑦⑧⑨⑩",
            0x8C: "❶❷❸❹❺❻❼❽❾❿",
            0xA1: "○○○◉",
            0xA8: "☐",
            0xAB: "★",
            0xDF: "←→↑↓",
            0xE7: "←→↑↓",
            0xEF: "⇦⇨⇧⇩",
            0xFB: "✗✓☒☑",
        }
    ),
    "webdings": _table({0x35: "▲▼", 0x61: "✓", 0x63: "☐", 0x72: "✗"}),
    "marlett": _table({0x61: "✓✓", 0x72: "✗"}),
}
_NAME = re.compile(rf"(?:[a-z]{{6}}\+)?({'|'.join(_FONTS)})(?:mt|regular)?")
_AMONG_FIGURES = re.compile(r"[\uf0a3\uf0b3\uf0b4\uf0b8\uf0b9\uf0bb] ?[$€£¥]?\d|\uf06d[a-zA-Z]\b")
"""Symbol's ≤, ≥, ×, ÷, ≠, ≈ and μ."""
_OF_ANY_FONT = _table({0x52: "☑", 0x6F: "☐", 0xA3: "☐", 0xA8: "☐", 0xB0: "°±", 0xFB: "✗✓☒☑"})


@lru_cache(maxsize=256)
def symbol_font(name: str) -> str:
    """Which one a font's name means, if any."""
    first = re.sub(r"[\s'\"-]", "", name.partition(",")[0].lower())
    found = _NAME.fullmatch(re.sub("standardsymbols?(l|ps)", "symbol", first))
    return found[1] if found else ""


def in_font(text: str, font: str) -> str:
    """What the text shows in that font."""
    if not (known := symbol_font(font)):
        return text
    codes = (ord(c) - 0xF000 if PRIVATE.match(c) else ord(c) for c in text)
    return "".join(_FONTS[known].get(c, BULLET) if 0x20 < c <= 0xFF else chr(c) for c in codes)


def in_unknown_font(text: str) -> str:
    def sign(found: re.Match[str]) -> str:
        if _AMONG_FIGURES.match(text, found.start()):
            return in_font(found[0], "symbol")
        return _OF_ANY_FONT.get(ord(found[0]) - 0xF000, BULLET)

    return PRIVATE.sub(sign, text)


def bullet(sign: str) -> str:
    """The mark of a list's item. Most only decorate, but a tick or a cross says something."""
    return f"- {sign}" if sign and sign in "✓✔✗✘☐☑☒" else "-"


def tick_box(ticked: bool) -> str:
    return "☒" if ticked else "☐"
