"""Finds what people ask that the documents do not answer. Names nobody."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from bot.desk.services import Services
from bot.features.learning.given_answers import fingerprint, in_public
from bot.store.learning import GivenAnswer, failed_answers, votes_against

DAYS = 60
MOST_CONSIDERED = 2000
MOST_GAPS = 10
MOST_DOCUMENTS = 5
# Each embedding model has its own scale, so sameness is measured from how alike these are.
UNRELATED = ("How do I book a meeting room?", "When is payday?", "Which laptop can I order?")
SAME = 0.55


@dataclass(frozen=True)
class Gap:
    question: str
    times: int
    comments: tuple[str, ...]


@dataclass(frozen=True)
class Gaps:
    questions: list[Gap]
    documents: list[tuple[str, int]]
    """Those most often behind unhelpful answers, with how often."""
    private: int
    """How many questions may not be shown."""


async def find_gaps(services: Services, collections: frozenset[str]) -> Gaps:
    """`collections` are the open ones that the reader of the result may see."""
    async with services.database() as db:
        answers = await failed_answers(db, services.now() - timedelta(days=DAYS), MOST_CONSIDERED)
        votes = await votes_against(db, [given.id for given in answers])
    comments = [(vote.answer, vote.comment) for vote in votes if vote.comment]

    gaps: list[Gap] = []
    shown = await _showable(services, answers)
    groups = [_counted(services, group, shown) for group in await _by_meaning(services, answers)]
    for group in sorted(filter(None, groups), key=len, reverse=True):
        if len(gaps) == MOST_GAPS:
            break
        said = {given.id: given.question for given in group if given.id in shown}
        question = min(said.values(), key=len)
        if not await _is_closed(services, question, group, collections):
            gaps.append(Gap(question, len(group), tuple(c for id, c in comments if id in said)))

    indexed, voted = await services.knowledge.indexed(), {vote.answer for vote in votes}
    cited = (source for given in answers if given.id in voted for source in given.cited)
    blamed = Counter(source for source in cited if indexed.get(source) in collections)
    return Gaps(gaps, blamed.most_common(MOST_DOCUMENTS), len(answers) - len(shown))


async def _by_meaning(
    services: Services, answers: Sequence[GivenAnswer]
) -> list[list[GivenAnswer]]:
    questions = [q for q, _ in Counter(given.question for given in answers).most_common()]
    texts, vectors = [*UNRELATED, *questions], []
    # In small batches, so that nobody's search waits behind them.
    for start in range(0, len(texts), 16):
        vectors += await services.knowledge.embed(texts[start : start + 16])
    leader_of = dict(zip(questions, await asyncio.to_thread(_leaders, vectors), strict=True))
    groups: dict[int, list[GivenAnswer]] = {}
    for given in answers:
        groups.setdefault(leader_of[given.question], []).append(given)
    return list(groups.values())


def _leaders(vectors: Sequence[Sequence[float]]) -> list[int]:
    """For each question, the most asked one that means the same."""
    unrelated, questions = np.split(np.array(vectors, np.float32), [len(UNRELATED)])
    chance = (unrelated @ unrelated.T)[np.triu_indices(len(UNRELATED), 1)].mean()
    leaders = np.full(len(questions), -1)
    for index, alike in enumerate(questions @ questions.T >= chance + SAME * (1 - chance)):
        if leaders[index] < 0:
            leaders[alike & (leaders < 0)] = index
    return [int(leader) for leader in leaders]


async def _showable(services: Services, answers: Sequence[GivenAnswer]) -> set[str]:
    """The ids of those that were asked in public, or whose askers have agreed."""
    by_room = {(g.place.platform, g.place.chat): g for g in answers if g.public}
    public = {room for room, given in by_room.items() if await in_public(services, given)}
    return {
        g.id
        for g in answers
        if g.shared or (g.public and (g.place.platform, g.place.chat) in public)
    }


def _counted(services: Services, group: list[GivenAnswer], shown: set[str]) -> list[GivenAnswer]:
    """Private questions lend no wording to a gap, and add to its count only in a crowd."""
    showable = [given for given in group if given.id in shown]
    several = len({given.person for given in group}) >= services.settings.gaps.dm_askers
    return group if showable and several else showable


async def _is_closed(
    services: Services, question: str, group: Sequence[GivenAnswer], collections: frozenset[str]
) -> bool:
    """Whether it now finds a passage that none of these answers had."""
    findings = await services.knowledge.search(question, collections)
    seen = {passage for given in group for passage in given.seen}
    return findings.found and fingerprint(findings.passages[0]) not in seen
