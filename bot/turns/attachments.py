"""Files sent with a question. They stay with their conversation, and never enter the index."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from agent.answering.evidence import ATTACHMENT
from agent.clearance import Label
from agent.turn import Image, Turn
from bot.chat.cards import clip
from bot.chat.events import Attachment
from bot.chat.protocol import ChatError
from bot.desk.context import MessageContext
from bot.desk.services import Services
from bot.logs import log_failure
from bot.store.conversations import Conversation
from config.texts import COMMA, Text, threads
from knowledge.document import Unreadable
from knowledge.passages.excerpts import KEPT_BYTES, Excerpt, best_within, first_kept
from knowledge.results import Passage

log = logging.getLogger(__name__)

MOST_FILES = 5
FILE_MEGABYTES = 20
IMAGE_MEGABYTES = 5
SHOWN_BYTES = 24_000
"""Of text, for one turn."""

_IMAGE_TYPES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
}


class Attachments:
    def __init__(
        self, services: Services, context: MessageContext, conversation: Conversation, turn: Turn
    ) -> None:
        self._services, self._context = services, context
        self._conversation, self._turn = conversation, turn
        self._images: list[Image] = []

    async def read(self, earlier: Sequence[Attachment] = ()) -> Turn:
        """The turn with its files. `earlier` are those of the messages around the question."""
        conversation, turn = self._conversation, self._turn
        offered = dict.fromkeys([*self._context.message.attachments, *earlier])
        if closed := [file.name for file in offered if not file.ref]:
            self._explain(threads.CANNOT_OPEN, names=COMMA(turn.language).join(closed))
        sent = [file for file in offered if file.ref]
        if sent:
            turn.state.draft.doing(threads.READING_FILES(turn.language))
        if left_out := [file.name for file in sent[MOST_FILES:]]:
            names = COMMA(turn.language).join(left_out)
            self._explain(threads.TOO_MANY_FILES, limit=MOST_FILES, names=names)
        # On Feishu a picture and its question are two messages, so an image waits for one.
        files = dict.fromkeys([*conversation.images, *sent[:MOST_FILES]])
        conversation.images = ()
        # Of two documents with one name, the one that is read last stays.
        for file in sorted(files, key=lambda file: -earlier.index(file) if file in earlier else 1):
            try:
                await (self._read_image(file) if file.image else self._read_document(file))
            except Unreadable as error:
                self._explain(threads.FILE_UNREADABLE, name=file.name, cause=error)
            except ChatError as error:
                log_failure(log, "A download failed", error)
                self._explain(threads.FILE_UNAVAILABLE, name=file.name)
        turn = replace(turn, files=conversation.attached, images=self._images)
        if turn.files:
            shown = await asyncio.to_thread(best_within, SHOWN_BYTES, turn.question, turn.files)
            turn = replace(turn, attached=_marked_if_in_part(shown, turn.files))
            if len(turn.attached) < len(turn.files) and turn.question:
                self._explain(threads.FILES_IN_PART)
        if (turn.attached or turn.images) and self._context.place.direct:
            turn.state.label |= Label(personal=True)
        return turn

    async def _read_document(self, file: Attachment) -> None:
        if (content := await self._download(file, FILE_MEGABYTES)) is None:
            return
        excerpt = await self._services.knowledge.read(file.name, content)
        for warning in excerpt.warnings:
            self._explain(threads.FILE_PARTLY_READ, name=file.name, cause=warning)
        if not excerpt.whole:
            self._explain(threads.FILE_CUT, name=file.name, size=KEPT_BYTES // 1000)
        passages = await asyncio.to_thread(self._masked, excerpt)
        older = [p for p in self._conversation.attached if p.source != file.name]
        every = [*passages, *older]
        self._conversation.attached = _marked_if_in_part(first_kept(every), every)

    def _masked(self, excerpt: Excerpt) -> list[Passage]:
        mask = self._services.agent.mask
        return [
            replace(p, collection=ATTACHMENT, text=mask(p.text), partial=not excerpt.whole)
            for p in excerpt.passages
        ]

    async def _read_image(self, file: Attachment) -> None:
        turn = self._turn
        if not self._services.agent.takes_images(self._context.place.platform):
            self._explain(threads.NO_IMAGES, name=file.name)
        elif (content := await self._download(file, IMAGE_MEGABYTES)) is not None:
            kinds = [kind for start, kind in _IMAGE_TYPES.items() if content.startswith(start)]
            if not kinds:
                raise Unreadable("it is not a PNG, JPEG, GIF or WebP image")
            self._images.append(Image(kinds[0], content))
            if not turn.question:
                self._conversation.images = (*self._conversation.images, file)[-MOST_FILES:]

    async def _download(self, file: Attachment, megabytes: int) -> bytes | None:
        limit, chat = megabytes * 2**20, self._services.chats[self._context.place.platform]
        if (file.size or 0) <= limit and len(
            content := await chat.download(file, limit + 1)
        ) <= limit:
            return content
        self._explain(threads.FILE_TOO_LARGE, name=file.name, limit=megabytes)
        return None

    def _explain(self, text: Text, **values: object) -> None:
        self._turn.state.notes.append(
            text.filled(**{k: clip(str(v), 200) for k, v in values.items()})
        )


def _marked_if_in_part(chosen: Sequence[Passage], every: Sequence[Passage]) -> tuple[Passage, ...]:
    left_out = Counter(p.source for p in every) - Counter(p.source for p in chosen)
    return tuple(replace(p, partial=True) if p.source in left_out else p for p in chosen)
