"""Whether one answer would serve two questions.

An embedding puts "Is dental covered?" beside "Is vision covered?" for the words that they share.
So meaning may differ only as far as wording accounts for: a paraphrase changes many words and
little meaning, and a near miss changes one word and much. The constants were chosen on the tuning
part of tests/learning/question_pairs.csv.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from knowledge.base import KnowledgeBase
from knowledge.models.base import Vectors
from knowledge.text.keywords import normalized

NOISE, FOR_REWORDING = 0.02, 0.3
"""The distance allowed between two questions, and how much more if they share no wording."""
RELATED = 0.45
BATCH = 16
"""Nobody's search should wait behind more."""

# Each embedding model has its own scale, so distance is measured against how alike these are.
_UNRELATED = ("How do I book a meeting room?", "When is payday?", "Which laptop can I order?")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


@dataclass(frozen=True)
class Meanings:
    vectors: dict[str, Vectors]
    unrelated: float
    """The cosine of questions that have nothing in common."""

    def distances(self, question: str, others: Vectors) -> Vectors:
        """0 for the same meaning, and about 1 for unrelated ones."""
        return np.asarray((1 - others @ self.vectors[question]) / (1 - self.unrelated), np.float32)


async def meanings_of(knowledge: KnowledgeBase, questions: Sequence[str]) -> Meanings:
    texts, found = list(dict.fromkeys([*_UNRELATED, *sorted(questions, key=len)])), []
    for start in range(0, len(texts), BATCH):
        found += await knowledge.embed(texts[start : start + BATCH])
    vectors = np.array(found, np.float32)
    apart = vectors[: len(_UNRELATED)]
    unrelated = (apart @ apart.T)[np.triu_indices(len(apart), 1)].mean()
    return Meanings(dict(zip(texts, vectors, strict=True)), min(float(unrelated), 0.95))


def is_same(first: str, second: str, distance: float) -> bool:
    if distance > NOISE + FOR_REWORDING:
        return False
    ours, theirs = (_WORD.findall(normalized(text).casefold()) for text in (first, second))
    rewording = 1 - SequenceMatcher(None, ours, theirs).ratio()
    return ours == theirs or distance <= NOISE + FOR_REWORDING * rewording
