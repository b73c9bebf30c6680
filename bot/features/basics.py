"""`help`, `new` and `whoami`."""

from collections.abc import Iterable

from agent.clearance import Clearance
from agent.markdown.links import as_markdown
from agent.phrases.small_talk import is_greeting
from bot.chat.cards import Card, fields_of
from bot.desk.commands import Commands, is_filler
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, on_command
from bot.desk.notices import NOTICE, Notice
from bot.desk.services import Services
from bot.people.directory import Person
from bot.store.conversations import Contact
from bot.store.database import switch_on
from bot.turns.conversation import load_conversation, save_conversation
from config.language import Language, half_in, language_of
from config.texts import COMMA, commands

MOST_EXAMPLES = 4


class Basics(Feature):
    def __init__(self, services: Services, commands: Commands) -> None:
        super().__init__(services)
        self._commands = commands

    async def help_card(self, person: Person, clearance: Clearance, language: Language) -> Card:
        settings = self.services.settings
        admin = await self.services.is_admin(person)
        examples = [
            as_markdown(example)
            for name, collection in settings.collections.items()
            if name in clearance.searchable | clearance.requestable
            for example in [e for e in collection.examples if language_of(e) == language][:2]
        ]
        sections = {
            commands.HELP_KNOWS: self._describe(clearance.searchable, language),
            commands.HELP_REQUESTABLE: self._describe(clearance.requestable, language),
            commands.HELP_EXAMPLES: examples[:MOST_EXAMPLES],
            commands.HELP_COMMANDS: [
                f"`{command.usage(language)}` – {command.help(language)}"
                for command in self._commands
                if command.listed and (admin or not command.admin)
            ],
        }
        paragraphs = [commands.HELP_LEAD(language)]
        for heading, lines in sections.items():
            if lines:
                paragraphs += [f"**{heading(language)}**", "\n".join(f"- {line}" for line in lines)]
        title = commands.HELP_TITLE(language, name=settings.name)
        return Card(title, text="\n\n".join(paragraphs), language=language)

    async def greet(self, context: MessageContext) -> bool:
        """Answer a bare mention, or a first hello by DM, with `help`. Returns whether it did."""
        message = context.message
        alone = not (
            message.text or message.quoted or message.attachments or context.incoming.resume
        )
        if alone and (context.place.direct or message.starts_thread):
            await self._help(context, "")
            return True
        if first := is_greeting(message.text) and await self._is_first_dm(context):
            await self._help(context, "")
            async with self.services.database.begin() as db:
                await switch_on(db, Contact, context.person.id, "welcomed")
        return first

    async def queue_welcome(self, context: MessageContext) -> None:
        """Have `help` follow the answer to a first DM. It waits behind it, in the same lane."""
        if await self._is_first_dm(context):
            card = await self.help_card(context.person, context.clearance, context.language)
            place, inbox = context.place, self.services.inbox
            behind = {"queue": place.platform, "lane": place.conversation}
            async with self.services.database.begin() as db:
                if await switch_on(db, Contact, context.person.id, "welcomed"):
                    await inbox.add(db, NOTICE, Notice(context.person.dm, card), **behind)

    async def _is_first_dm(self, context: MessageContext) -> bool:
        if (
            not self.services.settings.welcome
            or not context.place.direct
            or context.incoming.moved_from
        ):
            return False
        contact = await self.services.database.get(Contact, context.person.id)
        return contact is not None and not contact.welcomed

    def _describe(self, names: Iterable[str], language: Language) -> list[str]:
        collections = self.services.settings.collections
        described = ((n, half_in(language, collections[n].description)) for n in sorted(names))
        return [f"`{name}` {as_markdown(description)}".strip() for name, description in described]

    @on_command(
        Command(commands.HELP_USAGE, commands.HELP_HELP, takes=lambda _, rest: is_filler(rest))
    )
    async def _help(self, context: MessageContext, _: str) -> None:
        card = await self.help_card(context.person, context.clearance, context.language)
        await context.reply.send(card)

    @on_command(Command(commands.NEW_USAGE, commands.NEW_HELP, about_thread=True))
    async def _new(self, context: MessageContext, _: str) -> None:
        conversation, _lost = await load_conversation(self.services, context)
        conversation.start_afresh()
        await self.services.agent.checkpoints.forget(conversation.id)
        await context.say(commands.NEW_DONE)
        await save_conversation(self.services, context, conversation)

    @on_command(Command(commands.WHOAMI_USAGE, commands.WHOAMI_HELP))
    async def _whoami(self, context: MessageContext, _: str) -> None:
        person, language = context.person, context.language
        if await self.services.is_admin(person):
            role = commands.ADMIN
        else:
            role = commands.GUEST if person.profile.outsider else commands.EMPLOYEE
        facts = {
            commands.ID: person.id,
            commands.EMAIL: person.email if context.place.direct else "",
            commands.ROLE: role(language),
            commands.READS: COMMA(language).join(sorted(context.clearance.searchable)),
        }
        fields = fields_of(facts, language)
        await context.reply.send(Card(person.name, fields, language=language))
