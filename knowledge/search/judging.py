"""Turns scores into chances that the passages are relevant, with the reranker or without."""

import logging
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from config.language import language_of
from knowledge.models.base import ModelUnavailable, Reranker
from knowledge.search.query import Query
from knowledge.search.ranking import Ranked, Ranking, best_first
from knowledge.search.window import best_window
from knowledge.text import keywords

log = logging.getLogger(__name__)

CONTENDERS = 8
CONTENDING_GAP = 0.2
"""Only passages this near to the best are reranked."""
DECISIVE_LEAD = 0.15
"""With this lead over the second, the first is only judged, in one pass."""
IN_DOUBT, FOREIGN_CONTENDERS = 0, 4
"""If none is rated above this, the best in the other language are read too. Passages that share a
word with the question by chance may have pushed them back."""
RERANKER_WEIGHT = 0.03
CHINESE_BIAS = 3.25
"""The reranker rates any Chinese text higher."""
LEANING = 0.25
"""From here on, the reranker reads the question together with the turn before."""

CROWD = 20
USUAL_CROWD_MATCH = 0.15
FALL = 6
"""In log-odds, for each unit of score behind the best."""


class _Verdict(NamedTuple):
    logit: float
    window: str
    """What the reranker read."""


def estimated(ranking: Ranking, query: Query) -> list[Ranked]:
    ranked = ranking.best_first
    return _as_chances(ranked, _log_odds(ranked, query, None))


async def judged(ranking: Ranking, query: Query, reranker: Reranker) -> list[Ranked]:
    ranked, best = ranking.best_first, ranking.best_first[0].score
    question = query.in_context if ranking.leaning >= LEANING else query.question
    decisive = all(r.score < best - DECISIVE_LEAD for r in ranked[1:2])
    most = 1 if decisive and not reranker.hosted else CONTENDERS
    contenders = [r for r in ranked[:most] if r.score >= best - CONTENDING_GAP]
    # Or what answered the earlier question would win again.
    wordings = list(dict.fromkeys([question, query.question]))
    try:
        verdicts = await _verdicts(wordings, contenders, reranker)
        if max(verdict.logit for verdict in verdicts.values()) < IN_DOUBT:
            foreign = [r for r in ranked if r.foreign and r.passage.id not in verdicts]
            verdicts |= await _verdicts(wordings, foreign[:FOREIGN_CONTENDERS], reranker)
    except ModelUnavailable as error:
        log.warning("Searching without reranking. %s", error)
        return estimated(ranking, query)

    bias = CHINESE_BIAS * (language_of(question) == "en")
    read = (r for r in ranked if r.passage.id in verdicts)
    fair = {r.passage.id: verdicts[r.passage.id].logit - bias * r.foreign for r in read}
    least = min(fair.values())
    reranked = best_first(
        r._replace(score=r.score + RERANKER_WEIGHT * fair.get(r.passage.id, least)) for r in ranked
    )
    logit, window = verdicts[reranked[0].passage.id]
    logit -= CHINESE_BIAS * (language_of(window) == "zh")
    return _as_chances(reranked, _log_odds(reranked, query, logit))


async def _verdicts(
    wordings: Sequence[str], contenders: Sequence[Ranked], reranker: Reranker
) -> dict[int, _Verdict]:
    """By passage, averaged over the wordings of the question."""
    if not contenders:
        return {}
    texts = map(_text, contenders)
    windows = ["".join(t) if reranker.hosted else best_window(wordings[0], *t) for t in texts]
    logits = np.mean([await reranker.scores(wording, windows) for wording in wordings], axis=0)
    verdicts = map(_Verdict, logits.tolist(), windows)
    return {r.passage.id: verdict for r, verdict in zip(contenders, verdicts, strict=True)}


def _as_chances(ranked: Sequence[Ranked], odds_of_best: float) -> list[Ranked]:
    behind = (FALL * (ranked[0].score - r.score) for r in ranked)
    chances = (1 / (1 + math.exp(distance - odds_of_best)) for distance in behind)
    return [r._replace(score=chance) for r, chance in zip(ranked, chances, strict=True)]


def _log_odds(ranked: Sequence[Ranked], query: Query, logit: float | None) -> float:
    """The reranker misses paraphrases, so the match counts too, and its lead over the crowd."""
    best = ranked[0]
    matches = sorted(r.match for r in ranked if r.foreign or not best.foreign)
    lead = best.match - (matches[-CROWD] if len(matches) >= CROWD else USUAL_CROWD_MATCH)
    lookup = 2.0 * _is_lookup(query.question, "".join(_text(best)))
    if logit is None:
        return lookup + 5 * best.match + 2.5 * lead + 1.9 * best.foreign - 4.3
    return lookup + 0.28 * logit + best.match + 2.7 * lead - 0.45


def _is_lookup(question: str, text: str) -> bool:
    """Whether the question is little more than a code, and the text has that very code."""
    codes = keywords.codes(question)
    return bool(codes) and keywords.word_count(question) <= 3 and codes <= set(keywords.terms(text))


def _text(ranked: Ranked) -> tuple[str, str]:
    passage = ranked.passage
    heading, text = passage.cut.heading(passage.document.title), passage.cut.prose
    return keywords.normalized(f"{heading}\n"), keywords.normalized(text)
