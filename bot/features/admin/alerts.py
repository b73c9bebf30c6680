"""Tells the admins, once a month for each cause, when something needs them."""

import logging
import os
from collections.abc import Callable
from datetime import datetime, timedelta

from bot import metrics
from bot.chat.cards import Card, Quote
from bot.chat.vitals import Monitored, Quota
from bot.desk.feature import Feature
from bot.desk.notices import notify_admins
from bot.desk.services import Services
from bot.store.counters import count_up
from config.language import Language
from config.texts import commands, operations
from knowledge.sources.scan import is_url

log = logging.getLogger(__name__)

SHORT_FROM = 0.8
PATIENCE = timedelta(hours=1)


class Alerts(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._told: set[str] = set()
        self._failing_since: dict[tuple[str, str], datetime] = {}

    async def watch(self) -> None:
        for platform, chat in self.services.chats.items():
            if isinstance(chat, Monitored):
                if chat.vitals.quota:
                    await self._count_calls(platform, chat.vitals.quota)
                for trouble in list(chat.vitals.troubles):
                    if await self._report_trouble(platform, trouble):
                        chat.vitals.troubles.discard(trouble)
        await self._watch_clock()
        await self._watch_sources()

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
            await self._tell(
                f"{quota.setting} is running out",
                lambda language: _card(
                    operations.BUDGET_SHORT(language, platform=platform.title(), **values), language
                ),
            )

    async def _watch_clock(self) -> None:
        if (error := self.services.clock.error) is None:
            return
        hours = error / timedelta(hours=1)
        if await self._tell(
            "the machine's clock is wrong",
            lambda language: _card(operations.CLOCK_WRONG(language, hours=hours), language),
        ):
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
                await self._report_source(name)

    def _canonical(self, source: str) -> str:
        if is_url(source):
            return source.rstrip("/")
        return os.path.normpath(self.services.workspace.root / source)

    async def _report_source(self, collection: str) -> None:
        """By its collection alone: being an admin gives no right to restricted file names."""

        def card(language: Language) -> Card:
            return _card(
                operations.SOURCE_FAILING(language, collection=f"`{collection}`"), language
            )

        await self._tell(f"a source of {collection} keeps failing", card)

    async def _report_trouble(self, platform: str, trouble: str) -> bool:
        def card(language: Language) -> Card:
            text = operations.PLATFORM_TROUBLE(language, platform=platform.title())
            return _card(text, language, Quote(commands.PROBLEM(language), trouble))

        return await self._tell(trouble, card)

    async def _tell(self, cause: str, card: Callable[[Language], Card]) -> bool:
        """Returns whether that is done with. If not, a platform was down."""
        once = f"{self._month}: {cause}"
        if once not in self._told:
            log.warning("An admin is needed: %s", cause)
            if await notify_admins(self.services, card, once):
                metrics.ALERTS.inc()
                self._told.add(once)
        return once in self._told


def _card(text: str, language: Language, *quotes: Quote) -> Card:
    return Card(text=text, quotes=quotes, tone="attention", language=language)
