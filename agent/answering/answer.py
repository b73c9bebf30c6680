"""From what the model wrote to what people may be shown."""

import re
from dataclasses import dataclass
from string import ascii_letters, digits, punctuation
from typing import Self

from agent.answering.evidence import Evidence
from agent.markdown.citations import resolve_citations
from agent.markdown.links import vet_links
from knowledge.results import Passage

# Some servers leave a model's reasoning in the text of its answer.
_REASONING = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)", re.DOTALL)
REASONING_TAG = re.compile(r"<(?P<closing>/?)(?:think|thinking|reasoning)>")
_UNCLOSED = re.compile(r"!?[\[【][^\]】]{0,300}$|`[^`]*$")
_FIRST_WORD = re.compile(r"[A-Z][a-z]*")
"""It links nowhere and seldom begins an address, so it need not wait for the next."""


@dataclass(frozen=True)
class Answer:
    text: str = ""
    sources: tuple[Passage, ...] = ()
    """Source [1] comes first."""

    @classmethod
    def vetted(cls, written: str, evidence: Evidence) -> Self:
        text, sources = resolve_citations(without_reasoning(written), evidence.passages)
        return cls(vet_links(text, evidence.urls).strip(), tuple(sources))

    @classmethod
    def so_far(cls, written: str, evidence: Evidence) -> Self:
        """The part of an unfinished answer that more text will not change, or its first word."""
        if _FIRST_WORD.fullmatch(written):
            return cls(written)
        done, newline, line = written.rpartition("\n")
        line = line.rstrip(ascii_letters + digits + punctuation)
        if line.count("`") % 2 == 0:
            head, tick, tail = line.rpartition("`")
            line = head + tick + _UNCLOSED.sub("", tail)
        else:
            line = _UNCLOSED.sub("", line)
        return cls.vetted(done + newline + line, evidence)


def without_reasoning(written: str) -> str:
    return _REASONING.sub("", written).rpartition("</think>")[2].lstrip()
