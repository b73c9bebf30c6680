"""The docs say what the code does."""

import re
from contextlib import AsyncExitStack
from pathlib import Path

import yaml

from agent.graph import middleware_of
from agent.providers.models import open_models
from agent.tools.toolbox import gather_rules
from config.settings import Settings
from docs import reference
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
    async with AsyncExitStack() as resources:
        models = await open_models(workspace, workspace.settings.model, "model", resources)
    stack = middleware_of(workspace, models, gather_rules(workspace, [], {})[0], [])
    section = (DOCS / "agent.md").read_text("utf-8").split("## Middleware\n")[1].split("\n## ")[0]
    assert re.findall(r"(?m)^\| `(\w+)`", section) == [middleware.name for middleware in stack]


def test_every_example_is_valid_settings():
    examples = [block for page in DOCS.glob("*.md") for block in blocks(page.name, "yaml")]
    whole = [example for example in examples if not example.startswith(" ")]
    assert len(whole) > 30
    for example in map(yaml.safe_load, whole):
        named = dict.fromkeys(("handbook", "it", "shanghai", "us"), COLLECTIONS["handbook"])
        Settings.model_validate({"collections": named, **example})


def test_the_reference_is_what_the_code_gives():
    for page, text in reference.pages().items():
        assert page.read_text("utf-8") == text, "Run `make docs`."


def test_every_link_leads_somewhere():
    broken = []
    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
