import logging

import pytest

from config.errors import SetupError
from tests.agent.bench import ON_THE_BENCH
from tests.emulators.model import DIE, Reply

pytestmark = ON_THE_BENCH


async def test_a_failing_model_is_retried_and_then_replaced(bench, caplog):
    spare = await bench.another_model(lambda _: "From the spare. [1]")
    await bench.open(model=bench.model.settings(fallbacks=[spare.settings(name="openai:spare")]))
    bench.model.script = lambda _: Reply(status=503)
    assert await bench.ask() == "From the spare. [1]"
    calls = [(step.name, step.outcome[-3:]) for step in bench.steps("model")]
    assert calls == [("scripted", "503")] * 3 + [("spare", "ok")]
    assert not bench.turn.state.notes and bench.turn.state.cache_key is None
    lines = [r.getMessage() for r in caplog.records if r.levelno >= logging.WARNING]
    assert len(lines) == 3 and all("scripted failed" in line for line in lines)
    assert "leave" not in caplog.text and "scripted server" not in caplog.text


@pytest.mark.parametrize("proxy_for", ["", "ftp"])
async def test_a_dropped_connection_is_retried(bench, monkeypatch, proxy_for):
    if proxy_for:  # Any proxy decides which transport is used.
        monkeypatch.setenv(f"{proxy_for}_proxy", "http://127.0.0.1:9")
    await bench.open()
    replies = iter([Reply(status=DIE), Reply(["Half", DIE]), "At last. [1]"])
    bench.model.script = lambda _: next(replies)
    assert await bench.ask() == "At last. [1]" and len(bench.model.prompts) == 3


async def test_no_proxy_alone_brings_no_warning(bench, monkeypatch, caplog):
    warned = "langchain_openai.chat_models._client_utils._proxy_env_warning_emitted"
    monkeypatch.setattr(warned, False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    await bench.open()
    assert "23 days" in await bench.ask() and "disables httpx's proxy" not in caplog.text


async def test_only_our_timeout_limits_the_wait_for_a_slow_model(bench, monkeypatch):
    monkeypatch.setenv("LANGCHAIN_OPENAI_STREAM_CHUNK_TIMEOUT_S", "0.05")
    bench.model.script = lambda _: Reply([0.2, "At last. [1]"])
    await bench.open()
    assert await bench.ask() == "At last. [1]"


async def test_a_refused_request_is_not_retried(bench):
    await bench.open()
    bench.model.script = lambda _: Reply(status=400)
    assert "23 days" in await bench.ask() and len(bench.model.prompts) == 1


async def test_a_platform_with_its_own_model_never_reaches_the_other(bench):
    local = await bench.another_model(lambda _: "本地 [1]")
    await bench.open(
        model=bench.model.settings(fallbacks=[bench.model.settings()]),
        platform_models={"feishu": local.settings(images=True)},
        middleware={"summary": {"after_tokens": 100, "keep_tokens": 20}, "grader": True},
    )
    assert [bench.agent.takes_images(p) for p in ("slack", "feishu")] == [False, True]
    await bench.agent.remember("thread", ["Long ago " * 100, "Yes."])
    assert await bench.ask(platform="feishu") == "本地 [1]"
    assert [step.purpose for step in bench.steps("model")] == ["summarization", "grading", ""]
    local.script = lambda _: Reply(status=400)
    assert "23 days" in await bench.ask(platform="feishu") and not bench.model.prompts


async def test_the_cache_key_follows_the_model_of_the_platform(bench):
    keys = []
    for name in ("openai:one", "openai:one", "openai:two"):
        await bench.open(platform_models={"feishu": bench.model.settings(name=name)})
        await bench.ask(platform="feishu")
        keys.append(bench.turn.state.cache_key)
    assert None not in keys and keys[0] == keys[1] != keys[2]


async def test_a_wrong_key_names_its_setting(bench):
    bench.secrets["SPARE_KEY"] = "sk-wrong"
    spare = bench.model.settings(api_key_env="SPARE_KEY")
    with pytest.raises(SetupError, match=r"model\.fallbacks\.0: .* SPARE_KEY"):
        await bench.open(model=bench.model.settings(fallbacks=[spare]))


async def test_a_providers_own_search_cannot_be_switched_on(bench):
    with pytest.raises(SetupError, match="enable_search would let the provider"):
        await bench.open(model=bench.model.settings(extra_body={"enable_search": True}))


async def test_a_chinese_question_is_reminded_of_its_language_unless_the_rules_are_others(bench):
    async def reminded(question, language="zh"):
        await bench.open()
        await bench.ask(question, language=language)
        return "请用中文回答" in str(bench.model.prompts[-1].messages[-1])

    assert await reminded("年假有几天？") and not await reminded("How much leave?", "en")
    (bench.root / "prompts").mkdir()
    (bench.root / "prompts/system.md").write_text("Always answer in English.")
    assert not await reminded("年假有多少？")


async def test_the_workspace_overrides_the_name_and_a_prompt(bench):
    (bench.root / "prompts").mkdir()
    (bench.root / "prompts/system.md").write_text("你是{name}。", "utf-8-sig")
    await bench.open(name="小问")
    await bench.ask()
    assert bench.model.prompts[0].system.startswith("你是小问。\n\nAn excerpt is")
