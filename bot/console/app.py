"""The console as an aiohttp application, and what every request passes through."""

import logging
import pkgutil
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from bot.chat.protocol import ChatError
from bot.console import pages
from bot.console.background_work import WorkByName
from bot.console.guard import HEADERS, check_request
from bot.console.page_context import ROUTES, HttpRefusal, PageContext, PageRoute
from bot.console.rendering import address, asset, render
from bot.console.sessions import ConsoleSessions, browser_language
from bot.desk.feature import Refusal
from bot.desk.services import Services
from bot.desk.settings_in_force import SettingsInForce
from bot.logs import log_failure
from bot.store.outages import STORAGE_ERRORS
from bot.web.guard import guarded
from config.errors import SetupError
from config.texts.console import common, signing_in

log = logging.getLogger(__name__)

for page in pkgutil.iter_modules(pages.__path__, f"{pages.__name__}."):
    import_module(page.name)  # which adds its routes

TYPED_FIELDS = ("question", "text", "term", "meaning", "person", "source-0")
"""A refusal shows them again, so that nothing is lost."""
BAD_FORM = (ValueError, LookupError, HttpProcessingError)


class Console:
    def __init__(
        self, services: Services, in_force: SettingsInForce, public_url: str | None
    ) -> None:
        self._services, self._in_force, self._public_url = services, in_force, public_url
        self._background = WorkByName()
        self._sessions = ConsoleSessions(services, self._background)

    def application(self) -> web.Application:
        guard = partial(guarded, partial(check_request, public_url=self._public_url), HEADERS)
        app = web.Application(middlewares=[web.middleware(guard), self._explained])
        app.router.add_get("", self._to_the_root)
        app.router.add_get("/static/{version}/{name}", asset)
        app.router.add_get("/sign-in/{secret}", self._sessions.show_link)
        app.router.add_post("/sign-in/{secret}", self._sessions.spend_link)
        for route in ROUTES:
            app.router.add_route(route.method, route.path, partial(self._serve, route))
        app.on_cleanup.append(lambda _: self._background.close())
        return app

    async def _to_the_root(self, request: web.Request) -> web.Response:
        raise web.HTTPFound(address())

    @web.middleware
    async def _explained(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """For whatever goes wrong before it is known who asks."""
        try:
            if request.match_info.handler is not asset:
                await self._catch_up()
            return await handler(request)
        except web.HTTPNotFound:
            refusal = HttpRefusal(common.NOT_FOUND, 404)
        except web.HTTPException:
            raise
        except Exception as error:
            refusal = _as_refusal(error)
        language, name = browser_language(request), self._services.settings.name
        values = {"why": refusal.words(language), "typed": _typed(await _unread_form(request))}
        return await render("outside", language, refusal.status, t=signing_in, name=name, **values)

    async def _catch_up(self) -> None:
        """A replica with old settings would go by old roles, and show what is restricted now."""
        async with self._services.database() as db:
            if not await self._in_force.are_ours(db):
                raise HttpRefusal(common.UNAVAILABLE, 503)
        await self._services.curation.follow(self._services.settings)

    async def _serve(self, route: PageRoute, request: web.Request) -> web.StreamResponse:
        context = await self._sessions.context_of(request)
        try:
            if not (route.experts or context.role.admin):
                raise HttpRefusal(common.ADMINS_ONLY, 403)
            await _read_fields(context, route)
            return await route.handle(context)
        except Exception as error:
            if request.writer.output_size:  # A download has begun, and must not look whole.
                raise ConnectionAbortedError from None
            refusal = _as_refusal(error)
        typed = _typed(context.given) if route.method == "POST" else []
        why = refusal.words(context.language)
        return await context.page("refused", refusal.status, why=why, typed=typed)


async def _read_fields(context: PageContext, route: PageRoute) -> None:
    if route.method == "GET":
        context.given = context.request.query
        return
    try:
        form = await context.request.clone(client_max_size=route.largest_form).post()
    except web.HTTPRequestEntityTooLarge:
        megabytes = route.largest_form // 2**20
        raise HttpRefusal(common.TOO_LARGE, 413, megabytes=megabytes) from None
    except BAD_FORM:
        raise Refusal(common.STALE_FORM) from None
    context.given = form
    token = str(form.get("token", ""))
    if not (token.isascii() and secrets.compare_digest(token, context.token)):
        raise HttpRefusal(common.STALE_FORM, 403)


async def _unread_form(request: web.Request) -> Mapping[str, Any]:
    """A session may end while an answer is being written. No file is read for a stranger."""
    if request.content_type == "application/x-www-form-urlencoded":
        with suppress(web.HTTPRequestEntityTooLarge, *BAD_FORM):
            return await request.post()
    return {}


def _typed(form: Mapping[str, Any]) -> list[str]:
    return [text for name in TYPED_FIELDS if isinstance(text := form.get(name), str) and text]


def _as_refusal(error: Exception) -> HttpRefusal:
    """An error's own words may quote a document, so they are not shown."""
    if isinstance(error, HttpRefusal):
        return error
    if isinstance(error, Refusal):
        return HttpRefusal(error.why, 400, **error.values)
    log_failure(log, "A page of the console failed", error)
    passing = isinstance(error, (ChatError, SetupError, *STORAGE_ERRORS))
    return HttpRefusal(common.UNAVAILABLE, 503) if passing else HttpRefusal(common.FAILED, 500)
