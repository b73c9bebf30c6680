"""Uses the console over HTTP as a browser without scripts would: by its links and forms."""

import asyncio
import re
from contextlib import AsyncExitStack
from dataclasses import dataclass

import aiohttp
from selectolax.lexbor import LexborHTMLParser


@dataclass
class Seen:
    browser: "Browser"
    status: int
    url: str
    headers: dict
    html: str

    def all(self, selector):
        return LexborHTMLParser(self.html).css(selector)

    def texts(self, selector):
        return [" ".join(node.text(separator=" ").split()) for node in self.all(selector)]

    @property
    def text(self):
        return " ".join(self.texts("main"))

    async def follow(self, label):
        link = next(a for a in self.all("a") if label in a.text())
        return await self.browser.get(link.attributes["href"])

    def fields(self, label, holding=""):
        """The address and values of the first form with this button, and this in its HTML."""
        form = next(
            form
            for form in self.all("form")
            if holding in form.html and label in [b.text().strip() for b in form.css("button")]
        )
        values = {
            one.attributes["name"]: one.attributes.get("value") or ""
            for one in form.css("input")
            if one.attributes.get("type") not in ("checkbox", "file")
        }
        values |= {area.attributes["name"]: area.text() for area in form.css("textarea")}
        for select in form.css("select"):
            chosen = select.css_first("[selected]") or select.css_first("option")
            values[select.attributes["name"]] = chosen.attributes["value"] or ""
        button = next(b for b in form.css("button") if b.text().strip() == label)
        action = button.attributes.get("formaction") or form.attributes.get("action") or self.url
        return action, values

    async def press(self, label, holding="", /, **entered):
        action, values = self.fields(label, holding)
        data = aiohttp.FormData(quote_fields=False)
        for name, value in (values | entered).items():
            if isinstance(value, tuple):
                data.add_field(name, value[1], filename=value[0])
            else:
                data.add_field(name, value)
        return await self.browser.request("POST", action, data=data)


class Browser:
    def __init__(self, session, origin):
        self.session, self.origin = session, origin

    async def request(self, method, address, **more):
        if not address.startswith("http"):
            address = self.origin + "/console" * (not address.startswith("/console")) + address
        async with self.session.request(method, address, **more) as response:
            html = await response.text()
        return Seen(self, response.status, str(response.url), response.headers, html)

    async def get(self, address, **params):
        return await self.request("GET", address, params=params)

    async def finished(self, address, **params):
        """The page, once it shows no progress."""
        while (page := await self.get(address, **params)).all("[data-progress]"):
            while '"running": true' in (await self.get(_progress(page))).html:
                await asyncio.sleep(0.05)
        return page


def _progress(page):
    return page.all("[data-progress]")[0].attributes["data-progress"]


class Browsers(AsyncExitStack):
    async def new(self, origin):
        session = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))
        return Browser(await self.enter_async_context(session), origin)

    async def signed_in(self, account):
        browser = await self.new(account.company.server.url)
        assert (await browser.request("POST", await link_for(account))).status == 200
        return browser


async def link_for(account, word="console"):
    return link_in(await account.ask(word))


def link_in(shown):
    [link] = {url for url in shown.links if re.search(r"/console/sign-in/\w+$", url)}
    return link


async def crawl(browser, *more):
    """Every page and download that the console's links lead to, by address."""
    seen, waiting = {}, ["/console/", *more]
    while waiting:
        if (address := waiting.pop()) not in seen:
            page = seen[address] = await browser.finished(address)
            assert page.status < 500, address
            links = (a.attributes["href"].partition("#")[0] for a in page.all("a"))
            waiting += (link for link in links if link.startswith("/console/"))
    return seen
