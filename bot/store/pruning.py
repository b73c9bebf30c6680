"""Prunes what is past its retention. Never what is open, a live grant or the audit trail."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, String, cast, delete, func, select, true, tuple_
from sqlalchemy import Table as Rows

from agent.checkpoints.store import Checkpoints
from bot.store.confirmations import Confirmation, erase_confirmations
from bot.store.conversations import Conversation, ThreadName
from bot.store.database import Database
from bot.store.erasing import (
    HAS_WORDS,
    batches,
    erase_conversations,
    erase_requests,
    erase_words,
    in_use,
    personal_tables,
)
from bot.store.escalations import Escalation, erase_escalations
from bot.store.jobs import Job
from bot.store.learning import GivenAnswer, SavedAnswer
from bot.store.requests import OPEN, Request
from bot.store.table import all_tables
from bot.store.turns import TurnRecord
from config.operations import Retention

JOBS_KEPT = timedelta(days=40)
"""Far longer than any platform redelivers, so that a monthly `once` holds too."""
STRAYS_KEPT = timedelta(days=1)
ROWS_AT_ONCE = 2000


class Pruner:
    def __init__(self, database: Database, checkpoints: Checkpoints) -> None:
        self._database, self._checkpoints = database, checkpoints
        self._wordless_until = datetime.fromtimestamp(0, UTC)

    async def prune(self, now: datetime, retention: Retention) -> None:
        idle_since = now - timedelta(days=retention.conversation_days)
        await self._prune_conversations(idle_since)
        await self._prune_requests(idle_since)
        await self._prune_questions_and_calls(idle_since)
        await self._prune_words(idle_since)
        await self._prune_stray_threads(now - STRAYS_KEPT)
        tables = all_tables().tables
        await self._prune(tables[Job.__tablename__], Job.finished_at < now - JOBS_KEPT)
        await self._prune(tables[ThreadName.__tablename__], ThreadName.at < idle_since)
        unpublished = (SavedAnswer.state != "saved") & (SavedAnswer.written_at < idle_since)
        await self._prune(tables[SavedAnswer.__tablename__], unpublished)
        for table in personal_tables():
            if "at" in table.c:
                await self._prune(table, table.c.at < now - timedelta(days=retention.record_days))

    async def _prune(self, table: Rows, old: ColumnElement[bool]) -> None:
        some = select(*table.primary_key).where(old).limit(ROWS_AT_ONCE)
        pruning = delete(table).where(tuple_(*table.primary_key).in_(some)).returning(true())
        while True:
            async with self._database.begin() as db:
                if len((await db.execute(pruning)).all()) < ROWS_AT_ONCE:
                    return

    async def _prune_conversations(self, before: datetime) -> None:
        idle = select(Conversation.id).where(Conversation.active_at < before)
        async with self._database() as db:
            found = (await db.scalars(idle)).all()
        for batch in batches(found):
            async with self._database.begin() as db:
                busy = await in_use(db)
                still = await db.scalars(idle.where(Conversation.id.in_(batch)))
                unused = [id for id in still if not busy(id)]
                await erase_conversations(db, self._checkpoints, unused)

    async def _prune_requests(self, before: datetime) -> None:
        ended = func.coalesce(Request.granted_until, Request.decided_at, Request.expires_at)
        settled = select(Request.id).where(Request.state.not_in(OPEN), ended < before)
        async with self._database() as db:
            found = (await db.scalars(settled)).all()
        for batch in batches(found):
            async with self._database.begin() as db:
                busy = await in_use(db)
                requests = await db.scalars(select(Request).where(Request.id.in_(batch)))
                unused = [request for request in requests if not busy(request.id)]
                await erase_requests(db, self._checkpoints, unused)

    async def _prune_questions_and_calls(self, before: datetime) -> None:
        settled = Escalation.state.in_(("draft", "closed")) & (Escalation.changed_at < before)
        over = (Confirmation.state != "waiting") & (Confirmation.created_at < before)
        async with self._database() as db:
            questions = (await db.scalars(select(Escalation.id).where(settled))).all()
            calls = (await db.scalars(select(Confirmation.id).where(over))).all()
        for batch in batches([*questions, *calls]):
            async with self._database.begin() as db:
                await erase_escalations(db, settled & Escalation.id.in_(batch))
                await erase_confirmations(db, Confirmation.id.in_(batch))

    async def _prune_words(self, before: datetime) -> None:
        span = self._wordless_until, before
        answers = select(GivenAnswer.id).where(GivenAnswer.at.between(*span), HAS_WORDS)
        has_steps = cast(TurnRecord.steps, String) != "[]"
        traces = select(TurnRecord.id).where(TurnRecord.at.between(*span), has_steps)
        async with self._database() as db:
            found = (await db.scalars(answers.union(traces))).all()
        await erase_words(self._database, found)
        self._wordless_until = before

    async def _prune_stray_threads(self, before: datetime) -> None:
        """Forks and first turns that a crash has left behind."""
        checkpoints = self._checkpoints
        strays = await checkpoints.threads()
        async with self._database() as db:
            strays -= set(await db.scalars(select(Conversation.id)))
        for batch in batches(list(strays)):
            async with self._database.begin() as db:
                busy = await in_use(db)
                owned = select(Conversation.id).where(Conversation.id.in_(batch))
                paused = select(cast(Request.fork, String)).where(Request.state.in_(OPEN))
                for thread in set(batch) - set(await db.scalars(owned.union(paused))):
                    if not busy(thread) and await checkpoints.idle_since(thread, before):
                        await checkpoints.forget(thread)
