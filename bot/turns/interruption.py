"""Lets `new` end the turn that it waits behind, whichever replica took it in."""

from bot.desk.commands import is_command
from bot.desk.context import INCOMING, MessageContext
from bot.desk.services import Services
from bot.store.jobs import unfinished_jobs
from bot.store.outages import STORAGE_ERRORS
from config.texts.commands import NEW_USAGE


async def new_is_waiting(services: Services, context: MessageContext) -> bool:
    try:
        async with services.database() as db:
            jobs = await unfinished_jobs(db, lane=context.job.lane, kind=INCOMING.name)
    except STORAGE_ERRORS:
        return False
    behind = (job for job in jobs if job.number > context.job.number)
    waiting = [INCOMING.adapter.validate_python(job.payload) for job in behind]
    # Someone else's unaddressed "new" may be meant for a colleague.
    return any(
        (later.message.addressed or later.message.sender == context.message.sender)
        and not later.resume
        and is_command(later.message.text, NEW_USAGE)
        for later in waiting
    )
