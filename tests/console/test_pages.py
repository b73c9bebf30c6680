"""The overview, access, checks and knowledge, over HTTP."""

import asyncio
import csv
from datetime import date

from bot.console.overview_figures import boundaries
from bot.console.page_context import ROUTES
from bot.store.curation import CurationEntry, note_curation_changed
from tests.operations.helpers import askdesk, edit_desk
from tests.operations.save_state import SAVED_STATE
from tests.scenarios.company import REVENUE
from tests.scenarios.scripts import seeks_finance

LEAVE = "How much annual leave do I get?"
MARKUP = '<img src=x onerror="alert(1)">'


def cites_leave(prompt):
    found = "23 days" in prompt.text and "leave" in prompt.question
    return f"23 days. [{prompt.number_of('23 days')}]" if found else "I do not know."


def figures(page):
    return dict(zip(page.texts(".figures h2"), page.texts(".figures b"), strict=True))


def sheet(seen):
    return list(csv.DictReader(seen.html.removeprefix("\ufeff").splitlines()))


async def test_the_overview_counts_by_period_office_and_collection(one_company, browsers):
    company = one_company
    company.settings["offices"] = {"Oslo": {}, "Lima": {}}
    company.settings["people"] = "people.csv"
    (company.root / "people.csv").write_text("email,office\neve@example.com,Oslo\n")
    price = {"input": 1e6, "output": 1e6}
    company.settings["prices"] = {"models": {company.settings["model"]["name"]: price}}
    company.settings["collections"]["handbook"]["experts"] = ["gus@example.com"]
    company.finance["approvers"].append("nobody@example.com")
    await company.start()
    ada = await browsers.signed_in(company.ada)
    new = await ada.finished("/")
    assert new.all("details[open]") and "To do Ask a first question" in new.text
    assert "Fix collections.finance.approvers nobody@example.com" in new.text

    company.model.script = cites_leave
    await company.bob.click(await company.bob.mention(LEAVE), "Not helpful")
    await company.wait(days=10)
    ada = await browsers.signed_in(company.ada)
    await company.eve.click(await company.eve.ask(LEAVE), "Helpful")
    await company.eve.mention("May I bring my dog?")

    async def counted(**filters):
        shown = figures(await ada.get("/", **filters))
        return [shown[name] for name in ("Questions", "People", "Answered", "Rated helpful")]

    assert await counted() == await counted(period="year") == ["3", "2", "67%", "50%"]
    assert await counted(period="week") == await counted(office="Oslo") == ["2", "1", "50%", "100%"]
    assert await counted(office="Lima") == ["0", "0", "–", "–"]
    assert await counted(collection="handbook", period="quarter") == await counted()
    page = await ada.get("/")
    assert figures(page)["Cost"] == figures(page)["Tokens"] + ".00" != "0.00"
    rows = sheet(await page.follow("Export CSV"))
    assert [row["Questions"] for row in rows] == ["0"] * 19 + ["1"] + ["0"] * 9 + ["2"]


async def test_the_first_release_s_answers_are_counted(one_company):
    one_company.write()
    await askdesk(one_company.root, "restore", SAVED_STATE)
    counted = edit_desk(one_company, "SELECT collection, answered FROM turns ORDER BY at")
    assert ("handbook", True) in counted
    assert edit_desk(one_company, "SELECT source, answers FROM citations") == [("docs/leave.md", 1)]


def test_a_year_is_twelve_whole_months():
    months = boundaries("year", date(2026, 12, 31))
    assert (len(months), months[0], months[-1]) == (13, date(2026, 1, 1), date(2027, 1, 1))


async def test_access_shows_who_and_when_but_never_what(one_company, browsers):
    company = one_company
    company.finance["grant_days"] = 7
    company.model.script = seeks_finance
    mallory = type(company.eve)(company, company.emulator, "=1+1 " + MARKUP, email="m@example.com")
    await company.start()
    for account in (company.eve, mallory):
        await account.ask("request finance What was our revenue, Quillon?")
    grant = next(label for label in company.fay.dms[0].buttons if "7" in label)
    await company.fay.click(company.fay.dms[0], grant)
    assert REVENUE in company.everything_shown()

    ada = await browsers.signed_in(company.ada)
    current, trail = await ada.get("/access"), await ada.get("/access/audit", subject="finance")
    pending, granted = current.texts("tbody")
    assert MARKUP in pending and "Eve" in granted and "Fay" in granted
    assert any("results.md" in str(entry.documents) for entry in await company.audit())
    exported = await trail.follow("Export CSV")
    assert "'=1+1 " + MARKUP in [row["name"] for row in sheet(exported)]
    for seen in (current, trail, exported):
        assert not any(word in seen.html for word in ("Quillon", "results", REVENUE))
    assert not current.all("main img") and not trail.all("main img")
    assert len((await ada.get("/access/audit", person="fa", action="granted")).all("tbody tr")) == 1
    assert not (await ada.get("/access/audit", until="0001-01-01")).all("tbody tr")
    assert "Write a date" in (await ada.get("/access/audit", since="yesterday")).text

    async def reads(name):
        page = await ada.get("/access/person", person=f"{name}@example.com")
        return page.texts("td:last-child")  # of finance, the handbook and pay

    ask, everything = "Only what an approver releases.", "Every document."
    assert await reads("Eve") == ["Every document, while their grant lasts.", everything, ask]
    assert await reads("gus") == [ask, everything, "Every document, as a reader or approver."]
    assert await reads("vic") == ["Nothing."] * 3
    assert await reads("nobody") == []


async def test_a_check_shows_what_an_exclusion_made_worse(one_company, browsers):
    company = one_company
    company.model.script = cites_leave
    await company.start()
    ada = await browsers.signed_in(company.ada)
    choice = await (await ada.get("/checks")).press("Choose its sources", question=LEAVE)
    assert (await choice.press("Keep as a check", **{"source-0": "pay/bands.md"})).status == 400
    kept = await choice.press("Keep as a check", **{"source-1": "docs/leave.md"})
    assert "Passing Place 1" in kept.text

    async def run():
        await (await ada.get("/checks")).press("Run all")
        return (await ada.finished("/checks")).text

    document = await (await kept.follow("docs/leave.md")).press("Exclude")
    assert "23 days" not in (await company.eve.mention(LEAVE)).text
    assert "leave.md" not in await askdesk(company.root, "search", LEAVE)
    assert "Worse Not found It was in place 1" in await run()
    assert "Worse" in await run()
    await document.press("Include again")
    assert "Passing Place 1" in await run()
    assert "23 days. [1]" in (await kept.press("Ask again")).text
    assert not (await kept.press("Remove")).all("tbody tr")
    actions = [entry.action for entry in await company.audit()]
    assert actions == ["signed in", "check added", "excluded", "included", "check removed"]


async def test_a_page_that_its_work_overtook_loads_again(one_company, browsers, monkeypatch):
    ada = await browsers.signed_in((await one_company.start()).ada)

    async def while_a_run_ends(context, sources):
        work = context.background["checks"]
        work.start(lambda: asyncio.sleep(0))
        await work.task
        return {}

    with monkeypatch.context() as patch:
        patch.setattr("bot.console.page_context.PageContext.visible", while_a_run_ends)
        assert (await ada.get("/checks")).all("[data-progress]")
    assert not (await ada.get("/checks")).all("[data-progress]")


async def test_knowledge_shows_how_open_documents_were_read_and_used(one_company, browsers):
    company, docs = one_company, one_company.root / "docs"
    company.model.script = cites_leave
    leave = (docs / "leave.md").read_text()
    (docs / "leave.md").write_text(leave.replace("\n\n", "\n\nEffective date: 2019-03-01\n\n", 1))
    await company.start()
    await company.eve.mention(LEAVE)
    (docs / "holidays.md").write_text(
        leave.replace("23", "31") + f"\n| A |\n| - |\n| `{MARKUP}` |\n"
    )
    for name in ("docs/broken.docx", "finance/merger.docx"):
        (company.root / name).write_bytes(b"PK\x03\x04 no such file")
    (company.root / "pay/bands.md").rename(docs / "bands.md")
    ada = await browsers.signed_in(company.ada)
    await (await ada.get("/knowledge")).press("Reindex")
    sources = await ada.finished("/knowledge")
    assert "docs/broken.docx : it" in sources.text and "docs Folder" in sources.text
    for page in (sources, await ada.get("/knowledge/unreadable")):
        assert "merger" not in page.html and "bands.md" not in page.html

    async def listed(**filters):
        return (await ada.get("/knowledge/documents", **filters)).texts("tbody small")

    assert await listed(show="old") == ["docs/leave.md"]
    assert await listed(show="uncited") == ["docs/holidays.md", "docs/wifi.md", "docs/差旅办法.md"]
    assert await listed(q="差旅") == ["docs/差旅办法.md"]
    assert await listed(collection="finance") == []
    read = await ada.get("/knowledge/document", source="docs/holidays.md")
    assert MARKUP in read.texts("main td")[0] and not read.all("main img")
    for source in ("finance/results.md", "docs/../finance/results.md", "docs/bands.md"):
        assert (await ada.get("/knowledge/document", source=source)).status == 404
        assert (await read.press("Exclude", source=source)).status == 404

    twins = await ada.finished("/knowledge/twins")
    assert sorted(twins.texts("mark")) == ["23", "31"]
    assert "no twins" in (await twins.press("Mark outdated", "holidays.md")).text
    assert await listed(show="outdated") == ["docs/holidays.md"]
    await company.bob.mention(LEAVE + " Thanks.")
    assert "older version" in company.model.prompts[-1].text.partition("31 days")[0].lower()

    company.settings["collections"]["finance"]["sources"].append("docs/broken.docx")
    await company.reload()
    assert "broken" not in (await ada.get("/knowledge")).html


async def test_experts_and_terms_take_effect_at_once_and_are_backed_up(
    one_company, browsers, tmp_path
):
    company = one_company
    (company.root / "it").mkdir()
    (company.root / "it/vpn.md").write_text("# VPN\n\nThe VPN is called Burrow.\n")
    company.settings["collections"]["it"] = {"access": "open", "sources": ["it"]}
    await company.start()
    ada = await browsers.signed_in(company.ada)
    sources = await ada.get("/knowledge")
    for wrong in ("vic@example.com", "nobody@example.com", "Bob"):
        assert (await sources.press("Add an expert", person=wrong)).status == 400
    refused = await sources.press("Add an expert", person="bob@example.com", collection="finance")
    assert refused.status == 404
    await sources.press("Add an expert", person="Bob@example.com", collection="it")
    await (await ada.get("/knowledge/glossary")).press("Add the term", term="zorp", meaning="Wi-Fi")
    await company.eve.mention("What is the zorp called?")
    assert "Dustling-Guest" in company.model.prompts[-1].text.partition("</passage>")[0]

    await sources.press("Add an expert", person="gus@example.com", collection="it")
    archive = await askdesk(company.root, "backup", tmp_path / "backup.zip")
    await (await ada.get("/knowledge")).press("Remove", "gus@example.com")
    await (await ada.get("/knowledge/document", source="docs/wifi.md")).press("Exclude")
    await company.stop()
    assert "Experts who wait" not in await askdesk(company.root, "restore", archive)
    kept = edit_desk(company, "SELECT kind, name FROM curation ORDER BY name")
    assert kept == [("expert", "bob@example.com"), ("excluded", "docs/wifi.md"), ("term", "zorp")]

    (company.root / ".askdesk/desk.sqlite").write_bytes(b"Nobody can tell who was removed.")
    for _ in range(2):  # The second time, the trail is sound and knows no more.
        assert "in the console: 2." in await askdesk(company.root, "restore", archive)
    await company.start()
    assert (await ada.get(company.server.url + "/console/")).status == 401
    assert not (await company.bob.ask("console")).links
    sources = await (await browsers.signed_in(company.ada)).get("/knowledge")
    sources = await (await sources.press("Confirm", "bob@")).press("Remove", "gus@")
    assert "From a backup" not in sources.text and not (await company.gus.ask("console")).links
    bob = await browsers.signed_in(company.bob)
    assert (await bob.get("/knowledge/documents")).texts("tbody small") == ["it/vpn.md"]
    own = await bob.get("/knowledge/document", source="it/vpn.md")
    assert (await own.press("Exclude", source="docs/leave.md")).status == 404
    glossary = await bob.get("/knowledge/glossary")
    assert (await glossary.press("Add the term", term="Zorp", meaning="VPN")).status == 403

    services = company.server.desk.services
    async with services.database.begin() as db:  # as another replica would
        await db.delete(await db.get(CurationEntry, ("expert", "it", "bob@example.com")))
        await note_curation_changed(db)
    async with asyncio.timeout(30):
        while services.settings.collections["it"].experts:
            await asyncio.sleep(0.05)
    assert (await bob.get("/knowledge")).status == 403


async def test_an_exclusion_can_be_undone_in_another_collection(one_company, browsers):
    company = await one_company.start()
    ada = await browsers.signed_in(company.ada)
    document = await (await ada.get("/knowledge/document", source="docs/wifi.md")).press("Exclude")
    collections = company.settings["collections"]
    collections["guide"] = collections.pop("handbook")
    await company.reload()
    await company.ada.ask("reindex")
    assert "Excluded" not in (await document.press("Include again")).text


async def test_bad_input_is_refused_and_what_was_typed_is_kept(one_company, browsers):
    company = await one_company.start()
    ada = await browsers.signed_in(company.ada)
    glossary = await ada.get("/knowledge/glossary")
    action, form = glossary.fields("Add the term")
    names = (
        "id source source-0 collection topic person question text term meaning office period page"
        " block revision since until action request subject q show turn work done back self"
    )
    for route in ROUTES:
        if route.path in ("/sign-out", "/language", "/doctor", "/knowledge/reindex"):
            continue
        for bad in ("", "/console/[\0%zz#?", "9" * 30, "slack:@²"):
            values = form | dict.fromkeys(names.split(), bad)
            sent = {"params" if route.method == "GET" else "data": values}
            seen = await ada.request(route.method, route.path, allow_redirects=False, **sent)
            assert seen.status < 500, (route.path, bad)
    for kind, body in (
        ("multipart/form-data", b"x"),
        ("multipart/form-data; boundary=b", b"--b\r\nno header\r\n\r\nx\r\n--b--\r\n"),
        ("multipart/form-data; boundary=b", b"--b\r\n\r\nx\r\n--b--\r\n"),
        ("application/x-www-form-urlencoded; charset=none", b"term=\xff"),
    ):
        seen = await ada.request("POST", action, data=body, headers={"Content-Type": kind})
        assert seen.status == 400, body

    async def refused(**values):
        seen = await glossary.press("Add the term", meaning=MARKUP, **values)
        assert MARKUP in seen.texts("blockquote") and not seen.all("[onerror]")
        return seen.status

    assert await refused(term="?") == 400
    assert await refused(term="pto", token="of an earlier session") == 403
    await company.wait(hours=13)
    assert await refused(term="pto") == 401
