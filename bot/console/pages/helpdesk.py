"""The questions that wait for a person."""

from aiohttp import web

from bot.chat.cards import LONGEST_LONG_INPUT
from bot.console.page_context import PAGE_SIZE, PageContext, route
from bot.console.rendering import address
from bot.features.helpdesk.cards import what_was_tried
from bot.features.helpdesk.experts import is_owner, may_work_on, topics_on
from bot.features.helpdesk.operations import Helpdesk
from bot.features.helpdesk.queue import duration
from bot.features.learning.saved.answers import LONGEST_ANSWER
from config.texts import helpdesk as in_chat
from config.texts.console import helpdesk as texts


@route("GET", "/helpdesk", experts=True)
@route("GET", "/helpdesk/ended", experts=True)
async def queue(context: PageContext) -> web.Response:
    ended = context.request.path.endswith("/ended")
    page = await _helpdesk(context).queue(context.page_number, PAGE_SIZE, ended=ended)
    now = context.services.now()
    waits = {
        one.id: duration(now - one.waiting_since, context.language)
        for one in page.items
        if one.waiting_since
    }
    return await context.page("queue", t=texts, chat=in_chat, page=page, ended=ended, waits=waits)


@route("GET", "/helpdesk/question", experts=True)
async def question(context: PageContext) -> web.Response:
    services, person = context.services, context.person
    escalation, events = await _helpdesk(context).read(context.required("id"))
    _, gist = await what_was_tried(services, escalation, context.unrestricted)
    visible = await context.visible(escalation.cited)
    topics = topics_on(services, escalation.place.platform)
    return await context.page(
        "escalation",
        t=texts,
        chat=in_chat,
        one=escalation,
        said=[event for event in events if event.kind in in_chat.SAID],
        gist=gist,
        visible=visible,
        workable=escalation.state != "closed" and await may_work_on(services, person, escalation),
        own=is_owner(person, escalation),
        topics=[escalation.topic] if escalation.experts_only else topics,
        longest_message=LONGEST_LONG_INPUT,
        longest=LONGEST_ANSWER,
    )


@route("POST", "/helpdesk/claim", experts=True)
async def claim(context: PageContext) -> web.Response:
    take_over = bool(context.optional("take_over"))
    await _helpdesk(context).claim(context.required("id"), take_over=take_over)
    return context.back()


@route("POST", "/helpdesk/reply", experts=True)
async def reply(context: PageContext) -> web.Response:
    await _helpdesk(context).reply(context.required("id"), _message(context))
    return context.back("sent")


@route("POST", "/helpdesk/ask-back", experts=True)
async def ask_back(context: PageContext) -> web.Response:
    await _helpdesk(context).ask_back(context.required("id"), _message(context))
    return context.back("sent")


@route("POST", "/helpdesk/pass-on", experts=True)
async def pass_on(context: PageContext) -> web.Response:
    id, topic = context.required("id"), context.required("topic")
    await _helpdesk(context).pass_on(id, topic, _message(context))
    return context.back("passed", to=address("/helpdesk"))


@route("POST", "/helpdesk/close", experts=True)
async def close(context: PageContext) -> web.Response:
    await _helpdesk(context).close(context.required("id"), _message(context))
    return context.back()


def _message(context: PageContext) -> str:
    return context.optional("text", longest=None)  # The helpdesk checks its length.


def _helpdesk(context: PageContext) -> Helpdesk:
    return Helpdesk(context.services, context.person)
