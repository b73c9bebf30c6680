"""Each provider's real client, against each way in which a reply can end or fail to."""

import itertools
import json

import anthropic
import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from agent.checkpoints.paused import Fork
from agent.providers import reply as replies
from agent.providers import supervised
from agent.providers.probes import check_agent
from agent.turn import Permit, RunState, Turn
from config.texts import answers
from config.texts.agent import CUT_SHORT
from knowledge.results import Passage
from tests.agent.bench import APPROVERS, EMPLOYEE, LEAVE, ON_THE_BENCH, calling
from tests.emulators.model import APIS, KEEP_ALIVE, KEY, ModelServer, Reply, Thought, call

pytestmark = ON_THE_BENCH
every_api = pytest.mark.parametrize("api", APIS)

HALF = "You do not need a doctor's note"
TIME = ("current_time", {"timezone": "UTC"})
SHORT_MEMORY = {"after_tokens": 100, "keep_tokens": 20}


def outcomes(bench):
    return [step.outcome for step in bench.steps("model")]


def quoted(bench):
    text, notes = bench.outcome.answer.text, bench.turn.state.notes
    return "23 days" in text and notes == [answers.MODEL_DOWN] and not bench.turn.state.cache_key


@every_api
async def test_only_a_reply_that_ends_well_is_an_answer(bench, api):
    bench.model.api = api
    await bench.open()
    failures = [
        (Reply([HALF], ending="content_filter"), ["FilteredReply"]),
        (Reply([HALF], ending=None), ["UnfinishedReply"] * 3),
        (Reply([HALF], ending="abort"), ["UnfinishedReply"] * 3),
        (Reply([" \n"], reasoning="Hm."), ["EmptyReply"] * 3),
        (Reply(["<think>Hm.</think>"]), ["EmptyReply"] * 3),
        (Reply(reasoning="Hm.", ending="length"), ["CutShort"]),
        (Reply(calls=[TIME], ending="length"), ["CutShort"]),
        (Reply(calls=[("search_knowledge", '{"query": "sick le')]), ["MalformedToolCall"] * 3),
        (Reply(calls=[("search_knowledge", "query=leave")]), ["MalformedToolCall"] * 3),
    ]
    for thread, (reply, expected) in enumerate(failures):
        bench.model.script = lambda _: reply  # noqa: B023
        assert HALF not in await bench.ask(thread=str(thread))
        assert outcomes(bench) == expected and quoted(bench) and not bench.steps("tool")

    bench.model.script = lambda _: Reply([HALF], ending="length")
    assert await bench.ask(thread="cut") == f"{HALF} … [1]"
    assert bench.turn.state.notes == [CUT_SHORT] and not bench.turn.state.cache_key
    assert bench.steps("model")[0].output_tokens == 8

    bench.model.script = lambda _: Reply(["23 ", "days, 23 ", "days. [1]"], reasoning="Hm.")
    assert await bench.ask() == bench.turn.state.draft.text == "23 days, 23 days. [1]"
    [step], read = bench.steps("model"), len(bench.model.prompts[-1].text) // 4
    assert (step.input_tokens, step.output_tokens, step.cached_tokens) == (read, 6, read // 2)
    assert bench.turn.state.cache_key and not bench.turn.state.notes


@every_api
async def test_nothing_outlasts_the_deadlines(bench, api, monkeypatch):
    monkeypatch.setattr(supervised, "TIMEOUTS_PER_REPLY", 1.5)
    bench.model.api = api
    await bench.open(model=bench.model.settings(timeout=0.3))
    for start, piece in [("", KEEP_ALIVE), ("", Thought("Hm. ")), ("", " "), ("<think>", "Hm. ")]:
        endless = itertools.chain(filter(None, [start]), itertools.cycle([piece, 0.02]))
        bench.model.script = lambda _: Reply(endless)  # noqa: B023
        await bench.ask()
        assert outcomes(bench) == ["NoTextInTime"] and quoted(bench)
    bench.model.script = lambda _: Reply(itertools.cycle(["More. ", 0.02]))
    await bench.ask()
    # A busy machine can miss the first deadline too.
    assert outcomes(bench) in (["EndlessReply"], ["NoTextInTime"]) and quoted(bench)


async def test_a_flood_of_text_is_ended_by_its_size(bench):
    await bench.open()
    bench.model.script = lambda _: Reply(itertools.cycle(["More. " * 10_000, 0]))
    await bench.ask()
    assert outcomes(bench) == ["EndlessReply"] and quoted(bench)
    assert len(bench.turn.state.draft.text) <= replies.MOST_CHARACTERS


async def test_the_turn_has_one_deadline_for_all_its_models(bench):
    middleware = {"call_limits": {"seconds": 0.5}, "summary": SHORT_MEMORY, "grader": True}
    model = bench.model.settings(timeout=3600, fallbacks=[bench.model.settings(timeout=3600)])
    await bench.open(model=model, middleware=middleware)
    await bench.agent.remember("thread", ["Long ago " * 100, "Yes."])
    bench.model.script = lambda _: Reply(itertools.cycle(["More. ", 0.02]))
    await bench.ask()
    assert quoted(bench)


async def test_a_cut_reply_goes_to_the_fallback_and_is_no_summary_or_grade(bench):
    spare = await bench.another_model(lambda _: "Whole. [1]")
    await bench.open(model=bench.model.settings(fallbacks=[spare.settings()]))
    bench.model.script = lambda _: Reply([HALF], ending="length")
    assert await bench.ask() == "Whole. [1]" and not bench.turn.state.notes

    await bench.open(middleware={"summary": SHORT_MEMORY, "grader": True})
    await bench.agent.remember("thread", ["Long ago " * 100, "Yes."])
    bench.model.script = lambda p: "23. [1]" if p.tools else Reply(["[]"], ending="length")
    assert await bench.ask() == "23. [1]" and outcomes(bench) == ["CutShort", "CutShort", "ok"]
    assert (await bench.stored())[0].text.startswith("Long ago")


@every_api
async def test_a_thread_goes_on_through_tools_edits_summaries_and_fallbacks(bench, api):
    bench.model.api = api
    spares = [await bench.serve(ModelServer(api=other)) for other in APIS if other != api]
    await bench.open(
        model=bench.model.settings(fallbacks=[spare.settings() for spare in spares]),
        approvals={"tools": {"about_asker": APPROVERS, "current_time": APPROVERS}},
        middleware={"summary": {"after_tokens": 400, "keep_tokens": 100}},
    )
    bench.model.script = calling(("search_knowledge", {"query": "leave"}), TIME)
    assert await bench.ask() == ""

    [paused] = bench.outcome.paused
    await bench.agent.park(Fork("turn"), paused)
    servers = [bench.model, *spares]
    for answering in servers:  # Each carries on from the calls that the first one made.
        for server in servers:
            server.script = lambda _: Reply(status=400)
        answering.script = lambda prompt: prompt.results[-1]
        edited = Permit(paused.tool, {"timezone": "Asia/Tokyo"})
        turn = Turn(LEAVE, "en", EMPLOYEE, bench.knowledge, state=RunState(permit=edited))
        assert (
            "Tokyo" in (await bench.agent.resume(Fork("turn"), turn, with_history=True)).answer.text
        )
        [made] = answering.prompts[-1].messages[-2]["tool_calls"]
        assert json.loads(made["function"]["arguments"]) == edited.args

    bench.model.script = lambda prompt: "Fine. [1]" if prompt.tools else "A summary."
    assert await bench.ask() == "Fine. [1]"
    await bench.agent.remember("thread", ["Long ago " * 300, "Yes " * 300])
    assert await bench.ask() == "Fine. [1]" and "A summary." in bench.model.prompts[-1].text
    assert not [refusal for server in servers for refusal in server.refusals]


@every_api
async def test_a_thread_with_stored_thinking_and_broken_replies_goes_on(bench, api):
    bench.model.api = api
    await bench.open()
    thinking = {"type": "thinking", "thinking": "", "signature": "old"}
    use = {"type": "tool_use", "id": "toolu_1", "name": "about_asker", "input": {}}
    made = {"id": "toolu_1", "name": "about_asker", "args": {}}
    stored = [
        HumanMessage("Who am I?"),
        AIMessage([thinking, {"type": "redacted_thinking", "data": "x"}, use], tool_calls=[made]),
        ToolMessage("Eve", tool_call_id="toolu_1", name="about_asker"),
        AIMessage([thinking, {"type": "text", "text": "Eve."}]),
        HumanMessage("And?"),
        AIMessage([thinking]),
        HumanMessage("Where am I?"),
        AIMessage("", tool_calls=[made | {"id": "toolu_2"}]),
        ToolMessage("Paris", tool_call_id="toolu_2", name="about_asker"),
        AIMessage(""),
        HumanMessage("Well?"),
        AIMessage("", invalid_tool_calls=[made | {"id": "toolu_3", "args": "{,"}]),
    ]
    await bench.agent.graph.aupdate_state(
        {"configurable": {"thread_id": "thread"}}, {"messages": stored}, as_node="model"
    )
    await bench.ask()
    assert outcomes(bench) == ["ok"] and "And?" in bench.model.prompts[-1].text


async def test_the_emulator_holds_to_preserved_thinking_and_role_order(bench):
    bench.model.api, bench.model.script = "anthropic", lambda _: "Hello."
    address = bench.model.settings()["base_url"]
    client = await bench.serve(anthropic.AsyncAnthropic(base_url=address, api_key=KEY))

    async def send(system, *messages):
        request = {"model": "m", "max_tokens": 9, "system": system, "messages": messages}
        async with client.messages.stream(**request) as stream:
            return {"role": "assistant", "content": (await stream.get_final_message()).content}

    asked = {"role": "user", "content": "Hi"}
    answered = await send("Be brief.", asked)
    await send("Be brief.", asked, answered, asked)
    for system, first in [("Be kind.", asked), ("Be brief.", asked | {"content": "Ho"})]:
        with pytest.raises(anthropic.BadRequestError, match="bound to a different conversation"):
            await send(system, first, answered, asked)
    with pytest.raises(anthropic.BadRequestError, match="roles must alternate"):
        await send("Be brief.", asked, asked)


async def test_the_doctor_notices_a_template_that_opens_think(bench):
    bench.model.script = lambda _: Reply(["Let me see.", "</think>", "OK"])
    for told in (False, True):
        await bench.open(model=bench.model.settings(name="openai:musing", opens_think=told))
        _, (_, problem) = [finding async for finding in check_agent(bench.workspace)]
        assert ("Set model.opens_think" in problem) != told


async def test_reasoning_that_the_template_opens_is_not_streamed(bench):
    thinking = Reply(["Let me see.\n", "</th", "ink>\n\n", "23. [1]"])
    bench.model.script = lambda _: thinking
    for model, replies_to_learn in [({"opens_think": True, "name": "openai:told"}, 0), ({}, 1)]:
        await bench.open(model=bench.model.settings(**model))
        for _ in range(replies_to_learn + 1):
            assert await bench.ask() == "23. [1]"
        assert bench.turn.state.draft.text.startswith("<think>Let me see.")
    bench.model.script = lambda _: Reply(["Let me see."], ending="length")
    assert "Let me see" not in await bench.ask() and quoted(bench)
    bench.model.script = lambda _: "No reasoning. [1]"
    assert await bench.ask() == "No reasoning. [1]"
    assert await bench.ask() == bench.turn.state.draft.text


@pytest.mark.parametrize(
    ("name", "field"), [("deepseek-flash", "max_tokens"), ("gpt-5-mini", "max_completion_tokens")]
)
async def test_max_tokens_goes_in_the_field_that_the_server_reads(bench, name, field):
    await bench.open(model=bench.model.settings(name=f"openai:{name}", max_tokens=77))
    await bench.ask()
    assert {k: v for k, v in bench.model.prompts[-1].body.items() if "max" in k} == {field: 77}


@every_api
async def test_the_log_names_a_refused_field_and_nothing_else(bench, api, caplog):
    bench.model.api = api
    await bench.open()
    for error, ending in {
        "messages.1.content.0.text: 'salary: 90,000' is invalid": "messages.1.content.0.text",
        "Range of max_tokens should be [1, 8192]": "max_tokens",
        "salary: 90,000 is no input for this model": "400",
    }.items():
        bench.model.script = lambda _: Reply(status=400, error=error)  # noqa: B023
        await bench.ask()
        assert caplog.messages[-1].endswith(ending) and len(outcomes(bench)) == 1
    assert "salary" not in caplog.text


@every_api
async def test_the_doctor_tries_a_tool_round_trip(bench, api):
    bench.model.api = api
    spare = await bench.another_model(lambda _: Reply(["O"], ending="length"))
    await bench.open(model=bench.model.settings(fallbacks=[spare.settings(name="openai:spare")]))

    async def check(script):
        bench.model.script = script
        tools, model, fallback = [finding async for finding in check_agent(bench.workspace)]
        assert not tools[1] and "Raise model.fallbacks.0.max_tokens" in fallback[1]
        return model

    assert await check(calling(("door_code", {}))) == (f"Model {APIS[api].NAME}", "")
    assert "called no tool" in (await check(lambda _: "OK"))[0]
    _, problem = await check(lambda p: Reply(status=400) if p.results else call("door_code"))
    assert "scripted server failed" in problem


@pytest.mark.parametrize("reply", [None, Reply(status=400), Reply([HALF], ending="length")])
async def test_without_a_whole_answer_all_that_was_released_is_sent(bench, reply):
    await bench.open(**{} if reply else {"model": None})
    bench.model.script = lambda _: reply
    texts = ["Band 1 is 50.", "Band 2 is 60.", "Band 3 is 70. " * 200 + "That is all."]
    passages = [Passage("finance", "pay.md", "Pay", text) for text in texts]
    permit = Permit("search_restricted", {"collection": "finance", "query": "bands"}, passages)
    turn = Turn(
        "What are the bands?", "en", EMPLOYEE, bench.knowledge, state=RunState(permit=permit)
    )
    outcome = await bench.agent.resume(Fork("turn"), turn, with_history=False)
    assert all(text in outcome.answer.text for text in texts)
