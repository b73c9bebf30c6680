"""Stores each message before it is acknowledged. Those that arrive together share one write."""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bot import metrics
from bot.chat.cards import Card
from bot.chat.events import Message
from bot.chat.protocol import ChatError
from bot.desk.context import INCOMING, Incoming
from bot.desk.notices import NOTICE, Notice
from bot.desk.services import Services
from bot.jobs.inbox import Row
from bot.logs import log_failure
from bot.store.database import Session, insert_all_new
from bot.store.heard import Heard, heard_as_sent
from bot.store.jobs import digest, jobs_awaited_by, known_jobs
from bot.store.outages import STORAGE_ERRORS
from config.language import language_of
from config.texts import Text, answers, operations

log = logging.getLogger(__name__)

LARGEST_BATCH = 500
REMEMBERED_SECONDS = 5


@dataclass
class Arrival:
    """A message that waits to be stored."""

    message: Message
    own_lane: bool
    outcome: str = "failed"
    done: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def once(self) -> str:
        return _once(self.message)


def _once(message: Message) -> str:
    return f"{message.place.platform}:{message.id}"


class NotStored(Exception):
    """The platform gets no acknowledgement, and so sends the message again."""


class Intake:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._arrivals: list[Arrival] = []
        self._lately: dict[str, Arrival] = {}
        self._writing = False
        self._warned: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    async def has_just_stored(self, message: Message) -> bool:
        """Slack sends each mention twice, and the second needs neither a query nor a search."""
        if (first := self._lately.get(_once(message))) is None:
            return False
        await first.done.wait()
        if stored := first.outcome == "stored":
            metrics.MESSAGES.labels(message.place.platform, "repeated").inc()
        return stored

    async def store(self, message: Message, own_lane: bool) -> None:
        self._arrivals.append(arrival := Arrival(message, own_lane))
        self._lately[once := arrival.once] = arrival
        asyncio.get_running_loop().call_later(REMEMBERED_SECONDS, self._lately.pop, once, None)
        if not self._writing:
            self._writing = True
            self._spawn(self._write_all())
        await arrival.done.wait()
        metrics.MESSAGES.labels(message.place.platform, arrival.outcome).inc()
        if arrival.outcome == "failed":
            if message.addressed and arrival.message.sender_id not in self._warned:
                self._warned.add(arrival.message.sender_id)
                self._spawn(self._warn(arrival))
            raise NotStored

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _write_all(self) -> None:
        while self._arrivals:
            batch: list[Arrival] = []
            try:
                try:
                    await self._write(batch)
                except STORAGE_ERRORS:  # After a restart of the database, one use always fails.
                    await self._write(batch)
                self._warned.clear()
            except Exception as error:
                log_failure(log, "Messages were not stored", error)
                self._fill(batch)
            for arrival in batch:
                arrival.done.set()
        self._writing = False

    def _fill(self, batch: list[Arrival]) -> None:
        room = LARGEST_BATCH - len(batch)
        batch += self._arrivals[:room]
        del self._arrivals[:room]

    async def _write(self, batch: list[Arrival]) -> None:
        async with self._services.database.begin_shared() as db:
            await db.connection()
            self._fill(batch)  # Only now, to include all that came while the database was busy.
            outcomes = await self._admit(db, batch)
        for arrival, outcome in zip(batch, outcomes, strict=True):
            arrival.outcome = outcome

    async def _admit(self, db: Session, batch: Sequence[Arrival]) -> list[str]:
        inbox, limits = self._services.inbox, self._services.settings.limits
        known = await known_jobs(db, {digest(arrival.once) for arrival in batch})
        waiting = await jobs_awaited_by(db, {arrival.message.sender_id for arrival in batch})
        rows, heard, outcomes = [], [], []
        for arrival in batch:
            if digest(arrival.once) in known:
                outcomes.append("repeated")
            elif len(arrival.message.text) > limits.message_characters:
                outcomes.append("too_long")
                rows += self._refusal(arrival, answers.TOO_LONG, arrival.once)
            elif waiting[arrival.message.sender_id] >= limits.waiting_per_person:
                outcomes.append("too_fast")
                # One a minute, or the refusals would use up everybody's rate limit.
                once = f"{arrival.message.sender_id}:{self._services.now():%F %H:%M}"
                rows += self._refusal(arrival, operations.TOO_FAST, once)
            else:
                outcomes.append("stored")
                rows.append(row := self._question(arrival))
                heard.append(heard_as_sent(arrival.message, row["id"], row["created_at"]))
                known.add(digest(arrival.once))
                waiting[arrival.message.sender_id] += 1
        # If another replica is storing one of these too, the keys keep it to one row.
        await inbox.add_rows(db, rows)
        await insert_all_new(db, Heard, heard)
        return outcomes

    def _question(self, arrival: Arrival) -> Row:
        services, message = self._services, arrival.message
        text = services.agent.mask(message.text.replace("\0", ""))  # PostgreSQL cannot store it.
        return services.inbox.row(
            INCOMING,
            Incoming(replace(message, text=text)),
            queue=message.place.platform,
            lane="" if arrival.own_lane else message.place.conversation,
            once=arrival.once,
            person=arrival.message.sender_id,
        )

    def _refusal(self, arrival: Arrival, why: Text, once: str) -> list[Row]:
        if not arrival.message.addressed:
            return []
        place = arrival.message.place
        notice = Notice(place, self._card(arrival, why))
        return [self._services.inbox.row(NOTICE, notice, queue=place.platform, once=f"no:{once}")]

    async def _warn(self, arrival: Arrival) -> None:
        """Once for each person in an outage, and directly, since the inbox is what has failed."""
        place, card = arrival.message.place, self._card(arrival, operations.CANNOT_STORE)
        try:
            await self._services.chats[place.platform].post(place, card, digest(f"!{arrival.once}"))
        except ChatError as error:
            log_failure(log, "Someone was not told of the outage", error)

    def _card(self, arrival: Arrival, text: Text) -> Card:
        language = language_of(arrival.message.text[:1000])
        limit = self._services.settings.limits.message_characters
        return Card(text=text(language, limit=limit), language=language)
