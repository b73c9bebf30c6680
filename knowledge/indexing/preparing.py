"""What the worker process does with a file."""

import dataclasses
import hashlib
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from knowledge.document import Document, Unreadable
from knowledge.index.records import Prepared, pack_keywords
from knowledge.passages.cutting import LONGEST_HEADING, Cut, cut
from knowledge.passages.table_descriptions import with_descriptions
from knowledge.readers import read_document
from knowledge.text import abbreviations, keywords, names
from knowledge.text.document_dates import stated_date

VERSION = 6
"""Raise it when cutting or keywords change, and every document is read again."""
MAX_PASSAGES = 200_000


class PreparedFile(NamedTuple):
    title: str
    named: bool
    warnings: str
    passages: list[Prepared]
    date: str


def read(name: str, content: bytes, passwords: Sequence[str]) -> Document:
    try:
        document = read_document(name, content, passwords=passwords)
    except Unreadable as error:
        raise type(error)(_storable(str(error))) from None
    except Exception as error:
        raise Unreadable(f"its reader failed with {type(error).__name__}") from None
    parts = (dataclasses.replace(part, text=_storable(part.text)) for part in document.parts)
    title, warnings = _storable(document.title), tuple(map(_storable, document.warnings))
    return dataclasses.replace(document, title=title, parts=tuple(parts), warnings=warnings)


def prepare(
    source: str, name: str, given_title: str, content: bytes, passwords: Sequence[str], size: int
) -> PreparedFile:
    document = read(name, content, passwords)
    named = bool(given_title) or document.title in ("", PurePosixPath(name).stem)
    title = (given_title or document.title or name)[: 2 * LONGEST_HEADING]
    passages: list[Prepared] = []
    for passage in with_descriptions(cut(document, size)):
        if len(passages) == MAX_PASSAGES:
            raise Unreadable(f"it has more than {MAX_PASSAGES:,} passages")
        key = hashlib.sha256(text_to_embed(passage, title, named).encode()).digest()[:16]
        text = keywords.normalized(passage.under(title))
        marks = [
            abbreviations.mark_of(f) for pair in abbreviations.explained_in(text) for f in pair
        ]
        if not passages:
            marks += map(names.mark_of, names.terms_in(names.name_of(source, title * named)))
        heading = keywords.normalized(passage.heading(title))
        terms = keywords.under_heading(text, heading) | dict.fromkeys(marks, 1.0)
        passages.append(Prepared(passage, key, pack_keywords(terms)))
    date = stated_date(document, f"{name} {title}")
    return PreparedFile(_storable(title), named, "; ".join(document.warnings), passages, date)


def text_to_embed(passage: Cut, title: str, named: bool) -> str:
    return keywords.normalized(passage.under("" if named else title)) or "-"


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
