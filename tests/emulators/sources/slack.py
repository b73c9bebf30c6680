"""The history of Slack's channels. A message below another is a reply in its thread."""

from collections import defaultdict

from aiohttp import web

from tests.emulators.sources.service import EVERYONE, LONG_AGO, PEOPLE, Service

TOKEN, BOT = "xoxb-history", "U0BOT"
WORKSPACE = "https://example.slack.com"


def user_id(email):
    return f"U{email.partition('@')[0].upper()}"


class SlackHistory(Service):
    """`more` holds further fields of a channel or a message."""

    top_kind, page_kind = "channel", "message"
    secrets = {"SLACK_BOT_TOKEN": TOKEN}

    def __init__(self):
        super().__init__()
        self.lacks_scope = {}  # method -> the scope

    @property
    def settings(self):
        return {"slack": {"api_url": f"{self.url}/api/", "rate_factor": 1000, "cache_seconds": 0}}

    def new_id(self, kind):
        number = int(super().new_id(kind))
        return f"C{number}" if kind == "channel" else f"{LONG_AGO}.{number:06d}"

    def address(self, doc):
        message = f"/p{doc.id.replace('.', '')}" if doc.parent else ""
        return f"{WORKSPACE}/archives/{doc.chain[0].id}{message}"

    def routes(self):
        return {"GET /api/{method}": self._call}

    def refusal(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return _error("invalid_auth")
        scope = self.lacks_scope.get(request.match_info["method"])
        return _error("missing_scope", needed=scope) if scope else None

    def not_found(self):
        return _error("channel_not_found")

    async def _call(self, request):
        method = getattr(self, f"_{request.match_info['method'].replace('.', '_')}")
        answer = method(request.query)
        return answer if isinstance(answer, web.Response) else {"ok": True, **answer}

    def _auth_test(self, asked):
        return {"url": f"{WORKSPACE}/", "user_id": BOT, "bot_id": "B0BOT", "team_id": "T0HOME"}

    def _channel(self, asked):
        if (channel := self.docs[asked["channel"]]).hidden:
            raise KeyError(channel.id)
        return channel

    def _conversations_info(self, asked):
        channel = self._channel(asked)
        found = {"id": channel.id, "name": channel.title.lower(), "is_member": True}
        found |= {"is_private": channel.readers != EVERYONE}
        return {"channel": found | {"is_archived": channel.status != "current"} | channel.more}

    def _conversations_members(self, asked):
        readers = self._channel(asked).readers
        members = [user_id(e) for e in PEOPLE if not self.names_of(e).isdisjoint(readers)]
        return self._page("members", [*members, BOT], asked)

    def _below(self):
        below = defaultdict(list)
        for doc in self.docs.values():
            below[doc.parent] += [doc] * (doc.status == "current")
        return below

    def _conversations_history(self, asked):
        below = self._below()
        openers = [] if self.lists_nothing else below[self._channel(asked)]
        also = [r for m in openers for r in below[m] if r.more.get("subtype") == "thread_broadcast"]
        page = self._page("messages", sorted(openers + also, key=lambda m: m.id)[::-1], asked)
        return page | {"messages": [self._message(m, below[m]) for m in page["messages"]]}

    def _conversations_replies(self, asked):
        channel, below = self._channel(asked), self._below()
        if (opener := self.docs.get(asked["ts"])) not in below[channel]:
            return _error("thread_not_found")
        self.fetched.append(opener)
        page = self._page("messages", [self._message(m, []) for m in below[opener]], asked)
        return page | {"messages": [self._message(opener, below[opener]), *page["messages"]]}

    def _message(self, doc, replies):
        found = {"type": "message", "ts": doc.id, "user": user_id(PEOPLE[0]), "text": doc.text}
        if doc.version > 1:
            found["edited"] = {"user": found["user"], "ts": f"{doc.edited}.000000"}
        if doc.parent.parent:
            found["thread_ts"] = doc.parent.id
        if replies:
            users = dict.fromkeys(reply.more.get("user", found["user"]) for reply in replies)
            found |= {
                "thread_ts": doc.id,
                "reply_count": len(replies),
                "latest_reply": replies[-1].id,
            }
            found["reply_users"] = list(users)[:5]
        return found | doc.more

    def _users_info(self, asked):
        name = asked["user"][1:].title()
        return {"user": {"id": asked["user"], "name": name.lower(), "profile": {"real_name": name}}}

    def _users_lookupByEmail(self, asked):
        known = asked["email"] in PEOPLE
        return {"user": {"id": user_id(asked["email"])}} if known else _error("users_not_found")

    def _page(self, field, found, asked):
        page, cursor = self.paged(found, asked.get("cursor"), asked.get("limit", 100), 999)
        return {field: page, "response_metadata": {"next_cursor": cursor or ""}}


def _error(code, **more):
    return web.json_response({"ok": False, "error": code, **more})
