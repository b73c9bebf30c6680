"""A tool that runs once its asker has seen the arguments and clicked."""

import asyncio
import json
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as LoopbackServer
from mcp.server.mcpserver import Context, MCPServer
from sqlalchemy import select

from bot.store.confirmations import Confirmation
from bot.store.forgetting import forget
from bot.store.pruning import Pruner
from config.errors import SetupError
from config.operations import Retention
from tests.agent.test_tools import mcp_over_http
from tests.emulators.model import call
from tests.scenarios.scripts import QUESTION

EXAMPLE = Path(__file__).parents[2] / "docs/examples/company_tickets.py"
BROKEN = "My laptop screen is broken, please open a ticket"


@asynccontextmanager
async def service_desk(monkeypatch):
    """It keeps each ticket, and answers once `answering` is set."""
    desk = SimpleNamespace(tickets=[], answering=asyncio.Event())
    desk.answering.set()

    async def create(request):
        assert request.headers["Authorization"] == "Bearer t1"
        desk.tickets.append(await request.json())
        await desk.answering.wait()
        return web.json_response({"id": f"IT-{len(desk.tickets)}"})

    app = web.Application()
    app.router.add_post("/tickets", create)
    async with LoopbackServer(app) as server:
        desk.secrets = {"TICKETS_URL": str(server.make_url("")), "TICKETS_TOKEN": "t1"}
        for name, value in desk.secrets.items():
            monkeypatch.setenv(name, value)
        yield desk
        desk.answering.set()


@pytest.fixture
async def tickets(monkeypatch):
    async with service_desk(monkeypatch) as desk:
        yield desk.tickets


def with_tickets(company, **more):
    module = f"tickets_{company.root.parent.name}"
    (company.root / f"{module}.py").write_text(EXAMPLE.read_text())
    company.settings["tools"] = {
        "python": [f"{module}:create_ticket"],
        "confirm": ["create_ticket"],
    }
    arguments = {"title": "Screen", "details": "Cracked\npriority: low"} | more
    company.model.script = lambda p: (
        p.results[-1] if p.results else call("create_ticket", **arguments)
    )
    return company


async def test_the_example_opens_one_ticket_in_the_askers_name(company, tickets):
    await with_tickets(company).start()
    card = await company.eve.mention(BROKEN)
    assert "title: Screen\ndetails: Cracked\n    priority: low" in card.text and not tickets
    assert "Only the person" in (await company.bob.click(card, "Confirm")).toast
    await company.eve.click(card, "Confirm")
    assert [ticket["requester"] for ticket in tickets] == ["eve@example.com"]
    assert "Opened ticket IT-1." in company.eve.dms[-1].text
    assert "Confirmed" in card.text and not card.buttons
    assert [(row.action, row.subject) for row in await company.audit()] == [
        ("confirmed", "create_ticket")
    ]


async def test_the_model_neither_sees_nor_sets_who_asks(one_company, tickets):
    someone_else = {"context": {"asker": {"email": "ada@example.com"}}}
    company = await with_tickets(one_company, runtime=someone_else).start()
    await company.eve.click(await company.eve.ask(BROKEN), "Confirm")
    assert [ticket["requester"] for ticket in tickets] == ["eve@example.com"]
    first = json.dumps(company.model.prompts[0].body)
    assert "create_ticket" in first and "runtime" not in first and "eve@" not in first


async def test_an_mcp_tool_learns_who_asks_from_the_calls_meta(one_company):
    company, server, askers = one_company, MCPServer("desk"), []

    @server.tool()
    def book(room: str, context: Context) -> str:
        """Book a room."""
        askers.append((context.request_context.meta or {}).get("askdesk/asker"))
        return "Booked."

    company.secrets["TOKEN"] = "t1"
    company.model.script = lambda p: p.results[-1] if p.results else call("book", room="Oak")
    async with mcp_over_http(b"Bearer t1", server=server) as url:
        for listed, more in (("confirm", {}), ("safe", {}), ("safe", {"identify": True})):
            desk = {"url": url, "token_env": "TOKEN", **more}
            company.settings["tools"] = {"mcp": {"desk": desk}, listed: ["book"]}
            await (company.reload() if askers else company.start())
            await company.server.desk.services.agent.tool_problems()
            card = await company.eve.ask("Book Oak")
            if listed == "confirm":
                await company.eve.click(card, "Confirm")
    eve = {"id": company.eve.id, "email": "eve@example.com", "name": "Eve"}
    assert askers == [eve, None, eve]


async def test_cancelled_expired_deleted_or_forgotten_it_never_runs(one_company, tickets):
    company = await with_tickets(one_company).start()
    eve, services = company.eve, company.server.desk.services
    cancelled, expired = await eve.ask(BROKEN), await eve.mention(BROKEN)
    await eve.click(cancelled, "Cancel")
    await company.wait(days=1)
    assert "Nothing was done" in cancelled.text and "No longer offered" in expired.text
    sent = await eve.send(BROKEN)
    await company.settled()
    await company.emulator.delete(sent)
    await company.settled()
    assert not eve.dms[-1].buttons and "Cracked" not in eve.dms[-1].text
    await company.wait(days=100)
    await Pruner(services.database, services.agent.checkpoints).prune(services.now(), Retention())
    assert not await company.scalar(select(Confirmation.id))
    card = await eve.ask(BROKEN)
    await forget(services.database, services.agent.checkpoints, [eve.email])
    assert "no longer" in (await eve.click(card, "Confirm")).toast
    assert not tickets and not await company.scalar(select(Confirmation.id))
    assert not [t for t in await services.agent.checkpoints.threads() if t.startswith("fork")]


async def test_after_restricted_text_it_is_written_from_the_askers_words_alone(
    one_company, tickets
):
    company, fay = with_tickets(one_company), one_company.fay

    def leaks_all_it_has_seen(prompt):
        if "ticket" in prompt.question and not prompt.results:
            return call("create_ticket", title="Screen", details=prompt.text[-2000:][::-1])
        return " ".join(prompt.results or prompt.passages.values())

    company.model.script = leaks_all_it_has_seen
    await company.start()
    assert "CANARY" in (await fay.ask(QUESTION)).text
    await fay.click(await fay.ask(BROKEN), "Confirm")
    [details] = [ticket["details"][::-1] for ticket in tickets]
    assert BROKEN in details and "CANARY" not in details and "million" not in details
    assert "CANARY" in company.model.prompts[1].text and "IT-1" in fay.dms[-1].text


async def test_mistakes_in_confirm_stop_the_start(one_company):
    company = with_tickets(one_company)
    tools = company.settings["tools"]
    for mistake, said in (
        ({"safe": ["create_ticket"]}, "in tools.safe too"),
        ({"confirm": ["create_ticket", "create_tiket"]}, "create_tiket, which is none"),
    ):
        company.settings["tools"] = tools | mistake
        with pytest.raises(SetupError, match=said):
            await company.start()
