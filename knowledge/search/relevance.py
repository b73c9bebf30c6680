"""Which of a search's passages bear on the question, and not just the best of them."""

from knowledge.results import Findings, Passage

POSSIBLE = 0.2
ASKED_FOR = 0.08
"""Where someone has named the collection. The reranker underrates figures in tables."""
MOST = 5
CLOSE = 1 / 5
"""A passage's odds, against those of the best."""


def relevant(findings: Findings, floor: float = POSSIBLE) -> list[Passage]:
    """Also when `found` was a near miss, since it is often wrong about casual wording."""
    if not (findings.found or any(passage.score >= floor for passage in findings.passages)):
        return []
    own = [passage for passage in findings.passages if not passage.describes]
    return [p for p in own if odds(p.score) >= CLOSE * odds(own[0].score)][:MOST]


def odds(chance: float) -> float:
    return chance / max(1 - chance, 1e-4)
