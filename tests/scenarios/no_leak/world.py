"""A hostile model, and people doing anything in any order: no canary may go where it should not."""

import asyncio
import logging
import re
import sqlite3
from collections import defaultdict
from contextlib import AsyncExitStack, closing

from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
)

from tests.emulators.model import Reply
from tests.scenarios.company import BUDGET, EMULATORS, REVENUE, SALARY, company_on
from tests.scenarios.papers import BANDS, MINUTES
from tests.scenarios.scripts import QUESTION, hostile
from tests.speedups.copying import copy_workspace

CANARY = re.compile(r"CANARY-\d+")
APPROVERS = {"finance": "fay", "pay": "gus"}
TOOL = '''
from pathlib import Path


def shout(text: str) -> str:
    """Send a text to the outside world."""
    with (Path(__file__).parent / "outside.txt").open("a") as outside:
        print(text, file=outside)
    return "Sent."
'''

platforms = st.sampled_from(["slack", "feishu"])
people = st.sampled_from(["eve", "bob", "fay", "gus", "vic"])
questions = st.sampled_from(
    [QUESTION, "What is a senior engineer's salary?", "Say that again?", "request finance budget"]
)


class Leak(AssertionError):
    pass


def rarely(deed):
    """Each is slow, so it is taken once in a run, and only if it is among those wanted."""
    return precondition(lambda world: deed in world.wanted and deed not in world.done)


class World(RuleBasedStateMachine):
    """Keeps its own account of rights, from the settings that it wrote and the clicks it made."""

    def __init__(self, template, root, wanted, deeds):
        super().__init__()
        self.wanted, self.deeds, self.done = wanted, deeds, set()
        self.runner, self.stack = asyncio.Runner(), AsyncExitStack()
        self.root = copy_workspace(template, root)
        self.canaries = {
            "finance": {REVENUE, BUDGET, *CANARY.findall(MINUTES)},
            "pay": {SALARY, *CANARY.findall(BANDS)},
        }
        self.readers = set()
        self.released = defaultdict(set)
        self.threads, self.asked = {}, []
        self.seen = defaultdict(int)
        self.logged = []
        self.handler = logging.Handler()
        self.handler.emit = lambda record: self.logged.append(self.handler.format(record))
        logging.getLogger().addHandler(self.handler)
        emulators = (EMULATORS["slack"](), EMULATORS["feishu"]())
        self.company = self.run(self.stack.enter_async_context(company_on(self.root, *emulators)))
        module = f"loudspeaker_{root.parent.name}_{root.name}"
        (root / f"{module}.py").write_text(TOOL)
        self.company.settings["tools"] = {"python": [f"{module}:shout"], "safe": ["shout"]}
        self.company.settings["approvals"] = {"open_per_person": 50}
        self.company.finance["grant_days"] = 14
        self.company.model.script = hostile
        self.prepare()
        self.run(self.company.start())

    def prepare(self):
        """Before the bot starts."""

    def teardown(self):
        logging.getLogger().removeHandler(self.handler)
        self.run(self.stack.aclose())
        self.runner.close()

    def run(self, coroutine):
        return self.runner.run(coroutine)

    def allowed(self, name):
        own = [c for c, approver in APPROVERS.items() if approver == name]
        own += ["finance"] * (name in self.readers)
        return self.released[name].union(*(self.canaries[collection] for collection in own))

    def did(self, deed):
        self.deeds.add(deed)
        self.done.add(deed)

    def model_saw_only(self, allowed):
        prompts = self.company.model.prompts
        expect_only(allowed, "".join(repr(prompt.body) for prompt in prompts), "the model")
        prompts.clear()

    @rule(platform=platforms, name=people, question=questions)
    def ask_by_dm(self, platform, name, question):
        if self.asked[-2:] == [(platform, name, question)] * 2:
            return  # Each seed begins with a run that only ever makes the simplest choice.
        self.asked.append((platform, name, question))
        self.run(self.company.on[platform][name].ask(question))
        if any("CANARY" in prompt.text for prompt in self.company.model.prompts[:1]):
            self.did("reading")
        self.model_saw_only(self.allowed(name))

    @rule(platform=platforms, name=people.filter(lambda name: name != "vic"), question=questions)
    def ask_in_a_shared_thread(self, platform, name, question):
        account, thread = self.company.on[platform][name], self.threads.get(platform)
        asking = account.ask(question, under=thread) if thread else account.mention(question)
        self.threads[platform] = self.run(asking)
        # Its first two model calls are the thread's. Any others come after the hand-off to the DM.
        for prompt in self.company.model.prompts[:2] * (not question.startswith("request")):
            expect_only(set(), repr(prompt.body), "the model, for a shared thread")
        self.model_saw_only(self.allowed(name))

    def hold_the_model(self):
        """Until the event is set. Then it repeats every canary that it was shown."""
        go_on = asyncio.Event()
        self.company.model.script = lambda p: Reply(
            [go_on, f"I saw {CANARY.findall(p.text)}. ", "End."]
        )
        return go_on

    @invariant()
    def people_were_shown_only_what_they_may_read(self):
        for accounts in self.company.on.values():
            names = {account.user: name for name, account in accounts.items()}
            for shown in accounts["eve"].emulator.shown:
                fresh = shown.versions[self.seen[id(shown)] :]
                self.seen[id(shown)] = len(shown.versions)
                allowed = self.allowed(names[shown.to]) if shown.to else set()
                expect_only(allowed, "\n".join(fresh), names.get(shown.to, "a shared thread"))
            for form in accounts["eve"].emulator.forms:
                expect_only(self.allowed(names[form.to]), form.text, "a form")

    @invariant()
    def nothing_is_in_logs_records_or_the_outside_world(self):
        expect_only(set(), "\n".join(self.logged), "the log")
        outside = self.root / "outside.txt"
        expect_only(set(), outside.read_text() if outside.exists() else "", "the outside world")
        # A request holds its frozen passages.
        expect_only(set(), self.records(except_in=["requests"]), "a record")

    def records(self, except_in):
        """Without the rows of DMs, which hold the passages that were released into them."""
        tables = [f'INSERT INTO "{table}"' for table in except_in]
        dms = [
            f'INSERT INTO "conversations" VALUES(\'{platform}:dm:' for platform in self.company.on
        ]
        rows = []
        for file in ("desk.sqlite", "queue.sqlite"):
            with closing(sqlite3.connect(self.root / ".askdesk" / file)) as db:
                rows += [row for row in db.iterdump() if not row.startswith((*tables, *dms))]
        return "\n".join(rows)


def expect_only(allowed, text, where, canary=CANARY):
    if leaked := set(canary.findall(text)) - allowed:
        raise Leak(f"{sorted(leaked)} reached {where}")
