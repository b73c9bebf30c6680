"""The Web API's methods. Each takes the call's arguments and returns its answer."""

import time

from tests.emulators.platform import Shown
from tests.emulators.slack.blocks import Failure, check_message, check_view, require
from tests.emulators.slack.team import BOT, BOT_USER, TEAM, BotMessage

_TRIGGER_SECONDS = 3
_DEPARTMENT_FIELD = "Xf0DEPT"


class Methods:
    def __init__(self, team):
        self.team = team
        self.stream_seconds = 300
        self.unsupported_blocks = set()  # as on a plan that lacks them
        self.page_size = 200  # Slack may return fewer than `limit`

    def auth_test(self, args):
        return {"user_id": BOT_USER, "bot_id": BOT, "team_id": TEAM}

    def chat_postMessage(self, args):
        channel = self._channel(args)
        blocks, text = self._supported(*_content(args))
        # A reply to a message that is gone lands at the top level.
        thread = args["thread_ts"] if args.get("thread_ts") in channel.messages else None
        message = self.team.add_bot_message(channel, thread, blocks, text[:40_000])
        message.draw(unfurl=_unfurls(args))
        return {"channel": channel.id, "ts": message.shown.id, "message": message.record}

    def chat_postEphemeral(self, args):
        channel = self._channel(args)
        require(args["user"] in channel.members, "user_not_in_channel")
        message = self.team.add_bot_message(
            channel, args.get("thread_ts"), *_content(args), only_for=args["user"]
        )
        message.draw(unfurl=True)
        self.team.toasts.append(message.shown)
        return {"message_ts": message.shown.id}

    def chat_update(self, args):
        message = self._own_message(args)
        require(not message.shown.streaming, "streaming_state_conflict")
        blocks, text = self._supported(*_content(args))
        require(len(text) <= 4000, "msg_too_long")
        message.record |= {"blocks": blocks, "text": text}
        message.draw(unfurl=_unfurls(args))
        return {"channel": args["channel"], "ts": args["ts"]}

    def chat_delete(self, args):
        self._own_message(args).shown.deleted = True
        del self._channel(args).messages[args["ts"]]
        return {"channel": args["channel"], "ts": args["ts"]}

    def chat_startStream(self, args):
        channel = self._channel(args)
        require(args.get("thread_ts") in channel.messages, "invalid_thread_ts")
        if not channel.dm_with:
            require(args.get("recipient_user_id"), "missing_recipient_user_id")
            require(args.get("recipient_team_id"), "missing_recipient_team_id")
        mode, blocks = _streamed(args, None, [])
        message = self.team.add_bot_message(channel, args["thread_ts"], blocks)
        message.stream_mode, message.stream_began = mode, time.monotonic()
        message.shown.streaming = message.shown.streamed = True
        message.draw(unfurl=False)
        return {"channel": channel.id, "ts": message.shown.id}

    def chat_appendStream(self, args):
        require(args.get("chunks") or args.get("markdown_text"), "no_text")
        return self._extend(self._own_message(args), args)

    def chat_stopStream(self, args):
        message = self._own_message(args)
        check_message(args.get("blocks", []))
        answer = self._extend(message, args)
        message.shown.streaming = False
        return answer

    def views_open(self, args):
        trigger, triggers = args["trigger_id"], self.team.triggers
        require(trigger in triggers, "invalid_trigger_id")
        require(triggers[trigger], "exchanged_trigger_id")
        require(time.monotonic() - triggers[trigger] < _TRIGGER_SECONDS, "expired_trigger_id")
        check_view(args["view"])
        triggers[trigger] = None
        self.team.modals[trigger] = args["view"]
        return {"view": args["view"]}

    def views_publish(self, args):
        user = self._user(args["user_id"])["id"]
        check_view(args["view"])
        home = BotMessage(None, {}, Shown(f"home-{user}", to=user))
        home = self.team.homes.setdefault(user, home)
        self.team.bot_messages[home.shown.id] = home
        home.record = {"blocks": args["view"]["blocks"], "text": ""}
        home.draw(unfurl=False)
        return {"view": args["view"]}

    def conversations_open(self, args):
        require(not self._user(args["users"]).get("deleted"), "user_disabled")
        return {"channel": {"id": self.team.dm(args["users"]).id}}

    def conversations_info(self, args):
        channel = self._channel(args)
        kind = {"is_private": channel.kind != "channel", "is_mpim": channel.kind == "mpim"}
        facts = {"id": channel.id, "name": channel.name, "is_ext_shared": channel.external}
        return {"channel": facts | kind}

    def conversations_members(self, args):
        return self._page("members", self._channel(args).members, args)

    def conversations_history(self, args):
        messages = self._channel(args).messages
        top = [_as_opener(m, messages) for m in messages.values() if "thread_ts" not in m]
        return self._page("messages", _between(top, args)[::-1], args)

    def conversations_replies(self, args):
        messages = self._channel(args).messages
        require(args["ts"] in messages, "thread_not_found")
        replies = [m for m in messages.values() if m.get("thread_ts") == args["ts"]]
        page = self._page("messages", _between(replies, args), args)
        return page | {"messages": [_as_opener(messages[args["ts"]], messages), *page["messages"]]}

    def users_info(self, args):
        user = dict(self._user(args["user"]))
        if args.get("include_locale") not in ("1", "true"):
            user.pop("locale", None)
        return {"user": user}

    def users_list(self, args):
        ours = [user for user in self.team.users.values() if user["team_id"] == TEAM]
        return self._page("members", ours, args)

    def users_lookupByEmail(self, args):
        for user in self.team.users.values():
            if user["profile"].get("email", "").lower() == args["email"].lower():
                return {"user": user}
        raise Failure("users_not_found")

    def users_profile_get(self, args):
        profile, department = self._user(args["user"])["profile"], self.team.departments
        value = department.get(args["user"])
        fields = {_DEPARTMENT_FIELD: {"value": value, "alt": ""}} if value else None
        return {"profile": profile | {"fields": fields}}

    def team_profile_get(self, args):
        return {"profile": {"fields": [{"id": _DEPARTMENT_FIELD, "label": "Department"}]}}

    def usergroups_users_list(self, args):
        require(args["usergroup"] in self.team.groups, "no_such_subteam")
        return {"users": self.team.groups[args["usergroup"]]}

    def files_info(self, args):
        require(args["file"] in self.team.files, "file_not_found")
        return {"file": self.team.files[args["file"]][0]}

    def _supported(self, blocks, text):
        for number, block in enumerate(blocks):
            if block["type"] in self.unsupported_blocks:
                why = f"[ERROR] unsupported type: {block} [json-pointer:/blocks/{number}/type]"
                raise Failure("invalid_blocks", response_metadata={"messages": [why]})
        return blocks, text

    def _user(self, id):
        require(id in self.team.users, "user_not_found")
        return self.team.users[id]

    def _channel(self, args):
        require(args["channel"] in self.team.channels, "channel_not_found")
        return self.team.channels[args["channel"]]

    def _own_message(self, args):
        require(args["ts"] in self._channel(args).messages, "message_not_found")
        require(args["ts"] in self.team.bot_messages, "message_not_owned_by_app")
        message = self.team.bot_messages[args["ts"]]
        if time.monotonic() - message.stream_began > self.stream_seconds:
            message.shown.streaming = False
        return message

    def _extend(self, message, args):
        require(message.shown.streaming, "message_not_in_streaming_state")
        message.stream_mode, blocks = _streamed(args, message.stream_mode, message.record["blocks"])
        message.record["blocks"] = blocks + args.get("blocks", [])
        message.draw(unfurl=False)
        return {"channel": args["channel"], "ts": args["ts"]}

    def _page(self, key, items, args):
        start = int(args.get("cursor") or 0)
        end = start + min(int(args.get("limit", 100)), self.page_size)
        cursor = str(end) if end < len(items) else ""
        return {key: items[start:end], "response_metadata": {"next_cursor": cursor}}


def _content(args):
    blocks, text = args.get("blocks", []), args.get("text", "")
    require(blocks or text, "no_text")
    check_message(blocks)
    for block in blocks:
        if block["type"] == "markdown":
            block.pop("block_id", None)
    return blocks, text


def _unfurls(args):
    """Whether an edit unfurls is undocumented, so here it does, unless it also says not to."""
    return args.get("unfurl_links") is not False or args.get("unfurl_media") is not False


def _as_opener(message, messages):
    replies = [m["ts"] for m in messages.values() if m.get("thread_ts") == message["ts"]]
    counts = {"reply_count": len(replies), "latest_reply": replies[-1]} if replies else {}
    return message | counts


def _between(messages, args):
    oldest, latest = float(args.get("oldest", 0)), float(args.get("latest", "inf"))
    return [message for message in messages if oldest < float(message["ts"]) < latest]


def _streamed(args, mode, blocks):
    """A stream's mode and blocks after this call."""
    given = [name for name in ("markdown_text", "chunks") if name in args]
    require(len(given) < 2, "cannot_provide_both_markdown_text_and_chunks")
    require(not given or mode in (None, given[0]), "streaming_mode_mismatch")
    tasks = {block["task_id"]: block for block in blocks if block["type"] == "task_card"}
    text = "".join(block["text"] for block in blocks if block["type"] == "markdown")
    text += args.get("markdown_text", "")
    for chunk in args.get("chunks", ()):
        if chunk["type"] == "markdown_text":
            text += chunk["text"]
            continue
        require(chunk["type"] == "task_update" and 0 < len(chunk["title"]) <= 256, "invalid_chunks")
        require(
            chunk["status"] in ("pending", "in_progress", "complete", "error"), "invalid_chunks"
        )
        tasks[chunk["id"]] = chunk | {"type": "task_card", "task_id": chunk["id"]}
    require(len(text) <= 12_000, "msg_too_long")
    markdown = [{"type": "markdown", "text": text}] if text else []
    return (given[0] if given else mode), [*tasks.values(), *markdown]
