import asyncio
import logging
import os
import signal

import psutil
import pytest

from bot.logs import current_turn
from config.errors import SetupError
from knowledge.curation import Curation
from knowledge.document import Unreadable
from knowledge.opening import open_knowledge
from knowledge.sharing import index_process
from knowledge.sharing.index_process import IndexProcess
from tests.emulators.platform import until
from tests.knowledge.company import OPEN, counts, sources

pytestmark = pytest.mark.usefixtures("forked_index")


async def test_it_gives_what_an_index_in_this_process_gives(company):
    async def use(knowledge):
        history = ["How much leave?", "25 days."]
        return [
            await knowledge.search("and part-timers?", {"handbook"}, history=history),
            await knowledge.document("docs/报销.md", ["handbook"]),
            await knowledge.readable(["finance"]),
            await knowledge.embed(["假期"]),
            await knowledge.rate("leave?", ["25 days"]),
            await knowledge.read("a.md", b"# Parking\n\nLevel B2."),
            await knowledge.indexed(),
            await knowledge.inventory(["handbook"]),
            await knowledge.state(),
        ]

    async with IndexProcess.open(company.workspace(watch=False)) as process:
        (company.root / "docs/errors.md").unlink()
        progress = []
        assert counts(await process.reindex(progress.append)) == (0, 0, 1, 5)
        assert progress[0].stage == "models"
        theirs = await use(process)
        async with open_knowledge(company.workspace(watch=False)) as command:
            assert await use(command) == theirs
    async with open_knowledge(company.workspace(watch=False)) as own:
        assert await use(own) == theirs


async def test_narrower_access_holds_for_the_next_search_despite_a_head_start(company):
    async with IndexProcess.open(company.workspace()) as process:

        async def found(question):
            findings = await process.search(question, ["handbook"])
            return {passage.source for passage in findings.passages}

        assert {"docs/canteen.txt", "docs/leave.md"} <= await found("lunch or leave")
        process.expect("lunch or leave", ["handbook"])
        process.curate(Curation(excluded=frozenset({"docs/leave.md"})))
        assert "docs/leave.md" not in await found("lunch or leave")
        process.expect("lunch or leave", ["handbook"])
        await process.use(company.workspace({"handbook": {**OPEN, "exclude": ["canteen.txt"]}}))
        assert "docs/canteen.txt" not in await found("lunch or leave")


async def test_errors_keep_their_kind_and_a_bug_is_logged_without_its_text(company, caplog):
    turns = []
    caplog.handler.addFilter(lambda _: turns.append(current_turn.get()) or True)
    current_turn.set("the-turn")
    async with IndexProcess.open(company.workspace()) as process:
        with pytest.raises(Unreadable):
            await process.read("a.pdf", b"no such thing")
        with pytest.raises(SetupError, match="cannot move"):
            await process.use(company.workspace(qdrant="http://127.0.0.1:9"))
        assert not caplog.records
        with pytest.raises(TypeError, match="ZEBRAFISH"):
            await process.search("leave", ["handbook"], ZEBRAFISH=1)
        abandoned = asyncio.create_task(process.reindex())
        await asyncio.sleep(0)
        abandoned.cancel()
        assert "docs/leave.md" in await sources(process, "leave")
    [record] = caplog.records
    assert (record.levelno, turns) == (logging.ERROR, ["the-turn"])
    assert "TypeError" in record.message and "ZEBRAFISH" not in record.message


async def test_an_index_that_cannot_be_opened_says_why(company):
    (company.root / ".askdesk/index.lock").unlink()
    (company.root / ".askdesk/index.lock").mkdir()
    with pytest.raises(IsADirectoryError, match=r"index\.lock"):
        async with IndexProcess.open(company.workspace()):
            pass


async def test_it_outlasts_a_request_to_stop_and_its_death_ends_the_server(company):
    with pytest.raises(SetupError, match=r"has died \(code -9\)"):
        async with IndexProcess.open(company.workspace()) as process:
            os.kill(process.pid, signal.SIGTERM)
            assert "docs/leave.md" in await sources(process, "leave")
            os.kill(process.pid, signal.SIGKILL)
            await sources(process, "leave")
    async with IndexProcess.open(company.workspace()) as process:
        assert "docs/leave.md" in await sources(process, "leave")
    await until(lambda: not psutil.pid_exists(process.pid))


async def test_one_that_does_not_close_is_killed(company, monkeypatch):
    monkeypatch.setattr(index_process, "CLOSING_SECONDS", 0.1)
    async with IndexProcess.open(company.workspace()) as process:
        os.kill(process.pid, signal.SIGSTOP)
    assert not psutil.pid_exists(process.pid)
