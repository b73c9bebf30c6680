"""Whether one answer would serve two questions.

An embedding puts "Is dental covered?" beside "Is vision covered?" for the words that they share.
So meaning may differ only as far as wording accounts for: a paraphrase changes many words and
little meaning, and a near miss changes one word and much. A question word or an opposite moves an
embedding little, but in a direction of its own, in any language, so those directions are measured
apart. The constants were chosen on the tuning part of tests/learning/question_pairs.csv.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain, combinations

import numpy as np

from knowledge.base import KnowledgeBase
from knowledge.models.base import Vectors
from knowledge.text.keywords import normalized

NOISE, FOR_REWORDING = 0.02, 0.28
"""The distance allowed between two questions, and how much more if they share no wording."""
TURNED = 0.16
"""How far one may lie from the other in a direction that leads from one of `_ASKING` to another."""
RELATED = 0.45
BATCH = 16
"""Nobody's search should wait behind more."""

# Each embedding model has its own scale, so distance is measured against how alike these are.
_UNRELATED = ("How do I book a meeting room?", "When is payday?", "Which laptop can I order?")
_ASKING = (
    "When is {}?",
    "Where is {}?",
    "Who does {}?",
    "How much is {}?",
    "Why is there {}?",
    "How do I get {}?",
    "How long does {} take?",
    "When does {} start?",
    "When does {} end?",
    "When does {} open?",
    "When does {} close?",
    "How do I increase {}?",
    "How do I reduce {}?",
    "How do I enable {}?",
    "How do I disable {}?",
)
_ALIKE = (
    ("Can I use {}?", "Is {} allowed?"),
    ("How do I get {}?", "What is the procedure for {}?"),
)
"""Asking in the first person or impersonally is a direction too, but it changes nothing."""
_SUBJECTS = ("it", "the course", "the service")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


@dataclass(frozen=True)
class _Scale:
    unrelated: float
    """The cosine of questions that have nothing in common."""
    turns: Vectors
    """The directions between ways of asking."""


_SCALES: dict[str, _Scale] = {}
"""By embedding model."""


@dataclass(frozen=True)
class Meanings:
    vectors: dict[str, Vectors]
    scale: _Scale

    def distances(self, question: str, others: Vectors) -> Vectors:
        """0 for the same meaning, and about 1 for unrelated ones."""
        apart = (1 - others @ self.vectors[question]) / (1 - self.scale.unrelated)
        return np.asarray(apart, np.float32)

    def ask_alike(self, question: str, other: Vectors) -> bool:
        turned = np.abs(self.scale.turns @ (self.vectors[question] - other)).max()
        return bool(turned <= TURNED * (1 - self.scale.unrelated) ** 0.5)


async def meanings_of(knowledge: KnowledgeBase, model: str, questions: Sequence[str]) -> Meanings:
    if model not in _SCALES:
        _SCALES[model] = await _scale_of(knowledge)
    return Meanings(await _embedded(knowledge, questions), _SCALES[model])


async def _scale_of(knowledge: KnowledgeBase) -> _Scale:
    ways = {way: [*map(way.format, _SUBJECTS)] for way in chain(_ASKING, *_ALIKE)}
    vectors = await _embedded(knowledge, [*_UNRELATED, *chain(*ways.values())])
    unrelated = np.mean([vectors[a] @ vectors[b] for a, b in combinations(_UNRELATED, 2)])
    centres = {way: np.mean([vectors[t] for t in texts], axis=0) for way, texts in ways.items()}
    turns = np.array([centres[a] - centres[b] for a, b in combinations(_ASKING, 2)])
    harmless, _ = np.linalg.qr(np.array([centres[a] - centres[b] for a, b in _ALIKE]).T)
    turns -= turns @ harmless @ harmless.T
    turns /= np.linalg.norm(turns, axis=1, keepdims=True).clip(1e-6)
    return _Scale(min(float(unrelated), 0.95), turns)


async def _embedded(knowledge: KnowledgeBase, texts: Sequence[str]) -> dict[str, Vectors]:
    distinct, found = sorted(dict.fromkeys(texts), key=len), []
    for start in range(0, len(distinct), BATCH):
        found += await knowledge.embed(distinct[start : start + BATCH])
    return dict(zip(distinct, np.array(found, np.float32), strict=True))


def is_same(first: str, second: str, distance: float) -> bool:
    if distance > NOISE + FOR_REWORDING:
        return False
    ours, theirs = (_WORD.findall(normalized(text).casefold()) for text in (first, second))
    rewording = 1 - SequenceMatcher(None, ours, theirs).ratio()
    return ours == theirs or distance <= NOISE + FOR_REWORDING * rewording
