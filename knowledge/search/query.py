"""The texts that are searched for: a question, its parts, and what the conversation is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.text.keywords import is_bare, normalized, word_count

LONGEST_QUESTION = 1000
TURN_START = 300
"""Characters. An answer names its subject early."""
FEW_WORDS = 3
MOST_PARTS = 4

_CLAUSE_END = re.compile(r"[?!;。,\n]|\.\s|\s[+&]\s")
_CONJUNCTION = re.compile(r"\b(?:and|or|vs|versus)\b|[和与跟、]|还是|以及", re.IGNORECASE)


@dataclass(frozen=True)
class Query:
    question: str
    asked_before: str = ""
    answered: str = ""

    @property
    def as_a_question(self) -> str:
        """The embedding model makes more of "Pension?" than of "pension"."""
        if word_count(self.question) >= FEW_WORDS or not is_bare(self.question):
            return self.question
        return f"{self.question[:1].upper()}{self.question[1:].rstrip('?.!。')}?"

    @property
    def in_context(self) -> str:
        return f"{self.asked_before} {self.question}".strip()

    @property
    def subject(self) -> str:
        """Whether the question is still about this shows in what is found."""
        return f"{self.asked_before} {self.answered}".strip()

    @property
    def parts(self) -> list[str]:
        """Its clauses, or the things that it joins. Each may need passages of its own."""
        clauses = _saying_something(_CLAUSE_END.split(self.question))
        pieces = _saying_something([p for clause in clauses for p in _CONJUNCTION.split(clause)])
        return next((parts for parts in (pieces, clauses) if 1 < len(parts) <= MOST_PARTS), [])


def query_for(question: str, history: Sequence[str]) -> Query:
    turns = [normalized(text[:TURN_START]) for text in history]
    last = (len(turns) - 1) // 2 * 2
    # A short question may itself have been a follow-up, which named no subject.
    first = last - 2 if last >= 2 and word_count(turns[last]) <= FEW_WORDS else last
    asked, answered = " ".join(turns[first::2]), "".join(turns[last + 1 :])
    return Query(normalized(question[:LONGEST_QUESTION]).strip(), asked, answered)


def _saying_something(texts: Sequence[str]) -> list[str]:
    return [text.strip() for text in texts if word_count(text) >= 1]
