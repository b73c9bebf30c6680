"""The `console` command, and the links that it sends."""

from collections.abc import Sequence
from datetime import datetime

from bot.chat.cards import Card
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature
from bot.desk.services import Services
from bot.features.console.roles import role_of
from bot.people.directory import Person
from bot.store.console_keys import issue_key
from bot.store.database import Database
from config.language import Language
from config.texts.console import signing_in as texts


class ConsoleLinks(Feature):
    def commands(self) -> Sequence[Command]:
        return (Command(texts.USAGE, self._send_link, texts.HELP, private=True),)

    async def _send_link(self, context: MessageContext, _: str) -> None:
        services, language = self.services, context.language
        if not (link := await link_if_allowed(services, context.person, language)):
            await context.say(texts.NO_ROLE)
            return
        note = "" if services.settings.http.public_url else texts.ONLY_LOCAL(language)
        text = texts.LINK(language, link=link)
        await context.reply.send(Card(text=text, note=note, private=True, language=language))


async def link_if_allowed(services: Services, person: Person, language: Language) -> str | None:
    if not await role_of(services.people, services.settings, person):
        return None
    return await new_link(services.database, services.address, person, language, services.now())


async def new_link(
    database: Database, address: str, person: Person, language: Language, now: datetime
) -> str:
    async with database.begin() as db:
        return f"{address}/console/sign-in/{await issue_key(db, 'link', person.id, language, now)}"
