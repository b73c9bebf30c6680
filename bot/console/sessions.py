"""Exchanges a link for a session, and tells who is behind a request."""

import re
from typing import cast

from aiohttp import web

from bot.chat.protocol import Refused
from bot.console.background_work import WorkByName
from bot.console.page_context import HttpRefusal, PageContext
from bot.console.rendering import ROOT, address, render
from bot.desk.services import Services
from bot.features.console_sign_in import ConsoleRole, role_of
from bot.people.directory import Person, split_id
from bot.store.console_keys import ConsoleKey, KeyKind, issue_key, live_key
from bot.store.database import delete_rows
from config.base import PLAYGROUND
from config.language import Language
from config.texts.console import signing_in as texts


class ConsoleSessions:
    def __init__(self, services: Services, background: WorkByName) -> None:
        self._services, self._background = services, background

    async def show_link(self, request: web.Request) -> web.Response:
        """Changes nothing and names nobody, since a preview or a scanner may open it first."""
        link = await self._live("link", request.match_info["secret"])
        name, at_once = self._services.settings.name, split_id(link.person)[0] == PLAYGROUND
        return await render("sign_in", link.language, t=texts, name=name, at_once=at_once)

    async def spend_link(self, request: web.Request) -> web.Response:
        services, secret = self._services, request.match_info["secret"]
        person, _ = await self._holder(await self._live("link", secret))
        async with services.database.begin() as db:
            if not (link := await live_key(db, "link", secret, services.now())):
                raise HttpRefusal(texts.LINK_SPENT, 401)
            await db.delete(link)
            session = await issue_key(db, "session", person.id, link.language, services.now())
            db.add(services.audit_entry("signed in", person))
        response = web.Response(status=303, headers={"Location": address()})
        secure = services.address.startswith("https:")
        response.set_cookie(
            self._cookie, session, path=ROOT, httponly=True, samesite="Lax", secure=secure
        )
        return response

    async def context_of(self, request: web.Request) -> PageContext:
        secret = request.cookies.get(self._cookie, "")
        session = await self._live("session", secret)
        person, role = await self._holder(session)
        services, language = self._services, session.language
        return PageContext(request, services, self._background, person, role, language, secret)

    @property
    def _cookie(self) -> str:
        """A host's ports share their cookies, and a playground may run beside a server."""
        return "askdesk" if self._services.chats.keys() - {PLAYGROUND} else "askdesk-playground"

    async def _live(self, kind: KeyKind, secret: str) -> ConsoleKey:
        async with self._services.database() as db:
            if key := await live_key(db, kind, secret, self._services.now()):
                return key
        raise HttpRefusal(texts.LINK_SPENT if kind == "link" else texts.SIGNED_OUT, 401)

    async def _holder(self, key: ConsoleKey) -> tuple[Person, ConsoleRole]:
        """Once the role is lost, so are all their keys: getting it back revives none."""
        services = self._services
        try:
            person = await services.people.get(key.person)
            if role := await role_of(services.people, services.settings, person):
                return person, role
        except Refused:
            pass
        async with services.database.begin() as db:
            await delete_rows(db, ConsoleKey, person=key.person)
        raise HttpRefusal(texts.NO_ROLE, 403)


def browser_language(request: web.Request) -> Language:
    first = re.search(r"\b(en|zh)\b", request.headers.get("Accept-Language", ""))
    return cast(Language, first[1]) if first else "en"
