"""Held documents: audits them, tells the admins, and lets their approvers open them."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from itertools import groupby

from bot.chat.cards import Button, Card, Quote, clip, text_card
from bot.chat.events import Reaction
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Press, on_click, on_command, on_job
from bot.desk.notices import notify_admins, notify_roster
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.jobs.replicas import tell_replicas
from bot.people.directory import Person
from bot.store.audit import record_event
from bot.store.jobs import Job, digest
from config.base import PLAYGROUND
from config.language import Language
from config.texts import holds as texts
from knowledge.holds.records import Event, Hold
from knowledge.holds.register import Register

ADMIT = JobKind("admit opened", str)
ON_A_CARD = 15
MOST_CARDS = 10
NEWS_FOR = timedelta(days=30)
"""Shorter than the inbox remembers a notice, so that none is sent twice."""


class HeldDocuments(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._register = Register(services.workspace)
        self._dealt_with: set[str] = set()

    async def watch(self) -> None:
        for event in await asyncio.to_thread(self._register.events):
            if (key := event.at.isoformat()) not in self._dealt_with and await self._tell(event):
                self._dealt_with.add(key)

    async def index_changed(self) -> None:
        await self.watch()

    async def _tell(self, event: Event) -> bool:
        """Returns False if a platform was down. Being an admin gives no right to the names."""
        services = self.services
        async with services.database.begin() as db:
            await record_event(db, event)
        if services.now() - event.at > NEWS_FOR:
            return True
        values = {"count": len(event.documents), "origin": event.origin, "to": event.collection}
        text, once = texts.NEWS[event.action].filled(**values), f"{event.action}:{event.at}"
        origin = services.settings.collections.get(event.origin)
        approvers = await services.people.roster(origin.approvers if origin else [])
        all_told = await notify_roster(services, approvers, partial(text_card, text), once)
        warning = partial(text_card, text, tone="attention")
        return await notify_admins(services, warning, once) and all_told

    @on_command(Command(texts.HELD_USAGE, texts.HELD_HELP, listed=False, private=True))
    async def _list(self, context: MessageContext, _: str) -> None:
        batches = await self._batches_for(context.person)
        if not batches:
            await context.say(texts.NONE_HELD)
        for name, holds in list(batches.items())[:MOST_CARDS]:
            await context.reply.send(_card(name, holds, context.language))

    @on_click("open held")
    async def _open(self, press: Press) -> Reaction:
        services, person, language = self.services, press.person, press.language
        if person.platform == PLAYGROUND:  # Its people are invented, but its documents are not.
            return Reaction(toast=texts.NOT_IN_THE_PLAYGROUND(language))
        if not (holds := (await self._batches_for(person)).get(press.click.value)):
            return Reaction(toast=texts.CHANGED(language))
        by = {"person": person.id, "name": person.name, "email": person.email}
        count = await asyncio.to_thread(self._register.open, holds, by)
        async with services.database.begin() as db:
            await services.inbox.add(db, ADMIT, "")
        text = texts.OPENED.filled(count=count, to=holds[0].collection)
        return Reaction(card=text_card(text, language, "good"))

    @on_job(ADMIT)
    async def _admit(self, job: Job, _: str) -> None:
        await self.watch()
        await tell_replicas(self.services.database, "reindex")
        await self.services.knowledge.reindex()

    async def _batches_for(self, person: Person) -> dict[str, list[Hold]]:
        """A card's worth each, by a name that changes with any document or its content."""
        services, batches = self.services, {}
        holds = await asyncio.to_thread(self._register.holds)
        for (name, _), group in groupby(holds, lambda hold: (hold.origin, hold.collection)):
            origin, together = services.settings.collections.get(name), list(group)
            shown = origin and origin.shown_on(person.platform)
            if origin and shown and await services.people.is_among(person, origin.approvers):
                for start in range(0, len(together), ON_A_CARD):
                    batch = together[start : start + ON_A_CARD]
                    batches[digest(repr(batch))] = batch
        return batches


def _card(name: str, holds: Sequence[Hold], language: Language) -> Card:
    values = {"origin": holds[0].origin, "to": holds[0].collection}
    sources = "\n".join(clip(hold.source, 180) for hold in holds)
    return Card(
        text=texts.HELD(language, **values),
        quotes=(Quote(texts.DOCUMENTS(language), sources),),
        buttons=(Button(texts.OPEN(language, **values), "open held", name, "danger"),),
        tone="attention",
        private=True,
        language=language,
    )
