"""Who may use the console and for what, and the `console` command, which sends them a link."""

from dataclasses import dataclass
from datetime import datetime

from bot.chat.cards import Card
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Refusal, on_command
from bot.desk.services import Services
from bot.people.directory import People, Person
from bot.store.console_keys import issue_key
from bot.store.database import Database
from config.language import Language
from config.settings import Settings
from config.texts.console import signing_in as texts


@dataclass(frozen=True)
class ConsoleRole:
    admin: bool
    collections: frozenset[str]
    """Those that they look after. Never a restricted one."""


async def role_of(people: People, settings: Settings, person: Person) -> ConsoleRole | None:
    """The console shows what every employee may read, so a guest has no role, even if named."""
    if person.profile.outsider:
        return None
    shown = {
        name: collection
        for name, collection in settings.collections.items()
        if not collection.restricted and collection.shown_on(person.platform)
    }
    if await people.is_among(person, settings.admins):
        return ConsoleRole(True, frozenset(shown))
    own = [name for name, c in shown.items() if await people.is_among(person, c.experts)]
    return ConsoleRole(False, frozenset(own)) if own else None


class ConsoleLinks(Feature):
    @on_command(Command(texts.USAGE, texts.HELP, private=True))
    async def _send_link(self, context: MessageContext, _: str) -> None:
        services, language = self.services, context.language
        if not (link := await link_if_allowed(services, context.person, language)):
            raise Refusal(texts.NO_ROLE)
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
