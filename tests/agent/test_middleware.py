import pytest

from tests.agent.bench import APPROVERS, LEAVE, ON_THE_BENCH, calling
from tests.emulators.model import Reply

pytestmark = ON_THE_BENCH

TIME = ("current_time", {})
SHORT = {"summary": {"after_tokens": 600, "keep_tokens": 30}}


def summarizing(prompt):
    return prompt.system.startswith("Summarise")


async def test_the_ordinary_question_is_one_search_and_one_model_call(bench):
    await bench.open()
    await bench.ask()
    search, model = bench.turn.state.trace.steps
    assert (search.asked, search.hits[0].source) == (LEAVE, "docs/leave.md")
    assert model.input_tokens == len(bench.model.prompts[0].text) // 4
    assert model.cached_tokens == model.input_tokens // 2 and model.output_tokens > 0


async def test_a_long_thread_is_summarised_whole_and_out_of_sight(bench):
    await bench.open(middleware=SHORT)
    await bench.agent.remember("thread", ["FIRST " + "很长的问题" * 200, "Noted."])
    shown = []

    def script(prompt):
        shown.append(bench.turn.state.draft.text)
        return "GIST" if summarizing(prompt) else "Fine."

    bench.model.script = script
    assert await bench.ask() == "Fine."
    summary, answer = bench.model.prompts
    assert "FIRST" in summary.text and "FIRST" not in answer.text and "GIST" in answer.text
    assert shown == ["", ""] and answer.question == LEAVE


@pytest.mark.parametrize("keep", [5, 25, 45, 65, 85])
async def test_a_tool_call_stays_with_its_result(bench, keep):
    await bench.open(middleware={"summary": {"after_tokens": 100, "keep_tokens": keep}})
    bench.model.script = lambda p: "Done." if p.results else Reply(calls=[TIME, TIME])
    await bench.ask("Hello " * 80)
    bench.model.script = lambda prompt: "GIST" if summarizing(prompt) else "Fine."
    # The server refuses a call without its result, and a result without its call.
    assert await bench.ask() == "Fine." and "GIST" in bench.model.prompts[-1].text


@pytest.mark.parametrize("failure", [Reply(status=500), "<think>Hm.</think>"])
async def test_a_failed_summary_loses_nothing(bench, failure):
    await bench.open(middleware=SHORT)
    await bench.agent.remember("thread", ["FIRST " * 500, "Noted."])
    bench.model.script = lambda prompt: failure if summarizing(prompt) else "Fine."
    assert await bench.ask() == "Fine." and "FIRST" in bench.model.prompts[-1].text
    assert len(await bench.stored()) == 4


async def test_old_tool_results_are_cleared_but_not_this_turns(bench):
    await bench.open(middleware={"old_results": {"after_tokens": 10, "keep": 1}})
    bench.model.script = calling(TIME, TIME, TIME)
    await bench.ask()
    await bench.ask()
    results = [m["content"] for m in bench.model.prompts[-1].messages if m["role"] == "tool"]
    assert [result == "[cleared]" for result in results] == [True] * 2 + [False] * 4


async def test_limits_hold_for_one_turn_and_leave_the_thread_usable(bench):
    await bench.open(middleware={"call_limits": {"model": 3, "tool": 3}})
    bench.model.script = lambda _: Reply(calls=[TIME, TIME])
    assert "could not finish" in await bench.ask()
    assert (len(bench.steps("model")), len(bench.steps("tool"))) == (3, 3)
    bench.model.script = calling(TIME)
    assert "in UTC" in await bench.ask()


async def test_passages_are_masked_on_their_way_to_the_provider(bench):
    patterns = {"network": {"pattern": r"Dustling-\w+"}}
    await bench.open(middleware={"masking": {"patterns": patterns}, "grader": True})
    await bench.ask("Which Wi-Fi do visitors join?")
    assert ["called [REDACTED_NETWORK]" in p.text for p in bench.model.prompts] == [True, True]
    await bench.open(
        middleware={"masking": {"patterns": patterns, "except_in_documents": ["network"]}}
    )
    assert "Dustling-Guest" in await bench.ask("Do visitors join the Wi-Fi Dustling-Staff?")
    assert "Dustling-Staff" not in bench.model.prompts[-1].text


async def test_a_blocked_message_reaches_no_model_and_no_thread(bench):
    await bench.open(middleware={"masking": {"credit_card": "block"}})
    assert "(`credit_card`)" in await bench.ask("卡号4111111111111111请查")
    assert not bench.model.prompts and not await bench.stored()


async def test_the_plan_shows_as_progress(bench):
    await bench.open(middleware={"plan": True})
    todos = [{"content": "Find", "status": "completed"}, {"content": "Add", "status": "pending"}]
    script, shown = calling(("write_todos", {"todos": todos}), TIME), []
    bench.model.script = lambda prompt: (
        shown.append(bench.turn.state.draft.activity) or script(prompt)
    )
    await bench.ask()
    assert shown[1:] == ["✓ Find  ○ Add", "✓ Find  ○ Add · Checking…"]
    assert "write_todos" in bench.model.prompts[0].system


@pytest.mark.parametrize(
    ("verdict", "kept"), [("[2, 9]", [2]), ("[]", []), ("Hm.", None), (Reply(status=500), None)]
)
async def test_a_grader_chooses_the_passages_unless_it_fails(bench, verdict, kept):
    grader = await bench.another_model(lambda _: verdict)
    await bench.open(middleware={"grader": {"model": grader.settings()}})
    await bench.ask("How many days of annual leave and sick leave? Which Wi-Fi?")
    [offered], [given] = ([p.passages for p in m.prompts] for m in (grader, bench.model))
    assert len(offered) > 1
    chosen = [offered[n] for n in (offered if kept is None else kept)]
    # Under the caption, which gives a document's path only the first time.
    assert [t.partition("\n")[2] for t in given.values()] == [t.partition("\n")[2] for t in chosen]


async def test_a_spent_budget_quotes_caches_nothing_and_spares_what_was_approved(bench):
    await bench.open(
        middleware={"daily_tokens": 1000, "grader": True, "plan": True},
        approvals={"tools": {"current_time": APPROVERS}},
    )
    assert "word for word" in await bench.ask(tokens_today=1000)
    assert "allowance" in bench.turn.state.notes[0].en and bench.turn.state.cache_key is None
    assert not bench.model.prompts
    bench.model.script = calling(TIME)
    await bench.ask(tokens_today=999)
    assert "in UTC" in await bench.approve(tokens_today=5000) and not bench.turn.state.notes
