"""Reading earlier messages and their files. Nothing is remembered, since any may be edited."""

from bot.chat.events import Attachment, Message, Place, Revision, Said
from bot.feishu import parsing
from bot.feishu.calls import FeishuCalls
from knowledge.clients.feishu_api import Json

AS_SENT = {"card_msg_content_type": "user_card_content"}
"""Without this, a card is read back as a request to upgrade the client."""
PAGE = 50


class FeishuHistory:
    def __init__(self, calls: FeishuCalls, app_id: str) -> None:
        self._calls = calls
        self._app_id = app_id

    async def thread(self, message: Message, limit: int) -> list[Said]:
        if not message.place.thread or message.starts_thread:
            return []
        asked, *_ = await self._fetch(message.id)
        if not asked.get("thread_id"):
            return []
        thread = []
        for item in reversed(await self._before(asked, limit)):
            if (said := await self._said(item)) and item["msg_type"] == parsing.FORWARDED:
                said = said.forwarding(await self._all_said(await self._fetch(said.id)))
            if said and (said.text or said.attachments):
                thread.append(said)
        return thread

    async def quoted(self, message: Message) -> list[Said]:
        return await self._all_said(await self._fetch(message.quoted)) if message.quoted else []

    async def revisions(self, place: Place) -> list[Revision]:
        """Feishu has no event for an edit, but marks the message when it is read back."""
        if not place.reply_to:
            return []
        asked, *_ = await self._fetch(place.reply_to)
        return [
            Revision("feishu", item["message_id"], await self._said(item))
            for item in (asked, *await self._before(asked, PAGE - 1))
            if (item.get("updated") or item.get("deleted")) and not self._is_ours(item)
        ]

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await self._calls.download(
            "GET im/v1/messages/{}/resources/{}",
            *attachment.ref.split(),
            params={"type": "image" if attachment.image else "file"},
            max_bytes=max_bytes,
        )

    async def _fetch(self, message_id: str) -> list[Json]:
        """The message, followed by those that it forwards."""
        found = await self._calls("GET im/v1/messages/{}", message_id, params=AS_SENT)
        return list(found["items"])

    async def _before(self, asked: Json, limit: int) -> list[Json]:
        """The messages before this one in its topic, or else in its chat, newest first."""
        kind = "thread" if asked.get("thread_id") else "chat"
        where = {"container_id_type": kind, "container_id": asked[f"{kind}_id"]}
        order = {"sort_type": "ByCreateTimeDesc", "page_size": str(PAGE)}
        earlier: list[Json] = []
        passed = False
        async for item in self._calls.pages("GET im/v1/messages", params=where | order | AS_SENT):
            if passed or int(item["create_time"]) < int(asked["create_time"]):
                earlier.append(item)
            if len(earlier) == limit:
                return earlier
            passed = passed or item["message_id"] == asked["message_id"]
        # A topic that grew out of an ordinary message may not list that message.
        root = asked.get("root_id")
        if root and all(item["message_id"] != root for item in earlier):
            earlier += (await self._fetch(root))[:1]
        return earlier

    async def _all_said(self, items: list[Json]) -> list[Said]:
        said = [await self._said(item) for item in items]
        return [one for one in said if one and (one.text or one.attachments)]

    async def _said(self, item: Json) -> Said | None:
        if item.get("deleted"):
            return None
        sender, body = item.get("sender", {}), item.get("body", {}).get("content", "")
        mentions, bot = item.get("mentions", []), await self._calls.bot_id()
        content = parsing.read(item["message_id"], item["msg_type"], body, mentions, bot)
        return Said(
            sender=sender.get("id", "") if sender.get("sender_type") == "user" else "",
            text=content.text,
            sent_at=parsing.moment(item["create_time"]),
            ours=self._is_ours(item),
            id=item.get("upper_message_id") or item["message_id"],
            attachments=content.attachments,
        )

    def _is_ours(self, item: Json) -> bool:
        return (item.get("sender") or {}).get("id") == self._app_id
