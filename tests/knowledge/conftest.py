import asyncio
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from knowledge.opening import open_knowledge
from knowledge.sharing import index_process
from tests.knowledge.company import FILES, Company
from tests.speedups.copying import copy_workspace
from tests.speedups.processes import PYTHON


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


@pytest.fixture
def forked_index(monkeypatch):
    """Has an `IndexProcess` start with its libraries and models loaded."""

    def start(module, stdin):
        with open(stdin, "rb", closefd=False) as line, Path(os.devnull).open("w") as null:
            return processes.enter_context(PYTHON.fork(["-m", module], line, null, sys.__stderr__))

    with ExitStack() as processes:
        monkeypatch.setattr(index_process, "start_python", start)
        yield
