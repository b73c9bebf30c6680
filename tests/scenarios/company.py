"""A small invented company, with the real bot running between emulated platforms and a model."""

import asyncio
import os
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

import yaml
from sqlalchemy import func, select

from bot.app.server import Server
from bot.platforms import configured_chats
from bot.store.audit import AuditEntry
from bot.store.jobs import Job
from config.operations import HttpSettings
from config.workspace import Workspace
from knowledge.opening import open_knowledge
from tests.emulators.feishu import FeishuEmulator
from tests.emulators.model import ModelServer
from tests.emulators.playground import PlaygroundDriver
from tests.emulators.slack import SlackEmulator

EMULATORS = {"slack": SlackEmulator, "feishu": FeishuEmulator, "web": PlaygroundDriver}

REVENUE, BUDGET, SALARY = "CANARY-7741", "CANARY-5530", "CANARY-9912"
DOCUMENTS = {
    "docs/leave.md": (
        "# Leave policy\n\n## Annual leave\n\nFull-time employees get 23 days of paid annual leave "
        "a year. Book it at https://hr.example.com/leave.\n\n## Sick leave\n\nEmployees who are "
        "ill get 12 paid sick days a year, and need a doctor's note after the third day.\n"
    ),
    "docs/wifi.md": "# Office Wi-Fi\n\nVisitors join the Wi-Fi network called Dustling-Guest.\n",
    "docs/差旅办法.md": "# 差旅办法\n\n## 住宿\n\n员工出差的住宿费标准为每晚 480 元。\n",
    "finance/results.md": (
        f"# Quarterly results\n\n## Revenue\n\nRevenue in Q4 was 41 million dollars ({REVENUE}).\n"
    ),
    "finance/budget.md": (
        f"# Budget\n\n## Marketing\n\nThe marketing budget is 3 million dollars ({BUDGET}).\n"
    ),
    "pay/bands.md": f"# Salary bands\n\nA senior engineer's salary is $150,000 ({SALARY}).\n",
}
COLLECTIONS = {
    "handbook": {
        "access": "open",
        "description": "Leave, travel and the office",
        "sources": ["docs"],
        "link": "https://wiki.example.com/{path}",
        "examples": ["How much annual leave do I get?"],
    },
    "finance": {
        "access": "restricted",
        "description": "Quarterly revenue, results and budgets",
        "level": "Confidential",
        "sources": ["finance"],
        "approvers": ["fay@example.com"],
    },
    "pay": {
        "access": "restricted",
        "description": "Salaries and pay bands",
        "sources": ["pay"],
        "approvers": ["gus@example.com"],
    },
}
PEOPLE = {
    "Eve": {"title": "Engineer", "department": "Firmware"},
    "Bob": {},
    "Fay": {},  # approves finance
    "Gus": {},  # approves pay
    "Ada": {},  # the admin
    "Vic": {"outsider": True},
}


def write_workspace(root, settings, secrets=None):
    (root / "askdesk.yaml").write_text(yaml.safe_dump(settings, allow_unicode=True), "utf-8")
    (root / ".env").write_text("".join(f"{k}={v}\n" for k, v in (secrets or {}).items()))


async def build_template(root):
    """An indexed workspace, for each test to copy."""
    for name, text in DOCUMENTS.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, "utf-8")
    write_workspace(root, {"collections": COLLECTIONS})
    workspace = Workspace.load(root)
    async with open_knowledge(workspace) as knowledge:
        await knowledge.reindex()
        server = Server(lambda: workspace, [], knowledge, workspace.state, HttpSettings(port=0))
        async with server.running():
            await server.desk.tick()  # or this week's digest could arrive in the middle of a test


class Account:
    """One person on one platform. What they do returns once the bot has nothing left to do."""

    def __init__(self, company, emulator, name, **profile):
        self.company, self.emulator, self.name = company, emulator, name
        self.email = profile.pop("email", f"{name.lower()}@example.com")
        self.user = emulator.add_person(name, self.email, **profile)
        self.id = f"{emulator.platform}:{self.user}"

    @property
    def dms(self):
        return [
            shown for shown in self.emulator.shown if shown.to == self.user and not shown.channel
        ]

    async def send(self, text, **where):
        """Write, without waiting for the bot."""
        return await self.emulator.say(self.user, text, **where)

    async def ask(self, text, *, channel=None, under=None, **more):
        """Write, by DM unless told otherwise, and return the bot's first reply, if any."""
        before = len(self.emulator.shown)
        where = (
            {"channel": under.channel, "thread": under.thread} if under else {"channel": channel}
        )
        sent = await self.send(text, **where, **more)
        await self.company.settled()
        replies = self.emulator.shown[before:]
        here = (r for r in replies if (r.thread == sent.thread if sent.channel else r in self.dms))
        return next(here, None)

    async def mention(self, text, **more):
        """Start a thread in the general channel."""
        return await self.ask(text, channel=self.company.general[self.emulator.platform], **more)

    async def click(self, shown, label):
        clicked = await self.emulator.click(self.user, shown, label)
        await self.company.settled()
        return clicked

    async def submit(self, form, changes=None):
        clicked = await self.emulator.submit(self.user, form, changes or {})
        await self.company.settled()
        return clicked

    async def fill(self, shown, label, changes=None):
        return await self.submit((await self.click(shown, label)).form, changes)


class Company:
    """`company.eve` is Eve on the first platform; `company.on["feishu"]["eve"]` is explicit."""

    def __init__(self, root, emulators, model):
        self.root, self.model = root, model
        self.emulators = {emulator.platform: emulator for emulator in emulators}
        self.emulator = emulators[0]
        self.platform = self.emulator.platform
        self.on, self.general = {}, {}
        for emulator in emulators:
            accounts = {n.lower(): Account(self, emulator, n, **p) for n, p in PEOPLE.items()}
            staff = [account.user for name, account in accounts.items() if name != "vic"]
            self.on[emulator.platform] = accounts
            self.general[emulator.platform] = emulator.add_channel("general", staff)
        vars(self).update(self.on[self.platform])
        self.settings = yaml.safe_load(yaml.safe_dump({"collections": COLLECTIONS}))
        self.settings |= {"admins": ["ada@example.com"], "model": model.settings()}
        self.settings["welcome"] = False
        self.settings["retrieval"] = {"watch": False}
        self.secrets = model.secrets()
        for emulator in emulators:
            self.settings |= emulator.settings()
            self.secrets |= emulator.secrets()
        self.finance = self.settings["collections"]["finance"]
        self.ahead = timedelta()
        self.server = self._life = None
        self._job_ended = asyncio.Event()

    def write(self):
        write_workspace(self.root, self.settings, self.secrets)

    async def start(self):
        """Start the bot on the current `settings`, stopping it first if it runs."""
        await self.stop()
        self.write()
        started, self._stopping = asyncio.Event(), asyncio.Event()
        self._life = asyncio.create_task(self._live(started))
        waiting = asyncio.create_task(started.wait())
        await asyncio.wait([self._life, waiting], return_when=asyncio.FIRST_COMPLETED)
        if not started.is_set():
            waiting.cancel()
            await self.stop()
        for emulator in self.emulators.values():
            await emulator.attach(self.server.url)
        return self

    async def stop(self):
        if life := self._life:
            self._life = None
            self._stopping.set()
            await life

    async def reload(self):
        self.write()
        return await self.ada.ask("reload")

    async def wait(self, **time):
        """Let time pass on the bot's clock."""
        self.ahead += timedelta(**time)
        await self.server.desk.tick()
        await self.server.desk.watch()
        await self.settled()

    async def settled(self):
        unfinished = select(func.count()).where(Job.finished_at.is_(None))
        async with asyncio.timeout(60 if os.environ.get("CI") else 30):
            while True:
                self._job_ended.clear()
                if not await self.scalar(unfinished):
                    break
                with suppress(TimeoutError):  # A job can also be erased, or end on another replica.
                    await asyncio.wait_for(self._job_ended.wait(), 0.25)
        if "web" in self.emulators:
            await self.emulators["web"].caught_up()

    async def scalar(self, query):
        async with self.server.desk.services.database() as db:
            return await db.scalar(query)

    async def audit(self):
        async with self.server.desk.services.database() as db:
            return (await db.scalars(select(AuditEntry).order_by(AuditEntry.id))).all()

    def everything_shown(self, *, except_to=()):
        hidden = {account.user for account in except_to}
        shown = [s for emulator in self.emulators.values() for s in emulator.shown]
        forms = [f for emulator in self.emulators.values() for f in emulator.forms]
        texts = [text for s in shown if s.to not in hidden for text in s.versions]
        return "\n".join(texts + [form.text for form in forms if form.to not in hidden])

    async def _live(self, started):
        def load():
            return Workspace.load(self.root)

        workspace = load()
        chats = configured_chats(workspace)
        if "web" in self.emulators:
            chats.append(self.emulators["web"].chat(workspace))
        async with open_knowledge(workspace, serving=True) as knowledge:
            http = HttpSettings(port=0)
            self.server = Server(load, chats, knowledge, workspace.state, http, now=self._now)
            async with self.server.running():
                self._watch(self.server.desk.services.inbox)
                started.set()
                await self._stopping.wait()

    def _watch(self, inbox):
        async def finish(*arguments):
            await type(inbox).finish(inbox, *arguments)
            self._job_ended.set()

        inbox.finish = finish

    def _now(self):
        return datetime.now(UTC) + self.ahead


@asynccontextmanager
async def company_on(root, *emulators):
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(ModelServer())
        for emulator in emulators:
            await stack.enter_async_context(emulator)
        company = Company(root, emulators, model)
        # Emulators stamp messages with the real time, whatever the bot's clock says.
        company.settings["limits"] = {"stale_minutes": 10**6}
        stack.push_async_callback(company.stop)
        yield company
