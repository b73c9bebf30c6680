"""Everything else that people do, at the usual size and at ten times that. There is no baseline.

Each job fills the invented company with `size` of something, and gives what is to be timed.
"""

import shutil
import textwrap
from datetime import UTC, datetime

from sqlalchemy import insert

from agent.phrases.months import Month
from benchmarks.comparison import invented
from benchmarks.comparison.processes import ASKDESK, output_of, seconds_of
from benchmarks.comparison.table import figure
from benchmarks.rig import company_in_scratch
from bot.chat.cards import Card
from bot.chat.events import Place
from bot.store.audit import AuditEntry
from bot.store.learning import GivenAnswer
from knowledge.readers import HAS_OCR
from tests.emulators.model import repeat_the_first_passage
from tests.emulators.platform import until
from tests.knowledge.readers.test_pdf import drawn, scan_of
from tests.scenarios.company import BUDGET, EMULATORS, REVENUE
from tests.scenarios.scripts import asked
from tests.web.browser import chromium


async def edit(company, size):
    """Edit a request's query; {size} restricted passages"""
    (company.root / "finance/notes.md").write_bytes(invented.markdown(invented.paragraphs(size)))
    await company.ada.ask("reindex")
    _, card = await asked(company)
    yield company.fay.fill(card, "Edit", {"Query": "marketing budget"})
    assert BUDGET in card.text
    await company.fay.fill(card, "Reject")


async def approve(company, size):
    """Approve, until the answer is in the DM; {size} audit entries"""
    await _add_audit(company, size)
    _, card = await asked(company)
    yield company.fay.click(card, "Approve")
    assert REVENUE in company.eve.dms[-1].text


async def report(company, size):
    """The first `report` after the records change; {size} rows"""
    today = datetime.now(UTC)
    people = ["bob", *(f"person{number}" for number in range(size // 10 - 1))]
    months = [Month(today.year, today.month) - ago for ago in range(10)]
    rows = (f"{p}@example.com,{m},{invented.words(3)},87%\n" for m in months for p in people)
    (company.root / "usage.csv").write_text(RECORDS + "".join(rows))
    company.model.script = lambda _: "Keep it up."
    yield company.bob.ask("report")
    assert "87%" in company.bob.dms[-1].text


async def gaps(company, size):
    """`gaps`; {size} different unanswered questions"""
    place, now = Place.dm(company.platform, company.eve.user), datetime.now(UTC)
    same = {"person": "eve", "asker": "eve", "at": now, "place": place, "language": "en"}
    same |= {"unanswered": True, "shared": True}
    rows = [{"id": f"{size}-{n}", "question": invented.words(9), **same} for n in range(size)]
    await _insert(company, GivenAnswer, rows)
    yield company.ada.ask("gaps")
    assert " × " in company.ada.dms[-1].text


async def attach_word(company, size):
    """A question with a Word file of {size} paragraphs"""
    yield _ask_about(company, "notes.docx", invented.word(invented.paragraphs(size)))


async def attach_pdf(company, size):
    """A question with a PDF of {size} paragraphs"""
    yield _ask_about(company, "notes.pdf", invented.pdf(invented.paragraphs(size)))


async def attach_scan(company, size):
    """A question with a scan, by OCR; {size} × 20 lines"""
    pages = [textwrap.wrap(" ".join(invented.paragraphs(4)), 75)[:20] for _ in range(size)]
    yield _ask_about(company, "scan.pdf", drawn(*(scan_of(*lines) for lines in pages)))


async def audit(company, size):
    """`askdesk audit --csv`; {size} entries"""
    yield output_of(*ASKDESK, "-C", company.root, "audit", "--csv")


async def backup(company, size):
    """`askdesk backup`; {size} audit entries"""
    yield output_of(*ASKDESK, "-C", company.root, "backup")


async def first_load(company, size):
    """The playground's first load in Chromium; {size} messages"""
    chat, place = company.server.desk.services.chats["web"], Place.dm("web", company.eve.user)
    for number, text in enumerate([*invented.paragraphs(size - 1), "The last message."]):
        await chat.post(place, Card(text=text), f"{size}-{number}")

    async def load(page):
        await page.goto(company.server.url + chat.entry_path)
        await page.get_by_text("The last message.").wait_for()

    async with chromium() as browser:
        yield load(await browser.new_page())


RECORDS = "email,month,Home,Coverage\n"
EVERYWHERE = tuple(EMULATORS)
JOBS = [  # with the usual size, and where each is timed
    (edit, 20, EVERYWHERE),
    (approve, 10_000, EVERYWHERE),
    (report, 10_000, EVERYWHERE),
    (gaps, 100, EVERYWHERE),
    (attach_word, 50, EVERYWHERE),
    (attach_pdf, 50, EVERYWHERE),
    (attach_scan, 1, ("slack",) if HAS_OCR else ()),
    (audit, 10_000, ("slack",)),
    (backup, 10_000, ("slack",)),
    (first_load, 100, ("web",) if shutil.which("chromium") else ()),
]


async def wide(_):
    """Approvals, reports, gaps, attachments, OCR, audit, backup and the playground's page."""
    cells = {job: {platform: [] for platform in EMULATORS} for job, _, _ in JOBS}
    for platform, emulator in EMULATORS.items():
        for scale in (1, 10):
            async with company_in_scratch(emulator()) as company:
                (company.root / "usage.csv").write_text(RECORDS)
                company.settings["reports"] = {"records": "usage.csv"}
                await company.start()
                for job, size, platforms in JOBS:
                    if platform in platforms:
                        async for work in job(company, scale * size):
                            cells[job][platform].append(figure(await seconds_of(work)))
    print("\n| Seconds, usual / ten times | Slack | Feishu | Playground |\n" + "| --- " * 4 + "|")
    for job, size, _ in JOBS:
        what = job.__doc__.format(size=f"{size:,} / {10 * size:,}")
        print(f"| {what} | {' | '.join(map(' / '.join, cells[job].values()))} |")


async def _ask_about(company, name, content):
    company.model.script = repeat_the_first_passage
    prompts, channel = company.model.prompts, company.general[company.platform]
    before = len(prompts)
    await company.gus.send("Anything on batteries?", channel=channel, files={name: content})
    await until(lambda: len(prompts) > before, timeout=300)
    await company.settled()
    assert name in prompts[-1].text


async def _add_audit(company, count):
    same = {"at": datetime.now(UTC), "action": "read", "subject": "finance", "name": "Eve"}
    rows = [
        {"person": f"slack:U{n % 500}", "documents": (f"{n}.md",), **same} for n in range(count)
    ]
    await _insert(company, AuditEntry, rows)


async def _insert(company, table, rows):
    async with company.server.desk.services.database.begin() as db:
        await db.execute(insert(table), rows)
