import os
import re

import pytest

pytest_plugins = ["tests.speedups.plugin", "tests.speedups.quick"]


@pytest.fixture(autouse=True)
def no_outside_services(monkeypatch):
    """A developer's own tokens must never send a test to a real service."""
    for name in list(os.environ):
        if re.match(r"SLACK_|FEISHU_|OPENAI_|LANGSMITH_|LANGCHAIN_|TAVILY_|DASHSCOPE_", name):
            monkeypatch.delenv(name)
