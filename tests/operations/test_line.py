import asyncio

from bot.store.database import open_database
from bot.store.priority_lock import urgent
from bot.store.storage import Storage


async def test_urgent_sessions_go_first_but_never_starve_the_others(tmp_path):
    async with open_database(Storage(tmp_path)) as database:
        order = []

        async def use(name):
            async with database.begin() as db:
                await db.connection()
                order.append(name)

        await asyncio.gather(*map(use, "abc"), urgent(use)("!"))
        assert order == ["a", "!", "b", "c"]

        async def flood():
            while "turn" not in order:
                await use("!")

        async with asyncio.timeout(30):
            await asyncio.gather(urgent(flood)(), urgent(flood)(), use("turn"))
