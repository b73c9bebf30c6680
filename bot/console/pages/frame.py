"""What the frame around every page does."""

from aiohttp import web

from bot.console.visit import Route, Visit
from bot.store.console_keys import live_key


async def switch_language(visit: Visit) -> web.Response:
    async with visit.services.database.begin() as db:
        if session := await live_key(db, "session", visit.secret, visit.services.now()):
            session.language = "en" if visit.language == "zh" else "zh"
    return visit.back()


async def sign_out(visit: Visit) -> web.Response:
    async with visit.services.database.begin() as db:
        if session := await live_key(db, "session", visit.secret, visit.services.now()):
            await db.delete(session)
    return visit.back()


async def progress(visit: Visit) -> web.Response:
    work = visit.background.get(visit.optional("work"))
    if not (work and work.running):
        return web.json_response({"running": False})
    doing = work.doing(visit.language)
    return web.json_response(
        {"running": True, "doing": doing, "done": work.done, "total": work.total}
    )


ROUTES = (
    Route("POST", "/language", switch_language, experts=True),
    Route("POST", "/sign-out", sign_out, experts=True),
    Route("GET", "/progress", progress, experts=True),
)
