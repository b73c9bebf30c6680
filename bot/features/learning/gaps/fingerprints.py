"""What an answer had to go on, by which something new in the documents is recognised."""

from collections.abc import Iterable

from bot.store.jobs import digest
from knowledge.passages.statements import Statement, statements_in
from knowledge.results import Passage

BEST_PASSAGES = 3


def fingerprint(passage: Passage) -> str:
    return digest(passage.text)[:8]


def statement_fingerprint(statement: Statement) -> str:
    return digest(statement.wording)[:8]


def statement_fingerprints(passages: Iterable[Passage]) -> tuple[str, ...]:
    statements = (one for passage in passages for one in statements_in(passage.text))
    return tuple(dict.fromkeys(map(statement_fingerprint, statements)))
