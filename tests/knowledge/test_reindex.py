import asyncio
import shutil
import sqlite3

import psutil
import pytest

from config.errors import SetupError
from knowledge.document import Unreadable
from knowledge.indexing.preview import preview
from knowledge.opening import open_knowledge
from knowledge.results import IndexState, Problem
from knowledge.sources import Catalog
from tests.knowledge.company import OPEN, RESTRICTED, Company, best, counts, sources
from tests.knowledge.qdrant_server import qdrant_server
from tests.knowledge.sources.test_web import serve
from tests.speedups.processes import PYTHON

site = pytest.fixture(serve, name="site")


def sections(word, count):
    return "".join(f"# Rule {n}\n\nThe {word} rule has the number {n}.\n\n" for n in range(count))


def embedded(progress):
    return max((p.total for p in progress if p.stage == "embedding"), default=0)


async def until(condition):
    async with asyncio.timeout(60):
        while not await condition():
            await asyncio.sleep(0.05)


async def test_an_empty_index_can_be_opened_and_searched(tmp_path):
    async with open_knowledge(Company(tmp_path).workspace()) as knowledge:
        assert await knowledge.state() == IndexState({}, 0, 0, built=False)
        assert await sources(knowledge, "anything") == []


async def test_a_copied_workspace_needs_no_work(knowledge, unforked_workers):
    children = []
    result = await knowledge.reindex(lambda _: children.extend(psutil.Process().children()))
    assert counts(result) == (0, 0, 0, 6)
    assert not [child for child in children if "knowledge.worker_process" in child.cmdline()]
    assert await knowledge.state() == IndexState({"handbook": 5, "finance": 1}, 11, 0, built=True)


async def test_adds_changes_and_removes_and_embeds_only_what_is_new(company, knowledge):
    docs = company.root / "docs"
    company.write({"docs/leave.md": (docs / "leave.md").read_text().replace("25", "30")})
    (docs / "canteen.txt").rename(docs / "food.txt")
    (docs / "errors.md").unlink()
    plan = await preview(company.workspace(), knowledge)
    assert plan.readable == {"docs/food.txt": "handbook"}
    assert plan.removed == ["docs/canteen.txt", "docs/errors.md"]

    progress = []
    assert counts(await knowledge.reindex(progress.append)) == (1, 1, 2, 3)
    assert embedded(progress) == 1
    assert "30 days" in (await best(knowledge, "annual leave for full-time staff")).text
    assert (await best(knowledge, "where can I eat at midday")).source == "docs/food.txt"
    assert "docs/errors.md" not in await sources(knowledge, "E04")


async def test_a_bad_file_is_named_and_its_last_good_version_stays(company, knowledge):
    bad = b"%PDF-1.7 x"
    company.write({"docs/leave.md": bad, "secret/bad.pdf": bad, "docs/new.md": "Gym"})
    for expected in ((1, 0, 0, 5), (0, 0, 0, 6)):
        result = await knowledge.reindex()
        assert counts(result) == expected
        assert [(p.source, p.collection, "last good" in p.reason) for p in result.problems] == [
            ("docs/leave.md", "handbook", True),
            ("secret/bad.pdf", "finance", False),
        ]
    assert "25 days" in (await best(knowledge, "annual leave for full-time staff")).text


async def test_an_emptied_document_is_removed(company, knowledge):
    emptied = {"docs/leave.md": "", "docs/errors.md": "<!-- E04 -->\n", "docs/canteen.txt": " \n"}
    company.write(emptied)
    result = await knowledge.reindex()
    assert result.removed == 3 and not any("last good" in p.reason for p in result.problems)
    assert not emptied.keys() & await knowledge.indexed()


async def test_a_file_that_takes_too_long_is_named(company):
    company.write({"docs/slow.md": sections("slow", 50_000)})
    async with open_knowledge(company.workspace(read_seconds=0.05)) as knowledge:
        problem = Problem("docs/slow.md", "it takes longer than 0.05 seconds", "handbook")
        assert (await knowledge.reindex()).problems == [problem]
        with pytest.raises(Unreadable, match="takes longer"):
            await knowledge.read("slow.csv", b"a,b\n" * 500_000)


async def test_an_attachment_is_read_but_not_indexed(knowledge):
    [passage] = (await knowledge.read("note.md", b"# Hello\n\nthere")).passages
    assert (passage.section, passage.text) == ("Hello", "there")
    assert "note.md" not in await knowledge.indexed()


async def test_a_missing_folder_deletes_nothing(company, knowledge):
    shutil.rmtree(company.root / "docs")
    result = await knowledge.reindex()
    assert (result.removed, len(result.problems)) == (0, 1)
    assert "docs/leave.md" in await sources(knowledge, "leave")


async def test_searches_see_the_old_version_or_the_new_and_keywords_come_first(company, knowledge):
    company.write({"docs/canteen.txt": "The canteen is old.", "docs/rules.md": sections("old", 3)})
    await knowledge.reindex()
    company.write({"docs/rules.md": sections("new", 250)})
    run, seen, without_vectors = asyncio.create_task(knowledge.reindex()), [], False
    while not run.done():
        findings = await knowledge.search("rule number 1", ["handbook"], limit=20)
        texts = [p.text for p in findings.passages if p.source == "docs/rules.md"]
        seen.append({"old" if "old" in text else "new" for text in texts})
        without_vectors |= seen[-1] == {"new"} and (await knowledge.state()).awaiting_vectors > 0
    assert counts(await run) == (0, 1, 0, 6)
    assert seen == [{"old"}] * seen.count({"old"}) + [{"new"}] * seen.count({"new"})
    assert without_vectors


async def test_a_call_during_a_run_joins_it_and_its_file_is_not_missed(company, knowledge):
    company.write({"docs/first.md": "First"})
    reading = asyncio.Event()
    first = asyncio.create_task(knowledge.reindex(lambda p: p.stage == "reading" and reading.set()))
    await reading.wait()
    company.write({"docs/second.md": "Second"})
    assert await knowledge.reindex() is await first
    assert counts(await first) == (2, 0, 0, 6)


async def test_settings_that_change_during_a_run_decide_its_result(company, knowledge):
    company.write({"docs/pay/scale.md": "Salary scale"})
    reading = asyncio.Event()
    run = asyncio.create_task(knowledge.reindex(lambda p: p.stage == "reading" and reading.set()))
    await reading.wait()
    closed = {**RESTRICTED, "sources": ["secret", "docs/pay"]}
    await knowledge.use(company.workspace({"handbook": OPEN, "finance": closed}))
    assert (await run).added == 1
    assert (await knowledge.indexed())["docs/pay/scale.md"] == "finance"


KILLED_WHILE_EMBEDDING = """
import asyncio, os, pathlib, sys
from config.workspace import Workspace
from knowledge.opening import open_knowledge

async def main():
    async with open_knowledge(Workspace.load(pathlib.Path(sys.argv[1]))) as knowledge:
        await knowledge.reindex(lambda p: p.stage == "embedding" and p.done and os._exit(9))

asyncio.run(main())
"""


async def test_a_killed_reindex_carries_on_where_it_stopped(company):
    company.write({"docs/rules.md": sections("long", 60)})
    assert (await PYTHON.run("-c", KILLED_WHILE_EMBEDDING, company.root)).returncode == 9
    async with open_knowledge(company.workspace()) as knowledge:
        assert (await best(knowledge, "where can I eat at midday")).source == "docs/canteen.txt"
        progress = []
        assert counts(await knowledge.reindex(progress.append)) == (0, 0, 0, 7)
        assert 0 < embedded(progress) < 60
        assert (await knowledge.state()).awaiting_vectors == 0


async def test_a_damaged_store_is_filled_again(company):
    for file in (company.root / ".askdesk/index/qdrant").rglob("*.json"):
        file.write_text("{")
    async with open_knowledge(company.workspace()) as knowledge:
        assert (await best(knowledge, "where can I eat at midday")).source == "docs/canteen.txt"


async def test_an_index_from_a_newer_version_is_refused_untouched(company):
    folder = company.root / ".askdesk/index"
    database = sqlite3.connect(folder / "ledger.db")
    database.execute("PRAGMA user_version = 999")
    database.close()

    def files():
        return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}

    before = files()
    with pytest.raises(SetupError, match="newer Askdesk"):
        async with open_knowledge(company.workspace()):
            pass
    assert files() == before


async def test_serving_watches_the_folders_even_one_that_is_replaced(company):
    async with open_knowledge(company.workspace(), serving=True) as knowledge:
        await knowledge.reindex()

        async def holds(source):
            return source in await knowledge.indexed()

        company.write({"docs/gym.md": "The gym opens at six."})
        await until(lambda: holds("docs/gym.md"))
        (company.root / "docs").rename(company.root / "old")
        company.write({"docs/pool.md": "The pool opens at nine."})
        await until(lambda: holds("docs/pool.md"))


async def test_a_site_is_refreshed_on_schedule_and_a_deleted_page_goes(company, site, monkeypatch):
    site.pages["/gym"] = b"<p>The gym opens at six.</p>"
    intranet = {"access": "open", "sources": [f"{site.url}/gym"]}
    monkeypatch.setattr(Catalog, "refresh_seconds", 0.3)  # The settings allow a minute at least.
    async with open_knowledge(company.workspace({"web": intranet}), serving=True) as knowledge:

        async def holds(count):
            return (await knowledge.state()).documents.get("web", 0) == count

        await until(lambda: holds(1))
        asked = len(site.requests)
        del site.pages["/gym"]
        await until(lambda: holds(0))
        assert len(site.requests) >= asked + 2


async def test_a_call_during_a_run_fetches_remote_sources_again(company, site):
    site.pages["/gym"] = b"<p>The gym opens at six.</p>"
    intranet = {"access": "open", "sources": [f"{site.url}/gym"]}
    async with open_knowledge(company.workspace({"web": intranet})) as knowledge:
        read = asyncio.Event()
        run = asyncio.create_task(
            knowledge.reindex(lambda p: p.stage == "embedding" and read.set())
        )
        await read.wait()
        site.pages["/gym"] = b"<p>The gym is closed.</p>"
        assert await knowledge.reindex() is await run
        assert "closed" in (await knowledge.search("gym", ["web"])).passages[0].text


async def test_the_index_moves_to_a_server_and_survives_its_outage(company):
    with qdrant_server() as server:
        async with open_knowledge(company.workspace(qdrant=server.url)) as knowledge:
            assert (await best(knowledge, "where can I eat at midday")).source == "docs/canteen.txt"
            assert "secret/results.md" not in await sources(knowledge, "ZEBRAFISH")
            company.write({"docs/canteen.txt": "The canteen is closed."})
            server.down = True
            with pytest.raises(SetupError, match=r"qdrant: .* 503"):
                await knowledge.reindex()
            server.down = False
            assert counts(await knowledge.reindex()) == (0, 1, 0, 5)
        [collection] = server.engine.get_collections().collections
        assert server.engine.count(collection.name).count == 11
    async with open_knowledge(company.workspace()) as knowledge:
        assert (await best(knowledge, "canteen")).text == "The canteen is closed."


async def test_a_server_that_would_ignore_the_limit_on_idf_is_refused(company):
    with qdrant_server() as server:
        server.version = "1.18.2"
        with pytest.raises(SetupError, match=r"Upgrade the server to 1\.19"):
            async with open_knowledge(company.workspace(qdrant=server.url)):
                pass
