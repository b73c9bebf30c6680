"""Slack's native streams, and how fast an answer may be updated."""

import logging
from dataclasses import dataclass
from weakref import WeakSet

from bot.chat.cards import Card, clip
from bot.chat.events import Place, Posted
from bot.chat.protocol import Refused
from bot.slack.api import Json, NoAnswer, SlackApi, SlackRefusal, Throttled
from bot.slack.directory import SlackDirectory
from bot.slack.markdown import defuse
from bot.slack.outbox import SlackOutbox, address, mark_of
from bot.slack.rendering import MAX_CHARACTERS

log = logging.getLogger(__name__)

_STREAM_SHARE = 0.9  # of a rate limit; the rest is a margin
_EDIT_SHARE = 0.75  # the rest is kept for final answers and clicks


@dataclass(eq=False)
class SlackStream:
    """An answer that is being written. Its activity is a task inside it, and ends with it."""

    _api: SlackApi
    _outbox: SlackOutbox
    posted: Posted
    _task_id: str
    _activity: str
    _text: str = ""
    finished: bool = False

    async def show(self, text: str, activity: str) -> None:
        text = defuse(text)
        if not text.startswith(self._text) or len(text) > MAX_CHARACTERS:
            raise Refused("A Slack stream can only grow, and only to the size of one message")
        chunks = []
        if activity != self._activity:
            chunks.append(_task(self._task_id, activity or self._activity, done=not activity))
        if added := text[len(self._text) :]:
            chunks.append({"type": "markdown_text", "text": added})
        if not chunks:
            return
        channel, ts = address(self.posted)
        try:
            await self._api.call(
                "chat.appendStream", patience=0, channel=channel, ts=ts, chunks=chunks
            )
        except Throttled:
            return  # the next call catches up
        self._text, self._activity = text, activity

    async def finish(self, card: Card) -> None:
        if not self.finished:
            await self._outbox.stop_stream(self.posted)
            self.finished = True
        await self._outbox.update(self.posted, card)


class StreamOpener:
    """Opens streams while the rate limits allow, and sets their pace."""

    def __init__(self, api: SlackApi, directory: SlackDirectory, outbox: SlackOutbox) -> None:
        self._api = api
        self._directory = directory
        self._outbox = outbox
        self._opened: WeakSet[SlackStream] = WeakSet()
        self._opening = 0

    def pace(self, streaming: bool) -> float | None:
        limits, settings = self._api.rate_limits, self._api.settings
        if streaming:
            appends = limits["chat.appendStream"]
            if appends.load >= 1:
                return None
            return max(settings.stream_seconds, 60 * self._live / (appends.limit * _STREAM_SHARE))
        # Any recent post may be a placeholder that still has its final edit to come.
        edits = limits["chat.update"]
        owed = self._live + limits["chat.postMessage"].calls
        load = edits.load + owed / edits.limit
        return settings.edit_seconds * (1 + 2 * load) if load < _EDIT_SHARE else None

    async def open(self, place: Place, asker: str, working: Card, key: str) -> SlackStream:
        if not self._api.settings.streaming:
            raise Refused("slack.streaming is off")
        if not (thread := place.thread or place.reply_to):
            raise Refused("A Slack stream needs a message to reply to")
        if not self._can_afford_another():
            raise Refused("Slack's rate limits leave no room for another stream")
        self._opening += 1
        try:
            posted = await self._start(place, thread, asker, working.note, key)
        except Throttled as error:
            raise Refused(str(error)) from None
        except SlackRefusal as rejection:
            log.warning("%s. The answer is sent without streaming.", rejection)
            raise
        finally:
            self._opening -= 1
        stream = SlackStream(self._api, self._outbox, posted, mark_of(key), working.note)
        self._opened.add(stream)
        return stream

    async def _start(self, place: Place, thread: str, asker: str, note: str, key: str) -> Posted:
        channel = await self._directory.channel_of(place)
        if found := await self._outbox.recover(channel, key, thread):
            return found
        try:
            return await self._outbox.send(
                "chat.startStream",
                channel,
                thread,
                key,
                patience=0,
                recipient_user_id=asker,
                recipient_team_id=await self._directory.team_of(asker),
                chunks=[_task(mark_of(key), note or "…", done=False)],
            )
        except NoAnswer:
            if found := await self._outbox.recover(channel, key, thread):
                return found
            raise

    @property
    def _live(self) -> int:
        return self._opening + sum(not stream.finished for stream in self._opened)

    def _can_afford_another(self) -> bool:
        """Every live stream will need one stop and one edit."""
        endings = (self._api.rate_limits[method] for method in ("chat.stopStream", "chat.update"))
        return all(window.load + self._live / window.limit < _STREAM_SHARE for window in endings)


def _task(task_id: str, title: str, *, done: bool) -> Json:
    status = "complete" if done else "in_progress"
    title = clip(defuse(title), 256)
    return {"type": "task_update", "id": task_id, "title": title, "status": status}
