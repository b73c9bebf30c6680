"""Keeps the old words of an edited or deleted message from the model, from that moment on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.checkpoints.paused import Fork
from bot.chat.events import Place, Revision, Said
from bot.chat.protocol import ChatError
from bot.desk.context import INCOMING, MessageContext
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.logs import log_failure
from bot.people.directory import split_id
from bot.store.conversations import Conversation
from bot.store.database import Session, insert_all_new
from bot.store.heard import Heard, message_key, wording_of
from bot.store.jobs import DELETED, Job, known_jobs, leave_tombstone, unfinished_jobs
from config.language import Language, language_of
from knowledge.sources.catalog import is_in_a_chat_source

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dropped:
    """What is left of a question that was changed before it had its answer."""

    place: Place
    language: Language
    owed_a_reply: bool


DROPPED = JobKind("dropped message", Dropped)
ERASE = JobKind("erase outdated", str)
FOLLOW = JobKind("follow indexed thread", str)


async def revise(services: Services, revision: Revision) -> None:
    key, said = message_key(revision.platform, revision.id), revision.said
    async with services.database.begin() as db:
        if said:
            await _reword_if_waiting(services, db, key, said)
            changed = [
                h for h in await Heard.having(db, message=key) if h.wording != wording_of(said)
            ]
            await mark_outdated(services, db, changed, edited=True)
        else:
            await mark_outdated(services, db, await Heard.having(db, message=key))
            await leave_tombstone(db, key, services.now())
        if (url := revision.thread_url) and is_in_a_chat_source(url, services.workspace):
            await services.inbox.add(db, FOLLOW, url, lane=FOLLOW.name)


async def mark_outdated(
    services: Services, db: Session, which: Sequence[Heard], *, edited: bool = False
) -> None:
    """The erasing waits in each conversation's lane, behind any turn that could still write."""
    for heard in [heard for heard in which if not heard.outdated]:
        heard.outdated = True
        if heard.role == "sent" and (job := await _unfinished(db, heard.turn)):
            message = INCOMING.adapter.validate_python(job.payload).message
            left = Dropped(message.place, language_of(message.text), edited and message.addressed)
            job.kind, job.payload = DROPPED.name, DROPPED.adapter.dump_python(left, mode="json")
        platform, _ = split_id(heard.conversation)
        await services.inbox.add(
            db, ERASE, heard.conversation, queue=platform, lane=heard.conversation
        )


async def holds_outdated_words(
    services: Services, context: MessageContext, conversation: Conversation
) -> bool:
    if not conversation.turns:
        return False
    await _catch_up(services, context.place)
    async with services.database() as db:
        outdated = await Heard.having(db, conversation=conversation.id, outdated=True)
    return any(heard.turn in conversation.turns for heard in outdated)


async def may_resume(services: Services, context: MessageContext, fork: Fork) -> bool:
    """Not if its question has changed. If an earlier message has, it goes on without them all."""
    origin = context.incoming.moved_from or context.place
    await _catch_up(services, origin)
    async with services.database() as db:
        here = await Heard.having(db, outdated=True, conversation=origin.conversation)
        outdated = [*here, *await Heard.having(db, outdated=True, turn=context.job.id)]
    if outdated:
        await services.agent.checkpoints.forget(fork.thread)
    questions = {heard.turn for heard in outdated if heard.role != "overheard"}
    return questions.isdisjoint([context.job.id, fork.turn])


async def overhear(services: Services, context: MessageContext, said: Sequence[Said]) -> list[Said]:
    """Record that this turn takes these in. Returns those that were not deleted meanwhile."""
    platform = context.place.platform
    keyed = {message_key(platform, s.id): s for s in said if s.id and s.id != context.message.id}
    if not keyed:
        return list(said)
    async with services.database.begin_shared(context.job.lane) as db:
        gone = await known_jobs(db, keyed, kind=DELETED)
        rows = [
            {
                "message": key,
                "turn": context.job.id,
                "conversation": context.place.conversation,
                "person": f"{platform}:{one.sender}",
                "at": context.job.created_at,
                "role": "overheard",
                "wording": wording_of(one),
            }
            for key, one in keyed.items()
            if key not in gone
        ]
        await insert_all_new(db, Heard, rows)
    return [s for s in said if message_key(platform, s.id) not in gone]


async def note_pointed_at(services: Services, context: MessageContext, said: Said) -> None:
    """Its words become the turn's question."""
    key = message_key(context.place.platform, said.id)
    async with services.database.begin() as db:
        for heard in await Heard.having(db, message=key, turn=context.job.id, role="overheard"):
            heard.role = "pointed at"


async def _catch_up(services: Services, place: Place) -> None:
    try:
        for revision in await services.chats[place.platform].read_revisions(place):
            await revise(services, revision)
    except ChatError as error:
        log_failure(log, "Answering without a look for edited messages", error)


async def _reword_if_waiting(services: Services, db: Session, key: str, said: Said) -> None:
    job, heard = await _unfinished(db, key), await db.get(Heard, (key, key))
    too_long = len(said.text) > services.settings.limits.message_characters
    if job and heard and not job.attempts and not too_long:
        incoming = INCOMING.adapter.validate_python(job.payload)
        text = services.agent.mask(said.text.replace("\0", ""))
        message = replace(incoming.message, text=text, attachments=said.attachments)
        job.payload = INCOMING.adapter.dump_python(replace(incoming, message=message), mode="json")
        heard.wording = wording_of(said)


async def _unfinished(db: Session, turn: str) -> Job | None:
    return next(iter(await unfinished_jobs(db, id=turn, kind=INCOMING.name)), None)
