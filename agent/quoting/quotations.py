"""Writes places and passages as Markdown quotations, with their citations."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import accumulate

from agent.markdown.links import as_markdown
from agent.quoting.places import Place
from agent.turn import Turn
from config.texts import answers
from knowledge.passages.cutting import PATH_SEPARATOR, size_of
from knowledge.passages.lean import unpadded
from knowledge.passages.lists import under_introductions
from knowledge.passages.statements import joined
from knowledge.results import Passage

QUOTE_BYTES = 1200
FIRST_BYTES, PLACE_BYTES = 800, 600
"""For the first of several places, and for each of the others."""
REPLY_BYTES = 2100
MOST_PLACES = 4

_STEP = re.compile(r"\d+[.)] ")
_REFERS_BACK = re.compile(r"(?:It|They|This|That|These|Those|Otherwise|Yes|No)\b|[该此其]")


def answer_from(place: Place, turn: Turn, room: int = QUOTE_BYTES) -> str:
    """What answers, and then whatever else of its passage fits."""
    opening = _opening(place)
    shown = _within(room, place, opening)
    first, rest = shown & opening, shown - opening
    if not rest or min(rest) > max(first):
        return _excerpt(place, shown, turn)
    also = quote(_text(place, rest))
    return "\n\n".join([_excerpt(place, first, turn), answers.ALSO(turn.language), also])


def glimpse_of(place: Place, turn: Turn) -> str:
    return _excerpt(place, {place.lead}, turn)


def guesses_from(places: Sequence[Place], turn: Turn) -> list[str]:
    """The best leads with its sentence. The others keep their order, around theirs."""
    quotations = [answer_from(place, turn, FIRST_BYTES) for place in places[:1]]
    for place in places[1:MOST_PLACES]:
        spare = REPLY_BYTES - size_of("".join([*quotations, glimpse_of(place, turn)]))
        if spare >= 0:
            room = min(PLACE_BYTES, spare + size_of(place.leading.text))
            quotations.append(_excerpt(place, _within(room, place, _opening(place)), turn))
    return quotations


def cited(passage: Passage, text: str, turn: Turn) -> str:
    quotation = quote(text)
    # After a table or code, the mark needs a line of its own.
    gap = "\n\n" if quotation.endswith("|") or re.search("```|~~~", quotation) else " "
    return f"{quotation}{gap}[{turn.evidence.number_of(passage)}]"


def shortened(text: str) -> str:
    if len(text) > QUOTE_BYTES:
        end = max(text.rfind(stop, 0, QUOTE_BYTES) for stop in ("\n", ". ", "。"))
        text = text[: end + 1 if end > QUOTE_BYTES / 2 else QUOTE_BYTES].rstrip() + "\n\n…"
    return text


def quote(text: str) -> str:
    text = re.sub(r"(?m)^#{1,6} +(.+)$", r"**\1**", text)
    # A document's own footnote marks are not our citations.
    text = re.sub(r"(?<![\w\]])[\[【](\^?\d{1,3})[\]】]", r"(\1)", text)
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _opening(place: Place) -> set[int]:
    """The leading statement, with those that it cannot be read without."""
    statements, start, end = place.statements, place.lead, place.lead
    if header := place.leading.header:
        return {index for index, row in enumerate(statements) if row.header == header}
    texts = [statement.text for statement in statements]
    if any(_STEP.match(text) for text in texts[: start + 1]):
        return set(range(len(texts)))
    while start and _REFERS_BACK.match(texts[start]):
        start -= 1
    while end + 1 < len(texts) and "\n" not in texts[end][-2:]:
        end += 1
    return {*_introductions(texts[:start], texts[start]), *range(start, end + 1)}


def _introductions(before: Sequence[str], item: str) -> list[int]:
    """Which of the statements before it introduce its list."""
    lines = "".join([*before, item.partition("\n")[0]]).splitlines(keepends=True)
    *_, (above, _) = under_introductions(lines)
    ends = list(accumulate(map(len, before)))
    return [bisect_left(ends, introduction.end) for introduction in above]


def _within(room: int, place: Place, preferred: Collection[int]) -> set[int]:
    """The leading statement, and as many of the nearest as there is room for."""
    shown: set[int] = set()
    order = sorted(
        range(len(place.statements)),
        key=lambda index: (index not in preferred, abs(index - place.lead), -index),
    )
    for index in order:
        room -= size_of(unpadded(place.statements[index].text))
        if room < 0 and shown:
            break
        shown.add(index)
    return shown


def _text(place: Place, shown: Collection[int]) -> str:
    return unpadded(joined([(index, place.statements[index]) for index in sorted(shown)]))


def _excerpt(place: Place, shown: Collection[int], turn: Turn) -> str:
    passage, language = place.passage, turn.language
    names = [passage.title, passage.sheet, passage.section.split(PATH_SEPARATOR)[-1]]
    heading = f"**{as_markdown(' · '.join(dict.fromkeys(filter(None, names))))}**"
    if passage.superseded:
        heading += f" {answers.OUTDATED(language)}"
    elif place.origin == "file":
        heading += f" {answers.ATTACHED(language)}"
    text = _text(place, shown)
    return cited(passage, f"{heading}\n\n{text if len(shown) > 1 else shortened(text)}", turn)
