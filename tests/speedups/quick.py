"""`pytest --quick`: the tests that need nothing built or started, and a sample of the rest."""

import asyncio
import subprocess

import pytest

from tests.speedups.processes import PYTHON, READER


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run the quick tier")


def pytest_collection_modifyitems(config, items):
    """Of the tests that need a shared fixture, keeps each file's first scenario."""
    if not config.option.quick:
        return
    scenarios = [item for item in items if item.path.parent.name == "scenarios"]
    samples = {item.path: item for item in reversed(scenarios) if "company" in item.fixturenames}
    slow = {item for item in items if _needs_a_shared_fixture(item)} - set(samples.values())
    config.hook.pytest_deselected(items=list(slow))
    items[:] = [item for item in items if item not in slow]


def _needs_a_shared_fixture(item):
    """What we build once for many tests is what is dear: an index, a database or a browser."""
    fixtures = (
        fixture for named in item._fixtureinfo.name2fixturedefs.values() for fixture in named
    )
    return any(f.scope != "function" and f.func.__module__.startswith("tests.") for f in fixtures)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Skips a test as soon as it starts a program. A forked reader is cheap, and allowed."""

    def skip(*_, **__):
        pytest.skip("not quick: it starts a program")

    with pytest.MonkeyPatch.context() as patch:
        if item.config.option.quick:
            READER.start()
            patch.setattr(PYTHON, "fork", skip)
            patch.setattr(subprocess.Popen, "_execute_child", skip)
            patch.setattr(asyncio, "create_subprocess_exec", skip)
        return (yield)
