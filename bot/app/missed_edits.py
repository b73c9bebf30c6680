"""Notices breaks in listening to a platform whose events alone tell that a reply was edited."""

import asyncio
import logging
import time

from bot.chat.vitals import Monitored
from bot.desk.services import Services
from bot.logs import log_failure
from bot.store.counters import count_up, counters

log = logging.getLogger(__name__)

BEAT_SECONDS = 30


async def keep_following_missed_edits(services: Services) -> None:
    """Not a feature's tick, which starts only once the first index has been read."""
    while True:
        await asyncio.sleep(BEAT_SECONDS)
        try:
            connected = [chat for chat in services.chats.values() if chat.connected]
            for chat in connected:
                if isinstance(chat, Monitored) and (resent_for := chat.vitals.edits_resent_for):
                    since = await _listening_since(services, resent_for)
                    await services.knowledge.follow_missed(since)
        except Exception as error:
            log_failure(log, "Missed edits were not looked for", error)


async def _listening_since(services: Services, resent_for: int) -> int:
    """From when on every event has reached some replica, or still will."""
    async with services.database.begin() as db:
        noted, now = await counters(db, "listening:"), int(time.time())
        since, until = noted.get("since", 0), noted.get("until", 0)
        await count_up(db, "listening:until", now - until)
        if now - until > resent_for:
            return await count_up(db, "listening:since", now - resent_for - since)
        return since
