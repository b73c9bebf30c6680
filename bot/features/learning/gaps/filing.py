"""Files each failed question in its gap, once, so that listing gaps needs no model."""

import asyncio
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

import numpy as np

from bot.desk.services import Services
from bot.features.learning.gaps.sameness import RELATED, Meanings, is_same, meanings_of
from bot.store.counters import count_up, counters
from bot.store.database import Session
from bot.store.gaps import Gap, GapQuestion, open_wordings, unfiled
from bot.store.learning import GivenAnswer

DAYS = 60
AT_ONCE = 100
_FILINGS = "gap filings"


def window_start(services: Services) -> datetime:
    return services.now() - timedelta(days=DAYS)


def room_of(given: GivenAnswer) -> str:
    return f"{given.place.platform}:{given.place.chat}" if given.public else ""


class OpenGaps:
    """The wordings in the open gaps, to compare new questions with."""

    def __init__(self, rows: Sequence[Any], meanings: Meanings) -> None:
        self.meanings = meanings
        self.topics: dict[str, str] = {gap: topic for gap, topic, _, _ in rows}
        distinct = {(gap, question): vector for gap, _, question, vector in rows}
        self._wordings: list[tuple[str, str]] = list(distinct)
        self._members: dict[str, list[int]] = {}
        for index, (gap, _) in enumerate(self._wordings):
            self._members.setdefault(gap, []).append(index)
        width = len(next(iter(meanings.vectors.values())))
        self._vectors = np.zeros((len(distinct) + AT_ONCE, width), np.float32)
        stored = np.frombuffer(b"".join(distinct.values()), np.float16)
        self._vectors[: len(distinct)] = stored.reshape(-1, width)

    def related_to(self, question: str) -> dict[str, bool]:
        """The nearest gap first, each with whether its answer would serve this question too."""
        distances = self.meanings.distances(question, self._vectors[: len(self._wordings)])
        near = sorted(np.flatnonzero(distances <= RELATED), key=lambda index: distances[index])
        return {
            gap: all(
                is_same(question, self._wordings[i][1], distances[i])
                and self.meanings.ask_alike(question, self._vectors[i])
                for i in self._members[gap]
            )
            for gap in dict.fromkeys(self._wordings[index][0] for index in near)
        }

    def place(self, question: str) -> str:
        """Returns its gap, which may be a new one."""
        related = self.related_to(question)
        gap = next((gap for gap, same in related.items() if same), uuid4().hex[:12])
        self.topics.setdefault(gap, next((self.topics[other] for other in related), gap))
        self._members.setdefault(gap, []).append(len(self._wordings))
        self._vectors[len(self._wordings)] = self.meanings.vectors[question]
        self._wordings.append((gap, question))
        return gap


async def open_gaps(services: Services, questions: Sequence[str]) -> OpenGaps:
    """Ready to be compared with these questions."""
    meanings = await meanings_of(services.knowledge, _model(services), questions)
    rows = await services.database.read(open_wordings, _model(services))
    return await asyncio.to_thread(OpenGaps, rows, meanings)


async def file_new_questions(services: Services) -> bool:
    """The latest few. Returns whether others are still waiting."""
    while True:
        model = _model(services)
        async with services.database() as db:
            filings = await counters(db, _FILINGS)
            waiting = await unfiled(db, window_start(services), model, AT_ONCE + 1)
        if not waiting:
            return False
        answers = waiting[:AT_ONCE][::-1]
        gaps = await open_gaps(services, [given.question for given in answers])
        chosen = await asyncio.to_thread(list[str], (gaps.place(a.question) for a in answers))
        async with services.database.begin() as db:
            # If someone else has filed meanwhile, they may have opened the very same gaps.
            if await counters(db, _FILINGS) == filings:
                await count_up(db, _FILINGS)
                for given, gap in zip(answers, chosen, strict=True):
                    vector = gaps.meanings.vectors[given.question].astype(np.float16).tobytes()
                    await _file(db, given.id, gap, gaps.topics[gap], model, vector)
                return len(waiting) > AT_ONCE


async def _file(db: Session, answer: str, id: str, topic: str, model: str, vector: bytes) -> None:
    given = await db.get(GivenAnswer, answer)
    if given is None or not given.question:
        return  # Erased this instant.
    if filed := await db.get(GapQuestion, answer):  # The embedding model has changed.
        filed.model, filed.vector = model, vector
        return
    if (gap := await db.get(Gap, id)) is None:
        collection = next(iter(given.collections), "")
        db.add(gap := Gap(id=id, state="open", topic=topic, collection=collection))
        gap.asked_at = gap.checked_at = given.at
    elif gap.state != "open":
        return  # Closed this instant. The next filing opens another.
    gap.asked_at = max(gap.asked_at, given.at)
    facts = {"person": given.person, "at": given.at, "room": room_of(given)}
    db.add(GapQuestion(answer=answer, gap=id, model=model, vector=vector, **facts))


def _model(services: Services) -> str:
    return services.settings.retrieval.embeddings.name
