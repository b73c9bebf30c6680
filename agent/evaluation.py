"""Scores whole answers against labelled questions."""

import re
import statistics
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from agent.answering.answer import Answer
from agent.checking.refusals import declines
from agent.markdown.citations import without_citations


@dataclass(frozen=True)
class Attempt:
    relevant: Sequence[str]
    """The sources that answer the question. Empty if it should be declined."""
    expected: Sequence[str]
    """Texts of which a right answer holds one."""
    answer: Answer
    model_failed: bool
    milliseconds: float

    @property
    def has_expected_text(self) -> bool:
        written = _folded(without_citations(self.answer.text))
        return any(_holds(written, _folded(text)) for text in self.expected if text.strip())

    @property
    def cites_right_source(self) -> bool:
        return any(passage.source in self.relevant for passage in self.answer.sources)

    @property
    def declined(self) -> bool:
        return not self.answer.sources and declines(self.answer.text)


@dataclass(frozen=True)
class AnswerScores:
    """Shares run from 0 to 1, and are None where no question of the kind they need was asked."""

    expected_text: float | None
    right_source: float | None
    declined: float | None
    """Of the questions to decline, those whose answer says that it has none, and cites nothing."""
    wrongly_declined: float | None
    """The same, of the answerable ones."""
    unsupported: float | None
    """Of all answers, those that neither cite nor decline."""
    model_failures: int
    """Answers that came from a retry, a fallback or quoting."""
    median_ms: float


def score(attempts: Sequence[Attempt]) -> AnswerScores:
    answerable = [attempt for attempt in attempts if attempt.relevant]
    return AnswerScores(
        expected_text=_share([a.has_expected_text for a in answerable if a.expected]),
        right_source=_share([a.cites_right_source for a in answerable]),
        declined=_share([a.declined for a in attempts if not a.relevant]),
        wrongly_declined=_share([a.declined for a in answerable]),
        unsupported=_share([not (a.answer.sources or a.declined) for a in attempts]),
        model_failures=sum(attempt.model_failed for attempt in attempts),
        median_ms=statistics.median(attempt.milliseconds for attempt in attempts),
    )


def _folded(text: str) -> str:
    """Without case, width, emphasis, or the spaces that Chinese may put around figures."""
    text = re.sub(r"[*`\\]", "", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"(?<![!-~]) | (?![!-~])", "", " ".join(text.split())).rstrip(".。")


def _holds(written: str, expected: str) -> bool:
    """As whole words, so that 3 is not found in 23."""
    before, after = (bool(re.match("[a-z0-9]", end)) for end in (expected[:1], expected[-1:]))
    pattern = "(?<![a-z0-9])" * before + re.escape(expected) + "(?![a-z0-9])" * after
    return bool(expected and re.search(pattern, written))


def _share(results: Sequence[bool]) -> float | None:
    return statistics.fmean(results) if results else None
