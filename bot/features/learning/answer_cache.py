"""Answers that can be given again without a model call."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.desk.feature import Feature
from bot.desk.services import Services
from bot.store.database import insert_new
from bot.store.learning import CachedAnswer, GivenAnswer

LIFETIME = timedelta(days=2)
"""A key holds its date, and by then that day is over in every time zone."""


async def recall(services: Services, key: str) -> str | None:
    async with services.database() as db:
        return await db.scalar(select(CachedAnswer.text).filter_by(key=key))


async def keep(db: AsyncSession, given: GivenAnswer, written: str) -> None:
    facts = {"person": given.person, "at": given.at, "collections": given.collections}
    await insert_new(db, CachedAnswer, key=given.cache_key, text=written, **facts)


async def evict(db: AsyncSession, given: GivenAnswer) -> None:
    await db.execute(delete(CachedAnswer).filter_by(key=given.cache_key))


class CacheUpkeep(Feature):
    async def tick(self) -> None:
        async with self.services.database.begin() as db:
            await db.execute(
                delete(CachedAnswer).where(CachedAnswer.at < self.services.now() - LIFETIME)
            )

    async def settings_changed(self) -> None:
        """Drop what came from a collection that is no longer open."""
        still_open = self.services.settings.open_collections
        async with self.services.database.begin() as db:
            for key, names in await db.execute(select(CachedAnswer.key, CachedAnswer.collections)):
                if not still_open.issuperset(names):
                    await db.execute(delete(CachedAnswer).filter_by(key=key))
