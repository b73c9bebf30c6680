"""The answers that experts have saved."""

from aiohttp import web

from bot.console.indexing import follow_publishing
from bot.console.rendering import address
from bot.console.visit import PAGE_SIZE, Route, Visit
from bot.features.learning.authors import writable_collections
from bot.features.learning.saved.answers import LONGEST_ANSWER, SavedAnswers
from config.texts.console import helpdesk as texts

LIST = "/helpdesk/answers"


async def answers(visit: Visit) -> web.Response:
    writable = await writable_collections(visit.services, visit.person)
    page = await _answers(visit).page(visit.page_number, PAGE_SIZE) if writable else None
    values = {"page": page, "writable": writable, "longest": LONGEST_ANSWER}
    return await visit.page("answers", 200, t=texts, **values)


async def answer(visit: Visit) -> web.Response:
    saved = await _answers(visit).get(visit.required("id"))
    writable = await writable_collections(visit.services, visit.person)
    longest = max(LONGEST_ANSWER, len(saved.text))
    return await visit.page("answer", t=texts, saved=saved, writable=writable, longest=longest)


async def create(visit: Visit) -> web.Response:
    await _answers(visit).create(*written_answer(visit))
    return _changed(visit, "saved")


async def edit(visit: Visit) -> web.Response:
    id, revision = visit.required("id"), visit.number("revision")
    await _answers(visit).edit(id, revision, *written_answer(visit))
    return _changed(visit, "saved")


async def retract(visit: Visit) -> web.Response:
    await _answers(visit).retract(visit.required("id"), visit.number("revision"))
    return _changed(visit, "removed")


def written_answer(visit: Visit) -> tuple[str, str, str]:
    """Its collection, question and text. Saving checks their lengths."""
    collection, question, text = (
        visit.optional(name, longest=None) for name in ("collection", "question", "text")
    )
    return collection, question, text


def _changed(visit: Visit, done: str) -> web.Response:
    follow_publishing(visit)
    return visit.back(done, to=address(LIST))


def _answers(visit: Visit) -> SavedAnswers:
    return SavedAnswers(visit.services, visit.person)


ROUTES = (
    Route("GET", LIST, answers, experts=True),
    Route("GET", "/helpdesk/answer", answer, experts=True),
    Route("POST", f"{LIST}/create", create, experts=True),
    Route("POST", f"{LIST}/edit", edit, experts=True),
    Route("POST", f"{LIST}/retract", retract, experts=True),
)
