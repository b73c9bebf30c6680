"""An index of the released format, and one whose embedding model is replaced."""

import asyncio
import contextlib
import shutil
import sqlite3

import pytest

from knowledge.indexing import embedding
from knowledge.models.local import LocalEmbedder
from knowledge.opening import open_knowledge
from tests.knowledge.company import best, sources
from tests.knowledge.test_local_models import write_model

FORMER = "ibm-granite/granite-embedding-107m-multilingual"
AS_FORMAT_3 = """
ALTER TABLE versions DROP readers;
DROP TABLE readers;
DROP TABLE permissions;
PRAGMA user_version = 3;
"""
AS_FORMAT_2 = f"""{AS_FORMAT_3}
ALTER TABLE versions DROP date;
ALTER TABLE passages DROP describes;
DROP TABLE next_vectors;
DELETE FROM facts WHERE name = 'next_space';
UPDATE facts SET value = json_remove(value, '$[3]') WHERE name = 'space';
UPDATE versions SET recipe = 'an earlier one';
PRAGMA user_version = 2;
"""
NO_SHARED_WORD = "midday meal"


@pytest.fixture
async def released(company, tmp_path):
    """A folder of that name stands in for the former default, and `new` for the next model."""
    write_model(company.root / FORMER)
    write_model(company.root / "new", first_token=True)
    company.write({".env": f"XDG_CACHE_HOME={tmp_path}", "docs/red.md": "red red"})
    shutil.rmtree(company.root / ".askdesk/index")
    async with open_knowledge(company.workspace(embeddings=FORMER, reranker="ranker")) as knowledge:
        write_model(company.root / "ranker", head=True)
        await knowledge.reindex()
    with contextlib.closing(sqlite3.connect(company.root / ".askdesk/index/ledger.db")) as ledger:
        ledger.executescript(AS_FORMAT_2)
    return company.workspace(embeddings="new", reranker="ranker")


async def test_it_answers_by_meaning_while_it_is_embedded_anew(released, monkeypatch):
    halfway, embedded, passages = asyncio.Event(), [], LocalEmbedder.passages

    async def stall_once(self, texts, worker):
        if len(embedded) == 4 and not halfway.is_set():
            halfway.set()
            await asyncio.Event().wait()
        embedded.extend(texts)
        return await passages(self, texts, None)

    monkeypatch.setattr(embedding, "BATCH", 2)
    monkeypatch.setattr(LocalEmbedder, "passages", stall_once)
    async with open_knowledge(released) as knowledge:
        before = await sources(knowledge, NO_SHARED_WORD)
        assert len(before) == 6
        reindex = asyncio.create_task(knowledge.reindex())
        await halfway.wait()
        assert await sources(knowledge, NO_SHARED_WORD) == before
        state = await knowledge.state()
        assert state.awaiting_vectors == state.passages - 4
        reindex.cancel()
    async with open_knowledge(released) as knowledge:
        assert await sources(knowledge, NO_SHARED_WORD) == before
        await knowledge.reindex()
        assert len(embedded) == state.passages  # It carried on, and the former model did nothing.
    shutil.rmtree(released.root / "ibm-granite")
    async with open_knowledge(released) as knowledge:
        assert (await knowledge.state()).awaiting_vectors == 0
        assert len(await sources(knowledge, NO_SHARED_WORD)) == 6


async def test_without_its_former_model_it_answers_by_keyword(released, caplog):
    (released.root / FORMER / "model.safetensors").unlink()
    async with open_knowledge(released) as knowledge:
        assert await sources(knowledge, NO_SHARED_WORD) == []
        assert (await best(knowledge, "canteen")).source == "docs/canteen.txt"
        await knowledge.reindex()
        assert len(await sources(knowledge, NO_SHARED_WORD)) == 6
    assert "former model cannot answer" in caplog.text
