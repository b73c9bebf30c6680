import asyncio

import pytest

from knowledge.opening import open_knowledge
from tests.knowledge.company import FILES, Company
from tests.speedups.copying import copy_workspace


@pytest.fixture(scope="session")
def indexed_company(tmp_path_factory):
    company = Company(tmp_path_factory.mktemp("company"))
    company.write(FILES)

    async def build():
        async with open_knowledge(company.workspace()) as knowledge:
            assert not (await knowledge.reindex()).problems

    asyncio.run(build())
    return company


@pytest.fixture
def company(indexed_company, tmp_path):
    """A copy, index and all."""
    return Company(copy_workspace(indexed_company.root, tmp_path / "company"))


@pytest.fixture
async def knowledge(company):
    async with open_knowledge(company.workspace()) as knowledge:
        yield knowledge
