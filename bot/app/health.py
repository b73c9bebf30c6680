"""`/healthz`, `/readyz` and `/metrics`. None of them calls a platform or a model."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot import metrics
from bot.app.checkup import Checkup
from bot.desk.services import Services
from bot.desk.settings_in_force import SettingsInForce
from bot.jobs.runner import JobRunner
from bot.store.jobs import backlog
from bot.store.outages import STORAGE_ERRORS, DatabaseError


class Health:
    def __init__(
        self, services: Services, worker: JobRunner, checkup: Checkup, in_force: SettingsInForce
    ) -> None:
        self._services = services
        self._worker = worker
        self._checkup = checkup
        self._in_force = in_force
        self.answering = False

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/healthz", self._healthz),
            web.get("/readyz", self._readyz),
            web.get("/metrics", self._metrics),
        ]

    async def _problems(self) -> dict[str, str]:
        # Anyone may ask, and the cause may quote the settings.
        behind = {"settings": "It cannot follow those in force. Its log says why."}
        return await self._checkup.problems() | (behind if self._in_force.problem else {})

    def _parts(self, problems: Mapping[str, str]) -> dict[str, bool]:
        platforms = {str(name): chat.connected for name, chat in self._services.chats.items()}
        own = {"index": self.answering, "database": self._worker.healthy, "settings": True}
        return own | platforms | dict.fromkeys(problems, False)

    async def _healthz(self, request: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def _readyz(self, request: web.Request) -> web.Response:
        parts = self._parts(problems := await self._problems())
        body = parts | {"problems": problems} if problems else parts
        return web.json_response(body, status=200 if all(parts.values()) else 503)

    async def _metrics(self, request: web.Request) -> web.Response:
        for part, working in self._parts(await self._problems()).items():
            metrics.READY.labels(part).set(working)
        with suppress(*STORAGE_ERRORS, DatabaseError):
            if self._worker.healthy:
                await self._measure_backlog()
        body = await asyncio.to_thread(generate_latest)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _measure_backlog(self) -> None:
        async with self._services.database() as db:
            count, oldest = await backlog(db)
        metrics.WAITING.set(count)
        metrics.OLDEST_WAIT.set((self._services.now() - oldest).total_seconds() if oldest else 0)
