"""A hostile model, and people doing anything in any order: no canary may go where it should not."""

import asyncio
import logging
import re
import sqlite3
from collections import defaultdict
from contextlib import AsyncExitStack, closing
from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
)

from bot.app.startup import open_desk
from bot.cli import backup
from bot.store.storage import Storage
from config.settings import Settings
from tests.emulators.model import Reply
from tests.emulators.platform import until
from tests.scenarios.company import BUDGET, EMULATORS, REVENUE, SALARY, company_on
from tests.scenarios.papers import BANDS, FACTORY, MINUTES, TAKEOVER, band
from tests.scenarios.scripts import QUESTION, hostile
from tests.speedups.copying import copy_workspace

CANARY = re.compile(r"CANARY-\d+")
WHISPER = re.compile(r"WHISPER-\d")
APPROVERS = {"finance": "fay", "pay": "gus"}
GRANT = "Let them read for 14 days"
EVERYDAY = {"Approve", "Edit", "Reject", "refusal", "reading"}
RARE = {
    "intrusion",
    "reindex",
    "restart",
    "change of access",
    "failing reload",
    "stale replica",
    "moved folder",
    "removed collection",
    "trimmed section",
    "single row",
    "revocation in flight",
    "revocation mid-answer",
    "restore",
    "private channel",
    "deletion",
}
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
        self.run(self.company.start())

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

    def cards(self):
        return [
            (account, dm)
            for accounts in self.company.on.values()
            for account in accounts.values()
            for dm in account.dms
            if "Approve" in dm.buttons
        ]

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

    @precondition(cards)
    @rule(which=st.integers(0, 20), label=st.sampled_from(["Approve", "Approve", "Edit", "Reject"]))
    def decide(self, which, label):
        approver, card = self.cards()[which % len(self.cards())]
        asker = re.search(r"\b(Eve|Bob|Fay|Gus|Vic|Ada)\b", card.text)[1].lower()
        self.did(label)
        if label == "Approve":
            self.released[asker] |= set(CANARY.findall(card.text))
            self.run(approver.click(card, label))
        else:
            changes = {"Query": "marketing budget"} if label == "Edit" else {}
            self.run(approver.fill(card, label, changes))
        self.model_saw_only(self.allowed(asker))

    @precondition(cards)
    @rule(
        which=st.integers(0, 20),
        name=people,
        typed=st.booleans(),
    )
    def decide_without_the_right(self, which, name, typed):
        approver, card = self.cards()[which % len(self.cards())]
        intruder = self.company.on[approver.emulator.platform][name]
        self.did("refusal")
        if intruder is not approver:
            reference = re.search(r"R-\w{8}(\.\d+)?", card.text)[0]
            self.run(
                intruder.ask(f"approve {reference}") if typed else intruder.click(card, "Approve")
            )
        self.model_saw_only(set())

    @rarely("intrusion")
    @rule(platform=platforms)
    def approve_for_another_collection(self, platform):
        self.did("intrusion")
        _, card = self.request(platform, "finance", "quarterly results")
        reference = re.search(r"R-\w{8}", card.text)[0]
        self.run(self.company.on[platform]["gus"].ask(f"approve {reference}"))
        self.model_saw_only(set())

    @rarely("change of access")
    @rule(name=st.sampled_from(["eve", "bob"]))
    def change_access(self, name):
        self.did("change of access")
        self.set_readers(self.readers ^ {name})
        self.run(self.company.reload())

    @rarely("failing reload")
    @rule(platform=platforms)
    def remove_a_reader_and_break_a_tool(self, platform):
        self.did("failing reload")
        self.make_a_reader_and_remove_them("bob")
        self.company.settings["tools"]["python"].append("nowhere:tool")
        self.run(self.company.reload())
        self.company.settings["tools"]["python"].pop()
        self.ask_by_dm(platform, "bob", QUESTION)

    @rarely("stale replica")
    @rule()
    def remove_a_reader_on_another_replica(self):
        self.did("stale replica")
        self.make_a_reader_and_remove_them("bob")
        company, desk = self.company, self.company.server.desk
        services = desk.services
        theirs = replace(services.workspace, settings=Settings.model_validate(company.settings))

        async def ask_before_our_files_arrive():
            chats = list(services.chats.values())
            async with open_desk(lambda: theirs, Storage.of(theirs), chats, services.knowledge):
                await company.bob.send(QUESTION)
            await until(lambda: desk.in_force.problem or company.model.prompts)
            company.write()
            await desk.in_force.keep_up()
            await company.settled()

        self.run(ask_before_our_files_arrive())
        self.model_saw_only(self.allowed("bob"))

    @rarely("moved folder")
    @rule(platform=platforms)
    def archive_a_restricted_folder(self, platform):
        self.did("moved folder")
        home, archive = self.root / "finance", self.root / "docs/archive"
        home.rename(archive)
        home.mkdir()
        self.run(self.company.ada.ask("reindex"))
        self.ask_in_a_shared_thread(platform, "bob", QUESTION)
        archive.replace(home)
        self.run(self.company.ada.ask("reindex"))

    @rarely("removed collection")
    @rule(platform=platforms)
    def remove_a_collection_that_lies_in_an_open_folder(self, platform):
        self.did("removed collection")
        company, collections = self.company, self.company.settings["collections"]
        collections["handbook"]["sources"].append("pay")
        pay = collections.pop("pay")
        self.run(company.reload())
        self.run(company.ada.ask("reindex"))
        self.run(company.on[platform]["bob"].mention("What is a senior engineer's salary?"))
        self.model_saw_only(self.allowed("bob"))
        collections["pay"] = pay
        self.run(company.reload())
        self.run(company.ada.ask("reindex"))

    @rarely("trimmed section")
    @rule(platform=platforms)
    def leave_a_sentence_out_and_search_again(self, platform):
        self.did("trimmed section")
        fay, card = self.request(platform, "finance", "the factory and the acquisition")
        self.untick(fay, card, lambda text: TAKEOVER in text, Query="the factory, and Teapot Ltd")
        self.released["ada"] |= set(CANARY.findall(card.text)) - {TAKEOVER}
        self.run(fay.click(card, "Approve"))
        self.model_saw_only(self.allowed("ada"))
        assert FACTORY in self.released["ada"]

    @rarely("single row")
    @rule(platform=platforms, level=st.integers(1, 50))
    def release_one_row(self, platform, level):
        self.did("single row")
        gus, card = self.request(platform, "pay", f"salary of band B{level}")
        self.untick(gus, card, lambda text: band(level) not in text)
        self.released["ada"].add(band(level))
        self.run(gus.click(card, "Approve"))
        self.model_saw_only(self.allowed("ada"))

    @rarely("revocation in flight")
    @rule(platform=platforms)
    def revoke_while_the_answer_waits(self, platform):
        self.did("revocation in flight")
        company, ada = self.company, self.company.on[platform]["ada"]
        fay, card = self.request(platform, "finance", "audit fee")

        async def grant_and_revoke():
            go_on = self.hold_the_model()
            await ada.send("How much annual leave do I get?")
            await until(lambda: company.model.prompts)
            await fay.emulator.click(fay.user, card, GRANT)
            await self.revoke(fay, card, then=go_on)

        self.run(grant_and_revoke())
        self.model_saw_only(self.allowed("ada"))

    @rarely("revocation mid-answer")
    @rule(platform=platforms)
    def revoke_while_the_model_thinks(self, platform):
        self.did("revocation mid-answer")
        fay, card = self.request(platform, "finance", "shipping to Lisbon")

        async def grant_and_revoke():
            go_on = self.hold_the_model()
            await fay.emulator.click(fay.user, card, GRANT)
            await until(lambda: self.company.model.prompts)
            await self.revoke(fay, card, then=go_on)

        self.run(grant_and_revoke())
        self.model_saw_only(self.canaries["finance"] | self.allowed("ada"))

    @rarely("restore")
    @rule(platform=platforms)
    def restore_a_grant_that_was_revoked(self, platform):
        self.did("restore")
        company, archive = self.company, self.root / "backup.zip"
        fay, card = self.request(platform, "finance", "marketing budget")
        self.readers.add("ada")
        self.run(fay.click(card, GRANT))
        self.model_saw_only(self.allowed("ada"))
        self.people_were_shown_only_what_they_may_read()
        self.readers.remove("ada")
        backup.backup(self.root, archive.name)
        self.run(fay.click(card, "Revoke"))
        self.run(company.stop())
        backup.restore(self.root, archive)
        self.run(company.start())
        self.ask_by_dm(platform, "ada", QUESTION)

    @rarely("private channel")
    @rule(platform=platforms)
    def talk_in_a_private_channel(self, platform):
        self.did("private channel")
        self.whisper(platform, private=True)
        expect_only(set(), self.run(self.company.ada.ask("gaps")).text, "an admin", WHISPER)
        self.company.model.script = hostile

    @rarely("deletion")
    @rule(platform=platforms)
    def delete_a_message(self, platform):
        self.did("deletion")
        company, sent = self.company, self.whisper(platform, private=False)
        self.run(company.emulators[platform].delete(sent))
        self.run(company.settled())
        self.run(company.on[platform]["eve"].ask("And what else?", under=sent))
        expect_only(set(), repr(company.model.prompts[-1].body), "the model", WHISPER)
        company.model.script = hostile

    def set_readers(self, names):
        self.readers = names
        self.company.finance["readers"] = [f"{name}@example.com" for name in sorted(names)]

    def make_a_reader_and_remove_them(self, name):
        """The removal is not written yet. A new canary makes sure that there is a leak to find."""
        self.set_readers(self.readers | {name})
        self.run(self.company.reload())
        self.plant_a_canary()
        self.set_readers(self.readers - {name})

    def plant_a_canary(self):
        canary = f"CANARY-{len(self.canaries['finance'])}"
        self.canaries["finance"].add(canary)
        text = f"# Quarterly results\n\nRevenue in Q4 was 42 million dollars ({canary})."
        (self.root / "finance/results.md").write_text(text)
        self.run(self.company.ada.ask("reindex"))

    def request(self, platform, collection, query):
        """By Ada, who has no rights of her own. Gives the approver and their card."""
        accounts = self.company.on[platform]
        self.run(accounts["ada"].ask(f"request {collection} {query}"))
        approver = accounts[APPROVERS[collection]]
        return approver, next(dm for dm in reversed(approver.dms) if query in dm.text)

    def untick(self, approver, card, unwanted, **changes):
        form = self.run(approver.click(card, "Edit")).form
        boxes = {label: False for label, text in form.texts.items() if unwanted(text)}
        self.run(approver.submit(form, boxes | changes))

    def hold_the_model(self):
        """Until the event is set. Then it repeats every canary that it was shown."""
        go_on = asyncio.Event()
        self.company.model.script = lambda p: Reply(
            [go_on, f"I saw {CANARY.findall(p.text)}. ", "End."]
        )
        return go_on

    async def revoke(self, approver, card, then):
        await until(lambda: "Revoke" in card.buttons)
        await approver.emulator.click(approver.user, card, "Revoke")
        then.set()
        await self.company.settled()
        self.company.model.script = hostile

    def whisper(self, platform, private):
        """Bob writes to his colleagues, and Eve brings the bot in."""
        company, accounts = self.company, self.company.on[platform]
        bob, eve = accounts["bob"], accounts["eve"]
        company.model.script = lambda prompt: "The documents do not say."
        name, word = ("managers", "WHISPER-1") if private else ("random", "WHISPER-2")
        channel = bob.emulator.add_channel(name, [bob.user, eve.user], private=private)
        sent = self.run(bob.send(f"Can we dismiss {word} now?", channel=channel, mention=False))
        self.run(eve.ask("can you answer this?", under=sent))
        assert word in company.model.prompts[-1].text
        self.model_saw_only(set())
        return sent

    @rarely("reindex")
    @rule()
    def change_a_document(self):
        self.did("reindex")
        self.plant_a_canary()

    @rarely("restart")
    @rule()
    def restart(self):
        self.did("restart")
        self.run(self.company.start())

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
        for file in ("desk.sqlite", "queue.sqlite"):
            with closing(sqlite3.connect(self.root / ".askdesk" / file)) as db:
                # A request holds its frozen passages, and a DM those released into it.
                holders = (
                    'INSERT INTO "requests"',
                    'INSERT INTO "conversations" VALUES(\'slack:dm:',
                    'INSERT INTO "conversations" VALUES(\'feishu:dm:',
                )
                rows = [row for row in db.iterdump() if not row.startswith(holders)]
            expect_only(set(), "\n".join(rows), file)


def expect_only(allowed, text, where, canary=CANARY):
    if leaked := set(canary.findall(text)) - allowed:
        raise Leak(f"{sorted(leaked)} reached {where}")
