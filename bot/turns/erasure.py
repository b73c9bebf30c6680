"""Erases what turns have kept of messages that were since edited or deleted."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import delete, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncSession

from bot.chat.cards import Card
from bot.chat.protocol import Refused
from bot.desk.audit import audit_entry
from bot.desk.feature import Feature, Handler
from bot.desk.reply import Reply
from bot.features.approvals.changes import change
from bot.jobs.inbox import JobKind
from bot.logs import log_failure
from bot.store.conversations import Conversation
from bot.store.heard import Heard, message_key
from bot.store.jobs import Job
from bot.store.learning import CachedAnswer, GivenAnswer
from bot.store.requests import NO_TEXT, OPEN, Request
from bot.store.turns import TurnRecord
from bot.turns.revisions import DROPPED, ERASE, Dropped, mark_outdated
from config.texts import colleague

log = logging.getLogger(__name__)


class OutdatedWords(Feature):
    def jobs(self) -> Mapping[JobKind[Any], Handler]:
        return {ERASE: self._erase, DROPPED: self._end_reply}

    async def _end_reply(self, job: Job, dropped: Dropped) -> None:
        if dropped.owed_a_reply or job.replies:
            language = dropped.language
            card = Card(text=colleague.QUESTION_CHANGED(language), language=language)
            try:
                await Reply(self.services, job, dropped.place).send(card)
            except Refused as error:
                log_failure(log, "A dropped question got no reply", error)

    async def _erase(self, job: Job, conversation: str) -> None:
        here = Heard.conversation == conversation
        async with self.services.database.begin() as db:
            outdated = (await db.scalars(select(Heard).where(here, Heard.outdated))).all()
            if not outdated:
                return
            # From then on, the model could repeat the words in a search or an answer.
            since = select(Heard.turn).where(here, Heard.at >= min(h.at for h in outdated))
            later = set(await db.scalars(since))
            await self._erase_memory(db, conversation, {h.turn for h in outdated}, later)
            await db.execute(update(TurnRecord).where(TurnRecord.id.in_(since)).values(steps=()))
            await db.execute(update(GivenAnswer).where(GivenAnswer.id.in_(since)).values(gist=""))
            for heard in outdated:
                if heard.role != "overheard":
                    await self._erase_question(db, heard.turn)
            done = [(heard.message, heard.turn) for heard in outdated]
            await db.execute(delete(Heard).where(tuple_(Heard.message, Heard.turn).in_(done)))

    async def _erase_memory(
        self, db: AsyncSession, id: str, hearers: set[str], later: Collection[str]
    ) -> None:
        """A summary cannot be unpicked, so the conversation starts afresh, and its forks go."""
        checkpoints, conversation = self.services.agent.checkpoints, await db.get(Conversation, id)
        if conversation and not hearers.isdisjoint(conversation.turns):
            people = conversation.people  # They still need no mention in their thread.
            conversation.start_afresh()
            conversation.people = people
        await checkpoints.keep_only(id, conversation.checkpoint if conversation else None)
        for thread in await checkpoints.threads():
            if any(part in later for part in thread.split(":")):
                await checkpoints.forget(thread)

    async def _erase_question(self, db: AsyncSession, turn: str) -> None:
        if given := await db.get(GivenAnswer, turn):
            await db.execute(delete(CachedAnswer).filter_by(key=given.cache_key))
            given.question, given.cache_key = "", None
        moved = (Heard.message == turn) & (Heard.turn != turn) & (Heard.role == "sent")
        await mark_outdated(self.services, db, moved)
        for request in (await db.scalars(select(Request).where(Request.fork.contains(turn)))).all():
            await self._erase_request(db, request)

    async def _erase_request(self, db: AsyncSession, request: Request) -> None:
        services = self.services
        args = {"collection": request.collection, "query": ""} if request.collection else {}
        values = {"question": "", "args": args, **NO_TEXT}
        if request.state in OPEN:
            values |= {"state": "withdrawn", "decided_at": services.now()}
            values["decided_by"] = request.asker_name
            why = "The question was edited or deleted."
            db.add(audit_entry(services, "withdrawn", None, request, detail=why))
        await change(services, db, request, **values)
        released = message_key(request.place.platform, request.id)
        await mark_outdated(services, db, Heard.message == released)
