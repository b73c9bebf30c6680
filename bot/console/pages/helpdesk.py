"""The questions that wait for a person."""

from functools import partial

from aiohttp import web

from bot.chat.cards import LONGEST_LONG_INPUT
from bot.console.rendering import address
from bot.console.visit import PAGE_SIZE, Route, Visit
from bot.features.helpdesk.cards import what_was_tried
from bot.features.helpdesk.experts import is_owner, may_work_on, topics_on
from bot.features.helpdesk.operations import Helpdesk
from bot.features.helpdesk.queue import duration
from bot.features.learning.authors import writable_collections
from bot.features.learning.saved.answers import LONGEST_ANSWER
from bot.store.turns import TurnRecord
from config.texts import helpdesk as in_chat
from config.texts.console import helpdesk as texts


async def queue(ended: bool, visit: Visit) -> web.Response:
    page = await _helpdesk(visit).queue(visit.page_number, PAGE_SIZE, ended=ended)
    now = visit.services.now()
    waits = {
        one.id: duration(now - one.waiting_since, visit.language)
        for one in page.items
        if one.waiting_since
    }
    return await visit.page("queue", t=texts, chat=in_chat, page=page, ended=ended, waits=waits)


async def question(visit: Visit) -> web.Response:
    services, person = visit.services, visit.person
    escalation, events = await _helpdesk(visit).read(visit.required("id"))
    _, gist = what_was_tried(services, escalation)
    async with services.database() as db:
        record = await db.get(TurnRecord, escalation.answer)
    shown = record.grounds.passages if record and record.grounds else ()
    behind_gist = {*escalation.cited, *(passage.source for passage in shown)}
    visible = await visit.visible(behind_gist)
    topics = topics_on(services, escalation.place.platform)
    return await visit.page(
        "escalation",
        t=texts,
        chat=in_chat,
        one=escalation,
        said=[event for event in events if event.kind in in_chat.SAID],
        gist=gist if visible.keys() == behind_gist else "",
        visible=visible,
        workable=escalation.state != "closed" and await may_work_on(services, person, escalation),
        own=is_owner(person, escalation),
        topics=[escalation.topic] if escalation.experts_only else topics,
        writable=await writable_collections(services, person),
        longest_message=LONGEST_LONG_INPUT,
        longest=LONGEST_ANSWER,
    )


async def claim(visit: Visit) -> web.Response:
    take_over = bool(visit.optional("take_over"))
    await _helpdesk(visit).claim(visit.required("id"), take_over=take_over)
    return visit.back()


async def reply(visit: Visit) -> web.Response:
    await _helpdesk(visit).reply(visit.required("id"), _message(visit))
    return visit.back("sent")


async def ask_back(visit: Visit) -> web.Response:
    await _helpdesk(visit).ask_back(visit.required("id"), _message(visit))
    return visit.back("sent")


async def pass_on(visit: Visit) -> web.Response:
    await _helpdesk(visit).pass_on(visit.required("id"), visit.required("topic"), _message(visit))
    return visit.back("passed", to=address("/helpdesk"))


async def close(visit: Visit) -> web.Response:
    await _helpdesk(visit).close(visit.required("id"), _message(visit))
    return visit.back()


def _message(visit: Visit) -> str:
    return visit.optional("text", longest=None)  # The helpdesk checks its length.


def _helpdesk(visit: Visit) -> Helpdesk:
    return Helpdesk(visit.services, visit.person)


ROUTES = (
    Route("GET", "/helpdesk", partial(queue, False), experts=True),
    Route("GET", "/helpdesk/ended", partial(queue, True), experts=True),
    Route("GET", "/helpdesk/question", question, experts=True),
    Route("POST", "/helpdesk/claim", claim, experts=True),
    Route("POST", "/helpdesk/reply", reply, experts=True),
    Route("POST", "/helpdesk/ask-back", ask_back, experts=True),
    Route("POST", "/helpdesk/pass-on", pass_on, experts=True),
    Route("POST", "/helpdesk/close", close, experts=True),
)
