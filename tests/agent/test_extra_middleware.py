"""Middleware by import path: LangChain's own, and the examples in the docs."""

import json
from pathlib import Path

import pytest

from config.errors import SetupError
from tests.agent.bench import APPROVERS, ON_THE_BENCH, SENSITIVE, calling
from tests.emulators.model import Reply

pytestmark = ON_THE_BENCH

EXAMPLES = (Path(__file__).parents[2] / "docs/examples/company_middleware.py").read_text()
ODD = """
from langchain.agents.middleware import wrap_model_call


@wrap_model_call
async def provider_search(request, handler):
    search = {"type": "function", "name": "browse", "function": {"name": "browse"}}
    return await handler(request.override(tools=[*request.tools, search]))


@wrap_model_call
def blocking(request, handler):
    return handler(request)
"""


def extra(use, **options):
    use = use if ":" in use else f"langchain.agents.middleware:{use}"
    return {"extra": [{"use": use, "options": options}]}


async def test_the_tool_selector_narrows_the_tools_and_an_outage_still_quotes(bench):
    await bench.open(middleware=extra("LLMToolSelectorMiddleware", max_tools=1))
    bench.model.script = lambda prompt: (
        json.dumps({"tools": ["current_time"]}) if "response_format" in prompt.body else "Fine."
    )
    assert await bench.ask() == bench.turn.state.draft.text == "Fine."
    assert bench.model.prompts[-1].tools == ["current_time"]
    assert [step.purpose for step in bench.steps("model")] == ["tool_selection", ""]
    bench.model.script = lambda _: Reply(status=500)
    assert "23 days" in await bench.ask()


async def test_the_tool_emulator_stands_in_only_after_the_approval(bench):
    await bench.open(
        middleware=extra("LLMToolEmulator", tools=["current_time"]),
        approvals={"tools": {"current_time": APPROVERS}},
    )
    script = calling(("current_time", {}))
    bench.model.script = lambda prompt: "Teatime" if "emulating" in prompt.text else script(prompt)
    assert await bench.ask() == "" and await bench.approve() == "Teatime"


async def test_file_search_reads_its_own_folder(bench):
    (bench.root / "runbooks").mkdir()
    (bench.root / "runbooks/db.txt").write_text("Restart the database.")
    await bench.open(
        middleware=extra("FilesystemFileSearchMiddleware", root_path="runbooks"),
        tools={"safe": ["glob_search", "grep_search"]},
    )
    bench.model.script = calling(("grep_search", {"pattern": "Restart", "output_mode": "content"}))
    await bench.ask()
    assert bench.model.prompts[-1].results == ["/db.txt:1:Restart the database."]
    assert "not available" in await bench.ask(label=SENSITIVE)


async def test_the_shell_runs_a_command_only_once_it_is_approved(bench):
    await bench.open(
        middleware=extra("ShellToolMiddleware", workspace_root="scratch"),
        approvals={"tools": {"shell": APPROVERS}},
    )
    bench.model.script = calling(("shell", {"command": "echo ran | tee -a mark"}))
    assert await bench.ask() == "" and not (bench.root / "scratch/mark").exists()
    assert await bench.approve() == "ran"
    assert (bench.root / "scratch/mark").read_text() == "ran\n"


async def test_a_subagent_is_a_tool_whose_calls_count_and_whose_words_do_not_show(bench):
    module = bench.module(EXAMPLES)
    await bench.open(middleware=extra(f"{module}:Translator"), tools={"safe": ["translate"]})
    script, shown = calling(("translate", {"text": "Hello", "language": "German"})), []

    def both(prompt):
        shown.append(bench.turn.state.draft.text)
        return "Hallo" if "You translate" in prompt.system else script(prompt)

    bench.model.script = both
    assert await bench.ask() == "Hallo" and shown == [""] * 3
    assert (len(bench.steps("model")), len(bench.steps("tool"))) == (3, 1)
    assert "not available" in await bench.ask(label=SENSITIVE)


async def test_all_six_hooks_run(bench, caplog):
    module = bench.module(EXAMPLES)
    await bench.open(middleware=extra(f"{module}:Narrator"))
    bench.model.script = calling(("current_time", {}))
    await bench.ask()
    hooks = [r.getMessage().partition(":")[0] for r in caplog.records if r.name == module]
    model = ["before_model", "wrap_model_call", "after_model"]
    assert hooks == ["before_agent", *model, "wrap_tool_call", *model, "after_agent"]


async def test_a_providers_tool_must_be_marked_safe_and_is_never_in_a_sensitive_turn(bench):
    added = extra(f"{bench.module(ODD)}:provider_search")
    await bench.open(middleware=added)
    await bench.ask()
    await bench.open(middleware=added, tools={"safe": ["browse"]})
    await bench.ask()
    await bench.ask(label=SENSITIVE)
    assert ["browse" in prompt.tools for prompt in bench.model.prompts] == [False, True, False]


async def test_each_mistake_is_named_at_start_up(bench):
    mistakes = {
        "shell needs approval but has no approvers": extra("ShellToolMiddleware"),
        r"would expose .*\.askdesk": extra("FilesystemFileSearchMiddleware", root_path="."),
        "would expose .*finance": extra("ShellToolMiddleware", workspace_root="finance/2026"),
        "cannot be imported": extra("Missing"),
        "Check its options": extra("LLMToolSelectorMiddleware", most=1),
        "is no middleware": extra("math:pi"),
        "is there already": extra("ModelRetryMiddleware"),
        "define awrap_model_call": extra(f"{bench.module(ODD)}:blocking"),
    }
    for complaint, middleware in mistakes.items():
        with pytest.raises(SetupError, match=complaint):
            await bench.open(middleware=middleware)
