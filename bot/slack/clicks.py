"""Takes clicks and forms to the desk, and carries out its reactions."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Coroutine
from typing import Any

from bot.chat.cards import Card
from bot.chat.events import Click, Place, Posted
from bot.chat.protocol import ChatError, Desk
from bot.slack import dialogs, rendering
from bot.slack.api import Json, SlackApi
from bot.slack.directory import SlackDirectory
from bot.slack.outbox import HOME, SlackOutbox, address, posted_at
from bot.slack.parsing import parse_inputs

log = logging.getLogger(__name__)

_ACK_WITHIN = 2.0  # Slack allows three seconds, the way there and back included


class ClickHandler:
    def __init__(self, api: SlackApi, directory: SlackDirectory, outbox: SlackOutbox) -> None:
        self._api = api
        self._directory = directory
        self._outbox = outbox

    async def pressed(self, desk: Desk, payload: Json) -> None:
        action, user = payload["actions"][0], payload["user"]["id"]
        if not (button := rendering.BUTTON_ID.fullmatch(action["action_id"])):
            return  # a box was ticked in a form that is still open
        container = payload["container"]
        if container["type"] == "view":
            on = posted_at(HOME, user)
        else:
            on = posted_at(container["channel_id"], container["message_ts"])
        click = Click(user, on, button["action"], action.get("value", ""))
        thread = payload.get("message", {}).get("thread_ts")
        await self.in_time(self._press(desk, click, thread, payload["trigger_id"]))

    async def submitted(self, desk: Desk, payload: Json) -> Json | None:
        """Returns the view to show next, if the form is refused or leads to another."""
        on, thread, action, value = json.loads(payload["view"]["private_metadata"])
        inputs = parse_inputs(payload["view"])
        click = Click(payload["user"]["id"], Posted("slack", on), action, value, inputs)
        closed = asyncio.Event()
        view: Json | None = await self.in_time(
            self._submit(desk, click, thread, payload["view"], closed)
        )
        closed.set()
        return view

    async def in_time(self, work: Coroutine[Any, Any, Any]) -> Any:
        """The result, or None if the work fails or must go on after the acknowledgement."""
        task = self._api.background.start(_logged(work))
        done, _ = await asyncio.wait([task], timeout=_ACK_WITHIN)
        return task.result() if done else None

    async def _press(self, desk: Desk, click: Click, thread: str | None, trigger: str) -> None:
        reaction = await desk.click(click)
        if view := _form_view(reaction.card, click.on, thread):
            await _logged(self._api.call("views.open", patience=1, trigger_id=trigger, view=view))
        await self._show(click, thread, reaction.toast, None if view else reaction.card)

    async def _submit(
        self, desk: Desk, click: Click, thread: str | None, submitted: Json, closed: asyncio.Event
    ) -> Json | None:
        reaction = await desk.click(click)
        view = _form_view(reaction.card, click.on, thread)
        if reaction.toast and not reaction.card:
            view = dialogs.refilled(submitted, click.inputs)
        if not view:
            await self._show(click, thread, reaction.toast, reaction.card)
        elif closed.is_set():  # Too late to keep the dialog open, so what was typed goes back.
            typed = (value for value in click.inputs.values() if isinstance(value, str))
            await self._show(click, thread, "\n\n".join(filter(None, [reaction.toast, *typed])))
        elif reaction.toast:
            return dialogs.with_problem(view, reaction.toast)
        return view

    async def _show(
        self, click: Click, thread: str | None, toast: str, card: Card | None = None
    ) -> None:
        effects: list[Awaitable[object]] = [self._outbox.update(click.on, card)] if card else []
        if toast:
            effects.append(self._toast(click, thread, toast))
        await asyncio.gather(*map(_logged, effects))

    async def _toast(self, click: Click, thread: str | None, words: str) -> None:
        channel, ts = address(click.on)
        if channel == HOME:
            channel = await self._directory.channel_of(Place.dm("slack", click.user))
        await self._api.call(
            "chat.postEphemeral",
            channel=channel,
            user=click.user,
            thread_ts=thread if thread != ts else None,  # a thread's first message is not in it
            **rendering.notice(words),
        )


def _form_view(card: Card | None, on: Posted, thread: str | None) -> Json | None:
    if not card or not card.form:
        return None
    # A submission names no message, so the way back travels with the form.
    submit = card.form.submit
    metadata = json.dumps([on.id, thread, submit.action, submit.value], ensure_ascii=False)
    return dialogs.modal(card.form, card.quotes, metadata)


async def _logged(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except Exception as error:
        log_failure(error)
        return None


def log_failure(error: Exception) -> None:
    """Only a `ChatError` is sure to quote no message."""
    cause = error if isinstance(error, ChatError) else type(error).__name__
    log.error("A request from Slack failed: %s", cause)
