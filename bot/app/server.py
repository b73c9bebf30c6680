"""Starts and stops the whole bot."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from bot.app.checkup import Checkup
from bot.app.front_desk import FrontDesk
from bot.app.health import Health
from bot.app.missed_edits import keep_following_missed_edits
from bot.app.startup import open_desk
from bot.chat.protocol import Chat, ChatError
from bot.console.app import Console
from bot.console.rendering import ROOT
from bot.jobs.index_tasks import IndexTasks
from bot.jobs.replicas import Order, orders
from bot.jobs.runner import JobRunner
from bot.logs import log_failure
from bot.store.database import Session
from bot.store.integrity import prepare_to_serve
from bot.store.outages import STORAGE_ERRORS
from bot.store.storage import Storage
from config.errors import SetupError
from config.operations import HttpSettings
from config.workspace import Workspace
from knowledge.base import KnowledgeBase
from knowledge.reindex_queue import SharesWork
from knowledge.results import Progress, Reindexed

log = logging.getLogger(__name__)

WATCH_SECONDS = 30
VERIFY_SECONDS = RETRY_SECONDS = 5
INDEX_SECONDS = 15
"""After this, a long first reindex goes on behind the answers."""


@dataclass
class Server:
    load: Callable[[], Workspace]
    chats: Sequence[Chat]
    knowledge: KnowledgeBase
    folder: Path
    http: HttpSettings
    on_progress: Callable[[Progress], None] = lambda progress: None
    now: Callable[[], datetime] | None = None
    """In the place of the desk's own clock."""
    free_port: Callable[[], Awaitable[None]] | None = None
    """Stops what has answered health checks so far."""

    url: str = field(init=False, default="")
    desk: FrontDesk = field(init=False)
    checkup: Checkup = field(init=False)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Enters once questions are being answered. If a part of the bot dies, so does the body."""
        try:
            async with AsyncExitStack() as stack:
                await self._start(stack)
                yield
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _start(self, stack: AsyncExitStack) -> None:
        for chat in self.chats:
            stack.push_async_callback(chat.close)
        await asyncio.gather(*map(_verify, self.chats))
        workspace = self.load()
        storage = Storage.of(workspace, playground=self.folder != workspace.state)
        stack.enter_context(storage.exclusive())
        await asyncio.to_thread(prepare_to_serve, storage)
        self.desk = await stack.enter_async_context(
            open_desk(self.load, storage, self.chats, self.knowledge, self.now)
        )
        services, in_force = self.desk.services, self.desk.in_force
        limits, handlers = services.settings.limits, self.desk.handlers
        searchable, indexed = asyncio.Event(), asyncio.Event()

        async def may_start(db: Session) -> bool:
            return searchable.is_set() and await in_force.are_ours(db)

        sharing = None
        if storage.postgres and isinstance(self.knowledge, SharesWork):
            sharing = IndexTasks(self.knowledge)
        worker = JobRunner(
            services.inbox,
            handlers,
            self.desk.tick,
            storage,
            services.chats,
            limits,
            may_start,
            sharing,
        )
        await services.curation.follow(services.settings)
        self.checkup = Checkup(services, storage)
        health = Health(services, worker, self.checkup, in_force)
        await stack.enter_async_context(self._http_server(health))
        tasks = await stack.enter_async_context(asyncio.TaskGroup())

        def start(work: Coroutine[Any, Any, None]) -> None:
            stack.callback(tasks.create_task(work).cancel)

        for chat in self.chats:
            start(chat.listen(self.desk))
        start(keep_following_missed_edits(services))
        if storage.postgres:
            start(self._obey("reload", partial(self.desk.in_force.reload, for_all=False)))
            # For a shared index, the replica that was asked has listed the remote sources.
            start(self._obey("reindex", partial(self.knowledge.reindex, remote=not sharing)))
            start(self._obey("publish", self.desk.records_published))
        await self.desk.in_force.keep_up()
        built = (await self.knowledge.state()).built
        start(self._index(searchable, indexed, built=built))
        if not sharing:
            with suppress(TimeoutError):
                await asyncio.wait_for(indexed.wait(), INDEX_SECONDS)
        if built or not sharing:  # Replicas build their first index together, on the queues.
            await searchable.wait()
        await stack.enter_async_context(worker.running())
        await searchable.wait()
        start(self._watch())
        start(self._keep_up())
        start(self.checkup.run())
        health.answering = True

    async def _index(
        self, searchable: asyncio.Event, indexed: asyncio.Event, *, built: bool
    ) -> None:
        def advance(progress: Progress) -> None:
            self.on_progress(progress)
            # Not before the models are there: a wrong one must stop the start.
            if progress.stage == "embedding" or (built and progress == Progress("models", 1, 1)):
                searchable.set()

        try:
            self._name_problems(await self.knowledge.reindex(advance))
        except Exception as error:
            if not searchable.is_set():
                raise
            log_failure(log, "Reindexing failed; answering from the index as it is", error)
        searchable.set()
        indexed.set()

    def _name_problems(self, report: Reindexed) -> None:
        nameable = {"", *self.desk.services.settings.open_collections}
        for problem in report.problems:
            hidden = problem.collection not in nameable
            source = f"a document in {problem.collection}" if hidden else problem.source
            log.warning("Not indexed: %s: %s", source, problem.reason)

    async def _obey(self, order: Order, carry_out: Callable[[], Awaitable[object]]) -> None:
        async for _ in orders(self.desk.services.database, order):
            try:
                await carry_out()
                log.info("Followed another replica's %s", order)
            except Exception as error:
                log_failure(log, f"Another replica's {order} failed here", error)

    async def _keep_up(self) -> None:
        services = self.desk.services
        while True:
            await asyncio.sleep(RETRY_SECONDS if self.desk.in_force.problem else 1)
            try:
                await self.desk.in_force.keep_up()
                await services.curation.follow(services.settings)
            except STORAGE_ERRORS:
                pass  # The dispatcher reports that.
            except Exception as error:
                log_failure(log, "The settings in force were not checked", error)
                await asyncio.sleep(WATCH_SECONDS)

    async def _watch(self) -> None:
        await self.desk.tick()  # For what fell due while the bot was down.
        while True:
            await self.desk.watch()
            await asyncio.sleep(WATCH_SECONDS)

    @asynccontextmanager
    async def _http_server(self, health: Health) -> AsyncIterator[None]:
        app = web.Application()
        app.add_routes(health.routes())
        for chat in self.chats:
            app.add_routes(chat.routes(self.desk))
        services = self.desk.services
        app.add_subapp(
            ROOT, Console(services, self.desk.in_force, self.http.public_url).application()
        )
        # Tokens and sign-in links are in URLs, so requests are not logged.
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            if self.free_port:
                await self.free_port()
            try:
                await web.TCPSite(runner, self.http.host, self.http.port).start()
            except OSError as error:
                raise SetupError(
                    f"Cannot listen on {self.http.host}:{self.http.port} ({error.strerror}). "
                    "Choose another http.port, or for the demo another --port."
                ) from None
            self.url = f"http://{self.http.host}:{runner.addresses[0][1]}"
            services.address = self.http.address(runner.addresses[0][1])
            yield
        finally:
            await runner.cleanup()


async def _verify(chat: Chat) -> None:
    """Wrong credentials stop the start. A platform that is down does not."""
    try:
        await asyncio.wait_for(chat.verify(), VERIFY_SECONDS)
    except TimeoutError:
        log.warning("%s does not answer; I will keep trying", chat.platform)
    except ChatError as error:
        log_failure(log, f"{chat.platform} cannot be reached; I will keep trying", error)
