import asyncio

import pytest

from tests.scenarios.company import EMULATORS, build_template, company_on
from tests.speedups.copying import copy_workspace


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    root = tmp_path_factory.mktemp("template")
    asyncio.run(build_template(root))
    return root


@pytest.fixture
def root(template, tmp_path):
    """The invented company's workspace, already indexed."""
    return copy_workspace(template, tmp_path / "workspace")


@pytest.fixture(params=EMULATORS)
async def company(request, root):
    """The company on each platform in turn. Change its settings, then `await company.start()`."""
    async with company_on(root, EMULATORS[request.param]()) as company:
        yield company


@pytest.fixture
async def one_company(root):
    """For what cannot differ between platforms."""
    async with company_on(root, EMULATORS["slack"]()) as company:
        yield company


@pytest.fixture
async def both(root):
    """The company on Slack and Feishu at once."""
    async with company_on(root, EMULATORS["slack"](), EMULATORS["feishu"]()) as company:
        yield company
