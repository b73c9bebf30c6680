"""Chooses what to show of a document that may be too long to show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from agent.answering.evidence import caption, location
from knowledge.passages.cutting import PATH_SEPARATOR
from knowledge.passages.statements import Statement, joined, statements_in
from knowledge.results import Passage

OUTLINE_SHARE = 5
"""The outline of a long document may take one part in this many."""
FRAME = 40
"""Characters around a passage, beside its caption."""


class Section(NamedTuple):
    name: str
    passage: Passage


class Reading(NamedTuple):
    passages: list[Passage]
    remark: str = ""
    """What was left out. Empty if nothing was."""


def reading_of(document: Sequence[Passage], near: Passage, wanted: str, room: int) -> Reading:
    """All of it, or else the section that is `wanted`, or else the one that `near` is from."""
    if sum(map(_size, document)) <= room:
        return Reading([replace(passage, partial=False) for passage in document])
    room_for_text = room - room // OUTLINE_SHARE
    sections = list(_sections(document, room_for_text))
    chosen = _named(sections, wanted) if wanted.strip() else _around(sections, near)
    sizes = accumulate(_size(sections[at].passage) for at in chosen)
    chosen = chosen[: max(1, sum(size <= room_for_text for size in sizes))]
    shown = "; ".join(dict.fromkeys(sections[at].name for at in chosen))
    lead = f"Too long to show whole. Shown: {shown}." if chosen else "No section has that name."
    outline = _outline(sections, chosen, room // OUTLINE_SHARE)
    return Reading(
        [replace(sections[at].passage, partial=True) for at in chosen],
        f"{lead} Left out, to be read by `section`:\n{outline}",
    )


def _size(passage: Passage) -> int:
    return len(passage.text) + len(caption(passage, "en")) + len(passage.source) + FRAME


def _sections(document: Sequence[Passage], room: int) -> Iterator[Section]:
    """None is larger than `room`: a place that is, is read in numbered parts."""
    by_place: dict[str, list[Passage]] = {}
    for passage in document:
        name = location(replace(passage, superseded=False), "en") or passage.title
        by_place.setdefault(name, []).append(passage)
    for name, passages in by_place.items():
        texts = list(_parts(passages, room - _size(replace(passages[0], text=""))))
        for number, text in enumerate(texts, 1):
            part = f" · part {number}" if len(texts) > 1 else ""
            yield Section(name + part, replace(passages[0], text=text))


def _parts(passages: Sequence[Passage], room: int) -> Iterator[str]:
    part: list[Statement] = []
    size, room = 0, max(room, 100)
    for text, header in (s for p in passages for s in statements_in(f"{p.text}\n")):
        for start in range(0, len(text), room):
            piece = Statement(text[start : start + room], header)
            if part and size + len(piece.text) + len(header) > room:
                yield joined(list(enumerate(part)))
                part, size = [], 0
            size += len(piece.text) + len(header) * (not part or part[-1].header != header)
            part.append(piece)
    yield joined(list(enumerate(part)))


def _named(sections: Sequence[Section], wanted: str) -> list[int]:
    """By all of a name, else by one heading in it, which takes in subsections, else by a piece."""
    wanted = " ".join(wanted.casefold().split()).removeprefix("- ")
    names = [section.name.casefold() for section in sections]
    headings = [name.replace(PATH_SEPARATOR, " · ").split(" · ") for name in names]
    return (
        [at for at, own in enumerate(headings) if wanted in own]
        or [at for at, name in enumerate(names) if name == wanted]
        or [at for at, name in enumerate(names) if wanted in name]
    )


def _around(sections: Sequence[Section], near: Passage) -> list[int]:
    last_line = near.text.strip().rpartition("\n")[2]

    def likeness(at: int) -> tuple[bool, bool]:
        passage = replace(sections[at].passage, superseded=near.superseded)
        return location(passage, "en") == location(near, "en"), last_line in passage.text

    return [max(range(len(sections)), key=likeness)]


def _outline(sections: Sequence[Section], shown: Sequence[int], room: int) -> str:
    """If not all names fit, those nearest to what is shown."""
    middle = shown[0] if shown else 0
    others = sorted(set(range(len(sections))) - set(shown), key=lambda at: abs(at - middle))
    sizes = accumulate(len(sections[at].name) + 3 for at in others)
    listed = sorted(others[: sum(size <= room for size in sizes)])
    more = [f"and {len(others) - len(listed)} more"] * (len(listed) < len(others))
    return "\n".join([*(f"- {sections[at].name}" for at in listed), *more])
