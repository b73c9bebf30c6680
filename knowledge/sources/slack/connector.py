"""Slack, as a library's connector."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Sequence, Set
from dataclasses import replace

from async_lru import alru_cache

from config.workspace import Workspace
from knowledge.clients.errors import NotFound
from knowledge.clients.lanes import in_lanes
from knowledge.clients.service_client import Json
from knowledge.permissions.authority import Employee
from knowledge.permissions.readers import EVERY_EMPLOYEE, Readers
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Item, Listing, Withdrawn
from knowledge.sources.scan import Fetched
from knowledge.sources.service import Address, Finding
from knowledge.sources.slack import messages
from knowledge.sources.slack.addresses import parse_address
from knowledge.sources.slack.client import SlackClient

NEVER_READ = {
    "is_im": "direct messages are never indexed",
    "is_mpim": "direct messages are never indexed",
    "is_ext_shared": "a channel that is shared with another organisation is never indexed",
    "is_pending_ext_shared": "a channel that is shared with another organisation is never indexed",
    "is_archived": "it is archived",
}


class Slack(Connector):
    service, site, memory_name = "Slack", "workspace", "slack"
    addresses = "a channel or a message"
    opening = "the channel is private"
    has_common_readers = True

    def __init__(self, workspace: Workspace) -> None:
        self._client = SlackClient(workspace)
        self._identity: Json = {}
        self._names: dict[str, str] = {}
        self._lone: dict[str, Json] = {}
        """Changed messages without replies, from their listing until they are fetched."""
        # Each asker needs every private channel, of which Slack tells only so many a minute.
        seconds, read = workspace.settings.slack.cache_seconds, self._read_members
        self._recent_members = alru_cache(None, ttl=seconds)(read) if seconds else read
        # One answer's hits ask about the same channel many times.
        self._members = alru_cache(ttl=min(seconds, 5))(read) if seconds else read

    async def list(self, listing: Listing) -> None:
        id, _, thread = listing.address.id.partition("/")
        channel, bot = await self._channel(id), await self._bot()
        if thread:
            found = (await self._thread(listing.address.id))[:1]
        else:
            found = await self._client.listed("conversations.history", "messages", channel=id)
        for item in await asyncio.to_thread(self._items, channel, bot, found, listing.before):
            listing.add(item)

    async def fetch(self, item: Item) -> Fetched:
        lone = self._lone.pop(item.id, None)
        bot = await self._bot()
        thread = messages.spoken([lone] if lone else await self._thread(item.id), bot)
        for user in messages.people_in(thread) - self._names.keys():
            self._names[user] = await self._name_of(user)
        return Fetched(messages.as_markdown(thread, self._names).encode(errors="replace"))

    async def is_in_place(self, item: Item) -> bool:
        bot = await self._bot()
        return any(messages.opens_a_document(m, bot) for m in (await self._thread(item.id))[:1])

    async def look_again(self, item: Item) -> Item | None:
        self._lone.pop(item.id, None)
        asked_at, bot = time.time(), await self._bot()
        try:
            thread = await self._thread(item.id)
        except NotFound as error:
            if error.code == "thread_not_found":
                return None
            raise
        if not (thread and messages.opens_a_document(thread[0], bot)):
            return None
        now = self._item({"id": item.lineage[0], "name": item.path[1:]}, thread[0], asked_at)
        edited = [m for m in thread[1:] if m.get("edited") and messages.is_by_a_person(m)]
        return replace(now, stamp=f"{now.stamp} {_digest(edited)}") if edited else now

    async def common_readers(self, address: Address) -> Readers:
        channel = await self._channel(address.id.partition("/")[0])
        if channel["is_private"] is False:
            return EVERY_EMPLOYEE
        return Readers.of([self.principal("channel", channel["id"])])

    async def principals_of(self, employee: Employee, in_use: Set[str]) -> frozenset[str]:
        if not (channels := self.ids_among(in_use, "channel")):
            return frozenset()
        users = await self._users(employee)
        members = zip(channels, await in_lanes(self._recent_members, channels), strict=True)
        return frozenset(self.principal("channel", id) for id, inside in members if users & inside)

    async def vetoes(self, item: Item, employee: Employee) -> bool:
        return not await self._users(employee) & await self._members(item.lineage[0])

    async def diagnose_people(self, in_use: Set[str], sample: Item) -> Sequence[Finding]:
        await self.principals_of(Employee(frozenset({"nobody@example.com"})), in_use)
        return [Finding("Slack: the members of private channels")] if in_use else []

    async def close(self) -> None:
        await self._client.close()

    def _items(
        self, channel: Json, bot: str, found: Sequence[Json], before: Sequence[Item]
    ) -> Sequence[Item]:
        known, items, now = {item.id: item for item in before}, {}, time.time()
        for message in (m for m in found if messages.opens_a_document(m, bot)):
            item = self._item(channel, message, now)
            old = known.get(item.id)
            if old and old.facts == item.facts:
                item = replace(item, stamp=old.stamp, read_at=old.read_at)
            elif message.get("reply_count"):
                self._lone.pop(item.id, None)
            else:
                self._lone[item.id] = message
            items[item.id] = item
        return [*items.values()]

    def _item(self, channel: Json, message: Json, read_at: float) -> Item:
        """A first message shows that replies were added or deleted, but not that one was edited."""
        ts, id = message["ts"], f"{channel['id']}/{message['ts']}"
        last = str(message.get("latest_reply", ts))
        opener = f"{_digest([message])} {message.get('reply_count', 0)} {last}"
        title = f"#{channel['name']}: {messages.opening_words(message)}".removesuffix(": ")
        path = f"/archives/{channel['id']}/p{ts.replace('.', '')}"
        url = self._identity.get("url", "").rstrip("/") + path
        return Item(
            id,
            url if parse_address(url) else f"https://app.slack.com{path}",
            "thread",
            title,
            name="thread.md",
            stamp=opener,
            modified=float(last),
            lineage=(channel["id"], id),
            path=f"/{channel['name']}",
            read_at=read_at if message.get("reply_count") else None,
            facts={"opener": opener},
        )

    async def _channel(self, id: str) -> Json:
        if id.startswith("D"):
            raise Withdrawn(NEVER_READ["is_im"])
        channel: Json = (await self._client.ask("conversations.info", channel=id))["channel"]
        if reason := next((why for flag, why in NEVER_READ.items() if channel.get(flag)), None):
            raise Withdrawn(reason)
        return channel

    async def _bot(self) -> str:
        self._identity = self._identity or await self._client.ask("auth.test")
        return str(self._identity["user_id"])

    async def _thread(self, id: str) -> Sequence[Json]:
        """Each page of it starts with the first message again."""
        channel, ts = id.split("/")
        found = await self._client.listed(
            "conversations.replies", "messages", channel=channel, ts=ts
        )
        return sorted({m["ts"]: m for m in found}.values(), key=lambda m: float(m["ts"]))

    async def _name_of(self, user: str) -> str:
        with contextlib.suppress(NotFound):
            found = (await self._client.ask("users.info", user=user))["user"]
            return str(found.get("profile", {}).get("real_name") or found.get("name", user))
        return user

    async def _users(self, employee: Employee) -> set[str]:
        users = {a.removeprefix("slack:") for a in employee.accounts if a.startswith("slack:")}
        for email in () if users else employee.emails:
            with contextlib.suppress(NotFound):
                user = (await self._client.ask("users.lookupByEmail", email=email))["user"]
                users |= set() if user.get("deleted") else {user["id"]}
        return users

    async def _read_members(self, channel: str) -> set[str]:
        with contextlib.suppress(NotFound):
            return set(
                await self._client.listed("conversations.members", "members", channel=channel)
            )
        return set()


def _digest(said: Sequence[Json]) -> str:
    """The time of an edit counts only seconds, and a deleted first message has none."""
    texts = ascii([message.get("text") for message in said])
    return hashlib.sha256(texts.encode()).hexdigest()[:16]
