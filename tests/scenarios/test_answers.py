import asyncio
import re
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest

from knowledge.search import scheduling
from tests.emulators.model import DIE, Reply, call
from tests.emulators.platform import until

LEAVE = "How many days of annual leave do I get?"


def cite(phrase, text):
    return lambda prompt: f"{text} [{prompt.number_of(phrase)}]"


async def test_a_mention_is_answered_in_its_thread_with_one_model_call(company):
    company.model.script = cite("23 days", "You get 23 days.")
    await company.start()
    answer = await company.eve.mention(LEAVE)
    assert "You get 23 days. [1]" in answer.text
    assert "Leave policy" in answer.text and "Annual leave" in answer.text
    assert "Wi-Fi" not in answer.text
    assert answer.links == ["https://wiki.example.com/leave.md"]
    assert answer.streamed and not answer.streaming
    assert company.emulator.shown == [answer]
    assert len(company.model.prompts) == 1


async def test_a_dm_in_chinese_is_answered_in_the_dm(company):
    company.model.script = cite("480", "每晚 480 元。")
    await company.start()
    answer = await company.eve.ask("出差住宿标准是多少？")
    assert answer.to == company.eve.user
    assert "每晚 480 元。 [1]" in answer.text and "差旅办法" in answer.text
    assert "正在查找文档" in answer.versions[0]


async def test_the_asker_sees_the_work_and_then_the_words_as_they_come(company):
    think, finish = asyncio.Event(), asyncio.Event()
    company.model.script = lambda _: Reply([think, "You get 23 days ", finish, "a year."])
    await company.start()
    await company.eve.send(LEAVE)
    [live] = await until(lambda: company.emulator.shown)
    await until(lambda: "Searching the documents" in live.text)
    think.set()
    await until(lambda: "You get 23 days" in live.text)
    assert live.streaming
    finish.set()
    await company.settled()
    assert "You get 23 days a year." in live.text and "Searching" not in live.text


async def test_a_thread_is_remembered_across_a_restart_and_other_threads_are_not(company):
    await company.start()
    first = await company.eve.mention(LEAVE)
    await company.start()
    await company.bob.ask("And when I am ill?", under=first)
    assert LEAVE in company.model.prompts[-1].text
    await company.bob.mention("Which Wi-Fi do visitors use?")
    assert LEAVE not in company.model.prompts[-1].text


async def test_a_redelivery_is_not_answered_again_even_after_a_restart(company):
    await company.start()
    sent = await company.eve.send(LEAVE, channel=company.general[company.platform])
    await company.settled()
    await company.start()
    await company.emulator.redeliver(sent)
    await company.settled()
    assert len(company.emulator.shown) == len(company.model.prompts) == 1


async def test_a_message_that_comes_twice_is_searched_for_once(company, monkeypatch):
    searches = Mock(wraps=scheduling.search)
    monkeypatch.setattr(scheduling, "search", searches)
    monkeypatch.setattr("bot.app.intake.REMEMBERED_SECONDS", 600)
    await company.start()
    sent = await company.eve.send(LEAVE, channel=company.general[company.platform])
    await company.settled()
    before = searches.call_count
    await company.emulator.redeliver(sent)
    await company.settled()
    assert searches.call_count == before > 0


async def test_a_message_that_is_not_for_the_bot_gets_no_reply(company):
    await company.start()
    assert await company.eve.mention("Lunch, anyone?", mention=False) is None


async def test_with_no_model_it_quotes(company):
    del company.settings["model"]
    await company.start()
    answer = await company.eve.ask(LEAVE)
    assert "word for word" in answer.text and "23 days" in answer.text
    assert "https://wiki.example.com/leave.md" in answer.links
    unknown = await company.eve.ask("Who painted the Mona Lisa?")
    assert "could not find this in the documents" in unknown.text and not unknown.links


@pytest.mark.parametrize("failure", [Reply(status=500), Reply(["You get 99 ", 0.05, DIE])])
async def test_a_model_outage_gives_quotations_and_a_notice(company, failure):
    company.model.script = lambda _: failure
    await company.start()
    answer = await company.eve.ask(LEAVE)
    assert "23 days" in answer.text and "language model is unavailable" in answer.text
    assert "99" not in answer.text and not answer.streaming


async def test_nothing_can_ping_load_or_link_even_when_split_across_chunks(company):
    pieces = (
        "Hi <!chan|nel> <@U|123> <at id=|all></at> @every|one ![x](https://ev|il.example/a.png) "
        "[click](ht|tps://evil.example/b) www.ev|il.com/c and https://hr.exam|ple.com/leave ok"
    )
    company.model.script = lambda _: Reply([c for p in pieces.split("|") for c in (p, 0.05)])
    await company.start()
    answer = await company.eve.mention(LEAVE)
    assert len(answer.versions) > 3
    assert (answer.pings, answer.fetched) == ([], [])
    assert set(answer.links) == {
        "https://hr.example.com/leave",
        "https://wiki.example.com/leave.md",
    }


async def test_reasoning_and_tool_arguments_never_show(company):
    def script(prompt):
        if not prompt.results:
            return Reply(calls=[("search_knowledge", {"query": "HIDDEN sick"})], reasoning="HIDDEN")
        return Reply(["<thi", 0.05, "nk>HIDDEN thought ", 0.05, "</think>Twelve ", 0.05, "days."])

    company.model.script = script
    await company.start()
    assert "Twelve days." in (await company.eve.mention(LEAVE)).text
    assert "HIDDEN" not in company.everything_shown()


async def test_long_answers_tables_and_code_arrive_whole(company):
    prose = "\n\n".join(f"Paragraph {n} 段落 " + "lorem ipsum " * 20 for n in range(70))
    table = "| Item | Cost |\n|---|---|\n" + "".join(f"| item{n}x | {n} |\n" for n in range(90))
    code = "```python\n" + "".join(f"value_{n} = rows[{n}] < 3\n" for n in range(900)) + "```"
    text = f"{prose}\n\n{table}\n{code}\n\nThe end. [1]"
    company.model.script = lambda _: Reply([text[:2000], 0.1, text[2000:]])
    await company.start()
    await company.eve.mention(LEAVE)
    messages = company.emulator.shown
    whole = "\n".join(message.text for message in messages)
    assert all(whole.count(f"Paragraph {n} 段落") == 1 for n in range(70))
    assert all(whole.count(f"item{n}x") == 1 for n in range(90))
    assert all(whole.count(f"value_{n} = rows[{n}] < 3") == 1 for n in range(900))
    assert "Leave policy" in messages[-1].text
    assert not any(message.streaming for message in messages)


async def test_a_refused_stream_falls_back_to_edits(company):
    finish = asyncio.Event()
    company.model.script = lambda _: Reply(["You get 23 days ", finish, "a year."])
    company.emulator.refuse("stream")
    await company.start()
    await company.eve.send(LEAVE, channel=company.general[company.platform])
    [answer] = await until(lambda: company.emulator.shown)
    await until(lambda: "You get 23 days" in answer.text)
    finish.set()
    await company.settled()
    assert "You get 23 days a year." in answer.text and not answer.streamed
    assert [shown for shown in company.emulator.shown if shown not in company.ada.dms] == [answer]


async def test_the_first_word_shows_at_once_even_if_it_begins_an_address(company):
    more, finish = asyncio.Event(), asyncio.Event()
    company.model.script = lambda _: Reply(["Evil", more, ".com is not ours. ", finish, "Ask IT."])
    await company.start()
    await company.eve.send(LEAVE, channel=company.general[company.platform])
    [answer] = await until(lambda: company.emulator.shown)
    await until(lambda: "Evil" in answer.text)
    more.set()
    await until(lambda: "is not ours" in answer.text)
    assert not answer.links
    finish.set()
    await company.settled()
    assert answer.text.count("Evil") == 1 and not answer.links


async def test_when_nothing_live_can_be_shown_the_answer_is_one_post(company):
    company.emulator.refuse("stream")
    company.emulator.refuse("post", times=1)
    await company.start()
    answer = await company.eve.mention(LEAVE)
    assert "23 days" in answer.text and len(answer.versions) == 1


async def test_a_stream_that_expires_loses_nothing(company):
    if company.platform == "web":
        pytest.skip("the playground's streams do not expire")
    finish = asyncio.Event()
    company.model.script = lambda _: Reply(["You get 23 days ", finish, "a ", 0.1, "year."])
    await company.start()
    await company.eve.send(LEAVE)
    [answer] = await until(lambda: company.emulator.shown)
    await until(lambda: "23 days" in answer.text)
    company.emulator.expire_streams()
    finish.set()
    await company.settled()
    assert "You get 23 days a year." in answer.text


async def test_messages_in_one_conversation_are_answered_in_order(company):
    company.model.script = lambda prompt: Reply([0.05, f"Answer to {prompt.question}"])
    await company.start()
    for number in range(4):
        await company.eve.send(f"question {number}")
    await company.settled()
    assert [f"Answer to question {n}" in dm.text for n, dm in enumerate(company.eve.dms)] == [
        True
    ] * 4


async def test_the_model_may_search_three_more_times_under_a_changing_prompt(one_company):
    company = one_company
    queries = iter(["sick days", "visitor wifi", "hotel allowance", "a fourth search"])
    company.model.script = lambda prompt: (
        call("search_knowledge", query=next(queries))
        if len(prompt.results) < 4
        else f"Visitors have their own. [{prompt.number_of('Dustling-Guest')}] Also [41]."
    )
    await company.start()
    answer = await company.eve.ask(LEAVE)
    prompts = company.model.prompts
    assert ["search_knowledge" in p.tools for p in prompts] == [True, True, True, False, False]
    stages = [prompt.system.rpartition("\n\n") for prompt in prompts]
    assert len({start for start, _, _ in stages}) == 1
    assert [stage.split()[0] for _, _, stage in stages] == ["If", "Judge", "Judge", "No", "No"]
    assert "not available" in prompts[-1].results[-1]
    assert "Visitors have their own. [1] Also." in answer.text and "Office Wi-Fi" in answer.text


async def test_a_model_that_never_stops_leaves_the_thread_usable(one_company):
    company = one_company
    company.model.script = lambda _: call("search_knowledge", query="again")
    await company.start()
    assert "could not finish" in (await company.eve.ask(LEAVE)).text
    company.model.script = lambda _: "Fine now."
    assert "Fine now." in (await company.eve.ask(LEAVE)).text


async def test_small_talk_skips_the_search(one_company):
    company = await one_company.start()
    for text in ("Hello!", "谢谢啦", "thanks, that helps"):
        assert (await company.eve.ask(text)).text.startswith("Hello there.")
    assert not any(prompt.passages for prompt in company.model.prompts)


async def test_only_the_latest_checkpoint_is_kept_and_it_holds_no_passage(one_company):
    company = one_company
    company.model.script = lambda p: "Yes." if p.results else call("search_knowledge", query="ill")
    await company.start()
    await company.eve.ask(LEAVE)
    await company.eve.ask("And sick days?")
    [checkpoint] = [
        c async for c in company.server.desk.services.agent.checkpoints.saver.alist(None)
    ]
    assert LEAVE in repr(checkpoint) and "doctor's note" not in repr(checkpoint)


async def test_a_dm_starts_afresh_after_twelve_idle_hours(one_company):
    company = await one_company.start()
    await company.eve.ask(LEAVE)
    await company.wait(hours=11)
    await company.eve.ask("And sick days?")
    assert LEAVE in company.model.prompts[-1].text
    await company.wait(hours=13)
    await company.eve.ask("Which Wi-Fi?")
    assert LEAVE not in company.model.prompts[-1].text


async def test_stale_and_oversized_messages_get_a_plain_refusal(one_company):
    company = one_company
    company.settings["limits"] = {"message_characters": 200}
    await company.start()
    assert "limit is 200 characters" in (await company.eve.ask("word " * 50)).text
    await company.wait(hours=2)
    assert "I was offline" in (await company.eve.ask(LEAVE)).text
    assert not company.model.prompts


async def test_each_model_has_its_own_key_and_request_fields(one_company):
    company = one_company
    company.secrets["OUR_KEY"] = company.secrets.pop("OPENAI_API_KEY")
    extras = {"temperature": 0.3, "extra_body": {"enable_thinking": False}, "timeout": 0.3}
    company.settings["model"] |= {"api_key_env": "OUR_KEY", **extras}
    await company.start()
    await company.eve.ask(LEAVE)
    body = company.model.prompts[0].body
    assert (body["temperature"], body["enable_thinking"]) == (0.3, False)
    company.model.script = lambda _: Reply([asyncio.Event()])
    assert "unavailable" in (await company.eve.ask("And sick days?")).text


async def test_one_unreachable_platform_does_not_block_the_other(both):
    both.emulators["feishu"].set_down()
    feishu = both.emulators.pop("feishu")
    await both.start()
    assert "23 days" in (await both.eve.ask(LEAVE)).text
    feishu.set_down(False)
    await feishu.attach(both.server.url)
    assert "23 days" in (await both.on["feishu"]["eve"].ask(LEAVE)).text


async def test_the_model_is_told_the_day_and_by_dm_who_asks(company):
    company.settings["offices"] = {"Aldby": {"collections": ["handbook"]}}
    company.settings["people"] = "people.csv"
    (company.root / "people.csv").write_text("email,office\neve@example.com,Aldby\n")
    company.ahead = datetime(2025, 3, 4, 12, tzinfo=UTC) - datetime.now(UTC)
    await company.start()
    await company.eve.ask(LEAVE)
    await company.eve.mention(LEAVE)
    private, shared = company.model.prompts
    assert 'office "Aldby", title "Engineer"' in private.system and "Engineer" not in shared.text
    assert "Tuesday 4 March 2025" in shared.system and 'office "Aldby"' in shared.system
    assert re.match(r".*\(docs/leave.md, \d{4}-\d\d-\d\d, for Aldby, excerpt\)", shared.passages[1])
    absent = ("thread", "query_table", "older version", "usage_report gives", "nothing to do")
    assert not [word for word in absent if word in shared.text]


async def test_the_cache_serves_neither_another_persons_details_nor_another_day(one_company):
    company = one_company
    company.model.script = lambda p: f"23 days, {'engineer' * ('Engineer' in p.system)}. [1]"
    await company.start()
    assert "engineer" in (await company.eve.ask(LEAVE)).text
    assert "engineer" not in (await company.bob.ask(LEAVE)).text
    await company.ada.ask(LEAVE)
    assert len(company.model.prompts) == 2
    await company.wait(days=1)
    await company.bob.ask(LEAVE)
    assert len(company.model.prompts) == 3


async def test_an_answer_is_checked_after_it_has_streamed(company):
    company.model.script = lambda _: "Employees get 23 days of annual leave."
    await company.start()
    answer = await company.eve.mention(LEAVE)
    assert "annual leave. [1]" in answer.text and "Leave policy" in answer.text

    company.model.script = lambda _: Reply(["You get 25 days ", 0.1, "a year. [1]"])
    for _ in range(2):
        answer = await company.eve.mention("How much leave is there?")
    assert len(company.model.prompts) == 3 and "Unverified" in answer.text
    assert any("25 days" in text and "Unverified" not in text for text in answer.versions)
    assert "未经核实" in (await company.eve.ask("真的吗？", under=answer)).text

    company.model.script = lambda _: "The documents do not say. [1][2]"
    assert not (await company.eve.mention("Where do I park?")).links


async def test_a_readers_ordinary_question_is_not_confidential(one_company):
    company = one_company
    (company.root / "finance/leave.md").write_text(
        "# Accruals\n\nUnused days of annual leave cost us 2 million dollars (CANARY-1).\n"
    )
    await company.start()
    await company.server.desk.services.knowledge.reindex()
    assert "Confidential" not in (await company.fay.ask(LEAVE)).text
    assert "CANARY" not in company.model.prompts[-1].text and not await company.audit()
    asking = call("search_restricted", collection="finance", query="annual leave")
    company.model.script = lambda p: cite("CANARY-1", "2 million.")(p) if p.results else asking
    assert "Confidential" in (await company.fay.ask("And how many days do I get in all?")).text


async def test_an_older_twin_is_labelled_for_the_model_and_for_people(company):
    policy = "# Parking\n\nUpdated: {}\n\nStaff park in the yard behind the office, for {} a month."
    (company.root / "docs/parking.md").write_text(policy.format("2026-05-01", "$40"))
    (company.root / "docs/old.md").write_text(policy.format("2023-02-01", "$30"))
    company.model.script = lambda p: f"$40 [{p.number_of('$40')}], once $30 [{p.number_of('$30')}]."
    await company.start()
    await company.server.desk.services.knowledge.reindex()
    answer = await company.eve.mention("What does parking cost?")
    assert "older version · docs/old.md · 2023-02-01" in answer.text
    assert "docs/parking.md · 2026-05-01" in answer.text
    [prompt] = company.model.prompts
    assert "older version" in prompt.system and "older version" in prompt.passages[2]


async def test_one_of_the_askers_own_figures_comes_without_the_report(company):
    (company.root / "usage.csv").write_text(
        "email,month,Vacation days left,Overtime hours\neve@example.com,2026-11,7.5,31\n"
    )
    company.settings["reports"] = {"records": "usage.csv"}
    asking = call("usage_report", figure="vacation days left")
    company.model.script = lambda p: p.results[0].split("\n")[1] if p.results else asking
    await company.start()
    for ask in (company.eve.mention, company.eve.ask):
        await ask("how many vacation days do i have left")
        answer = company.eve.dms[-1].text
        assert "left: 7.5" in answer and "Overtime" not in answer and "Unverified" not in answer
    assert "7.5" not in company.everything_shown(except_to=[company.eve])
    shared, _, private, _ = company.model.prompts
    assert (
        '"Vacation days left", "Overtime hours"' in private.system and "7.5" not in private.system
    )
    assert "Overtime" not in shared.text
