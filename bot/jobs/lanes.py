"""The DBOS queues, which give each lane to one replica at a time. Every method blocks.

DBOS stores and logs whatever passes through it, so it is given only a lane's digest. A workflow
means "run what waits in this lane", which makes a repeated one harmless.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from dbos import DBOS, DBOSClient, EnqueueOptions
from sqlalchemy import Engine, create_engine, event

from bot.jobs.replicas import REPLICA
from bot.jobs.schedule import TickSchedule
from bot.store.storage import Storage

NAME, WORKFLOW = "askdesk", "run_lane"
VERSION = "1"
"""Never changes: work that was queued under another version would not run."""
ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
BRIEFLY: dict[str, Any] = {"load_input": False, "load_output": False}


class Lane(NamedTuple):
    queue: str
    id: str


class Lanes:
    def __init__(self, storage: Storage) -> None:
        self._shared = storage.postgres is not None
        self._engine = _engine(storage)
        self._url = self._engine.url.render_as_string(hide_password=False)
        # Without its endless retries, which would keep a server from stopping during an outage.
        self._client = DBOSClient(
            system_database_engine=self._engine,
            application_name=NAME,
            retry_connection_errors=False,
            lazy=True,
        )
        self.schedule = TickSchedule(self._client)

    def launch(
        self,
        queues: Sequence[str],
        concurrency: int,
        run: Callable[[Lane], None],
        tick: Callable[[], bool],
        declare_more: Callable[[DBOSClient], Sequence[str]] | None,
    ) -> None:
        """`declare_more` adds other workflows, and gives the names of their queues."""
        DBOS(
            config={
                "name": NAME,
                "application_version": VERSION,
                # On SQLite, the next process is the same executor, and recovers this one's work.
                "executor_id": REPLICA if self._shared else "local",
                "system_database_url": self._url,
                "system_database_engine": self._engine,
                "log_level": "CRITICAL",
                "notification_listener_polling_interval_sec": 0.1,
                "scheduler_polling_interval_sec": 2,
                "run_migrations": False,
            }
        )

        @DBOS.workflow(name=WORKFLOW)
        def run_lane(queue: str, lane: str) -> None:
            run(Lane(queue, lane))

        # Before the launch, or DBOS takes a second to notice new queues.
        DBOS.migrate(self._url)
        for queue in queues:
            self._client.register_queue(
                queue,
                partition_concurrency=1,
                worker_concurrency=concurrency,
                polling_interval_sec=0.25,
            )
        self.schedule.declare(tick)
        DBOS.listen_queues([*queues, *(declare_more(self._client) if declare_more else ())])
        DBOS.launch()

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)
        self._engine.dispose()

    def enqueue(self, lanes: Collection[Lane]) -> None:
        with self._engine.begin() as connection:
            for lane in lanes:
                options = EnqueueOptions(
                    workflow_name=WORKFLOW,
                    app_version=VERSION,
                    queue_name=lane.queue,
                    queue_partition_key=lane.id,
                )
                self._client.enqueue_in_transaction(connection, options, *lane)
        for queue in {lane.queue for lane in lanes}:
            DBOS.wake_queue(queue)

    def active(self) -> set[str | None]:
        """The lanes that are queued or running."""
        return {w.queue_partition_key for w in self._client.list_queued_workflows(**BRIEFLY)}

    def busy_replicas(self) -> set[str]:
        running = self._client.list_workflows(status="PENDING", **BRIEFLY)
        return {workflow.executor_id for workflow in running if workflow.executor_id}

    def take_over(self, replicas: Collection[str]) -> None:
        DBOS.recover_workflows(list(replicas))

    def prune(self) -> None:
        while ended := self._client.list_workflows(status=ENDED, limit=500, **BRIEFLY):
            self._client.delete_workflows([workflow.workflow_id for workflow in ended])


def _engine(storage: Storage) -> Engine:
    url = storage.url(storage.queue_file)
    if storage.postgres:
        return create_engine(url, pool_size=4, max_overflow=4)
    engine = create_engine(url, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def tune(connection: Any, _: object) -> None:
        connection.isolation_level = "IMMEDIATE"
        # The inbox is what must survive a power cut, so the queue need not wait for the disk.
        for pragma in (
            "busy_timeout=30000",
            "journal_mode=WAL",
            "synchronous=NORMAL",
            "foreign_keys=ON",
        ):
            connection.execute(f"PRAGMA {pragma}")

    return engine
