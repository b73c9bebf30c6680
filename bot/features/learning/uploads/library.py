"""What an expert or an admin can do with added files, in chat or in the console."""

from collections.abc import Sequence
from uuid import uuid4

from bot.desk.feature import Refusal
from bot.desk.services import Services
from bot.features.learning.authors import insist_on_author
from bot.features.learning.uploads.files import (
    INDEX_UPLOADS,
    ConfirmedCard,
    UploadsChanged,
    entry_on,
    keep_content,
    safe_name,
    same_name,
)
from bot.people.directory import Person
from bot.store.audit import Action
from bot.store.conversations import Contact
from bot.store.database import Session, insert_new
from bot.store.jobs import digest
from bot.store.pages import Page
from bot.store.uploads import Upload, drop_unconfirmed, drop_upload, latest_uploads, withdrawn
from config.texts import threads, uploads
from knowledge.document import Unreadable
from knowledge.passages.excerpts import Excerpt
from knowledge.readers.limits import MAX_FILE_BYTES, MB


class Uploads:
    """Each call checks the person's rights, and raises `Refusal`. The index follows in seconds."""

    def __init__(self, services: Services, person: Person) -> None:
        self._services, self._person = services, person

    async def page(self, number: int, size: int) -> Page[Upload]:
        """The latest first."""
        writable = await insist_on_author(self._services, self._person)
        return await self._services.database.read(latest_uploads, writable, number, size)

    async def get(self, id: str) -> Upload:
        upload = await self._services.database.get(Upload, id)
        if upload is None or not upload.added:
            raise Refusal(uploads.GONE)
        await insist_on_author(self._services, self._person, upload.collection)
        return upload

    async def add(self, collection: str, name: str, content: bytes) -> tuple[Upload, Excerpt]:
        """In place of any added file of that name. The excerpt has the reader's warnings."""
        await insist_on_author(self._services, self._person, collection)
        excerpt = await self.hold(batch := uuid4().hex, name, content)
        [upload] = await self.confirm(batch, collection)
        return upload, excerpt

    async def hold(self, batch: str, name: str, content: bytes) -> Excerpt:
        """Keep a file that can be read, until its batch is confirmed or dropped."""
        services, person, name = self._services, self._person, safe_name(name)
        await insist_on_author(services, person)
        if len(content) > MAX_FILE_BYTES:
            raise Refusal(threads.FILE_TOO_LARGE, name=name, limit=MAX_FILE_BYTES // MB)
        try:
            excerpt = await services.knowledge.read(name, content)
        except Unreadable as error:
            raise Refusal(threads.FILE_UNREADABLE, name=name, cause=error) from None
        id = digest(f"{batch}/{name.casefold()}")
        facts = {"batch": batch, "collection": "", "name": name, "size": len(content)}
        author = {"author": person.id, "author_name": person.name}
        async with services.database.begin() as db:
            earlier = await db.get(Upload, id)
            if (earlier and earlier.added) or await withdrawn(db, [id]):
                return excerpt  # The job ran before, and its card was confirmed.
            await drop_upload(db, id)
            await insert_new(db, Upload, id=id, at=services.now(), **facts, **author)
            # So that `forget` finds it by their email.
            language = person.profile.language or "en"
            await insert_new(db, Contact, id=person.id, key=person.key, language=language)
        await keep_content(services, id, content)
        return excerpt

    async def held(self, batch: str) -> Sequence[Upload]:
        return await self._services.database.read(self._held, batch)

    async def confirm(
        self, batch: str, collection: str, card: ConfirmedCard | None = None
    ) -> Sequence[Upload]:
        """The `card` will be made to say how the indexing went."""
        services = self._services
        await insist_on_author(services, self._person, collection)
        async with services.database.begin() as db:
            held = await self._held(db, batch)
            present = await Upload.having(db, collection=collection, added=True)
            for upload in held:
                if older := next((u for u in present if same_name(u.name, upload.name)), None):
                    await drop_upload(db, older.id)
                upload.collection, upload.added, upload.at = collection, True, services.now()
                action: Action = "replaced" if older else "added"
                db.add(entry_on(services, action, self._person, upload, older))
            await services.inbox.add(db, INDEX_UPLOADS, UploadsChanged(batch, card))
        return held

    async def cancel(self, batch: str) -> None:
        async with self._services.database.begin() as db:
            await self._held(db, batch)
            await drop_unconfirmed(db, batch)

    async def remove(self, id: str) -> Upload:
        upload = await self.get(id)
        async with self._services.database.begin() as db:
            if await db.get(Upload, id) is None:
                raise Refusal(uploads.GONE)
            await drop_upload(db, id)
            db.add(entry_on(self._services, "removed", self._person, upload, gone=upload))
            await self._services.inbox.add(db, INDEX_UPLOADS, UploadsChanged())
        return upload

    async def _held(self, db: Session, batch: str) -> Sequence[Upload]:
        if not (held := await Upload.having(db, batch=batch)):
            raise Refusal(uploads.EXPIRED)
        if held[0].author != self._person.id:
            raise Refusal(uploads.SENDER_ONLY)
        if held[0].added:
            raise Refusal(uploads.ALREADY_ADDED)
        return held
