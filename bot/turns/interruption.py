"""Lets `new` end the turn that it waits behind, whichever replica took it in."""

from sqlalchemy import select

from bot.desk.commands import is_command
from bot.desk.context import INCOMING, MessageContext
from bot.desk.services import Services
from bot.store.jobs import UNFINISHED, Job
from bot.store.outages import STORAGE_ERRORS
from config.texts.commands import NEW_USAGE


async def new_is_waiting(services: Services, context: MessageContext) -> bool:
    job = context.job
    behind = select(Job.payload).where(
        UNFINISHED, Job.lane == job.lane, Job.number > job.number, Job.kind == INCOMING.name
    )
    try:
        async with services.database() as db:
            waiting = [INCOMING.adapter.validate_python(row) for row in await db.scalars(behind)]
    except STORAGE_ERRORS:
        return False
    # Someone else's unaddressed "new" may be meant for a colleague.
    return any(
        (later.message.addressed or later.message.sender == context.message.sender)
        and not later.resume
        and is_command(later.message.text, NEW_USAGE)
        for later in waiting
    )
