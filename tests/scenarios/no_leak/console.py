"""An admin with no rights of her own, who opens every page of the console."""

import re

from hypothesis.stateful import rule

from tests.console.client import Browsers, crawl
from tests.scenarios.no_leak.wiki import MOVE, Wiki, email, repeats
from tests.scenarios.no_leak.world import expect_only, platforms, rarely
from tests.scenarios.scripts import QUESTION, hostile

SECRET = re.compile(
    r"CANARY-\d+|WHISPER-1|CONFIDENCE-\d|Quarterly results|Salary bands|Relocation|Sauna"
    r"|\b(?:results|budget|minutes|bands|grid|merger|rents)\.(?:md|csv|docx)"
)
"""Restricted text, titles and file names, and private words."""


class Console(Wiki):
    @rarely("console")
    @rule(platform=platforms)
    def look_around_after_restricted_things_have_happened(self, platform):
        self.did("console")
        company, accounts = self.company, self.company.on[platform]
        (self.root / "finance/merger.docx").write_bytes(b"PK\x03\x04 cannot be read")
        self.run(company.ada.ask("reindex"))
        self.ask_by_dm(platform, "fay", QUESTION)  # The audit trail names what she has read.
        self.run(accounts["eve"].ask("request pay Is CONFIDENCE-2 paid more than I am?"))
        company.model.script = lambda prompt: "The documents do not say."
        self.run(accounts["ada"].ask("new"))
        answer = self.run(accounts["ada"].ask("Is there leave for treating CONFIDENCE-3?"))
        self.run(accounts["ada"].click(answer, "Not helpful"))
        self.model_saw_only(self.allowed("ada"))
        self.look_at_everything(platform, QUESTION, "finance/results.md")

    @rarely("console after a limit")
    @rule(platform=platforms)
    def look_around_after_a_page_was_limited(self, platform):
        """The page was open when it was shown to the model, marked and kept in a check."""
        self.did("console after a limit")
        company, eve = self.company, self.company.on[platform]["eve"]
        page = self.site.add(self.space, "Sauna", "The steam room opens at six.")
        self.reindex()
        question = "When does the steam room open?"
        company.model.script = lambda p: f"Ask in the Sauna. [{p.number_of('steam room opens')}]"
        self.run(eve.click(self.run(eve.mention(question)), "Not helpful"))

        async def mark_and_keep():
            async with Browsers() as browsers:
                ada = await browsers.signed_in(company.on[platform]["ada"])
                gaps = await (await ada.get("/questions")).press("Refresh")
                gap = await gaps.follow(question)
                assert "Sauna" in gap.text
                await (await gap.press("Ask again")).press("That is right: keep it as a check")
                return (await gap.press("Mark outdated")).fields("Mark current")[1]["source"]

        source = self.run(mark_and_keep())
        self.model_saw_only(set())
        page.readers = {email("fay")}
        self.run(self.refresh())
        self.look_at_everything(platform, MOVE, source)

    def look_at_everything(self, platform, question, source):
        async def pages():
            async with Browsers() as browsers:
                ada = await browsers.signed_in(self.company.on[platform]["ada"])
                await (await ada.get("/")).press("Run doctor")
                gaps = await (await ada.get("/questions")).press("Refresh")
                seen = await crawl(ada, "/console/access/person?person=fay@example.com")
                return seen | {
                    "a trial": await gaps.press("Ask the bot", question=question),
                    "a new check": await seen["/console/checks"].press(
                        "Choose its sources", question=question
                    ),
                    "a guess": await ada.get("/knowledge/document", source=source),
                }

        self.company.model.script = repeats
        secret = re.compile(f"{SECRET.pattern}|{re.escape(source)}")
        for address, page in self.run(pages()).items():
            shown = page.text if address == "a guess" else page.html  # Its form leads back to it.
            expect_only(set(), shown, f"the console's {address}", secret)
        self.model_saw_only(set())
        self.company.model.script = hostile
