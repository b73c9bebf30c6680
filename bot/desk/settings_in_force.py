"""Puts new settings in force, and keeps a replica from working under any but the latest access."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from agent.agent import Agent
from bot.desk.services import Services
from bot.jobs.replicas import others_are_alive
from bot.logs import log_failure
from bot.people.directory import People
from bot.people.people_file import PeopleFileRow, read_people
from bot.store.access_in_force import AccessInForce, access_in_force
from bot.store.database import Session, delete_rows
from bot.store.jobs import digest
from config.errors import SetupError
from config.workspace import SETTINGS_FILE, Workspace

log = logging.getLogger(__name__)

ACCESS = {"collections", "admins", "people", "approvals", "channels", "offices"}
"""The settings that say who may do what. They apply whatever else fails."""
LONGEST_TURN = timedelta(minutes=15)


class OnlyAccessApplied(SetupError):
    """The other settings stay as they were."""


class SettingsInForce:
    def __init__(
        self,
        services: Services,
        load: Callable[[], Workspace],
        resources: AsyncExitStack,
        announce: Callable[[], Awaitable[None]],
    ) -> None:
        self._services, self._load, self._announce = services, load, announce
        self._records: Sequence[PeopleFileRow] = ()
        self._version = ""
        self._one_at_a_time = asyncio.Lock()
        self._agents: list[tuple[datetime, AsyncExitStack]] = []
        resources.push_async_callback(self._close_agents)
        self.problem = ""
        """Why this replica does not answer."""

    async def start(self) -> None:
        """A replica that starts with old files must not undo a change of access."""
        workspace = self._services.workspace
        self._records = await asyncio.to_thread(read_people, workspace)
        self._version = _version_of(workspace, self._records)
        async with self._services.database() as db:
            in_force, alone = await access_in_force(db), not await others_are_alive(db)
        if alone or in_force is None or _saved_at(workspace) > in_force.written_at:
            await self._publish(self._version)

    async def are_ours(self, db: Session) -> bool:
        """Asked before each job, click and tick."""
        in_force = await access_in_force(db)
        return in_force is not None and in_force.digest == self._version

    async def reload(self, *, for_all: bool) -> None:
        """Raises `SetupError`. With `for_all`, every replica must follow or stop answering."""
        async with self._one_at_a_time:
            workspace, records, failure = await asyncio.to_thread(self._read)
            version, before = _version_of(workspace, records), self._version
            try:
                failure = failure or await self._try_to_adopt(workspace, records)
                if failure and version != before:
                    await self._adopt(self._with_access_of(workspace), records)
                    raise OnlyAccessApplied(str(failure))
                if failure:
                    raise failure
            finally:
                if for_all:
                    await self._publish(version)
                if self._version != before or not failure:
                    await self._announce()

    async def keep_up(self) -> None:
        """If other settings are in force, take them from our own files once those have them."""
        services = self._services
        await self._close_replaced_agents()
        async with self._one_at_a_time, services.database() as db:
            in_force = await access_in_force(db)
        try:
            if in_force and in_force.digest != self._version:
                await self._catch_up(in_force)
        except SetupError as error:
            if self.problem != str(error):
                log_failure(log, "Not answering, for want of the settings in force", error)
            self.problem = str(error)
        else:
            self.problem = ""

    async def _catch_up(self, in_force: AccessInForce) -> None:
        workspace, records, _ = await asyncio.to_thread(self._read)
        same = _version_of(workspace, records) == in_force.digest
        if not same and _saved_at(workspace) <= in_force.written_at:
            raise SetupError(
                f"Another replica has other settings on access. Give this one its {SETTINGS_FILE} "
                "and people file; or save this one's again, to put them in force everywhere."
            )
        with suppress(OnlyAccessApplied):
            await self.reload(for_all=not same)
        await self._resume_work()

    def _read(self) -> tuple[Workspace, Sequence[PeopleFileRow], SetupError | None]:
        workspace = self._load()
        try:
            return workspace, read_people(workspace), None
        except SetupError as error:
            return workspace, self._records, error

    def _with_access_of(self, new: Workspace) -> Workspace:
        old, access = self._services.workspace, {key: getattr(new.settings, key) for key in ACCESS}
        return replace(old, settings=old.settings.model_copy(update=access))

    async def _try_to_adopt(
        self, workspace: Workspace, records: Sequence[PeopleFileRow]
    ) -> SetupError | None:
        try:
            for feature in self._services.features:
                await feature.check_settings(workspace)
            await self._adopt(workspace, records)
        except SetupError as error:
            return error
        except Exception as error:
            log_failure(log, "The new settings failed", error)
            return SetupError(f"Applying them failed with {type(error).__name__}; see the log.")
        return None

    async def _adopt(self, workspace: Workspace, records: Sequence[PeopleFileRow]) -> None:
        """Builds everything first, so that a mistake leaves the old settings whole."""
        services = self._services
        async with AsyncExitStack() as attempt:
            agent = await attempt.enter_async_context(
                Agent.open(workspace, services.agent.checkpoints)
            )
            await services.knowledge.use(workspace)
            self._agents.append((services.now(), attempt.pop_all()))
        services.workspace, services.agent = workspace, agent
        services.people = People(services.chats, records)
        self._records, self._version = records, _version_of(workspace, records)

    async def _publish(self, version: str) -> None:
        async with self._services.database.begin() as db:
            if await db.get(AccessInForce, version):
                return  # Its time stays, so that files saved since on another replica still count.
            await delete_rows(db, AccessInForce)
            db.add(AccessInForce(digest=version, written_at=datetime.now(UTC)))
        await self._resume_work()

    async def _resume_work(self) -> None:
        await self._services.inbox.offer_all()
        self._services.inbox.filled.set()

    async def _close_replaced_agents(self) -> None:
        """Each with its MCP servers, once its last turns must be over."""
        while len(self._agents) > 1 and self._agents[1][0] < self._services.now() - LONGEST_TURN:
            await self._agents.pop(0)[1].aclose()

    async def _close_agents(self) -> None:
        for _, agent in self._agents:
            await agent.aclose()


def _version_of(workspace: Workspace, records: Sequence[PeopleFileRow]) -> str:
    access = workspace.settings.model_dump(mode="json", include=ACCESS, exclude_defaults=True)
    return digest(json.dumps([access, sorted(map(repr, records))], sort_keys=True))


def _saved_at(workspace: Workspace) -> datetime:
    files = (workspace.path(name) for name in (SETTINGS_FILE, workspace.settings.people) if name)
    return datetime.fromtimestamp(max(f.stat().st_mtime for f in files if f.exists()), UTC)
