"""The DBOS schedule that gives each tick to one replica. Every method blocks."""

import time
from collections.abc import Callable
from datetime import datetime

from dbos import DBOS, DBOSClient

from bot.jobs.inbox import DESK_QUEUE

NAME = "tick"
TICK_SECONDS = 30
MOST_MISSED = 4


class TickSchedule:
    """It says only when to look. What is due is decided by the desk's own, guarded clock."""

    def __init__(self, client: DBOSClient) -> None:
        self._client = client
        self._rest_until = 0.0
        self._declined = False

    def declare(self, tick: Callable[[], bool]) -> None:
        """Before DBOS is launched. `tick` returns False if this replica may not do it."""

        @DBOS.workflow(name=NAME)
        def run_tick(scheduled_at: datetime, context: float) -> None:
            # This tick does the work of any that have piled up behind it.
            while piled := self._client.list_workflows(name=NAME, status="ENQUEUED", limit=500):
                self._client.delete_workflows([workflow.workflow_id for workflow in piled])
            self._declined = not tick()

        if self._client.get_schedule(NAME) is None:
            self._start_from_now()

    def mend(self) -> None:
        """Offer a declined tick to all replicas again, and recover from a jump of the clock.

        After a jump, DBOS would replay every tick between, or wait for years.
        """
        if self._declined:
            self._declined = False
            self._client.trigger_schedule(NAME)
        if time.monotonic() > self._rest_until and self._is_out_of_step():
            # Or replicas whose clocks disagree would do nothing but mend it.
            self._rest_until = time.monotonic() + TICK_SECONDS
            self._client.delete_schedule(NAME)
            self._start_from_now()
            self._client.trigger_schedule(NAME)

    def _is_out_of_step(self) -> bool:
        if (schedule := self._client.get_schedule(NAME)) is None:
            return True
        fired = schedule["last_fired_at"]
        last = datetime.fromisoformat(fired).timestamp() if fired else schedule["context"]
        return bool(abs(time.time() - last) > MOST_MISSED * TICK_SECONDS)

    def _start_from_now(self) -> None:
        now = time.time()
        self._client.apply_schedules(
            [
                {
                    "schedule_name": NAME,
                    "workflow_name": NAME,
                    "schedule": f"{int(now) % TICK_SECONDS}/{TICK_SECONDS} * * * * *",
                    "context": now,
                    "queue_name": DESK_QUEUE,
                    "queue_partition_key": NAME,
                }
            ]
        )
