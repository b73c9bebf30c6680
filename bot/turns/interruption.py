"""Lets `new` end the turn that it waits behind, whichever replica took it in."""

from bot.desk.commands import is_command
from bot.desk.context import INCOMING, MessageContext
from bot.desk.services import Services
from bot.store.jobs import payloads_behind
from bot.store.outages import STORAGE_ERRORS
from config.texts.commands import NEW_USAGE


async def new_is_waiting(services: Services, context: MessageContext) -> bool:
    try:
        async with services.database() as db:
            behind = await payloads_behind(db, context.job, INCOMING.name)
    except STORAGE_ERRORS:
        return False
    # Someone else's unaddressed "new" may be meant for a colleague.
    return any(
        (later.message.addressed or later.message.sender == context.message.sender)
        and not later.resume
        and is_command(later.message.text, NEW_USAGE)
        for later in map(INCOMING.adapter.validate_python, behind)
    )
