"""Reads what was said around a question, and by whom."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from agent.turn import Turn
from bot.chat.cards import clip
from bot.chat.events import Attachment, Said
from bot.chat.protocol import ChatError
from bot.desk.context import MessageContext
from bot.desk.services import Services
from bot.logs import log_failure
from bot.people.directory import Person
from bot.store.conversations import Conversation
from bot.turns.listening import THREAD_LIMIT, is_question
from bot.turns.revisions import note_pointed_at, overhear
from config.texts import Text, threads
from knowledge.text.keywords import word_count

log = logging.getLogger(__name__)

LONGEST_SAID = 4000
LONGEST_BACKGROUND = 16_000
SHORT_QUESTION = 3
"""Words that carry meaning. A question with fewer leans on what was said before."""

_POINTING = re.compile(
    r"\b(?:can|could|would|please|pls|you|do|answer|help|know|take|have|a|look|at|with|on|any|ideas?"
    r"|thoughts|what|think|about|this|that|one|above|the|question|him|her|them|us|here|out)\b"
    r"|你|能|可以|请|麻烦|帮忙?|我|他|她|们|回答|解答|看看?|知道|一下|下|这个?|上面的?|问题|怎么|吗|呢|[\W_]",
    re.IGNORECASE,
)


def only_points(text: str) -> bool:
    """Like "can you answer this?"."""
    return not _POINTING.sub("", text)


async def read_earlier_messages(
    services: Services, context: MessageContext, conversation: Conversation, turn: Turn
) -> tuple[Turn, list[Attachment]]:
    """The turn with what its conversation has not heard yet, and those files, newest first."""
    said = await overhear(services, context, await _unheard(services, context, conversation, turn))
    ids = {
        s.sender: f"{context.place.platform}:{s.sender}" for s in said if s.sender and not s.ours
    }
    speakers = await _look_up(services, ids)
    # By email too, or `forget` could not find someone who has never asked anything.
    keys = (person.key for id, person in speakers.items() if id != context.message.sender)
    conversation.people = tuple(dict.fromkeys([*conversation.people, *ids.values(), *keys]))
    if written := [s for s in said if s.text.strip()]:
        background, whole = _transcript(services, written, speakers)
        if not whole:
            turn.state.notes.append(threads.HISTORY_IN_PART)
        pointed_at = next((s for s in reversed(written) if is_question(s.text)), written[-1])
        query = services.agent.mask(_query(turn.question, pointed_at))
        turn = replace(turn, background=background, query=query)
        if query:
            await note_pointed_at(services, context, pointed_at)
    return turn, [file for s in reversed(said) for file in s.attachments]


async def _unheard(
    services: Services, context: MessageContext, conversation: Conversation, turn: Turn
) -> list[Said]:
    message, chat = context.message, services.chats[context.place.platform]
    # A message that was moved to the DM still refers to the thread that it came from.
    asked = replace(message, place=context.incoming.moved_from or message.place)
    heard = None if context.incoming.moved_from else conversation.heard_until
    said: list[Said] = []
    if not asked.place.direct and not asked.starts_thread and (asked.addressed or not heard):
        thread = await _or_note(chat.read_thread(asked, THREAD_LIMIT), turn, threads.NO_HISTORY)
        said += [s for s in thread if not s.ours and (heard is None or s.sent_at > heard)]
    if message.quoted:
        quoted = await _or_note(chat.read_quoted(asked), turn, threads.NO_QUOTE)
        # In a DM, a card of ours may hold text that this conversation is not labelled for.
        said += [s for s in quoted if s not in said and not (s.ours and message.place.direct)]
    return [s for s in said if s.text.strip() or s.attachments]


async def _or_note(reading: Awaitable[list[Said]], turn: Turn, note: Text) -> list[Said]:
    try:
        return await reading
    except ChatError as error:
        log_failure(log, "Answering without the earlier messages", error)
        turn.state.notes.append(note)
        return []


def _query(question: str, pointed_at: Said) -> str:
    """A question that points at another message is searched for in that message's words."""
    subject = clip(pointed_at.text, 500)
    if only_points(question):
        return subject
    return f"{subject}\n{question}" if word_count(question) < SHORT_QUESTION else ""


async def _look_up(services: Services, ids: Mapping[str, str]) -> dict[str, Person]:
    found = {}

    async def look_up(sender: str) -> None:
        with suppress(ChatError):
            found[sender] = await services.people.get(ids[sender])

    await asyncio.gather(*map(look_up, ids))
    return found


def _transcript(
    services: Services, said: Sequence[Said], speakers: Mapping[str, Person]
) -> tuple[str, bool]:
    """The messages under their authors' names, and whether all of them is there."""
    names = {sender: person.name for sender, person in speakers.items()}
    lines = [
        f"{services.settings.name if s.ours else names.get(s.sender, 'Someone')}: "
        + clip(s.text, LONGEST_SAID).replace("\n", "\n  ")
        for s in said
    ]
    first, rest = lines[0], "\n".join(lines[1:])
    whole = len(rest) <= LONGEST_BACKGROUND and all(len(s.text) <= LONGEST_SAID for s in said)
    if len(rest) > LONGEST_BACKGROUND:
        rest = "(some messages are left out)\n" + rest[-LONGEST_BACKGROUND:].partition("\n")[2]
    return services.agent.mask(f"{first}\n{rest}".strip()), whole
