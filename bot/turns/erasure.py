"""Erases what turns have kept of messages that were since edited or deleted."""

import logging
from collections.abc import Collection

from bot.chat.cards import Card
from bot.chat.protocol import Refused
from bot.desk.feature import Feature, on_job
from bot.desk.reply import Reply
from bot.logs import log_failure
from bot.store.conversations import Conversation
from bot.store.database import Session
from bot.store.erasing import erase_traces_and_gists
from bot.store.heard import Heard, turns_since
from bot.store.jobs import Job
from bot.turns.revisions import DROPPED, ERASE, FOLLOW, Dropped, mark_outdated
from config.texts import threads

log = logging.getLogger(__name__)


class OutdatedWords(Feature):
    @on_job(FOLLOW)
    async def _follow(self, job: Job, thread_url: str) -> None:
        await self.services.knowledge.follow(thread_url)

    @on_job(DROPPED)
    async def _end_reply(self, job: Job, dropped: Dropped) -> None:
        if dropped.owed_a_reply or job.replies:
            language = dropped.language
            card = Card(text=threads.QUESTION_CHANGED(language), language=language)
            try:
                await Reply(self.services, job, dropped.place).send(card)
            except Refused as error:
                log_failure(log, "A dropped question got no reply", error)

    @on_job(ERASE)
    async def _erase(self, job: Job, conversation: str) -> None:
        async with self.services.database.begin() as db:
            if not (outdated := await Heard.having(db, conversation=conversation, outdated=True)):
                return
            # From then on, the model could repeat the words in a search or an answer.
            later = await turns_since(db, conversation, min(heard.at for heard in outdated))
            await self._erase_memory(db, conversation, {heard.turn for heard in outdated}, later)
            await erase_traces_and_gists(db, later)
            for heard in outdated:
                if heard.role != "overheard":
                    await self._erase_question(db, heard.turn)
            for heard in outdated:
                await db.delete(heard)

    async def _erase_memory(
        self, db: Session, id: str, hearers: set[str], later: Collection[str]
    ) -> None:
        """A summary cannot be unpicked, so the conversation starts afresh, and its forks go."""
        checkpoints, conversation = self.services.agent.checkpoints, await db.get(Conversation, id)
        if conversation and not hearers.isdisjoint(conversation.turns):
            people = conversation.people  # They still need no mention in their thread.
            conversation.start_afresh()
            conversation.people = people
        await checkpoints.keep_only(id, conversation.checkpoint if conversation else None)
        for thread in await checkpoints.forks_of(later):
            await checkpoints.forget(thread)

    async def _erase_question(self, db: Session, turn: str) -> None:
        moved = [h for h in await Heard.having(db, message=turn, role="sent") if h.turn != turn]
        await mark_outdated(self.services, db, moved)
        for feature in self.services.features:
            await feature.erase_question(db, turn)
