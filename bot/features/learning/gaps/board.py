"""What an expert or an admin can see of gaps and do with them, in chat or in the console."""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from bot.chat.cards import LONGEST_INPUT, clip
from bot.desk.access import readable_by_everyone, repeatable, unrestricted_for
from bot.desk.feature import Refusal
from bot.desk.services import Services
from bot.features.helpdesk.operations import Helpdesk
from bot.features.learning.authors import writable_collections
from bot.features.learning.gaps.closing import by_expert, check_gaps, close
from bot.features.learning.gaps.filing import file_new_questions, room_of, window_start
from bot.features.learning.given_answers import in_public
from bot.features.learning.saved.answers import SavedAnswers
from bot.people.directory import Person
from bot.store import gaps as store
from bot.store.database import Session, set_values
from bot.store.gaps import Gap, Tally
from bot.store.learning import Comment, GivenAnswer, SavedAnswer
from bot.store.pages import Page, page_of
from config.texts import learning
from knowledge.models.base import ModelUnavailable

LOOK_UPS_AT_ONCE = 10
IN_A_LIST = 20
"""A listed gap comes with so many of its latest questions, and with the counts of them all."""


@dataclass(frozen=True)
class AskedQuestion:
    """One that may be shown. It names nobody."""

    turn: str
    question: str
    public: bool
    """If not, its asker has agreed that admins and experts see it, and no more."""
    at: datetime
    unanswered: bool
    votes_against: int
    gist: str
    cited: tuple[str, ...]
    comments: tuple[str, ...]


@dataclass(frozen=True)
class ShownGap:
    id: str
    state: str
    collection: str
    assigned: bool
    times: int
    """Each asker who got no answer counts, and so does each Not helpful."""
    votes_against: int
    questions: Sequence[AskedQuestion]
    related: bool = False
    """To the gap before it in the list."""

    @property
    def question(self) -> str:
        """Its commonest wording."""
        return Counter(asked.question for asked in self.questions).most_common(1)[0][0]

    @property
    def public_question(self) -> str:
        """A wording that may be published, if there is one."""
        wordings = Counter(asked.question for asked in self.questions if asked.public)
        return max(wordings, key=wordings.__getitem__, default="")

    @property
    def comments(self) -> list[str]:
        return [comment for asked in self.questions for comment in asked.comments]


@dataclass(frozen=True)
class DocumentCounts:
    """By source, the highest first."""

    private: list[tuple[str, int]]
    """Unanswered questions that may not be shown, by their nearest document."""
    private_in_all: int
    unhelpful: list[tuple[str, int]]
    """Not helpful votes, by the documents that were cited."""


class GapBoard:
    """Admins have all gaps, and experts those of their collections. Each call raises `Refusal`.

    Only `fresh_page` uses a model. The others are at most half a minute behind the questions.
    """

    def __init__(self, services: Services, person: Person) -> None:
        self._services, self._person = services, person
        self._public: set[str] | None = None

    async def page(self, number: int, size: int) -> Page[ShownGap]:
        """The most asked first, with related gaps together."""
        services, scope, rooms = self._services, await self._scope(), await self._rooms()
        tallies = await services.database.read(store.tallies, window_start(services), rooms, scope)
        page, gaps = page_of(self._ordered(tallies), number, size), []
        for tally, before in zip(page.items, [None, *page.items], strict=False):
            gap = await services.database.read(self._shown, tally.gap, rooms, IN_A_LIST)
            if gap:
                times = self._times(tally.shown, tally.in_all, tally.askers)
                related = bool(before and before.topic == tally.topic)
                gaps.append(replace(gap, times=times, votes_against=tally.against, related=related))
        return Page(await self._without_withdrawn(gaps), page.number, size, page.total)

    async def fresh_page(self, size: int) -> tuple[Page[ShownGap], bool]:
        """The first page as of now, and whether older questions still wait to be filed."""
        await self._scope()
        behind = True
        with suppress(ModelUnavailable):
            behind = await file_new_questions(self._services)
            page = await self.page(1, size)
            if not await check_gaps(self._services, [gap.id for gap in page.items]):
                return page, behind
        return await self.page(1, size), behind

    async def documents(self, most: int | None = None) -> DocumentCounts:
        """With `most`, each list has only so many."""
        services, scope, rooms = self._services, await self._scope(), await self._rooms()
        async with services.database() as db:
            private = await store.private_by_document(db, window_start(services), rooms)
            cited = await store.cited_when_unhelpful(db, window_start(services))
        blamed = Counter(source for sources in cited for source in sources)
        anyone = unrestricted_for(services, self._person)
        theirs = {listed.source for listed in await services.knowledge.inventory(scope or anyone)}
        nearest, unhelpful = (
            Counter({source: n for source, n in counts.items() if source in theirs})
            for counts in (private, blamed)
        )
        in_all = sum(private.values()) if scope is None else nearest.total()
        lists = nearest.most_common(most), unhelpful.most_common(most)
        among = {source for counts in lists for source, _ in counts}
        readable = await readable_by_everyone(services, self._person, among)
        near, cited_there = ([row for row in counts if row[0] in readable] for counts in lists)
        return DocumentCounts(near, in_all, cited_there)

    async def get(self, id: str) -> ShownGap:
        scope, rooms = await self._scope(), await self._rooms()
        gap = await self._services.database.read(self._shown, id, rooms)
        if gap is None:
            raise Refusal(learning.GAP_GONE)
        if scope is not None and gap.collection not in scope:
            raise Refusal(learning.OTHER_TEAMS_GAP)
        return (await self._without_withdrawn([gap]))[0]

    async def assigned_as(self, escalation: str) -> ShownGap | None:
        for gap in await self._services.database.read(Gap.having, escalation=escalation):
            with suppress(Refusal):
                return await self.get(gap.id)
        return None

    async def answer(self, id: str, collection: str, question: str, text: str) -> SavedAnswer:
        """Save an answer, close the gap, and tell those who asked."""
        await self.get(id)
        answers = SavedAnswers(self._services, self._person)
        saved = await answers.checked(collection, question, text)
        async with self._services.database.begin() as db:
            await answers.commit(db, saved)
            if not await close(self._services, db, by_expert(id, saved)):
                raise Refusal(learning.GAP_CLOSED)
        return saved

    async def assign(self, id: str, collection: str) -> ShownGap:
        """Make it a tracked question of that collection's experts. Its askers stay unnamed."""
        gap = await self.get(id)
        if gap.state != "open":
            raise Refusal(learning.GAP_CLOSED)
        comments = clip("\n".join(gap.comments), LONGEST_INPUT)
        worded = next(asked for asked in gap.questions if asked.question == gap.question)
        turns = [asked.turn for asked in gap.questions if asked is worded or asked.comments]
        helpdesk = Helpdesk(self._services, self._person)
        await helpdesk.assign(id, collection, gap.question, comments, turns)
        return replace(gap, collection=collection, assigned=True)

    async def dismiss(self, id: str) -> ShownGap:
        """Nobody is told. If the question is asked again, that is a new gap."""
        return await self._move(id, "open", "dismissed")

    async def reopen(self, id: str) -> ShownGap:
        return await self._move(id, "dismissed", "open")

    async def _move(self, id: str, before: str, after: str) -> ShownGap:
        shown = await self.get(id)
        async with self._services.database.begin() as db:
            if (await db.get_one(Gap, id)).state not in (before, after):
                raise Refusal(learning.GAP_CLOSED)
            await set_values(db, Gap, id, state=after)
        return replace(shown, state=after)

    async def _without_withdrawn(self, gaps: Sequence[ShownGap]) -> list[ShownGap]:
        """Without the answers and the names of documents that are not for everyone now."""
        services, person = self._services, self._person
        questions = [asked for gap in gaps for asked in gap.questions]
        answered = {asked.turn for asked in questions if asked.gist}
        still_open = await repeatable(services, unrestricted_for(services, person), answered)
        sources = (source for asked in questions for source in asked.cited)
        readable = await readable_by_everyone(services, person, sources)

        def as_shown(asked: AskedQuestion) -> AskedQuestion:
            cited = tuple(source for source in asked.cited if source in readable)
            return replace(asked, gist=asked.gist if asked.turn in still_open else "", cited=cited)

        return [replace(gap, questions=list(map(as_shown, gap.questions))) for gap in gaps]

    def _ordered(self, tallies: Sequence[Tally]) -> list[Tally]:
        topics: dict[str, list[Tally]] = {}
        for tally in sorted(tallies, key=lambda t: -self._times(t.shown, t.in_all, t.askers)):
            topics.setdefault(tally.topic, []).append(tally)
        return [tally for related in topics.values() for tally in related]

    def _times(self, shown: int, in_all: int, askers: int) -> int:
        """Private questions lend no wording to a gap, and add to its count only in a crowd."""
        return in_all if askers >= self._services.settings.gaps.dm_askers else shown

    async def _shown(
        self, db: Session, id: str, rooms: Collection[str], latest: int | None = None
    ) -> ShownGap | None:
        rows = await store.brief_questions_of(db, id, window_start(self._services), rooms, latest)
        showable = [row for row in rows if row.times and (row.shared or row.room in rooms)]
        if not showable or (gap := await db.get(Gap, id)) is None:
            return None
        public = {row.id for row in showable if row.room in rooms}
        comments: dict[str, list[str]] = {}
        for comment in await Comment.having(db, Comment.answer.in_(row.id for row in showable)):
            if comment.shared or comment.answer in public:
                comments.setdefault(comment.answer, []).append(comment.text)
        questions = [
            AskedQuestion(
                g.id,
                g.question,
                g.id in public,
                g.at,
                g.unanswered,
                g.against,
                g.gist if g.id in public else "",  # Consent is for the asker's own words.
                g.cited,
                tuple(comments.get(g.id, ())),
            )
            for g in showable
        ]
        counts = (sum(row.times for row in some) for some in (showable, rows))
        times = self._times(next(counts), next(counts), len({row.person for row in rows}))
        assigned, against = bool(gap.escalation), sum(row.against for row in showable)
        return ShownGap(id, gap.state, gap.collection, assigned, times, against, questions)

    async def _scope(self) -> list[str] | None:
        """The collections whose gaps they see, or None for all."""
        services = self._services
        if await services.is_admin(self._person):
            return None
        if writable := await writable_collections(services, self._person):
            return writable
        raise Refusal(learning.EXPERTS_ONLY)

    async def _rooms(self) -> set[str]:
        """Those that are still public."""
        if self._public is None:
            samples = await self._services.database.read(store.public_rooms)
            turns = asyncio.Semaphore(LOOK_UPS_AT_ONCE)

            async def if_public(given: GivenAnswer) -> str:
                async with turns:
                    return room_of(given) if await in_public(self._services, given) else ""

            self._public = set(await asyncio.gather(*map(if_public, samples))) - {""}
        return self._public
