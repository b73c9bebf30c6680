"""Memory, disk and CPU over many turns on Slack. Half are DMs, and half start a new thread.

python -m benchmarks.soak [TURNS] [postgres]
"""

import asyncio
import sys
import time
from contextlib import AsyncExitStack

import psycopg

from benchmarks.rig import company_in_scratch
from tests.emulators.slack import SlackEmulator
from tests.operations.postgres import running_postgres
from tests.operations.process import Replica
from tests.operations.traffic import Traffic

PEOPLE, REPORTS = 250, 10


def bytes_stored(company):
    files = (company.root / ".askdesk").rglob("*")
    size = sum(file.stat().st_size for file in files if file.is_file())
    if url := company.settings.get("database"):
        with psycopg.connect(url) as connection:
            size += connection.execute("SELECT pg_database_size(current_database())").fetchone()[0]
    return size


async def main(turns, on_postgres):
    async with AsyncExitStack() as stack:
        company = await stack.enter_async_context(company_in_scratch(slack := SlackEmulator()))
        if on_postgres:
            company.settings["database"] = stack.enter_context(running_postgres()).new_database()
        company.settings["slack"] |= {"cache_seconds": 60, "stream_seconds": 0.8}
        traffic = Traffic(company, pause=0)
        people, general = traffic.hire(PEOPLE, slack), company.general["slack"]
        server = await (await stack.enter_async_context(Replica(company))).start()
        disk, cpu, began = bytes_stored(company), server.cpu_seconds, time.monotonic()
        print("turns  memory MiB  KiB a turn  CPU ms a turn  turns a second")
        for done in range(PEOPLE, turns + 1, PEOPLE):
            channel = general if done // PEOPLE % 2 else None
            await asyncio.gather(*(traffic.send(traffic.plan(p, channel=channel)) for p in people))
            await traffic.settled(timeout=600)
            company.model.prompts.clear()
            slack.calls.clear()
            if done % max(turns // REPORTS, PEOPLE) == 0:
                print(
                    f"{done:5}  {server.resident_bytes / 2**20:10.0f}"
                    f"  {(bytes_stored(company) - disk) / done / 1024:10.1f}"
                    f"  {(server.cpu_seconds - cpu) / done * 1000:13.0f}"
                    f"  {done / (time.monotonic() - began):14.1f}",
                    flush=True,
                )
        problems = await traffic.problems()
    print(f"{len(problems)} problems", *problems[:20], sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(int((sys.argv[1:] or [10_000])[0]), "postgres" in sys.argv)))
