"""Tells the admins when something needs them: once a month for each cause, or once a day."""

import logging
import os
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from bot import metrics
from bot.chat.cards import Card, Quote, text_card
from bot.chat.vitals import Monitored, Quota
from bot.desk.feature import Feature
from bot.desk.notices import notify_admins
from bot.desk.services import Services
from bot.store.counters import count_up
from config.language import Language
from config.texts import Text, commands, operations
from knowledge.sources.scan import is_url

log = logging.getLogger(__name__)

SHORT_FROM = 0.8
PATIENCE = timedelta(hours=1)
FIRST_REFRESH = timedelta(minutes=5)
"""After a restart, permissions are stale until that has finished."""


class Alerts(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._told: set[str] = set()
        self._failing_since: dict[tuple[str, str], datetime] = {}
        self._hidden_since: dict[str, datetime] = {}

    async def watch(self) -> None:
        for platform, chat in self.services.chats.items():
            if isinstance(chat, Monitored):
                if chat.vitals.quota:
                    await self._count_calls(platform, chat.vitals.quota)
                for trouble in list(chat.vitals.troubles):
                    text = operations.PLATFORM_TROUBLE.filled(platform=platform.title())
                    if await self._tell(trouble, text, quote_cause=True):
                        chat.vitals.troubles.discard(trouble)
        await self._watch_clock()
        await self._watch_sources()
        await self._watch_permissions(FIRST_REFRESH)

    async def index_changed(self) -> None:
        await self._watch_permissions(timedelta())

    @property
    def _month(self) -> str:
        return f"{self.services.now().astimezone(self.services.settings.timezone):%Y-%m}"

    async def _count_calls(self, platform: str, quota: Quota) -> None:
        async with self.services.database.begin() as db:
            used = await count_up(db, f"calls:{platform}:{self._month}", quota.take_calls())
        metrics.MONTHLY_CALLS.labels(platform).set(used)
        quota.short = used >= quota.calls * SHORT_FROM
        if quota.short:
            values = {"used": used, "budget": quota.calls, "setting": f"`{quota.setting}`"}
            text = operations.BUDGET_SHORT.filled(platform=platform.title(), **values)
            await self._tell(f"{quota.setting} is running out", text)

    async def _watch_clock(self) -> None:
        if (error := self.services.clock.error) is None:
            return
        text = operations.CLOCK_WRONG.filled(hours=error / timedelta(hours=1))
        if await self._tell("the machine's clock is wrong", text):
            self.services.clock.error = None

    async def _watch_sources(self) -> None:
        """A source keeps failing if it still does when it has had time for another try."""
        now, collections = self.services.now(), self.services.settings.collections
        problems = (await self.services.knowledge.state()).problems
        named = {
            (name, self._canonical(source))
            for name, collection in collections.items()
            for source in collection.sources
        }
        failing = named & {
            (p.collection, self._canonical(p.source)) for p in problems if not p.expected
        }
        self._failing_since = {key: self._failing_since.get(key, now) for key in failing}
        for (name, source), since in self._failing_since.items():
            refresh = timedelta(minutes=collections[name].refresh_minutes if is_url(source) else 0)
            if now - since > refresh + PATIENCE:
                # By its collection alone: being an admin gives no right to restricted file names.
                text = operations.SOURCE_FAILING.filled(collection=f"`{name}`")
                await self._tell(f"a source of {name} keeps failing", text)

    async def _watch_permissions(self, patience: timedelta) -> None:
        """How many documents are hidden for want of fresh permissions. Never which."""
        services, now = self.services, self.services.now()
        if not any(is_url(s) for c in services.settings.collections.values() for s in c.sources):
            return
        counts = (await services.knowledge.state()).unconfirmed
        self._hidden_since = {name: self._hidden_since.get(name, now) for name in counts}
        for name, count in counts.items():
            once = f"unconfirmed:{name}:{now:%F}"
            if now - self._hidden_since[name] >= patience and once not in self._told:
                log.warning("Hidden in %s, with unknown or stale permissions: %d", name, count)
                text = operations.UNCONFIRMED.filled(collection=name, count=count)
                if await notify_admins(services, partial(text_card, text, tone="attention"), once):
                    self._told.add(once)

    def _canonical(self, source: str) -> str:
        if is_url(source):
            return source.rstrip("/")
        return os.path.normpath(self.services.workspace.root / source)

    async def _tell(self, cause: str, text: Text, *, quote_cause: bool = False) -> bool:
        """Returns whether that is done with. If not, a platform was down."""

        def card(language: Language) -> Card:
            quotes = (Quote(commands.PROBLEM(language), cause),) if quote_cause else ()
            return replace(text_card(text, language, "attention"), quotes=quotes)

        once = f"{self._month}: {cause}"
        if once not in self._told:
            log.warning("An admin is needed: %s", cause)
            if await notify_admins(self.services, card, once):
                metrics.ALERTS.inc()
                self._told.add(once)
        return once in self._told
