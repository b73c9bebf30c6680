"""What a page can ask for, as one of the playground's people."""

import asyncio
import logging
from dataclasses import asdict, replace

from aiohttp import web
from yarl import URL

from bot.chat.cards import Card
from bot.chat.events import Click, Posted, Revision
from bot.chat.protocol import Desk
from bot.web import requests
from bot.web.feed import feed
from bot.web.history import BOT, HistoryEntry
from bot.web.state import PlaygroundState
from bot.web.uploads import MAX_FILES, MAX_MESSAGE_BYTES
from bot.web.views import View, card_view, entry_view
from config.language import Language, language_of
from config.texts import commands

HOME = "home"
"""Stands for the welcome card, which is no message."""

log = logging.getLogger(__name__)


class PlaygroundApi:
    def __init__(self, state: PlaygroundState, desk: Desk) -> None:
        self._state = state
        self._desk = desk

    async def setup(self, request: web.Request) -> web.Response:
        examples = [
            {"text": text, "language": language_of(text), "restricted": collection.restricted}
            for collection in self._desk.settings.collections.values()
            if collection.shown_on("web")
            for text in collection.examples
        ]
        directory = self._state.directory
        people = [
            asdict(person)
            | {"channels": [c.id for c in directory.channels if c.includes(person.id)]}
            for person in directory.people
        ]
        return web.json_response(
            {
                "bot": self._desk.settings.name,
                "people": people,
                "channels": {channel.id: channel.name for channel in directory.channels},
                "examples": examples,
                "limits": {
                    "text": min(self._desk.settings.limits.message_characters, requests.MAX_TEXT),
                    "files": MAX_FILES,
                    "bytes": MAX_MESSAGE_BYTES,
                },
            }
        )

    async def feed(self, request: web.Request) -> web.WebSocketResponse:
        person = self._person(request)
        if self._state.closed:
            raise web.HTTPServiceUnavailable(text="The playground is stopping.")
        self._state.language = _language(request) or self._state.language
        return await feed(request, self._state, person)

    async def home(self, request: web.Request) -> web.Response:
        card = await self._desk.home("web", self._person(request), _language(request))
        return web.json_response(_welcome_view(card))

    async def console(self, request: web.Request) -> web.Response:
        if link := await self._desk.console_link("web", self._person(request)):
            raise web.HTTPSeeOther(URL(link).relative().with_fragment("now"))
        raise web.HTTPForbidden(text="The console is for admins and experts.")

    async def say(self, request: web.Request) -> web.Response:
        person = self._person(request)
        entry = await self._state.history.add(await self._read_entry(request, person))
        if entry.sender != person:
            raise web.HTTPConflict(text="Another message has that id.")
        try:
            await self._desk.receive(requests.message_from(entry, self._state.directory.people))
        except Exception as error:
            log.error("A playground message was not stored: %s", type(error).__name__)
            await self._state.history.remove(entry)
            raise web.HTTPServiceUnavailable(text="The message was not sent. Try again.") from None
        return web.json_response(entry_view(entry))

    async def revise(self, request: web.Request) -> web.Response:
        history, wanted = self._state.history, requests.EditRequest.parse(await request.read())
        entry = history.get(wanted.message)
        if not entry or entry.sender != self._person(request):
            raise web.HTTPNotFound(text="That is not a message of yours.")
        if wanted.text is None:
            await history.remove(entry)
            for attachment in entry.attachments:
                await self._state.uploads.remove(attachment)
            await self._desk.revise(Revision("web", entry.id))
        else:
            await history.reword(entry := replace(entry, text=wanted.text.strip()))
            await self._desk.revise(Revision("web", entry.id, entry.said))
        return web.json_response({})

    async def click(self, request: web.Request) -> web.Response:
        person = self._person(request)
        press = requests.ClickRequest.parse(await request.read())
        if press.message != HOME:
            entry = self._state.history.get(press.message)
            if not entry or entry.sender != BOT or not self._state.can_see(person, entry):
                raise web.HTTPNotFound(text="That card is not in any of your chats.")
        click = Click(person, Posted("web", press.message), press.action, press.value, press.inputs)
        reaction = await self._desk.click(click)
        response: View = {"toast": reaction.toast}
        if reaction.card and reaction.card.form:
            response["form"] = asdict(reaction.card.form)
            response["form"]["quotes"] = [asdict(quote) for quote in reaction.card.quotes]
        elif reaction.card and press.message == HOME:
            response["home"] = _welcome_view(reaction.card)
        elif reaction.card:
            entry = await self._state.history.redraw(press.message, reaction.card)
            response["message"] = await asyncio.to_thread(entry_view, entry)
        return web.json_response(response)

    async def read(self, request: web.Request) -> web.Response:
        person = self._person(request)
        where = requests.ChatRequest.parse(await request.read())
        self._check_member(person, where)
        await self._state.mark_read(person, where.channel or person, direct=not where.channel)
        return web.json_response({})

    def _person(self, request: web.Request) -> str:
        person = request.match_info["person"]
        if all(known.id != person for known in self._state.directory.people):
            raise web.HTTPNotFound(text="The playground has no such person.")
        return person

    def _check_member(self, person: str, where: requests.ChatRequest) -> None:
        if where.channel and not self._state.directory.is_in(person, where.channel, direct=False):
            raise web.HTTPNotFound(text="You are not in that channel.")

    async def _read_entry(self, request: web.Request, person: str) -> HistoryEntry:
        try:
            form = await request.clone(client_max_size=MAX_MESSAGE_BYTES + 2**20).post()
        except ValueError:
            raise web.HTTPBadRequest(text="Send the message as multipart form data.") from None
        draft = requests.SendRequest.parse(str(form.get("message", "")))
        files = [file for file in form.getall("file", []) if isinstance(file, web.FileField)]
        self._check_member(person, draft)
        if len(files) > MAX_FILES:
            raise web.HTTPBadRequest(text=f"A message takes at most {MAX_FILES} files.")
        if not (draft.text.strip() or files or (draft.mention and draft.channel)):
            raise web.HTTPBadRequest(text="The message is empty.")
        threads = {e.thread for e in self._state.history if e.chat == draft.channel}
        if draft.channel and draft.thread and draft.thread not in threads:
            raise web.HTTPNotFound(text="That thread is not in this channel.")
        attachments = [await self._state.uploads.keep(file) for file in files]
        return draft.entry(person, self._desk.settings.name, attachments)


def _language(request: web.Request) -> Language | None:
    """The page's."""
    if not (wanted := request.query.get("language")):
        return None
    return "zh" if wanted == "zh" else "en"


def _welcome_view(card: Card) -> View:
    """The help card, less what the page has itself: a greeting, examples and a button for help."""
    text = card.text
    for heading in (commands.HELP_EXAMPLES, commands.HELP_COMMANDS):
        text = text.partition(f"\n\n**{heading(card.language)}**\n\n")[0]
    return card_view(replace(card, title="", text=text))
