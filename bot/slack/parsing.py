"""Turns Slack's payloads into the desk's events."""

import json
import re
from datetime import UTC, datetime

from bot.chat.events import Attachment, Message, Place, Revision, Said
from bot.slack.api import BotIdentity, Json
from bot.slack.message_text import as_typed, is_forward, pictures_in, words_of
from knowledge.clients import platform_time

# Any other subtype is an edit, a link preview, a join or the like.
_SPOKEN = {None, "file_share", "thread_broadcast"}
_FILE_FACTS = ("id", "name", "title", "size", "mimetype", "mode")
_MENTION = re.compile(r"<(@\w+|!subteam|!here|!channel|!everyone)\b")


def parse_message(event: Json, us: BotIdentity) -> Message | None:
    """A mention arrives as both `app_mention` and `message`; the two give equal results."""
    sender = event.get("user")
    if event.get("subtype") not in _SPOKEN or event.get("bot_id"):
        return None
    if not sender or sender in (us.user, "USLACKBOT"):
        return None
    channel, ts, text = event["channel"], event["ts"], event.get("text") or ""
    if channel.startswith("D"):
        place = Place("slack", sender, direct=True, thread=event.get("thread_ts", ""), reply_to=ts)
    else:
        thread = event.get("thread_ts") or ts
        place = Place("slack", channel, tenant=us.team, thread=thread, reply_to=ts)
    mentioned = set(_MENTION.findall(text))
    return Message(
        id=f"{channel}:{ts}",
        place=place,
        sender=sender,
        text=words_of(event, us),
        sent_at=_moment(ts),
        addressed=place.direct or f"@{us.user}" in mentioned,
        mentions_others=bool(mentioned - {f"@{us.user}"}),
        attachments=_attachments(event),
        quoted=_forwarded(event, us),
    )


def parse_command(payload: Json, us: BotIdentity, reindex_command: str) -> Message:
    typed = as_typed(payload.get("text") or "", us) or "help"
    return Message(
        id=f"command:{payload['trigger_id']}",
        place=Place.dm("slack", payload["user_id"]),
        sender=payload["user_id"],
        text="reindex" if payload["command"] == reindex_command else typed,
        sent_at=datetime.fromtimestamp(platform_time.now(), UTC),
    )


def parse_said(message: Json, us: BotIdentity, channel: str = "") -> Said | None:
    """Without its channel, the message counts as a copy."""
    if message.get("subtype") not in {*_SPOKEN, "bot_message"}:
        return None
    ours = message.get("user") == us.user
    return Said(
        sender="" if message.get("bot_id") and not ours else message.get("user", ""),
        text=words_of(message, us),
        sent_at=_moment(message["ts"]),
        ours=ours,
        id=f"{channel}:{message['ts']}" if channel else "",
        attachments=_attachments(message),
    )


def parse_forwarded(message: Json, us: BotIdentity) -> list[Said]:
    return parse_quoted(_forwarded(message, us), us)


def parse_quoted(quoted: str, us: BotIdentity) -> list[Said]:
    return [said for one in json.loads(quoted or "[]") if (said := parse_said(one, us))]


def parse_revision(event: Json, us: BotIdentity) -> Revision | None:
    if event.get("subtype") == "message_deleted" and "deleted_ts" in event:
        gone = event.get("previous_message", {}) | {"ts": event["deleted_ts"]}
        return _revision(event["channel"], gone, None)
    if event.get("subtype") != "message_changed" or "ts" not in event.get("message", {}):
        return None
    channel, now, before = event["channel"], event["message"], event.get("previous_message")
    # A deleted message that has replies leaves a tombstone, which says nothing.
    said = parse_said(now, us, channel)
    # A link's preview, a new reply and our own streams change a message too.
    if said and (said.ours or (before and said == parse_said(before, us, channel))):
        return None
    return _revision(channel, now, said)


def _revision(channel: str, message: Json, said: Said | None) -> Revision:
    thread = str(message.get("thread_ts", message["ts"])).replace(".", "")
    url = f"https://app.slack.com/archives/{channel}/p{thread}"
    return Revision("slack", f"{channel}:{message['ts']}", said, url)


def parse_inputs(view: Json) -> dict[str, str | bool]:
    return {
        name: bool(state.get("selected_options"))
        if state["type"] == "checkboxes"
        else state.get("value") or ""
        for block in view["state"]["values"].values()
        for name, state in block.items()
    }


def _attachments(message: Json) -> tuple[Attachment, ...]:
    files = (file for file in message.get("files", ()) if file.get("mode") != "tombstone")
    return (*map(_file, files), *map(_picture, pictures_in(message)))


def _file(file: Json) -> Attachment:
    ref, image = file.get("id", ""), file.get("mimetype", "").startswith("image/")
    return Attachment(file.get("name") or file.get("title") or ref, ref, file.get("size"), image)


def _picture(block: Json) -> Attachment:
    """It is at any address that its sender chose, so it is named and never fetched."""
    return Attachment(block.get("alt_text") or block["type"], ref="")


def _forwarded(event: Json, us: BotIdentity) -> str:
    """A forwarded message comes whole with the event, and its channel may be closed to us."""
    shared = [
        {
            "user": one.get("author_id", ""),
            "text": one.get("text", ""),
            "ts": one.get("ts", event["ts"]),
            # This waits in the queue, and a card of ours may hold restricted text.
            "blocks": [] if one.get("author_id") == us.user else _forwarded_blocks(one),
            "files": [
                {key: file[key] for key in _FILE_FACTS if key in file}
                for file in one.get("files", ())
            ],
        }
        for one in event.get("attachments", ())
        if is_forward(one)
    ]
    return json.dumps(shared, ensure_ascii=False) if shared else ""


def _forwarded_blocks(attachment: Json) -> list[Json]:
    originals = (one.get("message", {}) for one in attachment.get("message_blocks", ()))
    blocks = (block for original in originals for block in original.get("blocks", ()))
    return [block for block in blocks if block.get("type") != "rich_text"]


def _moment(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)
