"""Answers that can be given again without a model call."""

from datetime import timedelta

from bot.desk.feature import Feature
from bot.store.database import Session, insert_new
from bot.store.learning import CachedAnswer, GivenAnswer, drop_cached_before, drop_cached_outside
from config.collections import unrestricted

LIFETIME = timedelta(days=2)
"""A key holds its date, and by then that day is over in every time zone."""


async def keep(db: Session, given: GivenAnswer, written: str) -> None:
    facts = {"person": given.person, "at": given.at, "collections": given.collections}
    await insert_new(db, CachedAnswer, key=given.cache_key, text=written, **facts)


class CacheUpkeep(Feature):
    async def tick(self) -> None:
        async with self.services.database.begin() as db:
            await drop_cached_before(db, self.services.now() - LIFETIME)

    async def settings_changed(self) -> None:
        async with self.services.database.begin() as db:
            await drop_cached_outside(db, unrestricted(self.services.settings.collections))
