"""Reads threads and files back from Slack."""

from collections import deque

import aiohttp
from yarl import URL

from bot.chat.api_replies import reads_replies
from bot.chat.events import Attachment, Message, Said
from bot.chat.protocol import Refused, Unreachable
from bot.slack.api import SlackApi
from bot.slack.directory import SlackDirectory
from bot.slack.parsing import parse_forwarded, parse_quoted, parse_said

_DOWNLOAD_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=10)


@reads_replies
async def read_thread(
    api: SlackApi, directory: SlackDirectory, message: Message, limit: int
) -> list[Said]:
    if not (place := message.place).thread or message.starts_thread:
        return []
    us, channel = await api.identity(), await directory.channel_of(place)
    last: deque[Said] = deque(maxlen=limit)
    replies = api.pages(
        "conversations.replies", "messages", channel=channel, ts=place.thread, latest=place.reply_to
    )
    seen = set()  # every page repeats the thread's first message
    async for reply in replies:
        if reply["ts"] not in seen and (said := parse_said(reply, us, channel)):
            seen.add(reply["ts"])
            last.append(said.forwarding(parse_forwarded(reply, us)))
    return list(last)


@reads_replies
async def read_quoted(api: SlackApi, message: Message) -> list[Said]:
    return parse_quoted(message.quoted, await api.identity())


@reads_replies
async def download(api: SlackApi, attachment: Attachment, max_bytes: int) -> bytes:
    # Asked for afresh, since an event from a shared channel holds only the file's id.
    file = (await api.call("files.info", file=attachment.ref))["file"]
    url = URL(file.get("url_private_download") or "")
    if not _hosted_by_slack(url, URL(api.settings.api_url)):
        raise Refused("The file is stored outside Slack")
    try:
        async with api.session.get(
            url,
            headers={"Authorization": f"Bearer {api.client.token}"},
            proxy=api.settings.proxy,
            timeout=_DOWNLOAD_TIMEOUT,
        ) as response:
            if response.status == 429 or response.status >= 500:
                raise Unreachable(f"Slack failed a download: HTTP {response.status}")
            if response.status != 200:
                raise Refused(f"Slack refused a download: HTTP {response.status}")
            attached = response.content_disposition or file.get("mimetype") == "text/html"
            if response.content_type == "text/html" and (response.history or not attached):
                raise Refused("Slack sent its sign-in page in place of a file")
            content = bytearray()
            while part := await response.content.read(max_bytes - len(content)):
                content += part
            return bytes(content)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Unreachable(f"Slack failed a download: {type(error).__name__}") from None


def _hosted_by_slack(url: URL, api: URL) -> bool:
    """The bot token goes with the request, so no other host may get it."""
    hosts = (api.host, f"files.{api.host}")
    return url.host in hosts and (url.scheme, url.port) == (api.scheme, api.port)
