"""A job's messages in one place: streamed if possible, else edited, else posted once."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Protocol, TypeVar

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_exponential

from agent.event_loop import in_thread_if_long
from bot.chat.cards import Card
from bot.chat.events import Place, Posted
from bot.chat.protocol import ChatError, Refused, Stream, Unreachable
from bot.desk.services import Services
from bot.desk.splitting import split
from bot.logs import log_failure
from bot.store.jobs import Job
from bot.store.outages import STORAGE_ERRORS
from config.language import Language
from config.texts import operations

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class LiveContent(Protocol):
    """Work that people can watch."""

    changed: asyncio.Event
    streamed: bool
    """Its text only ever grows, and it is over within minutes."""

    def card(self) -> Card:
        """How it stands now, with the current activity as the note."""

    async def may_be_shown(self) -> bool:
        return True


class Reply:
    def __init__(self, services: Services, job: Job, place: Place) -> None:
        self._inbox = services.inbox
        self._chat = services.chats[place.platform]
        self._job = job
        self._place = place
        self._sent = 0
        self._stream: Stream | None = None
        self._in_doubt_since = job.in_doubt_since

    async def send(self, card: Card) -> Posted:
        """Deliver a final card, in place of the live message if there is one."""
        parts = await in_thread_if_long(len(card.text), lambda: split(card, self._chat.fits))
        for part in parts:
            posted = await _patiently(self._deliver, part)
            self._sent += 1
        return posted

    @asynccontextmanager
    async def live(self, work: LiveContent, asker: str) -> AsyncIterator[None]:
        """Show work as it goes on. Nothing that goes wrong here can cost the final card."""
        over = asyncio.Event()
        showing = asyncio.create_task(self._show(work, asker, over))

        async def end() -> None:
            over.set()
            work.changed.set()
            await asyncio.wait([showing])

        try:
            yield
        except asyncio.CancelledError:
            showing.cancel()
            raise
        except STORAGE_ERRORS:
            await end()
            await self._explain_delay(work.card().language)
            raise
        finally:
            await end()

    async def _explain_delay(self, language: Language) -> None:
        if existing := self._existing:
            card = Card(text=operations.DELAYED(language), language=language)
            with suppress(ChatError):
                await self._replace(existing, card)

    async def _replace(self, existing: Posted, card: Card) -> None:
        await (self._stream.finish(card) if self._stream else self._chat.update(existing, card))
        self._stream = None

    async def _deliver(self, card: Card) -> Posted:
        if existing := self._existing:
            try:
                await self._replace(existing, card)
                return existing
            except Refused as error:
                log_failure(log, "Posting anew", error)
                self._stream = None
        return await self._post(card, f"{self._key}-anew" if existing else self._key)

    async def _post(self, card: Card, key: str) -> Posted:
        try:
            posted = await self._chat.post(self._place, card, key, self._in_doubt_since)
        except Unreachable:
            self._in_doubt_since = self._job.created_at
            raise
        return await self._record(posted)

    async def _show(self, work: LiveContent, asker: str, over: asyncio.Event) -> None:
        try:
            shown = work.card()
            pause = await self._open(shown, asker, streamed=work.streamed)
            while pause is not None and (posted := self._existing):
                with suppress(TimeoutError):
                    await asyncio.wait_for(over.wait(), pause)
                await work.changed.wait()
                if over.is_set():
                    return
                work.changed.clear()
                pause = 0
                if (card := work.card()) == shown:
                    continue
                if not self._chat.fits(card) or not await work.may_be_shown():
                    return
                if self._stream:
                    await self._stream.show(card.text, card.note)
                else:
                    await self._chat.update(posted, card)
                shown, pause = card, self._chat.pace(streaming=self._stream is not None)
        except Exception as error:
            log_failure(log, "Stopped showing progress", error)

    async def _open(self, working: Card, asker: str, streamed: bool) -> float | None:
        """Put up the live message. Returns the seconds until it may change, if it ever may."""
        fresh = not self._existing and not self._in_doubt_since
        if fresh and streamed and self._chat.pace(streaming=True) is not None:
            try:
                self._stream = await self._chat.stream(self._place, asker, working, self._key)
            except ChatError as error:
                log.info("Falling back from a stream to edits: %s", error)
                if isinstance(error, Unreachable):
                    self._in_doubt_since = self._job.created_at
            else:
                await self._record(self._stream.posted)
                return 0
        pause = self._chat.pace(streaming=False)
        if not self._existing and (pause is not None or not streamed):
            await self._post(working, self._key)
        return pause

    @property
    def _existing(self) -> Posted | None:
        replies = self._job.replies
        return replies[self._sent] if self._sent < len(replies) else None

    @property
    def _key(self) -> str:
        return f"{self._job.id}-{self._sent}"

    async def _record(self, posted: Posted) -> Posted:
        before, after = self._job.replies[: self._sent], self._job.replies[self._sent + 1 :]
        self._job.replies = (*before, posted, *after)  # At once, in case the database is away.
        await self._inbox.note(self._job, replies=self._job.replies)
        return posted


async def _patiently(call: Callable[[Card], Awaitable[Result]], card: Card) -> Result:
    """Wait out a short outage here: running the whole job again would cost a model call."""
    retrying = AsyncRetrying(
        retry=retry_if_exception_type(Unreachable),
        wait=wait_exponential(multiplier=0.25, max=10),
        stop=stop_after_delay(120),
        reraise=True,
    )
    return await retrying(call, card)
