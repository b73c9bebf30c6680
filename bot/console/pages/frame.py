"""What the frame around every page does."""

from aiohttp import web

from bot.console.page_context import PageContext, route
from bot.store.console_keys import live_key


@route("POST", "/language", experts=True)
async def switch_language(context: PageContext) -> web.Response:
    async with context.services.database.begin() as db:
        if session := await live_key(db, "session", context.secret, context.services.now()):
            session.language = "en" if context.language == "zh" else "zh"
    return context.back()


@route("POST", "/sign-out", experts=True)
async def sign_out(context: PageContext) -> web.Response:
    async with context.services.database.begin() as db:
        if session := await live_key(db, "session", context.secret, context.services.now()):
            await db.delete(session)
    return context.back()


@route("GET", "/progress", experts=True)
async def progress(context: PageContext) -> web.Response:
    work = context.background.get(context.optional("work"))
    if not (work and work.running):
        return web.json_response({"running": False})
    doing = work.doing(context.language)
    return web.json_response(
        {"running": True, "doing": doing, "done": work.done, "total": work.total}
    )
