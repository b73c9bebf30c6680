"""Notices breaks in listening to Slack, whose events alone tell that a reply was edited."""

import asyncio
import logging
import time

from bot.chat.vitals import Monitored
from bot.desk.services import Services
from bot.logs import log_failure
from bot.store.counters import count_up, counters

log = logging.getLogger(__name__)

BEAT_SECONDS = 30
RESENT_SECONDS = 240
"""Slack sends an unacknowledged event for the last time after five minutes."""


async def keep_following_missed_edits(services: Services) -> None:
    """Not a feature's tick, which starts only once the first index has been read."""
    while True:
        await asyncio.sleep(BEAT_SECONDS)
        try:
            connected = (chat for chat in services.chats.values() if chat.connected)
            if any(isinstance(chat, Monitored) and chat.vitals.misses_edits for chat in connected):
                await services.knowledge.follow_missed(await _listening_since(services))
        except Exception as error:
            log_failure(log, "Missed edits were not looked for", error)


async def _listening_since(services: Services) -> int:
    """From when on every event has reached some replica, or still will."""
    async with services.database.begin() as db:
        noted, now = await counters(db, "listening:"), int(time.time())
        since, until = noted.get("since", 0), noted.get("until", 0)
        await count_up(db, "listening:until", now - until)
        if now - until > RESENT_SECONDS:
            return await count_up(db, "listening:since", now - RESENT_SECONDS - since)
        return since
