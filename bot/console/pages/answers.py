"""The answers that experts have saved."""

from aiohttp import web

from bot.console.index_progress import follow_publishing
from bot.console.page_context import PAGE_SIZE, PageContext, route
from bot.console.rendering import address
from bot.features.learning.authors import writable_collections
from bot.features.learning.saved.answers import LONGEST_ANSWER, SavedAnswers
from config.texts.console import helpdesk as texts

LIST = "/helpdesk/answers"


@route("GET", LIST, experts=True)
async def answers(context: PageContext) -> web.Response:
    writable = await writable_collections(context.services, context.person)
    page = await _answers(context).page(context.page_number, PAGE_SIZE) if writable else None
    values = {"page": page, "writable": writable, "longest": LONGEST_ANSWER}
    return await context.page("answers", 200, t=texts, **values)


@route("GET", "/helpdesk/answer", experts=True)
async def answer(context: PageContext) -> web.Response:
    saved = await _answers(context).get(context.required("id"))
    writable = await writable_collections(context.services, context.person)
    longest = max(LONGEST_ANSWER, len(saved.text))
    return await context.page("answer", t=texts, saved=saved, writable=writable, longest=longest)


@route("POST", f"{LIST}/create", experts=True)
async def create(context: PageContext) -> web.Response:
    await _answers(context).create(*written_answer(context))
    return _changed(context, "saved")


@route("POST", f"{LIST}/edit", experts=True)
async def edit(context: PageContext) -> web.Response:
    id, revision = context.required("id"), context.number("revision")
    await _answers(context).edit(id, revision, *written_answer(context))
    return _changed(context, "saved")


@route("POST", f"{LIST}/retract", experts=True)
async def retract(context: PageContext) -> web.Response:
    await _answers(context).retract(context.required("id"), context.number("revision"))
    return _changed(context, "removed")


def written_answer(context: PageContext) -> tuple[str, str, str]:
    """Its collection, question and text. Saving checks their lengths."""
    collection, question, text = (
        context.optional(name, longest=None) for name in ("collection", "question", "text")
    )
    return collection, question, text


def _changed(context: PageContext, done: str) -> web.Response:
    follow_publishing(context)
    return context.back(done, to=address(LIST))


def _answers(context: PageContext) -> SavedAnswers:
    return SavedAnswers(context.services, context.person)
