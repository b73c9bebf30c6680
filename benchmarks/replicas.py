"""Work and round trips for each document and each turn, on one, two and three replicas.

python -m benchmarks.replicas [--documents 200] [--turns 40] [--delay-ms 2] [--model-ms 200]

PostgreSQL is real, behind a relay that delays and counts round trips. Qdrant is the tests'
stand-in. The embedding model is a provider's, which takes --model-ms for each call, so that a
machine with few cores can show how the waiting is shared. What idle replicas do is subtracted.
"""

import argparse
import asyncio
import shutil
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from urllib.parse import urlsplit

import psycopg

from benchmarks.rig import company_in_scratch
from tests.emulators.slack import SlackEmulator
from tests.knowledge.qdrant_server import qdrant_server
from tests.knowledge.test_hosted_models import Provider, running_provider
from tests.operations.helpers import askdesk
from tests.operations.postgres import running_postgres
from tests.operations.process import Replica
from tests.operations.traffic import Traffic

IDLE_SECONDS = 10
SECTIONS = 5
WARMING_UP = 9
"""Turns, since a server's first imports and compiles much."""


class Relay:
    """A round trip begins when a client speaks after the server has."""

    def __init__(self, port, delay):
        self._port, self._delay, self.trips = port, delay, Counter()

    async def serve(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
        kind, answered = "other", True

        async def requests():
            nonlocal kind, answered
            while data := await from_client.read(2**20):
                kind = "index" if b"askdesk_index" in data else kind
                if answered:
                    self.trips[kind], answered = self.trips[kind] + 1, False
                    await asyncio.sleep(self._delay)
                to_server.write(data)

        async def answers():
            nonlocal answered
            while data := await from_server.read(2**20):
                answered = True
                to_client.write(data)

        async def until_closed(direction, writer):
            with suppress(ConnectionError):
                await direction()
            writer.close()

        await asyncio.gather(until_closed(requests, to_server), until_closed(answers, to_client))


class SlowProvider(Provider):
    def __init__(self, seconds):
        super().__init__()
        self._seconds = seconds

    async def embeddings(self, request):
        await asyncio.sleep(self._seconds if "Section" in await request.text() else 0)
        return await super().embeddings(request)


def document(number):
    def section(n):
        facts = (f"Locker L{number}N{n}X{k} holds {number + n + k} items." for k in range(15))
        return f"## Section {n}\n\n{' '.join(facts)}\n\n"

    return f"# Room {number}\n\n" + "".join(map(section, range(SECTIONS)))


async def measure(company, postgres, count, options):
    direct = postgres.new_database()
    relay = Relay(port := urlsplit(direct).port, options.delay_ms / 1000)
    async with AsyncExitStack() as stack:
        listener = await asyncio.start_server(relay.serve, "127.0.0.1", 0)
        stack.callback(listener.close)
        relayed = direct.replace(f":{port}/", f":{listener.sockets[0].getsockname()[1]}/")
        provider = SlowProvider(options.model_ms / 1000)
        await stack.enter_async_context(running_provider(provider))
        qdrant = stack.enter_context(qdrant_server())
        company.settings |= {"database": relayed, "qdrant": qdrant.url}
        company.settings["retrieval"] |= provider.settings
        company.secrets |= provider.secrets
        traffic = Traffic(company, pause=0)

        async def started(name, like=None):
            replica = await stack.enter_async_context(Replica(company, f"{name}-of-{count}"))
            shutil.rmtree(replica.root / ".askdesk")
            if like:
                shutil.copytree(like.root / "docs", replica.root / "docs", dirs_exist_ok=True)
            return await replica.start()

        replicas = [await started(n) for n in range(count)]

        def totals():
            cpu = sum(replica.cpu_seconds for replica in replicas)
            return Counter(relay.trips, cpu_ms=1000 * cpu, seconds=time.monotonic())

        async def cost(work):
            before = totals()
            await work
            return totals() - before

        await askdesk(replicas[0].root, "reindex")
        idle = await cost(asyncio.sleep(IDLE_SECONDS))

        def report(what, spent, units):
            share = spent["seconds"] / idle["seconds"]
            each = {k: (spent[k] - idle[k] * share) / units for k in ("index", "other", "cpu_ms")}
            print(
                f"  {what}: {each['index']:.1f} round trips for the index and {each['other']:.1f} "
                f"others, {each['cpu_ms']:.0f} ms of the servers' CPU; "
                f"{units} took {spent['seconds']:.1f} s"
            )

        rate = (idle["index"] + idle["other"]) / idle["seconds"] / count
        print(f"{count} replicas, each with {rate:.0f} round trips a second while idle")

        async def ask(people):
            company.settings["database"] = direct  # Watching the records is not counted.
            for person in people:
                await traffic.send(traffic.plan(person))
            await traffic.settled(600)

        # While the index is small, since the stand-in for Qdrant is slow to search a large one.
        people = traffic.hire(options.turns + WARMING_UP, company.emulator)
        await ask(people[:WARMING_UP])
        report("A turn", await cost(ask(people[WARMING_UP:])), options.turns)
        assert not await traffic.problems()

        for folder in (replica.root / "docs" for replica in replicas):
            for number in range(options.documents):
                (folder / f"room-{number}.md").write_text(document(number))
        provider.embedded.clear()
        report("A document", await cost(askdesk(replicas[0].root, "reindex")), options.documents)
        with psycopg.connect(direct, options="-c search_path=askdesk_index") as db:
            [(read, passages)] = db.execute(
                "SELECT (SELECT last_value FROM versions_id_seq) - count(*) "
                "FILTER (WHERE source NOT LIKE 'docs/room%'), "
                "(SELECT count(*) FROM passages WHERE text LIKE '%Locker%') FROM versions"
            )
        print(
            f"  Each document was stored {read / options.documents:.2f} times, and each of "
            f"{passages} passages embedded {len(provider.embedded) / passages:.2f} times"
        )

        company.settings["database"], embedded = relayed, len(provider.embedded)
        began, new = time.monotonic(), await started("new", like=replicas[0])
        seconds = time.monotonic() - began
        print(f"  One more was ready in {seconds:.1f} s. {await askdesk(new.root, 'reindex')}")
        assert len(provider.embedded) == embedded


async def main(options):
    with running_postgres() as postgres:
        for count in (1, 2, 3):
            async with company_in_scratch(SlackEmulator()) as company:
                await measure(company, postgres, count, options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"documents": 200, "turns": 40, "delay-ms": 2, "model-ms": 200}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    asyncio.run(main(parser.parse_args()))
