"""Tells the admins how many documents are hidden for want of fresh permissions. Never which."""

import logging
from datetime import datetime, timedelta

from bot.chat.cards import Card
from bot.desk.feature import Feature
from bot.desk.notices import notify_admins
from bot.desk.services import Services
from config.language import Language
from config.texts import own_rights
from knowledge.sources.scan import is_url

log = logging.getLogger(__name__)

PATIENCE = timedelta(minutes=5)
"""After a restart they are stale until the first refresh has finished."""


class UnconfirmedReaders(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._since: dict[str, datetime] = {}
        self._told: set[str] = set()

    async def watch(self) -> None:
        await self._report(PATIENCE)

    async def index_changed(self) -> None:
        await self._report(timedelta())

    async def _report(self, patience: timedelta) -> None:
        services, now = self.services, self.services.now()
        if not any(is_url(s) for c in services.settings.collections.values() for s in c.sources):
            return
        counts = (await services.knowledge.state()).unconfirmed
        self._since = {name: self._since.get(name, now) for name in counts}
        for name, count in counts.items():
            once = f"unconfirmed:{name}:{now:%F}"
            if now - self._since[name] >= patience and once not in self._told:
                await self._tell(name, count, once)

    async def _tell(self, name: str, count: int, once: str) -> None:
        def card(language: Language) -> Card:
            text = own_rights.UNCONFIRMED(language, collection=name, count=count)
            return Card(text=text, tone="attention", language=language)

        log.warning("Hidden in %s, with unknown or stale permissions: %d", name, count)
        if await notify_admins(self.services, card, once):
            self._told.add(once)
