"""The answers that experts have saved."""

from aiohttp import web

from bot.console.index_progress import back_while_publishing
from bot.console.page_context import PAGE_SIZE, PageContext, route
from bot.console.rendering import address
from bot.features.learning.saved.answers import LONGEST_ANSWER, SavedAnswers
from config.texts.console import helpdesk as texts

LIST = "/helpdesk/answers"


@route("GET", LIST, experts=True)
async def answers(context: PageContext) -> web.Response:
    page = (
        await _answers(context).page(context.page_number, PAGE_SIZE) if context.writable else None
    )
    return await context.page("answers", t=texts, page=page, longest=LONGEST_ANSWER)


@route("GET", "/helpdesk/answer", experts=True)
async def answer(context: PageContext) -> web.Response:
    saved = await _answers(context).get(context.required("id"))
    longest = max(LONGEST_ANSWER, len(saved.text))
    return await context.page("answer", t=texts, saved=saved, longest=longest)


@route("POST", f"{LIST}/create", experts=True)
async def create(context: PageContext) -> web.Response:
    await _answers(context).create(*written_answer(context))
    return back_while_publishing(context, "saved", to=address(LIST))


@route("POST", f"{LIST}/edit", experts=True)
async def edit(context: PageContext) -> web.Response:
    id, revision = context.required("id"), context.number("revision")
    await _answers(context).edit(id, revision, *written_answer(context))
    return back_while_publishing(context, "saved", to=address(LIST))


@route("POST", f"{LIST}/retract", experts=True)
async def retract(context: PageContext) -> web.Response:
    await _answers(context).retract(context.required("id"), context.number("revision"))
    return back_while_publishing(context, "removed", to=address(LIST))


def written_answer(context: PageContext) -> tuple[str, str, str]:
    """Its collection, question and text. Saving checks their lengths."""
    collection, question, text = (
        context.optional(name, longest=None) for name in ("collection", "question", "text")
    )
    return collection, question, text


def _answers(context: PageContext) -> SavedAnswers:
    return SavedAnswers(context.services, context.person)
