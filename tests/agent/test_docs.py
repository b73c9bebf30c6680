"""The docs say what the code does."""

import re
from pathlib import Path

import pytest
import yaml

from agent.graph import middleware_of
from agent.providers.models import open_models
from agent.tools.toolbox import gather_rules
from config.settings import Settings
from tests.agent.bench import ON_THE_BENCH
from tests.scenarios.company import COLLECTIONS

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@ON_THE_BENCH
async def test_the_diagram_is_the_real_graph(bench):
    await bench.open()
    drawn = bench.agent.graph.get_graph().draw_mermaid()
    assert blocks("agent.md", "mermaid") == [drawn], f"Put this in docs/agent.md:\n{drawn}"


@ON_THE_BENCH
async def test_the_table_lists_the_real_middleware_in_order(bench):
    model = bench.model.settings(fallbacks=[bench.model.settings()])
    await bench.open(model=model, middleware={"plan": True, "grader": True})
    workspace = bench.workspace
    workspace.settings.tools.confirm.append("create_ticket")
    models = await open_models(workspace, workspace.settings.model, "model")
    stack = middleware_of(workspace, models, gather_rules(workspace, [], {})[0], [])
    section = (DOCS / "agent.md").read_text("utf-8").split("## Middleware\n")[1].split("\n## ")[0]
    assert re.findall(r"(?m)^\| `(\w+)`", section) == [middleware.name for middleware in stack]


@pytest.mark.parametrize("page", ["agent.md", "helpdesk.md", "models.md", "tools.md"])
def test_every_example_is_valid_settings(page):
    examples = blocks(page, "yaml")
    assert examples
    for example in examples:
        Settings.model_validate({"collections": COLLECTIONS, **yaml.safe_load(example)})


def test_the_helpdesks_defaults_shown_are_the_defaults():
    shown = Settings(collections=COLLECTIONS, **yaml.safe_load(blocks("helpdesk.md", "yaml")[1]))
    assert shown.helpdesk == Settings(collections=COLLECTIONS).helpdesk


def test_the_defaults_shown_are_the_defaults():
    shown = Settings(collections=COLLECTIONS, **yaml.safe_load(blocks("agent.md", "yaml")[0]))
    assert shown.middleware == Settings(collections=COLLECTIONS).middleware
