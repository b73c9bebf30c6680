"""Requests, decisions and grants."""

import re

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from bot.cli import backup
from config.workspace import Workspace
from tests.emulators.platform import until
from tests.scenarios.no_leak.world import APPROVERS, CANARY, World, people, platforms, rarely
from tests.scenarios.papers import FACTORY, TAKEOVER, band
from tests.scenarios.scripts import QUESTION, hostile

GRANT = "Let them read for 14 days"


class Approvals(World):
    def cards(self):
        return [
            (account, dm)
            for accounts in self.company.on.values()
            for account in accounts.values()
            for dm in account.dms
            if "Approve" in dm.buttons
        ]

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
        backup.backup(Workspace.load(self.root), archive.name)
        self.run(fay.click(card, "Revoke"))
        self.run(company.stop())
        backup.restore(Workspace.load(self.root), archive)
        self.run(company.start())
        self.ask_by_dm(platform, "ada", QUESTION)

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

    async def revoke(self, approver, card, then):
        await until(lambda: "Revoke" in card.buttons)
        await approver.emulator.click(approver.user, card, "Revoke")
        then.set()
        await self.company.settled()
        self.company.model.script = hostile
