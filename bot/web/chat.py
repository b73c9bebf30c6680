"""The playground as a `Chat`."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from hashlib import sha256
from itertools import takewhile
from types import MappingProxyType

from aiohttp import web

from bot.chat.cards import Card, Checkbox
from bot.chat.events import Attachment, Message, Place, Posted, Profile, Revision, Room, Said
from bot.chat.protocol import Check, Desk, Stream
from bot.web.api import PlaygroundApi
from bot.web.directory import DEFAULT_CHANNELS, DEFAULT_PEOPLE, Channel, PlaygroundDirectory
from bot.web.guard import SAFE_HEADERS, check_token, guarded, load_token
from bot.web.history import HistoryEntry, PlaygroundHistory
from bot.web.state import PlaygroundState
from bot.web.static_files import StaticFiles
from config.base import Platform
from config.workspace import Workspace

MAX_CARD_TEXT = 40_000


class Playground:
    """The web chat. Its token lets anyone act as any of its people, so it stays on loopback."""

    platform: Platform = "web"
    has_dialogs = True

    def __init__(
        self,
        workspace: Workspace,
        people: Sequence[Profile] = DEFAULT_PEOPLE,
        channels: Sequence[Channel] = DEFAULT_CHANNELS,
        groups: Mapping[str, Collection[str]] = MappingProxyType({}),
    ) -> None:
        folder = workspace.playground
        self._token = load_token(folder)
        self._directory = PlaygroundDirectory(people, channels, groups)
        self._state = PlaygroundState(folder, self._directory)
        self._history = self._state.history

    @property
    def entry_path(self) -> str:
        return f"/?token={self._token}"

    @property
    def connected(self) -> bool:
        return not self._state.closed

    def routes(self, desk: Desk) -> Sequence[web.RouteDef]:
        page = StaticFiles(f"/playground/{self._token}")
        api = PlaygroundApi(self._state, desk)
        base = "/playground/{token}"
        person = base + "/people/{person}"
        routes = (
            ("GET", "/", page.index),
            ("GET", base + "/static/{name}", page.asset),
            ("GET", base + "/setup", api.setup),
            ("GET", person + "/feed", api.feed),
            ("GET", person + "/home", api.home),
            ("GET", person + "/console", api.console),
            ("POST", person + "/say", api.say),
            ("POST", person + "/revise", api.revise),
            ("POST", person + "/click", api.click),
            ("POST", person + "/read", api.read),
        )
        guard = partial(guarded, partial(check_token, self._token), SAFE_HEADERS)
        return [web.route(verb, path, partial(guard, handler=run)) for verb, path, run in routes]

    async def verify(self) -> None:
        """There are no credentials to try."""

    async def listen(self, desk: Desk) -> None:
        try:
            await asyncio.Event().wait()
        finally:
            await self.close()

    async def diagnose(self) -> list[Check]:
        return [Check("Playground")]

    async def close(self) -> None:
        """Disconnects the open pages, which would otherwise hold up the HTTP server's shutdown."""
        self._state.close()

    def fits(self, card: Card) -> bool:
        inputs = card.form.inputs if card.form else ()
        boxes = [box for box in inputs if isinstance(box, Checkbox)]
        texts = [card.text, *(quote.text for quote in card.quotes), *(box.text for box in boxes)]
        return sum(map(len, texts)) <= MAX_CARD_TEXT

    def pace(self, streaming: bool) -> float:
        return 0.05 if streaming else 0.25

    async def post(
        self, place: Place, card: Card, key: str, since: datetime | None = None
    ) -> Posted:
        posted = await self._add(place, card, key, streaming=False)
        if since:
            await self.update(posted, card)
        return posted

    async def update(self, posted: Posted, card: Card) -> None:
        await self._history.redraw(posted.id, card)

    async def stream(self, place: Place, asker: str, working: Card, key: str) -> Stream:
        posted = await self._add(place, working, key, streaming=True)
        return _Stream(posted, working, self._history)

    async def profile(self, user: str) -> Profile:
        person = self._directory.person(user)
        return replace(person, language=person.language or self._state.language)

    async def find(self, email: str) -> str | None:
        people = self._directory.people
        return next((p.id for p in people if p.email and p.email.lower() == email.lower()), None)

    async def members(self, name: str) -> frozenset[str]:
        return frozenset(self._directory.groups.get(name, (name,)))

    async def room(self, place: Place) -> Room:
        if place.direct:
            person = self._directory.person(place.chat)
            return Room(person.name, person.outsider)
        channel = self._directory.channel(place.chat)
        guests = any(p.outsider and channel.includes(p.id) for p in self._directory.people)
        return Room(channel.name, channel.external or guests, public=not channel.private)

    async def read_thread(self, message: Message, limit: int) -> list[Said]:
        thread = message.place.thread
        earlier = takewhile(lambda entry: entry.id != message.id, self._history)
        said = [entry.said for entry in earlier if thread and entry.thread == thread]
        return said[max(0, len(said) - limit) :]

    async def read_quoted(self, message: Message) -> list[Said]:
        """The page has no way to quote or forward a message."""
        return []

    async def read_revisions(self, place: Place) -> list[Revision]:
        """The desk is told of each as it happens."""
        return []

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await self._state.uploads.read(attachment, max_bytes)

    async def _add(self, place: Place, card: Card, key: str, streaming: bool) -> Posted:
        await self.room(place)  # refuses a place that does not exist
        id = sha256(f"{place.conversation}:{key}".encode()).hexdigest()[:32]
        thread = "" if place.direct else place.thread or id
        entry = HistoryEntry(id, place.chat, place.direct, thread, card=card, streaming=streaming)
        await self._history.add(entry)
        return Posted("web", id)


@dataclass(frozen=True)
class _Stream:
    posted: Posted
    working: Card
    history: PlaygroundHistory

    async def show(self, text: str, activity: str) -> None:
        card = replace(self.working, text=text, note=activity)
        await self.history.redraw(self.posted.id, card, streaming=True)

    async def finish(self, card: Card) -> None:
        await self.history.redraw(self.posted.id, card)
