"""Opens the desk and everything behind it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime

from agent.agent import Agent
from agent.checkpoints.store import Checkpoints
from bot.app.front_desk import FrontDesk
from bot.chat.protocol import Chat
from bot.desk.clock import Clock
from bot.desk.services import Services
from bot.jobs.inbox import Inbox
from bot.people.directory import People
from bot.people.people_file import read_people
from bot.store.database import open_database
from bot.store.jobs import last_job_at
from bot.store.storage import Storage
from config.base import PLAYGROUND
from config.workspace import Workspace
from knowledge.base import KnowledgeBase


@asynccontextmanager
async def open_desk(
    load: Callable[[], Workspace],
    storage: Storage,
    chats: Sequence[Chat],
    knowledge: KnowledgeBase,
    now: Callable[[], datetime] | None = None,
) -> AsyncIterator[FrontDesk]:
    """The desk takes messages in at once. It works on them while a `JobRunner` runs."""
    workspace = load()
    by_platform = {chat.platform: chat for chat in chats}
    async with AsyncExitStack() as resources:
        database = await resources.enter_async_context(open_database(storage))
        checkpoints = await resources.enter_async_context(Checkpoints.open(storage.checkpoints))
        agent = await resources.enter_async_context(Agent.open(workspace, checkpoints))
        people = People(by_platform, await asyncio.to_thread(read_people, workspace))
        async with database() as db:
            last_active = await last_job_at(db)
        # The playground has no platform to ask the time, and nothing real to lose.
        clock = Clock(last_active if by_platform.keys() - {PLAYGROUND} else None)
        now = now or clock.now
        inbox = Inbox(database, now)
        services = Services(
            workspace, agent, people, by_platform, knowledge, database, inbox, now, clock
        )
        desk = FrontDesk(services, load, resources)
        await desk.in_force.start()
        await desk.settings_changed()
        yield desk
