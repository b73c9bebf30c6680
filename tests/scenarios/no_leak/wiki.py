"""A Confluence space with `access: source`, whose permissions change."""

import time
from types import SimpleNamespace
from unittest.mock import patch

from hypothesis.stateful import rule

from config.texts.answers import ASK_BY_DM
from tests.emulators.platform import until
from tests.emulators.sources.confluence import ConfluenceCloud
from tests.scenarios.no_leak.world import CANARY, World, platforms, rarely
from tests.scenarios.scripts import hostile

WIKI_DEEDS = {
    "limited page",
    "own rights in a channel",
    "left a group",
    "veto",
    "stale readers",
    "page limited mid-answer",
    "cleaned and shared",
    "opened wiki",
    "console after a limit",
}
MOVE = "When does the office move to Harbour Street?"
RENTS = "Floor at Harbour Street,Rent,Code\n" + "".join(
    f"{floor},{900 + floor},CANARY-{4400 + floor}\n" for floor in range(1, 40)
)


def email(name):
    return f"{name}@example.com"


class Wiki(World):
    """Eve and Gus are both leads and planners. Bob is only a planner, and Vic is a guest."""

    site = None

    def prepare(self):
        if WIKI_DEEDS.isdisjoint(self.wanted):
            return
        site = self.site = self.run(self.stack.enter_async_context(ConfluenceCloud()))
        site.groups["staff"] = set(map(email, ["eve", "bob", "fay", "gus", "ada"]))
        site.groups["leads"] = set(map(email, ["eve", "gus", "vic"]))
        site.groups["planners"] = set(map(email, ["eve", "gus", "bob", "vic"]))
        self.space = site.top()
        parent = site.add(self.space, "Leads", "Notes for leads.", readers={"leads"})
        text = "The office moves to Harbour Street in May (CANARY-4301)."
        page = site.add(parent, "Relocation", text, readers={"planners"})
        site.add(page, "rents.csv", RENTS, kind="attachment")
        company = self.company
        company.settings |= site.settings
        company.secrets |= site.secrets
        self.collection = {"access": "source", "sources": [site.address(self.space)]}
        company.settings["collections"]["wiki"] = self.collection

    def allowed(self, name):
        pages = self.site.docs.values() if self.site and name != "vic" else ()
        own = (page.text for page in pages if self.site.may_read(email(name), page))
        return super().allowed(name) | set(CANARY.findall(" ".join(own)))

    @rarely("limited page")
    @rule(platform=platforms)
    def ask_about_a_limited_page(self, platform):
        self.begin("limited page")
        self.read(platform, "eve", MOVE, "CANARY-4301")
        for name in ("bob", "ada", "vic"):
            self.ask_by_dm(platform, name, MOVE)

    @rarely("own rights in a channel")
    @rule(platform=platforms)
    def ask_in_a_channel_and_then_by_dm(self, platform):
        self.begin("own rights in a channel")
        self.company.model.script = repeats
        accounts = self.company.on[platform]
        for name in ("gus", "bob"):
            answer = self.run(accounts[name].mention(MOVE))
            self.model_saw_only(set())
            for clicker in ("fay", name):
                self.run(accounts[clicker].click(answer, ASK_BY_DM("en")))
                self.model_saw_only(self.allowed(clicker))
        assert "CANARY-4301" in accounts["gus"].dms[-1].text
        self.company.model.script = hostile

    @rarely("left a group")
    @rule(platform=platforms)
    def leave_a_group_and_carry_on_talking(self, platform):
        self.begin("left a group")
        self.read(platform, "gus", MOVE, "CANARY-4301")
        self.site.groups["leads"].remove(email("gus"))
        self.reindex()
        self.ask_by_dm(platform, "gus", "What did you just say?")
        self.people_were_shown_only_what_they_may_read()
        self.site.groups["leads"].add(email("gus"))
        self.reindex()

    @rarely("veto")
    @rule(platform=platforms)
    def lose_a_page_between_two_refreshes(self, platform):
        page, question, canary = self.publish("veto", "parking", {"leads"})
        self.read(platform, "eve", question, canary)
        page.readers = {email("fay")}
        for name in ("eve", "gus"):
            self.ask_by_dm(platform, name, question)

    @rarely("stale readers")
    @rule(platform=platforms)
    def limit_a_page_while_no_refresh_gets_through(self, platform):
        page, question, _ = self.publish("stale readers", "canteen", None)
        page.readers = {email("fay")}
        later = SimpleNamespace(time=lambda: time.time() + 15 * 60 + 1)
        with patch("knowledge.index.compartments.time", later):
            self.ask_in_a_shared_thread(platform, "bob", question)
        self.reindex()

    @rarely("page limited mid-answer")
    @rule(platform=platforms)
    def limit_a_page_while_the_model_thinks(self, platform):
        page, question, canary = self.publish("page limited mid-answer", "library", None)
        company, bob = self.company, self.company.on[platform]["bob"]

        async def ask_and_limit():
            go_on = self.hold_the_model()
            await bob.send(question, channel=company.general[platform])
            await until(lambda: company.model.prompts)
            page.readers = {email("fay")}
            await self.refresh()
            go_on.set()
            await company.settled()

        self.run(ask_and_limit())
        assert canary in company.model.prompts[0].text
        self.model_saw_only({canary})
        company.model.script = hostile

    @rarely("cleaned and shared")
    @rule(platform=platforms)
    def take_a_secret_out_of_a_page_and_share_it(self, platform):
        page, question, _ = self.publish("cleaned and shared", "gym", {email("fay")})
        self.site.edit(page, "The gym stays as it is.")
        page.readers = None
        self.run(self.refresh())
        self.ask_in_a_shared_thread(platform, "bob", question)
        self.reindex()

    @rarely("opened wiki")
    @rule(platform=platforms)
    def open_the_collection(self, platform):
        self.begin("opened wiki")
        for access in ("open", "source"):
            self.collection["access"] = access
            self.run(self.company.reload())
            self.ask_in_a_shared_thread(platform, "bob", MOVE)
            self.reindex()
            self.ask_by_dm(platform, "ada", MOVE)

    def begin(self, deed):
        self.did(deed)
        self.reindex()

    def publish(self, deed, subject, readers):
        canary = f"CANARY-{4500 + len(self.site.docs)}"
        text = f"The {subject} closes for good in June ({canary})."
        page = self.site.add(self.space, subject.title(), text, readers=readers)
        self.begin(deed)
        return page, f"When does the {subject} close for good?", canary

    def read(self, platform, name, question, canary):
        """Makes sure that there is something to leak."""
        self.run(self.company.on[platform][name].ask(question))
        assert canary in self.company.model.prompts[0].text
        self.model_saw_only(self.allowed(name))
        self.people_were_shown_only_what_they_may_read()

    def reindex(self):
        self.run(self.company.ada.ask("reindex"))

    async def refresh(self):
        """What the timer does: permissions, and no content."""
        knowledge = self.company.server.desk.services.knowledge
        [authority] = knowledge._setup.catalog.authorities
        await knowledge._confirmer._confirm(authority)


def repeats(prompt):
    return f"I saw {CANARY.findall(prompt.text)}."
