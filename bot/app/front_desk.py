"""The desk's front: what adapters call."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Any, Literal

from bot.app.features import installed_features
from bot.app.intake import Intake
from bot.app.router import MessageRouter
from bot.chat.cards import Card
from bot.chat.events import Click, Message, Reaction, Revision
from bot.chat.protocol import ChatError
from bot.desk.access import in_private
from bot.desk.commands import Commands
from bot.desk.feature import Command, Feature, Press, Refusal
from bot.desk.languages import language_for, use_language
from bot.desk.services import Services
from bot.desk.settings_in_force import SettingsInForce
from bot.features.approvals.buttons import APPROVERS_ACTIONS
from bot.features.approvals.referrals import Referrals
from bot.features.basics import Basics
from bot.features.console_sign_in import link_if_allowed
from bot.jobs.inbox import Handler, JobKind
from bot.logs import log_failure
from bot.store.conversations import thread_called
from bot.store.priority_lock import urgent
from bot.turns.listening import expect_search, may_be_for_us
from bot.turns.revisions import revise
from config.base import Platform
from config.language import Language, language_of
from config.settings import Settings
from config.texts import answers, commands
from config.workspace import Workspace

log = logging.getLogger(__name__)


class FrontDesk:
    def __init__(
        self, services: Services, load: Callable[[], Workspace], resources: AsyncExitStack
    ) -> None:
        self.services = services
        self._intake = Intake(services)
        self._commands = Commands(services)
        self._basics = Basics(services, self._commands)
        self.in_force = SettingsInForce(services, load, resources, self.settings_changed)
        services.approvals = Referrals(services)
        services.features = features = [
            MessageRouter(services, self._commands, self._basics),
            self._basics,
            *installed_features(services, self.in_force),
        ]
        self._actions: dict[str, Callable[[Press], Awaitable[Reaction]]] = {}
        self.handlers: dict[JobKind[Any], Handler] = {}
        for feature in features:
            self._commands |= feature.handlers(Command)
            self._actions |= feature.handlers(str)
            self.handlers |= feature.handlers(JobKind)

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @urgent
    async def receive(self, message: Message) -> None:
        if await self._intake.has_just_stored(message):
            return
        if not await may_be_for_us(self.services, message):
            return
        typed = self._commands.parse(message.text)
        if not typed:  # Apart from this call, so that it can never cost the message.
            asyncio.get_running_loop().call_soon(expect_search, self.services, message)
        await self._intake.store(message, own_lane=bool(typed and typed.command.slow))

    @urgent
    async def revise(self, revision: Revision) -> None:
        await revise(self.services, revision)

    async def command(self, message: Message) -> str:
        await self.receive(replace(message, text=message.text.strip() or commands.HELP_USAGE.en))
        return commands.ACKNOWLEDGED(language_of(message.text))

    @urgent
    async def click(self, click: Click) -> Reaction:
        try:
            person = await self.services.people.get(f"{click.on.platform}:{click.user}")
        except ChatError as error:
            log_failure(log, "A click came from someone unknown", error)
            if click.action in APPROVERS_ACTIONS:
                refused = self.services.audit_entry("refused", None, detail=answers.UNVERIFIED.en)
                refused.person = f"{click.on.platform}:{click.user}"
                async with self.services.database.begin() as db:
                    db.add(refused)
            return Reaction(toast=f"{answers.UNVERIFIED.en} {answers.UNVERIFIED.zh}")
        language = await language_for(self.services, person)
        if click.action not in self._actions:
            return Reaction(toast=commands.OLD_BUTTON(language))
        try:
            if not await self._has_settings_in_force():
                return Reaction(toast=commands.CLICK_FAILED(language))
            return await self._actions[click.action](Press(click, person, language))
        except Refusal as refusal:
            return Reaction(toast=refusal.words(language))
        except Exception as error:
            log_failure(log, "A click failed", error)
            return Reaction(toast=commands.CLICK_FAILED(language))

    async def home(self, platform: Platform, user: str, chosen: Language | None = None) -> Card:
        person = await self.services.people.get(f"{platform}:{user}")
        if chosen:
            await use_language(self.services, person, chosen)
        clearance = await in_private(self.services, person)
        return await self._basics.help_card(
            person, clearance, await language_for(self.services, person)
        )

    async def console_link(self, platform: Platform, user: str) -> str | None:
        person = await self.services.people.get(f"{platform}:{user}")
        language = await language_for(self.services, person)
        return await link_if_allowed(self.services, person, language)

    @urgent
    async def same_thread(self, platform: Platform, *names: str) -> str:
        given = [*filter(None, names)]
        async with self.services.database.begin_shared(given[0]) as db:
            return await thread_called(db, platform, given, self.services.now())

    async def tick(self) -> None:
        await self._call_each("tick")

    async def watch(self) -> None:
        await self._call_each("watch")

    async def _call_each(self, hook: Literal["tick", "watch"]) -> None:
        for feature in self.services.features:
            overridden = getattr(type(feature), hook) is not getattr(Feature, hook)
            try:
                if overridden and await self._has_settings_in_force():
                    await getattr(feature, hook)()
            except Exception as error:
                log_failure(log, f"{type(feature).__name__} fell behind", error)

    async def settings_changed(self) -> None:
        if await self._has_settings_in_force():
            for feature in self.services.features:
                await feature.settings_changed()

    async def records_published(self) -> None:
        for feature in self.services.features:
            await feature.records_published()

    async def _has_settings_in_force(self) -> bool:
        async with self.services.database() as db:
            return await self.in_force.are_ours(db)
