"""What `gaps` costs with many turns on record. The rows and their vectors are made up.

python -m benchmarks.gaps [TURNS]
"""

import asyncio
import random
import sys
import time
from datetime import UTC, datetime, timedelta

import numpy as np

from benchmarks.rig import company_in_scratch
from bot.chat.events import Place
from bot.features.learning.gaps.board import GapBoard
from bot.store.database import insert_all_new
from bot.store.gaps import Gap, GapQuestion
from bot.store.learning import GivenAnswer, Vote
from knowledge.models.base import unit
from tests.emulators.slack import SlackEmulator

UNANSWERED, VOTED_DOWN, IN_PUBLIC, QUESTIONS_IN_A_GAP = 0.12, 0.03, 0.5, 3


def made_up(turns, channel, model, width):
    rows = {table: [] for table in (GivenAnswer, Vote, Gap, GapQuestion)}
    chance, now = random.Random(1), datetime.now(UTC)
    gaps = int(turns * (UNANSWERED + VOTED_DOWN) / QUESTIONS_IN_A_GAP)
    vectors = unit(np.random.default_rng(1).normal(size=(gaps, width))).astype(np.float16)
    for gap in map(str, range(gaps)):
        facts = {"state": "open", "collection": "handbook", "asked_at": now, "checked_at": now}
        rows[Gap].append({"id": gap, "topic": gap, **facts})
    for id in map(str, range(turns)):
        fate, public, gap = chance.random(), chance.random() < IN_PUBLIC, chance.randrange(gaps)
        who = {"person": f"{chance.randrange(2000)}@example.com"}
        who["at"] = now - timedelta(days=chance.uniform(0, 29))
        rows[GivenAnswer].append(
            who
            | {"id": id, "asker": "slack:U1", "language": "en", "public": public}
            | {"place": Place("slack", channel, direct=not public), "nearest": "docs/leave.md"}
            | {"question": f"What is the rule on matter {gap} in case {id}?", "gist": "So. " * 75}
            | {"seen": ("0123abcd",) * 20, "statements": ("0123abcd",) * 15}
            | {"unanswered": fate < UNANSWERED, "cited": ("docs/leave.md",) * (fate >= UNANSWERED)}
        )
        if UNANSWERED <= fate < UNANSWERED + VOTED_DOWN:
            rows[Vote].append(who | {"answer": id, "helpful": False})
        if fate < UNANSWERED + VOTED_DOWN:
            filed = {"answer": id, "gap": str(gap), "room": f"slack:{channel}" * public}
            rows[GapQuestion].append(
                who | filed | {"model": model, "vector": vectors[gap].tobytes()}
            )
    return rows


async def timed(name, work):
    began, cpu = time.monotonic(), time.process_time()
    await work
    print(f"{name:32} {time.monotonic() - began:6.2f} s {time.process_time() - cpu:6.2f} s of CPU")


async def main(turns):
    async with company_in_scratch(SlackEmulator()) as company:
        company.model.script = lambda _: "The documents do not say."
        await company.start()
        services = company.server.desk.services
        [vector] = await services.knowledge.embed(["How wide?"])
        model = services.settings.retrieval.embeddings.name
        for table, rows in made_up(turns, company.general["slack"], model, len(vector)).items():
            for start in range(0, len(rows), 5000):
                async with services.database.begin() as db:
                    await insert_all_new(db, table, rows[start : start + 5000])
        await company.ada.ask("gaps")
        await timed("gaps", company.ada.ask("gaps"))
        await timed("Next", company.ada.click(company.ada.dms[-1], "Next"))
        board = GapBoard(services, await services.people.get(company.ada.id))
        await timed("a page alone", board.page(3, 10))
        await company.eve.mention("Is there a gym discount?")
        await timed("gaps, with a question to file", company.ada.ask("gaps"))
        await timed("a tick with nothing new", company.server.desk.tick())


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
