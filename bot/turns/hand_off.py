"""Queues a turn that no new message starts: in the asker's DM, or in their name."""

from dataclasses import replace

from bot.chat.events import Message, Place
from bot.desk.context import INCOMING, Incoming, Resumption
from bot.desk.services import Services
from bot.jobs.inbox import Row
from bot.store.database import Session, insert_new
from bot.store.heard import Heard, heard_as_sent


async def queue_turn(services: Services, db: Session, incoming: Incoming, once: str) -> Row | None:
    """Behind its conversation's other turns. Returns the job, unless this `once` is known."""
    place, resume = incoming.message.place, incoming.resume
    row = services.inbox.row(
        INCOMING,
        incoming,
        queue=place.platform,
        lane=place.conversation,
        once=once,
        person=incoming.message.sender_id,
        request=resume.request if resume else None,
        fork=resume.fork if resume else None,
    )
    return row if await services.inbox.add_rows(db, [row]) else None


async def hand_off(
    services: Services,
    db: Session,
    message: Message,
    once: str,
    resume: Resumption | None = None,
    *,
    for_own_rights: bool = False,
) -> None:
    """The one way from a shared thread into a person's DM."""
    moved = replace(message, place=Place.dm(message.place.platform, message.sender), addressed=True)
    incoming = Incoming(moved, message.place, resume, for_own_rights)
    if row := await queue_turn(services, db, incoming, f"hand-off:{once}"):
        await insert_new(db, Heard, **heard_as_sent(moved, row["id"], row["created_at"]))
