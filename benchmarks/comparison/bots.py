"""Either bot as a real process, between emulated platforms and a scripted model."""

import asyncio
import shutil
import sqlite3
import time
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field

import aiohttp

from benchmarks.comparison.corpus import COLLECTIONS
from benchmarks.comparison.processes import ASKDESK, BASELINE, family_of, output_of, running
from tests.emulators.model import Reply, call
from tests.operations.postgres import free_port
from tests.scenarios.company import EMULATORS, company_on, write_workspace

FIRST_WORD, LAST_WORD = "According", "altogether"
ANSWER = (
    f"{FIRST_WORD} to the documents, the rule that applies here is the one in the first passage, "
    "which names the limit, says who may ask for an exception, and explains how long that takes. "
    f"Nothing else in them changes it, so that settles the question {LAST_WORD} [1]."
)
TOKENS = [f"{' ' * bool(number)}{word}" for number, word in enumerate(ANSWER.split())]
PEOPLE = 100
# The emulators' rate limits are lifted for both bots. All else is Askdesk's default.
NOT_DEFAULT = {
    "slack": ("stream_seconds", "edit_seconds", "cache_seconds"),
    "feishu": ("pace", "lookup_seconds"),
}


def model(first_token=0.0, next_token=0.0):
    """It searches once unless it is handed passages. A tool call's own tokens take no time."""

    def script(prompt):
        if not prompt.tools:
            return "They asked about the documents, and were answered."
        if not prompt.results and "<search_results>" not in str(prompt.messages[-1]):
            return Reply([first_token], call("search_knowledge", query=prompt.question).calls)
        return Reply([first_token, *(part for token in TOKENS for part in (token, next_token))])

    return script


@dataclass
class Askdesk:
    changes: dict = field(default_factory=dict)
    name = "Askdesk"
    command = ASKDESK

    def root(self, corpus):
        return corpus.askdesk

    def databases(self, root):
        return list(root.glob(".askdesk/*.sqlite"))

    def launch(self, company):
        company.settings |= {"collections": COLLECTIONS, "http": {"port": free_port()}}
        del company.settings["retrieval"], company.settings["limits"]
        for platform in company.emulators:
            for key in NOT_DEFAULT[platform]:
                del company.settings[platform][key]
        company.settings |= self.changes
        company.write()
        return running(*self.command, "-C", company.root, "serve")

    async def is_ready(self, company):
        url = f"http://127.0.0.1:{company.settings['http']['port']}/readyz"
        with suppress(aiohttp.ClientError):
            async with aiohttp.request("GET", url) as response:
                return response.ok


class Earlier(Askdesk):
    """Another checkout of Askdesk, on today's libraries, with an index of its own making."""

    def __init__(self, checkout):
        super().__init__()
        self._checkout = checkout
        self.command = ["env", f"PYTHONPATH={checkout}", *ASKDESK]

    def root(self, corpus):
        return corpus.folder / f"earlier-{self._checkout.name}"

    async def index(self, corpus):
        shutil.copytree(corpus.askdesk / "sets", self.root(corpus) / "sets", dirs_exist_ok=True)
        write_workspace(self.root(corpus), {"collections": COLLECTIONS})
        await output_of(*self.command, "-C", self.root(corpus), "reindex")


@dataclass
class Baseline:
    mode: str = "hybrid"
    name = "Baseline"

    def root(self, corpus):
        return corpus.baseline

    def databases(self, root):
        return list(root.glob("*.sqlite"))

    def launch(self, company):
        urls = {
            "MODEL_URL": company.model.url,
            "SLACK_API_URL": company.settings["slack"]["api_url"],
        }
        return running(*BASELINE, "serve", company.root, self.mode, **company.secrets, **urls)

    async def is_ready(self, company):
        return bool(company.emulator.delivery.sockets)


class Serving:
    """A bot that is ready, and a channel of people who can ask it."""

    def __init__(self, side, company, process, start_seconds):
        self.company, self.model, self.start_seconds = company, company.model, start_seconds
        self._side, self._process, self._asked = side, process, 0
        self._rooms = {}
        for platform, emulator in company.emulators.items():
            people = [emulator.add_person(f"P{n}", f"p{n}@example.com") for n in range(PEOPLE)]
            self._rooms[platform] = people, emulator.add_channel("help", people)

    async def mention(self, text, thread=None, platform="slack"):
        """As the next person in turn."""
        people, channel = self._rooms[platform]
        self._asked += 1
        emulator, person = self.company.emulators[platform], people[self._asked % PEOPLE]
        return await emulator.say(person, text, channel=channel, thread=thread)

    async def ask(self, text, thread=None, platform="slack"):
        """Returns the finished answer, and the seconds until its first word showed."""
        shown = self.company.emulators[platform].shown
        before, began = len(shown), time.perf_counter()
        await self.mention(text, thread, platform)
        async with asyncio.timeout(60):
            while not (answers := [s for s in shown[before:] if FIRST_WORD in s.text]):
                await asyncio.sleep(0.002)
            seconds = time.perf_counter() - began
            while not is_finished(answers[0]):
                await asyncio.sleep(0.01)
        return answers[0], seconds

    async def ask_at_once(self, questions):
        shown = self.company.emulator.shown
        before = len(shown)
        await asyncio.gather(*map(self.mention, questions))
        async with asyncio.timeout(600):
            while sum(map(is_finished, shown[before:])) < len(questions):
                await asyncio.sleep(0.05)

    async def cpu_seconds(self):
        """So far, once the last turn has been tidied away."""
        await asyncio.sleep(1)
        times = [member.cpu_times() for member in family_of(self._process)]
        return sum(spent.user + spent.system for spent in times)

    @property
    def megabytes(self):
        return sum(member.memory_info().rss for member in family_of(self._process)) / 1e6

    async def stored_bytes(self):
        """The pages in use, once the last turn has been tidied away."""
        await asyncio.sleep(0.5)
        return sum(map(_bytes_in_use, self._side.databases(self.company.root)))


def is_finished(shown):
    return LAST_WORD in shown.text and not shown.streaming


@asynccontextmanager
async def serving(side, root, platforms=("slack",)):
    """It starts with no conversations, and with a model that takes no time."""
    for database in side.databases(root):
        for file in database.parent.glob(f"{database.name}*"):
            file.unlink()
    async with company_on(root, *(EMULATORS[name]() for name in platforms)) as company:
        company.model.script = model()
        # After a summary the baseline sends two user messages in a row, as OpenAI allows.
        company.model.checks_order = not isinstance(side, Baseline)
        began = time.perf_counter()
        async with side.launch(company) as process:
            async with asyncio.timeout(300):
                while not await side.is_ready(company):
                    assert process.returncode is None, f"{side.name} did not start"
                    await asyncio.sleep(0.05)
            bot = Serving(side, company, process, time.perf_counter() - began)
            for platform in platforms:
                await bot.ask("What is there to know?", platform=platform)
            yield bot


def _bytes_in_use(file):
    with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as db:
        pages, free, size = (
            db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size
