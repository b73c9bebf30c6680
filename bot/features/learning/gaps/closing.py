"""Closes a gap once it has an answer, and tells those who asked."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from bot.chat.cards import Card, Field, Quote, Source, clip
from bot.chat.protocol import Refused
from bot.desk.access import unrestricted_for
from bot.desk.feature import Feature, on_job
from bot.desk.notices import notify_now
from bot.desk.services import Services
from bot.features.helpdesk.changes import change
from bot.features.learning.gaps.filing import file_new_questions, open_gaps, window_start
from bot.features.learning.gaps.fingerprints import (
    BEST_PASSAGES,
    fingerprint,
    statement_fingerprint,
)
from bot.features.learning.saved.answers import LONGEST_ANSWER
from bot.features.learning.saved.files import LANE
from bot.jobs.inbox import JobKind
from bot.store.database import Session, set_values
from bot.store.escalations import OPEN, Escalation, closed_at
from bot.store.gaps import Gap, due_for_check, mark_unchecked, questions_of
from bot.store.jobs import Job
from bot.store.learning import GivenAnswer, SavedAnswer
from config.language import language_of
from config.texts import learning
from knowledge.models.base import ModelUnavailable
from knowledge.passages.statements import statements_in
from knowledge.results import Passage
from knowledge.search.judging import CHINESE_BIAS

CHECK_EVERY = timedelta(hours=1)
CHECKS_AT_ONCE = 10
ANSWERS = 0.0
"""The reranker's log-odds from which a sentence answers a question: more likely than not."""


@dataclass(frozen=True)
class Answered:
    gap: str
    collection: str
    text: str
    expert: str = ""
    """Who wrote the text, unless it is a passage of a document."""
    title: str = ""
    link: str | None = None


TELL_ASKERS = JobKind("gap answered", Answered)


async def close(services: Services, db: Session, answered: Answered) -> bool:
    """False if the gap is not open any more."""
    gap = await db.get(Gap, answered.gap)
    if gap is None or gap.state != "open":
        return False
    gap.state = "answered"
    # A document only may answer it, so then the experts keep the question.
    assigned = await db.get(Escalation, gap.escalation) if gap.escalation else None
    if assigned and assigned.state in OPEN and answered.expert:
        await change(services, db, assigned, **closed_at(services.now()))
    # Behind the indexing of a saved answer, so that asking again works at once.
    await services.inbox.add(db, TELL_ASKERS, answered, lane=LANE if answered.expert else "")
    return True


def by_expert(gap: str, saved: SavedAnswer) -> Answered:
    return Answered(gap, saved.collection, saved.text, expert=saved.author_name)


async def close_same_gap(services: Services, saved: SavedAnswer) -> None:
    """Wherever an answer was saved from, it serves the gap that asks its very question."""
    with suppress(ModelUnavailable):
        await file_new_questions(services)
        gaps = await open_gaps(services, [saved.question])
        related = await asyncio.to_thread(gaps.related_to, saved.question)
        async with services.database.begin() as db:
            for gap in filter(None, [saved.gap, *filter(related.get, related)]):
                await close(services, db, by_expert(gap, saved))


async def check_due_gaps(services: Services, *, all_are_due: bool = False) -> None:
    with suppress(ModelUnavailable):
        await file_new_questions(services)
    async with services.database.begin() as db:
        if all_are_due:  # Here, or a tick could take them first, and a kill then lose its check.
            await mark_unchecked(db)
        due = await due_for_check(db, services.now() - CHECK_EVERY, CHECKS_AT_ONCE)
        for gap in due:  # First, so that another replica takes the next ones.
            await set_values(db, Gap, gap, checked_at=services.now())
    with suppress(ModelUnavailable):
        await check_gaps(services, due)


async def check_gaps(services: Services, gaps: Collection[str]) -> bool:
    """Close those that the documents now answer. Returns whether there were any."""
    any_closed = False
    for gap in gaps:
        async with services.database() as db:
            asked = [given for given, _ in await questions_of(db, gap, window_start(services))]
        if asked and (found := await _new_answer(services, asked)):
            answered = Answered(gap, found.collection, found.text, "", found.title, found.link)
            async with services.database.begin() as db:
                any_closed |= await close(services, db, answered)
    return any_closed


async def _new_answer(services: Services, asked: Sequence[GivenAnswer]) -> Passage | None:
    """The passage whose sentence answers best, if none of the failed answers had that sentence."""
    knowledge, question = services.knowledge, asked[-1].question
    collections = services.settings.unrestricted_collections
    findings = await knowledge.search(question, collections, limit=BEST_PASSAGES, judge=False)
    seen = {passage for given in asked for passage in given.seen}
    # Of these we know no sentences, so a small edit could pass for an answer.
    doubted = {source for given in asked if not given.statements for source in given.cited}
    for passage in findings.passages:
        if fingerprint(passage) in seen or passage.source in doubted or passage.describes:
            continue
        statements = [s for s in statements_in(passage.text) if not s.text.startswith("#")]
        texts = [f"{passage.section or passage.title}\n{s.alone}" for s in statements]
        if not (ratings := await knowledge.rate(question, texts)):
            continue
        best = ratings.index(max(ratings))
        known = any(statement_fingerprint(statements[best]) in g.statements for g in asked)
        flattered = (language_of(question), language_of(texts[best])) == ("en", "zh")
        if not known and ratings[best] - CHINESE_BIAS * flattered >= ANSWERS:
            return passage
    return None


class GapClosing(Feature):
    async def tick(self) -> None:
        await check_due_gaps(self.services)

    async def index_changed(self) -> None:
        await check_due_gaps(self.services, all_are_due=True)

    @on_job(TELL_ASKERS)
    async def _tell_askers(self, job: Job, answered: Answered) -> None:
        """By DM, and only those who may read the answer. Each sees their own question."""
        services = self.services
        rows = await services.database.read(questions_of, answered.gap, window_start(services))
        for given in {given.person: given for given, times in rows if times}.values():
            with suppress(Refused):  # They have left, or their platform is not connected.
                asker = await services.people.get(given.asker)
                if answered.collection in unrestricted_for(services, asker):
                    card = _answered_card(answered, given)
                    await notify_now(services, asker.dm, card, once=f"gap:{answered.gap}")


def _answered_card(answered: Answered, given: GivenAnswer) -> Card:
    language, expert = given.language, answered.expert
    heading = learning.ANSWER_BY(language, name=expert) if expert else learning.NOW_SAYS(language)
    return Card(
        title=(learning.ANSWERED_TITLE if expert else learning.MAY_BE_ANSWERED)(language),
        fields=(Field(learning.YOU_ASKED(language), given.question),),
        quotes=(Quote(heading, clip(answered.text, LONGEST_ANSWER)),),
        sources=() if expert else (Source(1, answered.title, "", answered.link, answered.text),),
        note=learning.ASK_AGAIN(language),
        tone="good",
        language=language,
    )
