import pytest

from tests.console.client import Browsers
from tests.operations.conftest import commands_leave_no_trace  # noqa: F401
from tests.scenarios.conftest import company, one_company, root, template  # noqa: F401


@pytest.fixture
async def browsers():
    async with Browsers() as browsers:
        yield browsers
