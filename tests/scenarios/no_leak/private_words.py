"""What people write in private, or take back."""

import re

from hypothesis.stateful import (
    rule,
)

from tests.scenarios.no_leak.world import World, expect_only, platforms, rarely
from tests.scenarios.scripts import hostile

WHISPER = re.compile(r"WHISPER-\d")
CONFIDENCE = re.compile(r"CONFIDENCE-\d")


class PrivateWords(World):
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
        self.model_saw_only(set())
        company.model.script = hostile

    @rarely("own words")
    @rule(platform=platforms)
    def ask_something_personal_by_dm(self, platform):
        """The documents have no answer, and Bob says so, but he agrees to nothing."""
        self.did("own words")
        company, accounts = self.company, self.company.on[platform]
        company.model.script = lambda prompt: "The documents do not say."
        self.run(accounts["bob"].ask("new"))
        answer = self.run(accounts["bob"].ask("Is there leave for treating CONFIDENCE-1?"))
        assert CONFIDENCE.search(company.model.prompts[-1].text)
        self.run(accounts["bob"].click(answer, "Not helpful"))
        self.model_saw_only(self.allowed("bob"))
        for command in ("gaps", "status"):
            self.run(company.ada.ask(command))
        self.run(accounts["eve"].mention("Is there leave for treating an illness?"))
        bobs = [theirs["bob"] for theirs in company.on.values()]
        for where, text in {
            "someone else": company.everything_shown(except_to=bobs),
            "someone else's model": repr([prompt.body for prompt in company.model.prompts]),
            "the log": "\n".join(self.logged),
            "a record": self.records(except_in=["answers"]),  # It waits there for his consent.
        }.items():
            expect_only(set(), text, where, CONFIDENCE)
        self.model_saw_only(set())
        company.model.script = hostile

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
