"""Real servers index together through DBOS's queues, while one after another is killed."""

import asyncio
import re
from collections import Counter

import psycopg
from aiohttp import web

from tests.emulators.platform import until
from tests.knowledge.qdrant_server import qdrant_server
from tests.knowledge.test_hosted_models import Provider, running_provider
from tests.operations.helpers import askdesk
from tests.operations.process import Replica

ROOMS = 200


class Stalling(Provider):
    """Keeps each call to embed rooms waiting, while `flowing` is clear."""

    def __init__(self):
        super().__init__()
        self.flowing, self.waiting = asyncio.Event(), 0

    async def accept(self, request):
        body = await super().accept(request)
        if "chairs" in str(body.get("input")) and not self.flowing.is_set():
            self.waiting += 1
            await self.flowing.wait()
            raise web.HTTPServiceUnavailable  # Its replica asks again, if it lives.
        return body


async def test_indexing_outlives_its_leader_and_a_helper(one_company, postgres):
    company, address = one_company, postgres.new_database()

    def rows(query):
        with psycopg.connect(address, options="-c search_path=askdesk_index") as db:
            return db.execute(query).fetchall()

    def count(what):
        return rows(f"SELECT count(*) FROM {what}")[0][0]

    async def stop_once(condition, replica):
        async with asyncio.timeout(120):
            while not condition():
                await asyncio.sleep(0.05)
        await replica.kill()

    async with running_provider(Stalling()) as provider:
        company.settings["retrieval"] |= provider.settings
        company.secrets |= provider.secrets
        company.settings["limits"] = {"takeover_seconds": 5}
        with qdrant_server() as qdrant:
            company.settings |= {"database": address, "qdrant": qdrant.url}
            async with Replica(company, "a") as a, Replica(company, "b") as b:
                async with Replica(company, "c") as c:
                    await asyncio.gather(a.start(), b.start(), c.start())
                    await askdesk(a.root, "reindex")
                    for replica in (a, b, c):
                        for n in range(ROOMS):
                            text = f"Room R{n}X has {n} chairs."
                            (replica.root / f"docs/room-{n}.md").write_text(text)
                    command = asyncio.create_task(askdesk(a.root, "reindex"))
                    await stop_once(lambda: count("versions") > 20, c)
                    assert count("versions") < ROOMS
                    await stop_once(lambda: provider.waiting >= 2, a)
                    assert count("versions WHERE live") == ROOMS + 6 and count("awaiting")
                provider.flowing.set()
                await command  # It has carried on by itself, or waited for the last replica.
                await until(lambda: not count("leases"), timeout=90)
                await company.bob.send("How much annual leave do I get?")
                await until(lambda: any("23 days" in dm.text for dm in company.bob.dms), timeout=60)
                assert "7 chairs" in await askdesk(b.root, "search", "R7X")
                await askdesk(b.root, "reindex")
                assert await b.stop() == 0
            [collection] = qdrant.engine.get_collections().collections
            assert qdrant.engine.count(collection.name).count == count("passages")
    assert count("versions") == ROOMS + 6 and not count("awaiting") + count("tasks")
    embedded = Counter(re.findall(r"R\d+X has", " ".join(provider.embedded)))
    assert len(embedded) == ROOMS and set(embedded.values()) == {1}
    assert not re.search("room-|chairs", a.output + b.output + c.output)
