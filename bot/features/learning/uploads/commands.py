"""The `add` and `added` commands, and their buttons."""

import logging
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from agent.phrases.typos import is_typo_for
from bot.chat.cards import Card, Quote, clip, text_card
from bot.chat.events import Attachment, Reaction
from bot.chat.protocol import ChatError, Refused
from bot.desk.commands import is_filler
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Press, Refusal, on_click, on_command
from bot.desk.paging import page_wanted
from bot.desk.services import Services
from bot.features.learning.authors import insist_on_author
from bot.features.learning.uploads import cards
from bot.features.learning.uploads.files import ConfirmedCard, safe_name, same_name, source_of
from bot.features.learning.uploads.library import Uploads
from bot.logs import log_failure
from bot.people.directory import Person
from bot.store.database import Session, delete_rows
from bot.store.heard import Heard
from bot.store.uploads import SentFiles, Upload, drop_unconfirmed, drop_uploads
from bot.turns.listening import THREAD_LIMIT
from bot.turns.revisions import note_pointed_at, overhear
from config.language import Language
from config.texts import Text, threads, uploads
from knowledge.readers.limits import MAX_FILE_BYTES, MB

log = logging.getLogger(__name__)

MOST_FILES = 20
PAGE_SIZE = 10
JUST_SENT = timedelta(minutes=10)
HELD_FOR = timedelta(days=1)

_DESTINATION = re.compile(
    r"(?:(?:this|these)(?: files?)?\b *)?(?:(?:to|into) +|到 *)?", re.IGNORECASE
)


def _collection_named(services: Services, rest: str) -> str | None:
    """Empty if none is. None for other words: "add me to the VPN group" is a question."""
    name = _DESTINATION.sub("", rest, count=1).strip(" .。`")
    known = {known.casefold(): known for known in services.settings.collections}
    return known.get(name.casefold(), "" if is_filler(name) else None)


def _is_slip(services: Services, rest: str) -> bool:
    return any(is_typo_for(rest.lower(), name) for name in services.settings.collections)


class AddingFiles(Feature):
    async def tick(self) -> None:
        async with self.services.database.begin() as db:
            await drop_uploads(db, ~Upload.added, Upload.at < self.services.now() - HELD_FOR)
            await delete_rows(db, SentFiles, SentFiles.at < self.services.now() - JUST_SENT)

    async def finish_turn(self, db: Session, context: MessageContext) -> None:
        message = context.message
        if context.place.direct and message.attachments and not message.text:
            facts = {"person": context.person.id, "at": self.services.now()}
            await db.merge(SentFiles(turn=context.job.id, files=message.attachments, **facts))

    async def erase_question(self, db: Session, turn: str) -> None:
        await drop_unconfirmed(db, turn)
        await delete_rows(db, SentFiles, turn=turn)

    @on_command(
        Command(
            uploads.ADD_USAGE,
            uploads.ADD_HELP,
            takes=lambda services, rest: _collection_named(services, rest) is not None,
            nearly_takes=_is_slip,
        )
    )
    async def _add(self, context: MessageContext, rest: str) -> None:
        services, language = self.services, context.language
        if await services.database.read(Upload.having, batch=context.job.id, added=True):
            return  # The job ran before, and its card was confirmed.
        named = _collection_named(services, rest)
        writable = await insist_on_author(services, context.person, *filter(None, [named]))
        if not (files := await self._files_meant(context)):
            raise Refusal(uploads.NO_FILES)
        if len(files) > MOST_FILES:
            raise Refusal(uploads.TOO_MANY, limit=MOST_FILES)
        remarks, gist = await self._hold(context, files)
        held = await services.database.read(Upload.having, batch=context.job.id)
        said = "\n".join(clip(remark(language), 400) for remark in remarks)
        noted = (Quote(uploads.REMARKS(language), said),) if said else ()
        if held:
            name = named or await self._likeliest(held, gist, writable)
            card = await self._confirmation(context.person, held, name, language)
        else:
            card = text_card(uploads.NOTHING_ADDED, language, "bad")
        await context.reply.send(replace(card, quotes=(*card.quotes, *noted)))
        async with services.database.begin() as db:
            await delete_rows(db, SentFiles, person=context.person.id)

    async def _files_meant(self, context: MessageContext) -> Sequence[Attachment]:
        """Its own, or else those of the message that it quotes or follows."""
        services, moved_from = self.services, context.incoming.moved_from
        message = replace(context.message, place=moved_from or context.place)
        if message.attachments:
            return message.attachments
        chat, earlier = services.chats[context.place.platform], []
        with suppress(Refused):
            if message.quoted:
                earlier = await chat.read_quoted(message)
            elif not message.place.direct and not message.starts_thread:
                earlier = await chat.read_thread(message, THREAD_LIMIT)
        # Either way they are taken in by this turn, so that they go if their message does.
        with_files = [said for said in earlier if said.attachments][-1:]
        for said in await overhear(services, context, with_files):
            await note_pointed_at(services, context, said)
            return said.attachments
        if not message.place.direct:
            return ()
        async with services.database.begin() as db:
            recent = SentFiles.at > services.now() - JUST_SENT
            sent = await SentFiles.having(db, recent, person=context.person.id)
            for turn in (one.turn for one in sent):
                for heard in await Heard.having(db, turn=turn, role="sent"):
                    again = heard.again(context.job.id, context.job.created_at)
                    again.role = "pointed at"
                    await db.merge(again)
        return [file for one in sent for file in one.files]

    async def _hold(
        self, context: MessageContext, files: Sequence[Attachment]
    ) -> tuple[list[Text], str]:
        """Returns what the sender should know of the files, and how the first one begins."""
        library, remarks, gist = Uploads(self.services, context.person), [], ""
        async with self.services.database.begin() as db:
            await drop_unconfirmed(db, context.job.id)  # A crash may have left half of one.
        names = [safe_name(file.name) for file in files]
        for number, (name, file) in enumerate(zip(names, files, strict=True), 1):
            try:
                if any(same_name(name, later) for later in names[number:]):
                    raise Refusal(uploads.NAMED_TWICE, name=name)
                content = await self._download(context, name, file)
                excerpt = await library.hold(context.job.id, name, content)
            except Refusal as refusal:
                remarks.append(refusal.why.filled(**refusal.values))
            else:
                partly = threads.FILE_PARTLY_READ
                remarks += [partly.filled(name=name, cause=cause) for cause in excerpt.warnings]
                gist = gist or "".join(f"{name}\n{p.text}" for p in excerpt.passages[:1])
        return remarks, gist

    async def _download(self, context: MessageContext, name: str, file: Attachment) -> bytes:
        if not file.ref:
            raise Refusal(threads.CANNOT_OPEN, names=name)
        if (file.size or 0) > MAX_FILE_BYTES:
            raise Refusal(threads.FILE_TOO_LARGE, name=name, limit=MAX_FILE_BYTES // MB)
        chat = self.services.chats[context.place.platform]
        try:
            return await chat.download(file, MAX_FILE_BYTES + 1)
        except ChatError as error:
            log_failure(log, "A download failed", error)
            raise Refusal(threads.FILE_UNAVAILABLE, name=name) from None

    async def _likeliest(self, held: Sequence[Upload], gist: str, writable: list[str]) -> str:
        """The collection that has a file of that name, or else the one nearest in meaning."""
        theirs = Upload.collection.in_(writable)
        for older in await self.services.database.read(Upload.having, theirs, added=True):
            if any(same_name(older.name, upload.name) for upload in held):
                return older.collection
        if writable[1:] and gist:
            found = await self.services.knowledge.search(gist, writable, limit=1, judge=False)
            if found.passages:
                return found.passages[0].collection
        return writable[0]

    async def _confirmation(
        self, person: Person, held: Sequence[Upload], name: str, language: Language
    ) -> Card:
        services = self.services
        writable = await insist_on_author(services, person, name)
        present = await services.database.read(Upload.having, collection=name, added=True)
        documents = (await services.knowledge.readable([name])).keys()
        others = sorted(documents - {source_of(services, older) for older in present})
        lines = []
        for upload in held:
            line = cards.described(upload)
            if older := next((u for u in present if same_name(u.name, upload.name)), None):
                line += uploads.REPLACES(language, name=older.author_name, date=older.at.date())
            elif twins := [s for s in others if same_name(posixpath.basename(s), upload.name)]:
                line += uploads.BESIDE(language, source=twins[0])
            lines.append(line)
        collection = services.settings.collections[name]
        writable.remove(name)
        return cards.confirmation_card(held[0].batch, name, collection, lines, writable, language)

    @on_click("add elsewhere")
    async def _choose(self, press: Press) -> Reaction:
        batch, _, name = press.click.value.split(":", 2)
        held = await Uploads(self.services, press.person).held(batch)
        return Reaction(card=await self._confirmation(press.person, held, name, press.language))

    @on_click("add files")
    async def _confirm(self, press: Press) -> Reaction:
        batch, promised, name = press.click.value.split(":", 2)
        collection = self.services.settings.collections.get(name)
        if collection and promised != cards.audience_mark(collection):
            return replace(await self._choose(press), toast=uploads.READERS_CHANGED(press.language))
        card = ConfirmedCard(press.click.on, press.language)
        added = await Uploads(self.services, press.person).confirm(batch, name, card)
        return Reaction(card=cards.added_card(added, press.language, missing=None))

    @on_click("add nothing")
    async def _cancel(self, press: Press) -> Reaction:
        await Uploads(self.services, press.person).cancel(press.click.value.partition(":")[0])
        return Reaction(card=text_card(uploads.NOTHING_ADDED, press.language))

    @on_command(Command(uploads.ADDED_USAGE, uploads.ADDED_HELP, private=True))
    async def _list(self, context: MessageContext, _: str) -> None:
        page = await Uploads(self.services, context.person).page(1, PAGE_SIZE)
        await context.reply.send(cards.list_card(page, context.language))

    @on_click("added files")
    async def _turn(self, press: Press) -> Reaction:
        number, _ = page_wanted(press.click.value)
        page = await Uploads(self.services, press.person).page(number, PAGE_SIZE)
        return Reaction(card=cards.list_card(page, press.language))

    @on_click("remove file")
    async def _offer_removal(self, press: Press) -> Reaction:
        number, id = page_wanted(press.click.value)
        upload = await Uploads(self.services, press.person).get(id)
        return Reaction(card=cards.removal_card(upload, press.language, number))

    @on_click("file removed")
    async def _remove(self, press: Press) -> Reaction:
        _, id = page_wanted(press.click.value)
        upload = await Uploads(self.services, press.person).remove(id)
        toast = uploads.REMOVED(press.language, name=upload.name)
        return replace(await self._turn(press), toast=toast)
