"""Takes each message from the inbox, finds out who sent it and where, and passes it on."""

import asyncio
import logging
from dataclasses import replace
from datetime import timedelta

from bot.app.apologies import apologise, reason_not_to_start
from bot.chat.events import Place, Room
from bot.chat.protocol import ChatError, Unreachable
from bot.desk import access
from bot.desk.commands import Commands, TypedCommand, usage_card
from bot.desk.context import INCOMING, Incoming, MessageContext
from bot.desk.feature import Command, Feature, Refusal, on_job
from bot.desk.languages import language_for, language_of_question
from bot.desk.reply import Reply
from bot.desk.services import Services
from bot.features.basics import Basics
from bot.logs import log_failure
from bot.people.directory import Person
from bot.store.jobs import Job
from bot.store.outages import STORAGE_ERRORS
from bot.turns.conversation import note_starter
from bot.turns.hand_off import hand_off
from bot.turns.listening import channel_settings, is_alone_with_us, is_unprompted
from bot.turns.revisions import may_resume
from bot.turns.run import run_turn
from config.language import Language, language_of
from config.texts import Text, answers, commands, threads

log = logging.getLogger(__name__)

PATIENCE = timedelta(minutes=2)


class MessageRouter(Feature):
    def __init__(self, services: Services, commands: Commands, basics: Basics) -> None:
        super().__init__(services)
        self._commands = commands
        self._basics = basics

    @on_job(INCOMING)
    async def _handle(self, job: Job, incoming: Incoming) -> None:
        """Whatever happens, the sender gets a final reply."""
        message = incoming.message
        follow_up = not message.addressed and not message.starts_thread
        if follow_up and not job.replies and not await is_alone_with_us(self.services, message):
            return
        reply = Reply(self.services, job, message.place)
        try:
            excuse = reason_not_to_start(self.services, job, incoming)
            excuse = excuse or await self._receive(job, incoming, reply)
        except Exception as error:
            if isinstance(error, (Unreachable, *STORAGE_ERRORS)):
                raise  # The job stays in the inbox.
            log_failure(log, "A turn failed", error)
            excuse = answers.OUTCOME_UNKNOWN if job.side_effect else answers.FAILED
        if excuse:
            await apologise(self.services, job, incoming, reply, excuse)
            await note_starter(self.services, message)

    async def _receive(self, job: Job, incoming: Incoming, reply: Reply) -> Text | None:
        services, message = self.services, incoming.message
        try:
            person, room = await asyncio.gather(
                services.people.get(message.sender_id),
                self._room(message.place),
            )
        except ChatError as error:
            if isinstance(error, Unreachable) and (
                incoming.resume or job.created_at > services.now() - PATIENCE
            ):
                raise
            log_failure(log, "The sender is unknown", error)
            return answers.UNVERIFIED
        typed = None if incoming.resume else self._commands.parse(message.text)
        command = typed.command if typed else None
        language = await self._language(person, incoming, command)
        if room is None:
            clearance = await access.in_private(services, person)
        else:
            clearance = access.in_room(services, person, room.has_outsiders)
            clearance = replace(clearance, public=room.public)
        name = room.name if room and room.public else ""
        context = MessageContext(job, incoming, person, clearance, name, language, reply)

        if is_unprompted(message):
            if not command and not clearance.outsider:
                await run_turn(services, self._narrowed(context))
        elif await self._is_better_in_private(context, command):
            await self._move(context, answers.MOVED_FOR_GUESTS)
        elif typed:
            await self._obey(self._narrowed(context), typed)
            await note_starter(services, message)
        elif not clearance.searchable | clearance.requestable:
            await context.say(answers.NOTHING_FOR_GUESTS)
        elif incoming.resume and not await may_resume(services, context, incoming.resume.fork):
            await context.say(threads.QUESTION_CHANGED)
        elif await self._basics.greet(context):
            await note_starter(services, message)
        else:
            await self._basics.queue_welcome(context)
            await run_turn(services, self._narrowed(context))
        return None

    def _narrowed(self, context: MessageContext) -> MessageContext:
        """A channel can be limited to certain collections."""
        only = channel_settings(self.services.settings, context.place).collections
        if only is None:
            return context
        return replace(context, clearance=context.clearance.within(only))

    async def _obey(self, context: MessageContext, typed: TypedCommand) -> None:
        services, command = self.services, typed.command
        if command.admin and not await services.is_admin(context.person):
            await context.say(commands.ADMINS_ONLY)
        elif not typed.correct:
            await context.reply.send(usage_card(command, context.language))
        elif not context.place.direct and (
            command.private or (command.admin and context.clearance.outsider)
        ):
            await self._move(context, answers.MOVED)
        else:
            try:
                await self._commands[command](context, typed.arguments)
            except Refusal as refusal:
                await context.say(refusal.why, **refusal.values)

    async def _move(self, context: MessageContext, why: Text) -> None:
        async with self.services.database.begin() as db:
            await hand_off(self.services, db, context.message, once=context.job.id)
        await context.say(why)

    async def _room(self, place: Place) -> Room | None:
        try:
            return None if place.direct else await self.services.chats[place.platform].room(place)
        except ChatError as error:
            log_failure(log, "Taking a chat for private, and shared with outsiders", error)
            return Room("", has_outsiders=True)

    async def _is_better_in_private(self, context: MessageContext, command: Command | None) -> bool:
        """Whether outsiders in this chat keep the sender from something that they may read."""
        here = context.clearance
        if context.place.direct or not here.outsider or (command and command.about_thread):
            return False
        there = await access.in_private(self.services, context.person)
        return there.searchable | there.requestable != here.searchable | here.requestable

    async def _language(
        self, person: Person, incoming: Incoming, command: Command | None
    ) -> Language:
        text = incoming.message.text
        if incoming.resume:
            return incoming.resume.language
        if command is None:
            return await language_of_question(self.services, person, text)
        # An English command word says little: everyone types /reindex.
        return "zh" if language_of(text) == "zh" else await language_for(self.services, person)
