"""Changes to the settings and the folders."""

from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import (
    rule,
)

from bot.app.startup import open_desk
from bot.store.storage import Storage
from config.settings import Settings
from tests.emulators.platform import until
from tests.scenarios.no_leak.world import World, platforms, rarely
from tests.scenarios.scripts import QUESTION


class Changes(World):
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
