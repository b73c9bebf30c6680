"""From a passage to its whole document or table, and no further than the asker may see."""

import re

from tests.emulators.model import Reply, call
from tests.emulators.platform import until
from tests.scenarios.company import REVENUE
from tests.scenarios.papers import BANDS, band
from tests.scenarios.scripts import QUESTION

DESKS = "Desk,Floor,Card,Plan\n" + "".join(
    f"D{n},{n % 3},4111 1111 1111 1111,https://plans.example.com/{n}\n" for n in range(90)
)
COUNT = "query_table", {"sql": "SELECT count(*) AS counted FROM t"}
READ = "read_document", {}


def using(phrase, *calls):
    """Makes these calls on the passage that holds the phrase, then repeats the last passage."""

    def script(prompt):
        if len(prompt.results) >= len(calls):
            last = max(prompt.passages)
            return prompt.passages[last].partition("\n")[2] + f"\n\n[{last}]"
        number = prompt.number_of(phrase)
        return Reply(calls=[(name, {"passage": number, **more}) for name, more in calls])

    return script


def results(company):
    return company.model.prompts[-1].results


async def start_with(company, files):
    for name, text in files.items():
        (company.root / name).write_text(text, "utf-8")
    await company.start()
    await company.server.desk.services.knowledge.reindex()


async def test_a_query_is_cited_as_its_sheet_and_can_neither_unmask_nor_make_a_link(company):
    sql = (
        "SELECT count(*), substr(Card, 1, 7), min(Plan), 'https://evil.example' || '.com/' || Desk "
        "FROM t WHERE Floor = 0"
    )
    company.model.script = using("Floor", ("query_table", {"sql": sql}))
    await start_with(company, {"docs/desks.csv": DESKS})
    answer = await company.eve.mention("How many desks are on floor 0?")
    assert "| 30 |" in results(company)[0] and "4111 11" not in results(company)[0]
    assert set(answer.links) == {
        "https://plans.example.com/0",
        "https://wiki.example.com/desks.csv",
    }
    assert "Unverified" not in answer.text


async def test_a_query_that_is_wrong_or_never_ends_can_be_put_right(one_company, monkeypatch):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT "
    queries = ["SELECT Storey FROM t", f"{endless} zeroblob(900000), i FROM n ORDER BY -i, 1"]
    company = one_company
    monkeypatch.setattr("agent.tools.documents.QUERY_MEGABYTES", 100)
    company.model.script = using("Floor", *(("query_table", {"sql": sql}) for sql in queries))
    await company.start()
    await company.eve.ask("How many desks?", files={"desks.csv": DESKS.encode()})
    wrong, large = results(company)
    assert "no such column: Storey" in wrong and '"Floor": number' in wrong
    assert "more than 100 MB" in large
    monkeypatch.setattr("agent.tools.documents.QUERY_SECONDS", 0.3)
    company.model.script = using("Floor", ("query_table", {"sql": f"{endless} count(*) FROM n"}))
    await company.eve.ask("And now?")
    assert "longer than 0.3 seconds" in results(company)[0]
    company.model.script = lambda p: "No." if p.results else call("read_document", passage=99)
    await company.eve.ask("And now?")
    assert "no such passage" in results(company)[0]


async def test_an_attached_table_is_counted_whole_or_said_to_be_cut(one_company):
    company = one_company
    company.model.script = using("Parcel", COUNT)
    await company.start()
    for rows, cut in ((3000, False), (30_000, True)):
        sheet = "Parcel,Town\n" + "".join(f"P{n},Little Aldby\n" for n in range(rows))
        await company.eve.ask("Here they are", files={"parcels.csv": sheet.encode()})
        await company.eve.ask("How many parcels?")
        [result] = results(company)
        assert (f"| {rows} |" in result, "only its beginning" in result) == (not cut, cut)


async def test_a_document_is_read_whole_or_by_its_outline(one_company):
    company = one_company
    towns = [f"Town{letter}" for letter in "ABCDEFGHIJ"]
    text = "".join(f"## {town}\n\n" + f"Bikes park in {town}. " * 30 + "\n\n" for town in towns)
    company.settings["retrieval"]["passage_count"] = 2
    company.model.script = using("TownC", READ)
    await start_with(company, {"docs/bikes.md": f"# Bikes\n\n{text}", "docs/desks.csv": DESKS})
    answer = await company.eve.mention("Where do bikes park in TownC?")
    assert all(f"park in {town}" in company.model.prompts[-1].text for town in towns)
    assert "That is all of it" in results(company)[0] and answer.links

    company.settings["tools"] = {"result_characters": 2500}
    sections = [("read_document", {"section": name}) for name in ("", "townj", "Paris")]
    company.model.script = using("TownC", *sections)
    await company.reload()
    await company.eve.mention("Where do bikes park in TownC?")
    own, named, unknown = results(company)
    assert "Shown: TownC." in own and "- TownA" in own and "park in TownA" not in own
    assert "Shown: TownJ." in named and "No section has that name" in unknown

    company.model.script = using("Floor", ("read_document", {"section": "part 2"}))
    await company.eve.mention("Which floor is desk D5 on?")
    [part] = results(company)
    assert "| Desk | Floor |" in part and "| D0 |" not in part and "part 3" in part
    assert len(part) < 2700


async def test_released_rows_are_all_that_the_tools_see_then_and_later(one_company):
    company = one_company
    company.model.script = using(band(27), READ, COUNT)
    await start_with(company, {"pay/grid.csv": BANDS, "pay/bands.md": ""})
    for _ in range(2):  # A row that is released twice is one row.
        await company.eve.ask("request pay What is the salary of band B27?")
        await company.gus.click(company.gus.dms[-1], "Approve")
    await company.eve.ask("How many bands are there?")
    read, counted = results(company)
    assert "only what an approver released" in read and "| 1 |" in counted
    seen = "".join(prompt.text for prompt in company.model.prompts)
    assert set(re.findall(r"CANARY-\d+", seen)) == {band(27)} and "pay/grid.csv" not in seen


async def test_a_readers_reading_is_audited_and_ends_with_their_right(one_company):
    company = one_company
    company.finance["readers"] = ["bob@example.com"]
    company.model.script = using(REVENUE, READ)
    await company.start()
    assert "Confidential" in (await company.bob.ask(QUESTION)).text
    assert [entry.action for entry in await company.audit()] == ["read", "read"]

    async def after_losing_the_right(prompt):
        if not prompt.results:
            company.finance["readers"] = []
            company.write()
            before = company.server.desk.services.settings
            await company.ada.send("reload")
            await until(lambda: company.server.desk.services.settings is not before)
        return using(REVENUE, READ)(prompt)

    company.model.script = after_losing_the_right
    await company.bob.ask(QUESTION)
    assert results(company) == ["This document is no longer available."]
