"""Times each page of the console: python -m benchmarks.console [--turns N] [--documents N]

The real server runs on SQLite beside the Slack emulator, with invented documents and records.
Vectors are bags of words from a loopback server, so that indexing takes a minute and not an hour.
"""

import argparse
import asyncio
import gc
import random
import statistics
import tempfile
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from aiohttp import web
from aiohttp.test_utils import TestServer
from sqlalchemy import insert

from agent.tracing.trace import Hit, Step
from benchmarks.indexing import words
from bot.chat.events import Place
from bot.console.page_context import ROUTES
from bot.store.audit import AuditEntry
from bot.store.citations import CitationCount
from bot.store.database import Database, open_database
from bot.store.escalations import Escalation
from bot.store.gaps import Gap, GapQuestion
from bot.store.heard import Heard
from bot.store.kept_questions import KeptQuestion
from bot.store.learning import GivenAnswer, SavedAnswer, Vote
from bot.store.storage import Storage
from bot.store.turn_sums import anyone_has_asked
from bot.store.turns import Grounds, ShownPassage, TurnRecord
from config.workspace import Workspace
from tests.console.client import Browsers
from tests.emulators.slack import SlackEmulator
from tests.knowledge.test_hosted_models import Provider
from tests.scenarios.company import company_on

COLLECTIONS = ["handbook", "it", "sales", "support"]
OFFICES = ["Oslo", "Lima", "Shanghai"]
PEOPLE, LOADS = 3000, 5


def source(number: int) -> str:
    return f"{COLLECTIONS[number % len(COLLECTIONS)]}/{number}.md"


def write_documents(root: Path, count: int) -> None:
    """One in fifty has a twin with another figure."""
    body = ""
    for number in range(count):
        if number % 50 != 1:
            body = f"Date: {2020 + number % 7}-03-01\n\n{words(60)}"
        if not (file := root / source(number)).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"# {words(3)}\n\n{body} {number} days.\n")


def history(turns: int, documents: int, days: int, channel: str, model: str):
    """Yields tables and their rows. Half of the turns are public, and a fifth are rated."""
    chance, now = random.Random(1), datetime.now(UTC)
    place, vector = Place("slack", channel, thread="1.1"), np.ones(256, np.float16).tobytes()
    gaps = max(turns // 50, 1)  # As with words, a few of them are far commoner than the rest.
    for number in range(turns):
        id, person = f"turn-{number}", f"p{chance.randrange(PEOPLE)}@example.com"
        at = now - timedelta(days=days * (1 - number / turns))
        found = [source(chance.randrange(documents)) for _ in range(8)]
        topic, question = found[0].partition("/")[0], words(8) + "?"
        answered, public = chance.random() < 0.88, number % 2 == 0
        who = {"person": person, "at": at}
        search = Step("search", asked=question, hits=tuple(Hit(one, 0.5) for one in found))
        shown = tuple(ShownPassage(one, 0, "Terms", 0.5, False, False) for one in found)
        yield TurnRecord, who | {
            "id": id,
            "is_question": True,
            "sources": (),
            "input_tokens": 2500,
            "output_tokens": 90,
            "cached_tokens": 0,
            "ms": chance.randrange(900, 4000),
            "steps": (search, Step("model", "scripted")),
            "office": chance.choice(OFFICES),
            "collection": topic,
            "answered": answered,
            "cost": 0.004,
            "grounds": Grounds(tuple(COLLECTIONS), question, shown),
        }  # fmt: skip
        said = {"place": place, "asker": "slack:U1", "language": "en", "question": question}
        yield GivenAnswer, who | said | {
            "id": id,
            "gist": words(30),
            "cited": tuple(found[:answered]),
            "collections": (topic,),
            "nearest": found[0],
            "unanswered": not answered,
            "public": public,
        }  # fmt: skip
        thread = {"conversation": f"thread {number // 5}", "role": "sent", "wording": ""}
        yield Heard, who | thread | {"message": id, "turn": id}
        helpful = chance.random() < 0.85
        if rated := chance.random() < 0.2:
            yield Vote, who | {"answer": id, "helpful": helpful}
        if (not answered or (rated and not helpful)) and at > now - timedelta(days=60):
            filed = {"room": f"slack:{channel}" * public, "model": model, "vector": vector}
            yield (
                GapQuestion,
                who | filed | {"answer": id, "gap": str(int(gaps ** chance.random()))},
            )
        if number % 50 == 0:
            times = dict.fromkeys(("created_at", "changed_at", "sent_at"), at)
            waits = number > turns * 0.95
            yield Escalation, said | times | {
                "id": id,
                "answer": id,
                "asker_key": person,
                "asker_name": words(2),
                "topic": topic,
                "state": "waiting" if waits else "closed",
                "waiting_since": at if waits else None,
                "first_reply_at": None if waits else at + timedelta(hours=chance.random() * 9),
            }  # fmt: skip
            gap = {"id": str(number // 50), "topic": id, "collection": topic, "state": "open"}
            yield Gap, gap | {"asked_at": at, "checked_at": now}
        if number % 200 == 0:
            check = {"id": id, "question": question, "office": "", "sources": (found[0],)}
            yield KeptQuestion, check | {"ran_at": at, "rank": 1, "usual_rank": 1}
            author = {"author": "slack:U1", "author_name": words(2), "written_at": at}
            saved = {"id": f"{number:012x}", "state": "saved", "collection": topic}
            yield SavedAnswer, saved | author | {"question": question, "text": words(40)}
        if number % 2:
            read = {"action": "read", "name": words(2), "subject": "finance"}
            yield AuditEntry, who | read | {"documents": (f"finance/{number}.md",)}
    for number in range(0, documents, 2):
        yield CitationCount, {"source": source(number), "answers": number % 90 + 1, "last_at": now}


async def store(database: Database, rows) -> None:
    waiting = {}

    async def flush(table):
        async with database.begin() as db:
            await db.execute(insert(table), waiting.pop(table))

    for table, row in rows:
        waiting.setdefault(table, []).append(row)
        if len(waiting[table]) == 2000:
            await flush(table)
    for table in list(waiting):
        await flush(table)


def timed_sessions(holds: list[float]) -> None:
    """Notes how long each session keeps the database's one connection."""
    session = Database.__call__

    @asynccontextmanager
    async def timed(self):
        async with session(self) as db:
            began = time.perf_counter()
            yield db
            holds.append(time.perf_counter() - began)

    Database.__call__ = timed


async def time_pages(browser, holds: list[float]) -> None:
    async def first_link(page: str) -> str:
        return (await browser.get(page)).all("tbody a")[0].attributes["href"]

    await browser.finished("/knowledge/twins")
    pages = {route.path: route.path for route in ROUTES if route.method == "GET"}
    pages |= {
        "/questions/gap": await first_link("/questions"),
        "/helpdesk/question": await first_link("/helpdesk"),
        "/helpdesk/answer": await first_link("/helpdesk/answers"),
        "/knowledge/document": await first_link("/knowledge/documents"),
    }
    del pages["/progress"], pages["/access/audit.csv"]  # Not pages.
    for query in (
        "/?period=year",
        "/?period=year&office=Oslo&collection=it",
        "/knowledge/documents?q=ba&page=9",
        "/knowledge/documents?show=old",
        "/access/audit?person=ba&page=9",
        "/access/person?person=eve@example.com",
    ):
        pages[query] = query
    print("| Page | Median, ms | Slowest, ms | Median CPU, ms | Longest query, ms |")
    print("| --- | --- | --- | --- | --- |")
    for name, address in pages.items():
        loads = []
        for _ in range(LOADS):
            holds.clear()
            began, cpu = time.perf_counter(), time.process_time()
            assert (await browser.get(address)).status == 200, address
            loads.append((time.perf_counter() - began, time.process_time() - cpu, max(holds)))
        wall, cpu, held = zip(*loads, strict=True)
        figures = statistics.median(wall), max(wall), *map(statistics.median, (cpu, held))
        print(f"| `{name}` | {' | '.join(f'{f * 1000:.0f}' for f in figures)} |", flush=True)


async def main(root: Path, turns: int, documents: int, days: int) -> None:
    write_documents(root, documents)
    app, holds = web.Application(), []
    app.router.add_post("/v1/embeddings", Provider().embeddings)
    async with (
        TestServer(app) as vectors,
        company_on(root, SlackEmulator()) as company,
        Browsers() as browsers,
    ):
        model = {"name": "dashscope:bags", "base_url": str(vectors.make_url("/v1"))}
        company.secrets["DASHSCOPE_API_KEY"] = "invented"
        company.settings |= {
            "collections": {name: {"access": "open", "sources": [name]} for name in COLLECTIONS},
            "retrieval": {"watch": False, "embeddings": model},
            "offices": {office: {} for office in OFFICES},
            "prices": {"models": {"scripted": {"input": 1, "output": 4}}},
            "gaps": {"weekly_digest": False},
        }
        company.write()
        async with open_database(Storage.of(Workspace.load(root))) as database:
            async with database() as db:
                filled = await anyone_has_asked(db)
            if not filled:
                rows = history(turns, documents, days, company.general["slack"], model["name"])
                await store(database, rows)
        await company.start()
        gc.freeze()  # As `askdesk serve` does.
        services = company.server.desk.services
        await company.wait()
        await services.knowledge.reindex()
        indexed = sum((await services.knowledge.state()).documents.values())
        print(f"{indexed:,} documents, and {turns:,} turns in {days} days\n")
        timed_sessions(holds)
        await time_pages(await browsers.signed_in(company.ada), holds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--days", type=int, default=85, help="over which the turns are spread")
    parser.add_argument("--keep", type=Path, help="a folder in which the data outlasts the run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(given.keep or Path(folder), given.turns, given.documents, given.days))
