"""Passages of a document that is not in the index, and the choice among them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from knowledge.document import Document
from knowledge.indexing import preparing
from knowledge.passages.cutting import cut, size_of
from knowledge.passages.lists import GAP
from knowledge.results import Passage
from knowledge.text import keywords

PASSAGE_SIZE = 1500
KEPT_BYTES = 500_000
"""Of text and headings, for a whole conversation."""
KEPT_PASSAGES = 5_000


class Excerpt(NamedTuple):
    """As much of a file's beginning as a conversation keeps. Its passages have no collection."""

    passages: list[Passage]
    whole: bool
    warnings: tuple[str, ...]


def read_excerpt(name: str, content: bytes) -> Excerpt:
    """For the worker process. Without PDF passwords, or anyone could have a locked file opened."""
    document = preparing.read(name, content, ())
    # Cutting takes many times a text's memory, so what could never be kept is not cut.
    starts = accumulate((len(part.text) for part in document.parts), initial=0)
    parts = tuple(
        replace(part, text=part.text[: 2 * KEPT_BYTES - start])
        for part, start in zip(document.parts, starts, strict=False)
        if start < 2 * KEPT_BYTES
    )
    passages = passages_of(replace(document, parts=parts), "", name)
    kept = first_kept(passages)
    return Excerpt(kept, parts == document.parts and kept == passages, document.warnings)


def first_kept(passages: Sequence[Passage]) -> list[Passage]:
    totals = accumulate(size_of(p.section + p.text) for p in passages[:KEPT_PASSAGES])
    return [p for p, total in zip(passages, totals, strict=False) if total <= KEPT_BYTES]


def passages_of(document: Document, collection: str, name: str) -> list[Passage]:
    return [
        Passage(
            collection,
            source=name,
            title=name,
            # They are mostly read in a row, with nothing left out.
            text=piece.header.replace(f"{GAP}\n", "\n") + piece.text,
            section=piece.section,
            page=piece.page,
            sheet=piece.sheet,
            slide=piece.slide,
        )
        for piece in cut(document, PASSAGE_SIZE)
    ]


def best_within(size: int, question: str, passages: Sequence[Passage]) -> list[Passage]:
    """As many passages as fit in `size` bytes, by their keywords and then by their order."""
    asked = keywords.of_question(keywords.normalized(question))
    held = [keywords.of_passage(keywords.normalized(f"{p.section} {p.text}")) for p in passages]
    holders = Counter(term for terms in held for term in terms.keys() & asked.keys())
    rarity = {term: math.log(1 + len(held) / count) for term, count in holders.items()}
    scores = [sum(weight * terms.get(term, 0) for term, weight in rarity.items()) for terms in held]
    chosen = []
    for index in sorted(range(len(passages)), key=lambda index: -scores[index]):
        if (size := size - size_of(passages[index].text)) < 0:
            break
        chosen.append(passages[index])
    return chosen
