"""Erases what is kept about one person, except the audit trail."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import delete, select, update

from agent.checkpoints.store import Checkpoints
from bot.store.audit import AuditEntry
from bot.store.card_copies import CardCopy
from bot.store.confirmations import Confirmation, erase_confirmations
from bot.store.conversations import Contact, Conversation
from bot.store.database import Database, Session
from bot.store.erasing import (
    HAS_WORDS,
    batches,
    erase_conversations,
    erase_requests,
    erase_words,
    in_use,
    personal_tables,
)
from bot.store.escalations import Escalation, forget_in_escalations, forget_where_quoted
from bot.store.heard import Heard
from bot.store.jobs import UNFINISHED, Job
from bot.store.learning import GivenAnswer, SavedAnswer, card_subject
from bot.store.requests import OPEN, Request
from bot.store.subscriptions import Subscription
from bot.store.uploads import Upload, drop_uploads

_LINKS = (
    (Contact.id, Contact.key),
    (GivenAnswer.asker, GivenAnswer.person),
    (Request.asker, Request.asker_key),
    (Escalation.asker, Escalation.asker_key),
    (Subscription.account, Subscription.person),
    (AuditEntry.person, AuditEntry.email),
)


@dataclass
class Forgotten:
    names: set[str]
    rows: Counter[str] = field(default_factory=Counter)
    """By table."""
    busy: bool = False
    """Unfinished work still concerns them, and was spared."""


async def forget(database: Database, checkpoints: Checkpoints, names: Collection[str]) -> Forgotten:
    async with database() as db:
        result = Forgotten(await _all_names(db, set(names)))
        conversations = await _conversations(db, result.names)
        strays = await _stray_forks(db, checkpoints, result.names)
        turns = await _turns_in(db, set(conversations))
    async with database.begin() as db:
        await forget_where_quoted(db, result.names, datetime.now(UTC))
    await erase_words(database, turns)
    for batch in batches(conversations):
        async with database.begin() as db:
            busy = await in_use(db)
            await erase_conversations(db, checkpoints, free := [id for id in batch if not busy(id)])
            result.rows["conversations"] += len(free)
            result.busy |= len(free) < len(batch)
    async with database.begin() as db:
        await _erase_requests(db, checkpoints, result)
        await _erase_questions_and_calls(db, result)
        waiting = select(Job.id).where(UNFINISHED, Job.person.in_(result.names))
        result.busy |= await db.scalar(waiting) is not None
        for table in personal_tables():
            theirs = delete(table).where(table.c.person.in_(result.names))
            result.rows[table.name] += len(
                (await db.execute(theirs.returning(table.c.person))).all()
            )
        unpublished = SavedAnswer.author.in_(result.names), SavedAnswer.state != "saved"
        drafts = await db.execute(delete(SavedAnswer).where(*unpublished).returning(SavedAnswer.id))
        result.rows["drafts"] += len(drafts.all())
        unconfirmed = Upload.author.in_(result.names), ~Upload.added
        result.rows["uploads"] += await drop_uploads(db, *unconfirmed)
        await db.execute(
            delete(CardCopy).where(
                CardCopy.subject.startswith(card_subject("")), CardCopy.holder.in_(result.names)
            )
        )
        if not result.busy:  # These tie their names together, which another try will need.
            await db.execute(delete(Contact).where(Contact.id.in_(result.names)))
            # A job's row stays, or a redelivery would be answered again.
            await db.execute(update(Job).where(Job.person.in_(result.names)).values(person=""))
    for fork in strays:
        await checkpoints.forget(fork)
    return result


async def _all_names(db: Session, names: set[str]) -> set[str]:
    """An email leads to an id on each platform, and an id to the email."""
    while True:
        found = set(names)
        for id, key in _LINKS:
            pairs = await db.execute(select(id, key).where(id.in_(names) | key.in_(names)))
            found.update(name for pair in pairs for name in pair if name)
        if found == names:
            return names
        names = found


async def _conversations(db: Session, names: set[str]) -> list[str]:
    """Their DMs, and each shared thread that holds their words."""
    dms = {name.replace(":", ":dm:", 1) for name in names}
    rows = await db.execute(select(Conversation.id, Conversation.people))
    return [id for id, people in rows if id in dms or not names.isdisjoint(people)]


async def _turns_in(db: Session, conversations: set[str]) -> list[str]:
    """A colleague's question there may have been in their words: "can you answer this?"."""
    rows = await db.execute(select(GivenAnswer.id, GivenAnswer.place).where(HAS_WORDS))
    return [id for id, place in rows if place.conversation in conversations]


async def _stray_forks(db: Session, checkpoints: Checkpoints, names: set[str]) -> list[str]:
    """Those that a crash left behind."""
    jobs = set(await db.scalars(select(Job.id).where(~UNFINISHED, Job.person.in_(names))))
    busy = await in_use(db)
    return [thread for thread in await checkpoints.forks_of(jobs) if not busy(thread)]


async def _erase_questions_and_calls(db: Session, result: Forgotten) -> None:
    names = result.names
    pointed_at = select(Heard.turn).filter_by(role="pointed at").where(Heard.person.in_(names))
    turns = (await db.scalars(pointed_at)).all()
    result.rows["escalations"] += await forget_in_escalations(db, names, turns)
    result.rows["confirmations"] += await erase_confirmations(db, Confirmation.asker.in_(names))


async def _erase_requests(db: Session, checkpoints: Checkpoints, result: Forgotten) -> None:
    busy = await in_use(db)
    requests = (await db.scalars(select(Request).where(Request.asker.in_(result.names)))).all()
    free = [request for request in requests if not busy(request.id)]
    now = datetime.now(UTC)
    for request in free:
        granted = request.granted_until and request.granted_until > now
        if granted or request.state in OPEN:
            ending = {"request": request.id, "subject": request.subject, "person": request.asker}
            action = "revoked" if granted else "withdrawn"
            db.add(AuditEntry(at=now, action=action, detail="The asker was forgotten.", **ending))
    await erase_requests(db, checkpoints, free)
    result.rows["requests"] += len(free)
    result.busy |= len(free) < len(requests)
