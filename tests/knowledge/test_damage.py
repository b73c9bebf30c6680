"""A damaged index is named, and made again."""

import pytest

from config.errors import SetupError
from knowledge.index.embedded import EmbeddedStore
from knowledge.opening import open_knowledge
from tests.damage import DAMAGE, overwrite, zero_a_page
from tests.knowledge.company import Company, best
from tests.knowledge.qdrant_server import qdrant_server
from tests.speedups.copying import copy_workspace

LEDGER = ".askdesk/index/ledger.db"


async def finds_by_meaning(knowledge):
    return (await best(knowledge, "where can I eat at midday")).source == "docs/canteen.txt"


def zero_the_vectors(company):
    [file] = (company.root / ".askdesk/index/qdrant").rglob("chunk_0.mmap")
    overwrite(file, bytes(4096))


@pytest.mark.parametrize("how", DAMAGE)
async def test_a_ledger_that_was_damaged_at_rest_is_named_until_it_is_rebuilt(company, how):
    DAMAGE[how](company.root / LEDGER, "vectors")
    for _ in range(2):
        async with open_knowledge(company.workspace()) as knowledge:
            with pytest.raises(SetupError, match=r"ledger\.db is (damaged|missing)"):
                await knowledge.check(thorough=False)
    async with open_knowledge(company.workspace()) as knowledge:
        assert await finds_by_meaning(knowledge)
        await knowledge.check(thorough=True)


@pytest.mark.parametrize("how", ["zeroed", "emptied", "deleted", "met by a search"])
async def test_a_ledger_that_is_damaged_while_serving_is_rebuilt(company, how):
    async with open_knowledge(company.workspace(), serving=True) as knowledge:
        DAMAGE.get(how, zero_a_page)(company.root / LEDGER, "vectors")
        if how in DAMAGE:
            with pytest.raises(SetupError, match=r"ledger\.db is (damaged|missing)"):
                await knowledge.check(thorough=True)
        assert await finds_by_meaning(knowledge)
        state = await knowledge.state()
        assert state.built and "ledger.db" in state.damage
        assert state.documents == {"handbook": 5, "finance": 1}


async def test_the_embedded_store_is_filled_again_only_when_it_is_damaged(company):
    async with open_knowledge(company.workspace()) as knowledge:
        company.write({"docs/gym.md": "The gym opens at six."})
        await knowledge.reindex()
        for _ in range(2):
            await knowledge.check(thorough=True)
            assert await finds_by_meaning(knowledge)
        assert not (await knowledge.state()).damage
        zero_the_vectors(company)
        await knowledge.check(thorough=True)
        assert "qdrant is damaged" in (await knowledge.state()).damage
    for damaged in (False, False, True):
        if damaged:
            zero_the_vectors(company)
        async with open_knowledge(company.workspace()) as knowledge:
            assert bool((await knowledge.state()).damage) == damaged
            assert await finds_by_meaning(knowledge)


async def test_a_server_is_missed_and_refilled_and_keeps_no_stray_collection(company):
    with qdrant_server() as server:
        async with open_knowledge(company.workspace(qdrant=server.url)) as knowledge:
            server.down = True
            with pytest.raises(SetupError, match=r"qdrant: .* 503"):
                await knowledge.check(thorough=False)
            server.down = False
            [collection] = server.engine.get_collections().collections
            server.engine.delete_collection(collection.name)
            await knowledge.check(thorough=False)
            assert await finds_by_meaning(knowledge)
        zero_a_page(company.root / LEDGER, "passages")
        async with open_knowledge(company.workspace(qdrant=server.url)) as knowledge:
            assert await finds_by_meaning(knowledge)
        assert server.engine.get_collections().collections == [collection]


async def test_a_store_that_was_checked_since_its_last_change_outlives_a_crash(
    company, tmp_path, monkeypatch
):
    async with open_knowledge(company.workspace()) as knowledge:
        company.write({"docs/gym.md": "The gym opens at six."})
        await knowledge.reindex()
        await knowledge.check(thorough=True)
        crashed = Company(copy_workspace(company.root, tmp_path / "crashed"))
    monkeypatch.delattr(EmbeddedStore, "reset")
    async with open_knowledge(crashed.workspace()) as knowledge:
        assert (await best(knowledge, "where can I exercise")).source == "docs/gym.md"
