"""The Bolt app: which of Slack's requests goes where."""

import logging
import re
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from bot.chat.api_replies import without_nulls
from bot.chat.protocol import Desk
from bot.slack import rendering
from bot.slack.api import Json, SlackApi
from bot.slack.clicks import ClickHandler, log_failure
from bot.slack.directory import SlackDirectory
from bot.slack.manifest import CHANGE_EVENTS
from bot.slack.outbox import HOME, SlackOutbox, posted_at
from bot.slack.parsing import parse_command, parse_message, parse_revision

_ANY = re.compile("")

# Below this level, Bolt's log lines quote whole requests.
_bolt_log = logging.getLogger("slack_bolt.askdesk")
_bolt_log.setLevel(logging.ERROR)


def build_app(
    api: SlackApi, directory: SlackDirectory, outbox: SlackOutbox, desk: Desk, signing_secret: str
) -> AsyncApp:
    clicks = ClickHandler(api, directory, outbox)

    # Our own, or Bolt would switch to OAuth whenever SLACK_CLIENT_ID is in the environment.
    async def authorize() -> AuthorizeResult:
        us = await api.identity()
        return AuthorizeResult(
            enterprise_id=us.enterprise, team_id=us.team, bot_user_id=us.user, bot_id=us.bot
        )

    app = AsyncApp(
        name="askdesk",
        logger=_bolt_log,
        client=api.client,
        authorize=authorize,
        signing_secret=signing_secret,
        request_verification_enabled=False,  # `webhook` has done that, by Slack's own clock
        process_before_response=True,  # so a message that was not stored is not acknowledged
        attaching_conversation_kwargs_enabled=False,
    )

    @app.event("app_mention")
    @app.event("message")
    async def on_message(event: Json) -> None:
        us, event = await api.identity(), without_nulls(event)
        if message := parse_message(event, us):
            if message.place.direct:
                directory.note_dm(message.sender, event["channel"])
            await desk.receive(message)
        elif revision := parse_revision(event, us):
            if event["subtype"] == "message_deleted":
                outbox.note_deleted(revision.id)
            await desk.revise(revision)
        elif event.get("subtype", "").startswith("channel_convert_to_"):
            directory.note_change(event)

    async def show_home(user: str) -> None:
        await outbox.update(posted_at(HOME, user), await desk.home("slack", user))

    @app.event("app_home_opened")
    async def on_home(event: Json) -> None:
        if event.get("tab") == "home":
            await clicks.in_time(show_home(event["user"]))

    @app.event(_ANY)  # last, and for all the rest: an event with no listener is never acknowledged
    async def on_other_event(event: Json) -> None:
        if event["type"] in CHANGE_EVENTS:
            directory.note_change(event)

    @app.command(_ANY)
    async def on_command(command: Json, ack: AsyncAck) -> None:
        message = parse_command(command, await api.identity(), api.settings.reindex_command)
        reply = await desk.command(message)
        await ack(**(rendering.notice(reply) if reply else {}))

    @app.action(_ANY)
    async def on_action(body: Json, ack: AsyncAck) -> None:
        await clicks.pressed(desk, body)
        await ack()

    @app.view("form")
    async def on_submission(body: Json, ack: AsyncAck) -> None:
        view = await clicks.submitted(desk, body)
        answer: dict[str, Any] = {"response_action": "update", "view": view} if view else {}
        await ack(**answer)

    @app.error
    async def on_error(error: Exception) -> None:
        log_failure(error)

    return app
