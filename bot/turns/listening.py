"""Decides which messages that do not mention the bot are meant for it all the same."""

import re

from agent.phrases.small_talk import is_small_talk
from bot.chat.events import Message, Place
from bot.chat.protocol import Refused
from bot.desk.services import Services
from bot.store.conversations import people_in
from bot.store.jobs import digest, unfinished_jobs
from config.settings import Settings
from config.workplace import ChannelSettings

THREAD_LIMIT = 200

_QUESTION = re.compile(
    r"[?？]|^\W*(?:(?:hi|hello|hey)\b.{0,20}?)?\b(?:how|what|where|when|who|which|why|can|could|do"
    r"|does|is|are|should|any(?:one|body))\b|吗|怎么|如何|什么|哪|多少|请问|是否|能否|几[天个号点]",
    re.IGNORECASE,
)


def channel_settings(settings: Settings, place: Place) -> ChannelSettings:
    return settings.channels.get(f"{place.platform}:{place.chat}", ChannelSettings())


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text)) and not is_small_talk(text)


def is_unprompted(message: Message) -> bool:
    return not message.addressed and message.starts_thread


async def may_be_for_us(services: Services, message: Message) -> bool:
    """A quick look before the acknowledgement, so that people's own talk is never stored."""
    place = message.place
    if message.addressed:
        return True
    if message.mentions_others or (is_small_talk(message.text) and not message.attachments):
        return False
    if message.starts_thread:
        return channel_settings(services.settings, place).help and is_question(message.text)
    sender = message.sender_id
    async with services.database() as db:
        in_progress = await unfinished_jobs(db, lane=digest(place.conversation), person=sender)
        return bool(in_progress) or await people_in(db, place.conversation) == (sender,)


def expect_search(services: Services, message: Message) -> None:
    """Have an employee's search run beside the look-ups. Anyone else's turn makes its own."""
    settings, place = services.settings, message.place
    if len(message.text) > settings.limits.message_characters or is_small_talk(message.text):
        return
    only = channel_settings(settings, place).collections
    usual = [
        name
        for name, c in settings.collections.items()
        if not c.restricted and c.shown_on(place.platform) and (only is None or name in only)
    ]
    services.knowledge.expect(services.agent.mask(message.text), usual, judge=False)


async def is_alone_with_us(services: Services, message: Message) -> bool:
    """Whether only the sender and the bot have written in this thread."""
    try:
        thread = await services.chats[message.place.platform].read_thread(message, THREAD_LIMIT)
    except Refused:  # In an outage, the job stays in the inbox.
        return False
    others = {said.sender for said in thread if not said.ours} - {message.sender}
    return not others and any(said.ours for said in thread)
