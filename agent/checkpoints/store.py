"""Where conversations are checkpointed."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from langchain_core.messages import AnyMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from agent.checkpoints import sqlite_driver
from agent.checkpoints.paused import Fork


def on_thread(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread}}


class Checkpoints(ABC):
    """LangGraph's checkpointer, with the pruning that it lacks."""

    saver: BaseCheckpointSaver[Any]

    @staticmethod
    def open(where: Path | str | None) -> AbstractAsyncContextManager["Checkpoints"]:
        """In a SQLite file, at a PostgreSQL address, or else only as long as the process lives."""
        if isinstance(where, str):
            from agent.checkpoints.postgres import open_postgres

            return open_postgres(where)
        return _open_sqlite(where)

    async def messages(self, thread: str) -> list[AnyMessage]:
        checkpoint = await self.saver.aget(on_thread(thread))
        return list(checkpoint["channel_values"].get("messages", [])) if checkpoint else []

    async def idle_since(self, thread: str, moment: datetime) -> bool:
        checkpoint = await self.saver.aget(on_thread(thread))
        return checkpoint is None or datetime.fromisoformat(checkpoint["ts"]) < moment

    async def forget(self, thread: str) -> None:
        await self.saver.adelete_thread(thread)

    async def rewind(self, thread: str, checkpoint: str | None) -> None:
        """Undo any run since that checkpoint."""
        if await self.latest(thread) != checkpoint:
            await self.keep_only(thread, checkpoint)

    async def forks_of(self, turns: Collection[str]) -> list[str]:
        forks = {thread: Fork.of_thread(thread) for thread in await self.threads()}
        return [thread for thread, fork in forks.items() if fork and fork.turn in turns]

    async def copy_to(self, other: "Checkpoints") -> None:
        """Through the savers, since each lays its tables out in its own way."""
        async for config, checkpoint, metadata, parent, pending in self.saver.alist(None):
            after = parent or {"configurable": {**config["configurable"], "checkpoint_id": None}}
            await other.saver.aput(after, checkpoint, metadata, checkpoint["channel_versions"])
            by_task: dict[str, list[tuple[str, Any]]] = {}
            for task, channel, value in pending or ():
                by_task.setdefault(task, []).append((channel, value))
            for task, writes in by_task.items():
                await other.saver.aput_writes(config, writes, task)

    @abstractmethod
    async def threads(self) -> set[str]: ...

    @abstractmethod
    async def latest(self, thread: str) -> str | None: ...

    @abstractmethod
    async def keep_only(self, thread: str, checkpoint: str | None) -> None:
        """Drop every other checkpoint: older ones to save space, newer ones to undo a run."""


class _SqliteCheckpoints(Checkpoints):
    saver: AsyncSqliteSaver

    def __init__(self, saver: AsyncSqliteSaver) -> None:
        self.saver = saver

    async def threads(self) -> set[str]:
        async with self.saver.lock:
            rows = await self.saver.conn.execute_fetchall("SELECT thread_id FROM checkpoints")
        return {thread for (thread,) in rows}

    async def latest(self, thread: str) -> str | None:
        query = "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id=? AND checkpoint_ns=''"
        async with self.saver.lock:
            [(checkpoint,)] = await self.saver.conn.execute_fetchall(query, (thread,))
        return str(checkpoint) if checkpoint else None

    async def keep_only(self, thread: str, checkpoint: str | None) -> None:
        async with self.saver.lock:
            await self.saver.conn.execute(
                "DELETE FROM checkpoints WHERE thread_id=? AND checkpoint_id IS NOT ?",
                (thread, checkpoint),
            )
            await self.saver.conn.execute("DELETE FROM writes WHERE thread_id=?", (thread,))
            await self.saver.conn.commit()


@asynccontextmanager
async def _open_sqlite(file: Path | None) -> AsyncIterator[Checkpoints]:
    connection = await sqlite_driver.connect(str(file or ":memory:"))
    try:
        await (saver := AsyncSqliteSaver(connection)).setup()
        yield _SqliteCheckpoints(saver)
    finally:
        await connection.close()
