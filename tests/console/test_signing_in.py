"""Who gets into the console, from where, and for how long."""

import asyncio
from unittest.mock import Mock

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request
from pydantic import ValidationError

from bot.console.guard import check_request
from bot.console.page_context import ROUTES
from config.errors import SetupError
from config.operations import HttpSettings
from tests.console.client import link_for, link_in
from tests.operations.helpers import askdesk


async def test_a_link_comes_by_dm_and_works_once(company, browsers):
    await company.start()
    assert "admins and experts" in (await company.eve.ask("console")).text
    in_channel = await company.ada.mention("控制台")
    assert not in_channel.links
    link, browser = link_in(company.ada.dms[-1]), await browsers.new(company.server.url)

    for method in ("HEAD", "GET", "GET"):  # a preview, a scanner, and then Ada
        page = await browser.request(method, link)
    assert "Ada" not in page.html and (await browser.get("/")).status == 401
    rival = await browsers.new(company.server.url)
    both = await asyncio.gather(page.press("登录"), rival.request("POST", link))
    assert sorted(seen.status for seen in both) == [200, 401]
    assert "概览" in min(both, key=lambda seen: seen.status).text
    assert (await rival.get(link)).status == 401
    assert [entry.action for entry in await company.audit()] == ["signed in"]
    stored = b"".join(f.read_bytes() for f in (company.root / ".askdesk").glob("*.sqlite*"))
    assert link.rpartition("/")[2].encode() not in stored


async def test_links_and_sessions_end(one_company, browsers):
    company = one_company
    experts = company.settings["collections"]["handbook"]["experts"] = ["bob@example.com"]
    experts.append("vic@example.com")
    await company.start()
    assert not (await company.vic.ask("console")).links  # a guest, although named
    ada, bob = [await browsers.signed_in(account) for account in (company.ada, company.bob)]
    assert (await bob.get("/knowledge")).texts("#sidebar .name") == [
        "Questions",
        "Helpdesk",
        "Knowledge",
    ]
    _, form = (await bob.get("/knowledge")).fields("Sign out")
    for route in ROUTES:
        if not route.experts:
            assert (await bob.request(route.method, route.path, data=form)).status == 403

    unused = await link_for(company.bob)
    experts.clear()
    await company.reload()
    assert (await bob.get("/knowledge")).status == 403
    experts.append("bob@example.com")
    await company.reload()
    assert (await bob.get("/knowledge")).status == (await bob.get(unused)).status == 401

    late = await link_for(company.bob)
    await company.wait(minutes=11)
    assert (await bob.request("POST", late)).status == 401
    assert (await ada.get("/")).status == 200
    await company.wait(hours=12)
    assert (await ada.get("/")).status == 401

    ada = await browsers.signed_in(company.ada)
    assert (await (await ada.get("/")).press("Sign out")).status == 401  # It keeps its cookie.


async def test_forged_requests_and_other_hosts_are_refused(one_company, browsers):
    company = await one_company.start()
    ada, stranger = await browsers.signed_in(company.ada), await browsers.new(company.server.url)
    page = await ada.get("/knowledge/glossary")
    action, form = page.fields("Add the term")
    form |= {"term": "pto", "meaning": "leave"}
    _, other = (await (await browsers.signed_in(company.ada)).get("/")).fields("Sign out")
    for route in ROUTES:
        assert (await stranger.request(route.method, route.path, data=form)).status == 401
        if route.method == "POST":
            assert (await ada.request("POST", route.path, data=form | other)).status == 403
    for headers in (
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "elsewhere.example"},
        {"X-Forwarded-For": "192.0.2.1"},
    ):
        refused = await ada.request("POST", action, data=form, headers=headers)
        assert refused.status == 403
    assert "pto" not in (await ada.get("/knowledge/glossary")).text

    for seen in (page, refused, await stranger.get("/nothing"), await ada.get("/overview.csv")):
        assert "frame-ancestors 'none'" in seen.headers["Content-Security-Policy"]
        assert seen.headers["Cache-Control"] == "no-store"
    away = form | {"back": "//elsewhere.example/console/"}
    added = await ada.request("POST", action, data=away, allow_redirects=False)
    assert added.headers["Location"].startswith("/console/")
    entered = await stranger.request("POST", await link_for(company.ada), allow_redirects=False)
    assert all(flag in entered.headers["Set-Cookie"] for flag in ("HttpOnly", "SameSite=Lax"))


@pytest.mark.parametrize(
    ("public_url", "peer", "host", "allowed"),
    [
        (None, "192.0.2.1", "127.0.0.1:8080", False),  # A port that is open for webhooks.
        (None, "::1", "localhost:8080", True),
        ("https://Desk.example.com:443/", "192.0.2.1", "desk.example.com", True),
        ("https://desk.example.com", "192.0.2.1", "localhost", False),
        ("https://desk.example.com", "127.0.0.1", "other.example.com", False),
    ],
)
def test_other_machines_need_a_public_url(public_url, peer, host, allowed):
    transport = Mock(get_extra_info=lambda name, *_: (peer, 1) if name == "peername" else None)
    request = make_mocked_request("GET", "/console/", {"Host": host}, transport=transport)
    try:
        check_request(request, HttpSettings(public_url=public_url).public_url)
    except web.HTTPForbidden:
        assert not allowed
    else:
        assert allowed


def test_a_public_url_has_no_path():
    with pytest.raises(ValidationError, match="only the scheme, host and port"):
        HttpSettings(public_url="https://example.com/askdesk")


async def test_the_command_line_prints_a_link(one_company, browsers):
    company = await one_company.start()
    company.settings["http"] = {"port": int(company.server.url.rpartition(":")[2])}
    company.write()
    link = await askdesk(company.root, "console", "Ada@example.com")
    browser = await browsers.new(company.server.url)
    assert "Overview" in (await (await browser.get(link.strip())).press("Sign in")).text
    with pytest.raises(SetupError, match="neither an admin nor an expert"):
        await askdesk(company.root, "console", "eve@example.com")
