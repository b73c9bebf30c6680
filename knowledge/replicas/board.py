"""What replicas tell each other about the shared index.

Only those that have the settings in force may change it. A lease makes one of them the leader of
a stage, and every change names the facts that it relies on, so that of a replica which has been
overtaken is refused.
"""

import asyncio
import hashlib
import json
import time
import uuid
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self

from config.errors import SetupError
from config.workspace import SETTINGS_FILE, Workspace
from knowledge import readers
from knowledge.indexing import preparing
from knowledge.indexing.following import INDEX_SETTINGS
from knowledge.replicas.postgres import Postgres
from knowledge.sources.scan_cache import digest_of

FACTS = """
SELECT name, value FROM facts
UNION ALL SELECT 'in_force', settings || ' ' || readers_version FROM in_force
UNION ALL SELECT 'lease ' || name, holder FROM leases
UNION ALL SELECT 'lapsed ' || name, 'yes' FROM leases WHERE until < now()
UNION ALL SELECT 'note ' || name, digest FROM notes
UNION ALL SELECT 'changes', last_value::text FROM changes
UNION ALL SELECT 'hidden', coalesce(string_agg(id::text, ' ' ORDER BY id), '')
    FROM versions WHERE NOT live
"""
_IS_IN_FORCE = (
    "EXISTS (SELECT 1 FROM in_force WHERE settings = ? AND readers_version = ? FOR SHARE)"
)
_OTHER_FOLLOWERS = """
SELECT application_name FROM pg_stat_activity, in_force
WHERE datname = current_database() AND pid != pg_backend_pid()
AND starts_with(application_name, 'askdesk ' || settings || ' ')
"""

PROBLEMS = "problems"
"""The note of what the last reindex could not read. It goes by the collections in force."""

relied_on: ContextVar[Mapping[str, str]] = ContextVar("relied_on")


class Overtaken(SetupError):
    def __init__(self) -> None:
        super().__init__(
            "another replica has put other settings in force, or has taken over. "
            f"Give this one its {SETTINGS_FILE}; or save this one's again, and send `reload`"
        )


@contextmanager
def relying_on(facts: Mapping[str, str]) -> Iterator[None]:
    token = relied_on.set({**relied_on.get({}), **facts})
    try:
        yield
    finally:
        relied_on.reset(token)


@dataclass(frozen=True)
class Policy:
    """All that decides what a replica would put into the index, and where."""

    settings: str
    readers_version: int
    """Greater for a release that reads documents better, and for an install with OCR."""
    saved_at: float

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        """Of settings that have just been loaded: their file may be saved again later."""
        keys, file = {*INDEX_SETTINGS, "qdrant"}, workspace.path(SETTINGS_FILE)
        given = workspace.settings.model_dump(mode="json", include=keys, exclude_defaults=True)
        digest = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()[:24]
        saved_at = file.stat().st_mtime if file.exists() else 0
        version = int(readers.VERSION.partition("+")[0]) + preparing.VERSION
        return cls(digest, 2 * version + readers.HAS_OCR, saved_at)

    @property
    def facts(self) -> dict[str, str]:
        """As they are while it is in force."""
        return {"in_force": f"{self.settings} {self.readers_version}"}


class Board:
    """On a connection of its own, so that no long change to the index holds a lease up."""

    def __init__(self, address: str, lease_seconds: float, *, serving: bool) -> None:
        self._db = Postgres(address)
        self._thread = ThreadPoolExecutor(1, "board")
        self._lease_seconds = lease_seconds
        self._serving = serving
        self._id = uuid.uuid4().hex[:12]

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._db.close)
        self._thread.shutdown(wait=False)

    async def stay_connected(self) -> None:
        """The others count this replica among the running ones only while it is."""
        await asyncio.get_running_loop().run_in_executor(self._thread, self._db.stay_connected)

    async def follow(self, policy: Policy, *, just_loaded: bool) -> bool:
        """Put it in force if it is the newest, and say whether it is in force."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._follow, policy, just_loaded)

    def _follow(self, policy: Policy, just_loaded: bool) -> bool:
        db, own = self._db, (policy.settings, policy.readers_version)
        if self._serving and just_loaded:
            db.go_by(f"askdesk {policy.settings} {self._id}")
        with db.transaction():
            [(settings, version, since)] = db.run("SELECT * FROM in_force FOR UPDATE")
            if same := (settings, version) == own:
                wins = self._serving and since < 0
            else:
                newer = policy.saved_at > since or (settings == own[0] and version < own[1])
                wins = (self._serving and newer) or (just_loaded and not db.run(_OTHER_FOLLOWERS))
            if wins:
                # What a command has put in force yields to any server.
                since = max(time.time(), policy.saved_at) if self._serving else -1
                db.run(
                    "UPDATE in_force SET (settings, readers_version, since) = (?, ?, ?)",
                    *own,
                    since,
                )
            if wins and not same:
                db.run("UPDATE leases SET holder = '', until = '-infinity'")
                db.run("DELETE FROM notes WHERE name = ?", PROBLEMS)
        return wins or same

    async def take(self, name: str, policy: Policy, seconds: float = 0) -> str:
        """Gives the new holder of this lease, or nothing if it is another's or may not be ours."""
        holder = uuid.uuid4().hex
        taken = await self._run(
            "INSERT INTO leases SELECT ?, ?, now() + make_interval(secs => ?) "
            f"WHERE {_IS_IN_FORCE} ON CONFLICT (name) DO UPDATE "
            "SET holder = excluded.holder, until = excluded.until WHERE leases.until < now() "
            "RETURNING 1",
            *(name, holder, seconds or self._lease_seconds),
            *(policy.settings, policy.readers_version),
        )
        return holder if taken else ""

    @asynccontextmanager
    async def holding(
        self, name: str, holder: str, *, unfinished: bool = False
    ) -> AsyncIterator[None]:
        """Work that is cut short leaves the lease lapsed, which tells the others to carry on."""
        renewing = asyncio.create_task(self._keep_renewing(holder))
        try:
            with relying_on({f"lease {name}": holder}):
                yield
        except asyncio.CancelledError:
            unfinished = True
            raise
        finally:
            renewing.cancel()
            end = "UPDATE leases SET until = '-infinity'" if unfinished else "DELETE FROM leases"
            with suppress(SetupError):
                await self._run(f"{end} WHERE holder = ?", holder)

    @asynccontextmanager
    async def turn(self, policy: Policy, chore: str, seconds: float) -> AsyncIterator[bool]:
        """A `Rota`. One that fails at its turn leaves it to another."""
        holder = await self.take(chore, policy, seconds * 0.9)
        try:
            with relying_on(policy.facts):
                yield bool(holder)
        except BaseException:
            with suppress(SetupError):
                await self._run("DELETE FROM leases WHERE holder = ? AND name = ?", holder, chore)
            raise

    async def post(self, name: str, content: bytes, policy: Policy) -> None:
        """Nothing is posted unless `policy` is in force."""
        await self._run(
            f"INSERT INTO notes SELECT ?, ?, ? WHERE {_IS_IN_FORCE} ON CONFLICT (name) "
            "DO UPDATE SET digest = excluded.digest, content = excluded.content",
            *(name, digest_of(content), content, policy.settings, policy.readers_version),
        )

    async def note(self, name: str) -> bytes:
        rows = await self._run("SELECT content FROM notes WHERE name = ?", name)
        return bytes(rows[0][0]) if rows else b""

    async def missed_by_all(self, sources: set[str], policy: Policy) -> set[str]:
        """This replica cannot find these files. Gives those that no other server finds either."""
        others = [f"missing {name.split()[-1]}" for (name,) in await self._run(_OTHER_FOLLOWERS)]
        await self._run(
            "DELETE FROM notes WHERE starts_with(name, 'missing ') AND NOT (name IN ?)", others
        )
        if sources:
            await self.post(f"missing {self._id}", json.dumps(sorted(sources)).encode(), policy)
            for name in others:
                sources = sources.intersection(json.loads(await self.note(name) or "[]"))
        return sources

    async def add_tasks(self, stage: str, jobs: Sequence[object]) -> list[int]:
        """Gives their ids, in order. Each relies on the facts that its leader does."""
        rows = await self._run(
            "INSERT INTO tasks (stage, job) SELECT ?, unnest(?::text[]) RETURNING id",
            *(stage, [json.dumps([relied_on.get(), job]) for job in jobs]),
        )
        return sorted(id for (id,) in rows)

    async def task(self, id: int) -> tuple[dict[str, str], Any] | None:
        """The facts that it relies on, and the job. None if it is done, or no longer wanted."""
        rows = await self._run("SELECT job FROM tasks WHERE id = ? AND result IS NULL", id)
        return tuple(json.loads(rows[0][0])) if rows else None

    async def finish_task(self, id: int, result: object) -> None:
        await self._run("UPDATE tasks SET result = ? WHERE id = ?", json.dumps(result), id)

    async def take_results(self, ids: Sequence[int]) -> dict[int, Any]:
        rows = await self._run("DELETE FROM tasks WHERE id IN ? RETURNING id, result", list(ids))
        return {id: json.loads(result) for id, result in rows if result}

    async def drop_tasks(self, stage: str, holder: str) -> None:
        """Only its leader can."""
        await self._run(
            "DELETE FROM tasks USING leases WHERE stage = ? AND holder = ?", stage, holder
        )

    async def _keep_renewing(self, holder: str) -> None:
        while True:
            await asyncio.sleep(self._lease_seconds / 5)
            with suppress(SetupError):  # The work itself will meet that.
                await self._run(
                    "UPDATE leases SET until = now() + make_interval(secs => ?) WHERE holder = ?",
                    *(self._lease_seconds, holder),
                )

    async def _run(self, query: str, *parameters: object) -> list[Any]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._db.run, query, *parameters)
