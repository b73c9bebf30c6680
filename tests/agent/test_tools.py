import asyncio
import re
import socket
import sys
from contextlib import asynccontextmanager
from datetime import datetime
from zoneinfo import ZoneInfo

import psutil
import pytest
import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.types import ImageContent, ResourceLink, TextContent

from agent.answering.evidence import WEB
from agent.tools import servers
from agent.turn import Asker
from config.errors import SetupError
from tests.agent import mcp_server
from tests.agent.bench import APPROVERS, ON_THE_BENCH, READER, SENSITIVE, calling
from tests.agent.services import OpenMeteo, Tavily
from tests.emulators.model import call

pytestmark = ON_THE_BENCH

OWN_TOOLS = '''
import asyncio
import threading

calls = []


def flaky() -> str:
    """Works at the third try."""
    calls.append(threading.current_thread() is threading.main_thread())
    if len(calls) < 3:
        raise ConnectionError("postgres://secret")
    return "Worked."


async def stuck() -> str:
    """Never returns."""
    await asyncio.Event().wait()


def wordy() -> str:
    """Says too much."""
    return "card 4111111111111111 " + "word " * 1000


def undocumented():
    pass
'''


async def with_own(bench, name, gated=False, **more):
    module = bench.module(OWN_TOOLS)
    await bench.open(
        tools={"python": [f"{module}:{name}"], "safe": [] if gated else [name], **more},
        approvals={"tools": {name: APPROVERS} if gated else {}},
    )
    bench.model.script = calling((name, {}))
    return sys.modules[module]


async def test_no_tool_sends_text_outside_by_default(bench):
    await bench.open()
    await bench.ask()
    assert bench.model.prompts[0].tools == [
        "search_knowledge",
        "about_asker",
        "current_time",
        "read_document",
    ]


async def test_what_is_not_known_about_the_asker_is_to_be_asked(bench):
    await bench.open()
    bench.model.script = calling(("about_asker", {}))
    answer = await bench.ask(asker=Asker("Eve", timezone="Asia/Tokyo"))
    assert answer == "Name: Eve\nCity: unknown; ask them\nTime zone: Asia/Tokyo"


async def test_the_time_is_that_of_the_zone_named_else_the_askers_else_the_companys(bench):
    await bench.open(timezone="Asia/Shanghai")
    zones = ("Asia/Kathmandu", "", "Mars/Olympus", "../x", "Asia")
    bench.model.script = calling(*(("current_time", {"timezone": zone}) for zone in zones))
    days = {f"{datetime.now(ZoneInfo('Asia/Kathmandu')):%F}"}
    named, own, *wrong = (await bench.ask(asker=Asker("Eve", timezone="Asia/Tokyo"))).split("\n")
    days.add(f"{datetime.now(ZoneInfo('Asia/Kathmandu')):%F}")
    assert named.split()[1] in days and named.endswith("Asia/Kathmandu (UTC+0545)")
    assert own.endswith("(UTC+0900)") and ["no such time zone" in w for w in wrong] == [True] * 3
    assert "Asia/Shanghai" in await bench.ask()


async def test_location_weather_and_knowledge_chain(bench):
    service = await bench.serve(OpenMeteo())
    await bench.open(tools={"weather": service.settings()})

    def script(prompt):
        match prompt.results:
            case []:
                return call("about_asker")
            case [asker]:
                return call("weather", city=asker.split("\n")[1].removeprefix("City: "))
            case [_, _]:
                return call("search_knowledge", query="sick days when ill")
        return f"Stay dry. [{prompt.number_of('12 paid sick days')}]"

    bench.model.script = script
    assert await bench.ask("What if I catch a cold in this weather?", asker=Asker("Eve", "深圳"))
    report = bench.model.prompts[-1].results[1].split("\n")
    assert report[0] == "Weather in 深圳, 中国, from Open-Meteo.com:"
    assert "rain, temperature_2m 28.4 °C, relative_humidity_2m 91 %" in report[1]
    assert report[4] == "2026-07-03: rain, temperature_2m_min 25.1 °C, temperature_2m_max 31.0 °C"
    assert [source.source for source in bench.outcome.answer.sources] == ["docs/leave.md"]


async def test_weather_outlasts_a_hiccup_and_admits_an_unknown_city(bench):
    service = await bench.serve(OpenMeteo())
    await bench.open(tools={"weather": service.settings()})
    service.outages = 2
    cities = ({"city": "Shenzhen, China", "country_code": "cn"}, {"city": "Atlantis"})
    bench.model.script = calling(*(("weather", city) for city in cities))
    answer = await bench.ask()
    assert "28.4 °C" in answer and "No such city" in answer
    assert [step.outcome for step in bench.steps("tool")] == ["ok", "ok"]


async def test_weather_is_for_the_city_in_the_region_named(bench):
    service = await bench.serve(OpenMeteo())
    await bench.open(tools={"weather": service.settings()})
    bench.model.script = calling(("weather", {"city": "Portland, Maine", "country_code": "US"}))
    assert "Weather in Portland, Maine, United States" in await bench.ask()


async def with_web(bench, key=Tavily.KEY):
    service = await bench.serve(Tavily())
    bench.secrets["TAVILY_API_KEY"] = key
    await bench.open(tools={"web_search": {"base_url": service.url, "results": 3}})
    return service


async def test_web_pages_are_cited_apart_from_company_sources(bench):
    service = await with_web(bench)
    bench.model.script = lambda prompt: (
        f"23 days [1] and 13 more [{prompt.number_of('13 public')}], see {Tavily.PAGE['url']}"
        if prompt.results
        else call("web_search", query="public holidays")
    )
    assert f"]({Tavily.PAGE['url']})" in await bench.ask()
    own, page = bench.outcome.answer.sources
    assert (own.collection, page.collection, page.link) == ("handbook", WEB, Tavily.PAGE["url"])
    assert [(r["query"], r["max_results"]) for r in service.requests] == [("public holidays", 3)]
    bench.model.script = calling(("web_search", {"query": "nothing"}))
    assert await bench.ask() == "Nothing was found."


async def test_a_refused_web_search_is_a_failed_call(bench):
    await with_web(bench, key="tvly-wrong")
    bench.model.script = calling(("web_search", {"query": "holidays"}))
    assert "The tool failed" in await bench.ask()
    assert [step.outcome for step in bench.steps("tool")] == ["failed"]


async def test_restricted_text_takes_the_web_away_in_the_same_turn(bench):
    service = await with_web(bench)
    bench.model.script = calling(("web_search", {"query": "holidays"}))
    assert "not available" in await bench.ask("What was our revenue in Q4?", READER)
    assert "web_search" not in bench.model.prompts[0].tools and not service.requests


async def test_web_search_needs_its_key(bench):
    with pytest.raises(SetupError, match=r"TAVILY_API_KEY is needed for tools\.web_search"):
        await bench.open(tools={"web_search": {"base_url": bench.model.url}})


async def test_a_safe_tool_is_retried_off_the_event_loop(bench):
    module = await with_own(bench, "flaky")
    assert await bench.ask() == "Worked." and module.calls == [False] * 3


async def test_an_approved_tool_runs_once_and_its_error_says_nothing(bench):
    module = await with_own(bench, "flaky", gated=True)
    await bench.ask()
    assert await bench.approve() == "The tool failed (ConnectionError)." and len(module.calls) == 1


async def test_a_stuck_tool_is_given_up(bench):
    await with_own(bench, "stuck", timeout=0.05)
    assert "took too long" in await bench.ask()


async def test_a_result_is_masked_and_cut_before_it_is_stored(bench):
    await with_own(bench, "wordy", result_characters=100)
    await bench.ask()
    result = (await bench.stored())[2].text
    assert result.startswith("card ************1111") and result.endswith("4,922 more characters.]")


async def test_a_function_with_no_docstring_is_refused(bench):
    with pytest.raises(SetupError, match="function with a docstring"):
        await with_own(bench, "undocumented")


async def test_mcp_on_stdio_follows_the_approval_rule_and_outlives_its_server(bench, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "leaked")
    bench.secrets["SHOP_KEY"] = "k1"
    shop = {"command": [sys.executable, mcp_server.__file__], "env": ["SHOP_KEY"]}
    # As `reload` does, open it in one task and close it in another.
    await asyncio.create_task(
        bench.open(
            tools={"mcp": {"shop": shop}, "safe": ["stock"]},
            approvals={"tools": {"order": APPROVERS}},
        )
    )
    assert not await bench.agent.tool_problems()
    bench.model.script = calling(("stock", {"item": "pens"}))
    answers = await asyncio.gather(bench.ask(thread="a"), bench.ask(thread="b"))
    assert answers == ["7 of pens; key k1; others None"] * 2
    assert "not available" in await bench.ask(label=SENSITIVE)

    async def order():
        bench.model.script = calling(("order", {"item": "pens"}))
        assert await bench.ask() == ""
        return psutil.Process(int((await bench.approve()).split()[-1]))

    async def ended(process):
        async with asyncio.timeout(10):
            while process.is_running():
                await asyncio.sleep(0.05)

    first = await order()
    first.kill()
    await ended(first)
    second = await order()
    await bench.stack.aclose()
    await ended(second)
    assert second != first


@asynccontextmanager
async def mcp_over_http(token, up=None, server=mcp_server.server):
    """Until `up` is set, it takes each request and says nothing."""
    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        if up and scope["type"] == "http":
            await up.wait()
        if scope["type"] == "http" and (b"authorization", token) not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401, "headers": []})
            await send({"type": "http.response.body"})
        else:
            await app(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(guarded, log_config=None, ws="none"))
        serving = asyncio.create_task(server.serve([listener]))
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        await serving


async def test_mcp_over_http_and_each_way_to_set_it_up_wrongly(bench, monkeypatch):
    monkeypatch.setattr(servers, "GRACE_SECONDS", 60)
    url = await bench.serve(mcp_over_http(b"Bearer t1"))
    bench.secrets["SHOP_TOKEN"] = "t1"
    shop = {"url": url, "token_env": "SHOP_TOKEN"}
    mistakes = {
        "order needs approval but has no approvers": shop,
        "only names stocks; choose from stock, order": shop | {"only": ["stocks"]},
        "either command or url": {},
    }
    for complaint, server in mistakes.items():
        with pytest.raises(SetupError, match=complaint):
            await bench.open(tools={"mcp": {"shop": server}, "safe": ["stock"]})
    await bench.open(tools={"mcp": {"shop": shop | {"only": ["stock"]}}, "safe": ["stock"]})
    bench.model.script = calling(("stock", {"item": "pens"}))
    assert (await bench.ask()).startswith("7 of pens")


@pytest.mark.parametrize("timeout", [60, 1], ids=["slow", "tried again"])
async def test_a_server_that_is_away_delays_nothing_and_its_tools_come_back(
    bench, monkeypatch, caplog, timeout
):
    monkeypatch.setattr(servers, "GRACE_SECONDS", 0)
    bench.secrets["SHOP_TOKEN"], up = "t1", asyncio.Event()
    url = await bench.serve(mcp_over_http(b"Bearer t1", up))
    bench.stack.callback(up.set)
    shop = {"url": url, "token_env": "SHOP_TOKEN"}
    await bench.open(
        tools={"mcp": {"shop": shop}, "timeout": timeout}, approvals={"tools": {"order": APPROVERS}}
    )

    async def offered():
        assert "23 days" in await bench.ask()
        return {"order", "stock"}.intersection(bench.model.prompts[-1].tools)

    assert not await offered() and "tools.mcp.shop: no answer yet" in caplog.text
    if timeout == 1:
        assert "does not answer (TimeoutError)" in (await bench.agent.tool_problems())[0]
    up.set()
    async with asyncio.timeout(60):
        while "stock needs approval but has no approvers" not in caplog.text:
            await asyncio.sleep(0.05)
    assert await offered() == {"order"}
    bench.model.script = calling(("order", {"item": "pens"}))
    assert await bench.ask() == "" and bench.outcome.paused


async def test_broken_servers_are_named_and_leave_no_process(bench, monkeypatch):
    monkeypatch.setattr(servers, "GRACE_SECONDS", 0)
    before = psutil.Process().children()
    broken = {
        "refusing": {"url": await bench.serve(mcp_over_http(b"Bearer t1"))},
        "missing": {"command": [str(bench.root / "missing")]},
        "hanging": {"command": [sys.executable, "-c", "import time; time.sleep(600)"]},
    }
    await bench.open(tools={"mcp": broken, "timeout": 0.5})
    problems = "\n".join(await bench.agent.tool_problems())
    assert re.search("refusing: .*token_env", problems) and problems.count("by hand") == 2
    await bench.open(tools={"mcp": {"hanging": broken["hanging"]}})
    assert "23 days" in await bench.ask()
    await bench.stack.aclose()
    assert set(psutil.Process().children()) <= set(before)


async def test_an_mcp_result_keeps_its_blocks_apart_and_its_links(bench):
    library = MCPServer("library")

    @library.tool(structured_output=False)
    def manual():
        """Find the manual."""
        return [
            TextContent(type="text", text="12"),
            TextContent(type="text", text="34"),
            ResourceLink(type="resource_link", name="D7", uri="https://shop.example.com/d7.pdf"),
            ImageContent(type="image", data="AAAA", mime_type="image/png"),
        ]

    bench.secrets["TOKEN"] = "t1"
    url = await bench.serve(mcp_over_http(b"Bearer t1", server=library))
    await bench.open(tools={"mcp": {"l": {"url": url, "token_env": "TOKEN"}}, "safe": ["manual"]})
    assert not await bench.agent.tool_problems()
    bench.model.script = calling(("manual", {}))
    link = "[https://shop.example.com/d7.pdf](https://shop.example.com/d7.pdf)"
    assert await bench.ask() == f"12\n\n34\n\n{link}\n\n[Left out: image/png]"
