"""Prunes what is past its retention, once an hour."""

from datetime import datetime, timedelta

from bot.desk.feature import Feature
from bot.desk.services import Services
from bot.store.pruning import Pruner

EVERY = timedelta(hours=1)


class RetentionSchedule(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._pruner = Pruner(services.database, services.agent.checkpoints)
        self._last: datetime | None = None

    async def tick(self) -> None:
        now = self.services.now()
        if not self._last or abs(now - self._last) >= EVERY:
            self._last = now
            await self._pruner.prune(now, self.services.settings.retention)
