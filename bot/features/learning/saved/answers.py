"""What an expert or an admin can do with saved answers, in chat or in the console."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from uuid import uuid4

from bot.desk.feature import Refusal
from bot.desk.languages import language_for
from bot.desk.services import Services
from bot.features.learning.authors import choose_among, insist_on_author, writable_collections
from bot.features.learning.saved.files import follow_saved_answers, publish
from bot.people.directory import Person
from bot.store.conversations import Contact
from bot.store.database import Session, insert_new
from bot.store.learning import SavedAnswer, latest_saved
from bot.store.pages import Page
from bot.store.table import storable
from config.texts import learning

LONGEST_QUESTION = 1000
LONGEST_ANSWER = 4000


class ChangedMeanwhile(Refusal):
    def __init__(self, saved: SavedAnswer) -> None:
        retracted = saved.state == "retracted"
        super().__init__(learning.RETRACTED_MEANWHILE if retracted else learning.EDITED_MEANWHILE)
        self.saved = saved


class SavedAnswers:
    """Each call checks the person's rights, and raises `Refusal`.

    A change names the `revision` that the person was looking at.
    """

    def __init__(self, services: Services, person: Person) -> None:
        self._services, self._person = services, person

    async def page(self, number: int, size: int) -> Page[SavedAnswer]:
        """The latest first."""
        writable = await insist_on_author(self._services, self._person)
        await follow_saved_answers(self._services)
        return await self._services.database.read(latest_saved, writable, number, size)

    async def get(self, id: str) -> SavedAnswer:
        writable = await self._prepare()
        return await self._services.database.read(self._theirs, id, writable)

    async def draft(
        self, collection: str, question: str, text: str, gap: str | None = None
    ) -> SavedAnswer:
        """Nobody else sees it until it is saved. Its question may be left to be worded."""
        services, person = self._services, self._person
        await insist_on_author(services, person, collection)
        draft = self._new(collection, question[:LONGEST_QUESTION], text, state="draft", gap=gap)
        language = await language_for(services, person)
        async with services.database.begin() as db:
            db.add(draft)
            # So that `forget` finds the draft by their email.
            await insert_new(db, Contact, id=person.id, key=person.key, language=language)
        return draft

    async def create(self, collection: str, question: str, text: str) -> SavedAnswer:
        saved = await self.checked(collection, question, text)
        async with self._services.database.begin() as db:
            await self.commit(db, saved)
        return saved

    async def edit(
        self, id: str, revision: int, collection: str, question: str, text: str
    ) -> SavedAnswer:
        async with self._changing(id, revision) as (db, saved, writable):
            if collection not in writable:
                raise Refusal(choose_among(writable))
            _check_words(question, text, max(LONGEST_ANSWER, len(saved.text)))
            saved.collection = collection
            saved.question, saved.text = storable(question), storable(text)
            saved.author, saved.author_name = self._person.id, self._person.name
            await self.commit(db, saved, public=saved.state == "saved")
        return saved

    async def save(self, id: str, revision: int) -> SavedAnswer:
        """Publish a draft, or confirm that a saved answer is still right."""
        async with self._changing(id, revision) as (db, saved, _):
            _check_words(saved.question, saved.text, len(saved.text))
            saved.state = "saved"
            await self.commit(db, saved)
        return saved

    async def retract(self, id: str, revision: int) -> SavedAnswer:
        async with self._changing(id, revision) as (db, saved, _):
            was_public, saved.state = saved.state == "saved", "retracted"
            await self.commit(db, saved, public=was_public)
        return saved

    async def checked(self, collection: str, question: str, text: str) -> SavedAnswer:
        """A new answer, for a transaction that must `commit` it along with something else."""
        await insist_on_author(self._services, self._person, collection)
        _check_words(question, text, LONGEST_ANSWER)
        return self._new(collection, storable(question), storable(text), state="saved", revision=0)

    async def commit(self, db: Session, saved: SavedAnswer, *, public: bool = True) -> None:
        """Unless it is `public`, only a draft has changed."""
        services, now = self._services, self._services.now()
        saved.revision, saved.written_at, saved.file_leads = saved.revision + 1, now, False
        saved.review_at = now + timedelta(services.settings.saved_answers.review_days)
        db.add(saved)
        if public:
            await publish(services, db, saved, self._person)

    def _new(self, collection: str, question: str, text: str, **more: object) -> SavedAnswer:
        words = {"collection": collection, "question": question, "text": text}
        by = {"author": self._person.id, "author_name": self._person.name}
        return SavedAnswer(
            id=uuid4().hex[:12], written_at=self._services.now(), **words, **by, **more
        )

    async def _prepare(self) -> list[str]:
        if writable := await writable_collections(self._services, self._person):
            await follow_saved_answers(self._services)
        return writable

    async def _theirs(self, db: Session, id: str, writable: list[str]) -> SavedAnswer:
        if (saved := await db.get(SavedAnswer, id)) is None:
            raise Refusal(learning.ANSWER_GONE)
        others_draft = saved.state == "draft" and saved.author != self._person.id
        if others_draft or saved.collection not in writable:
            raise Refusal(learning.AUTHOR_ONLY)
        return saved

    @asynccontextmanager
    async def _changing(
        self, id: str, revision: int
    ) -> AsyncIterator[tuple[Session, SavedAnswer, list[str]]]:
        """A transaction, the answer if it is as they saw it, and the collections they write to."""
        writable = await self._prepare()
        async with self._services.database.begin() as db:
            saved = await self._theirs(db, id, writable)
            if saved.revision != revision or saved.state == "retracted":
                db.expunge(saved)  # Or the rollback would unload it.
                raise ChangedMeanwhile(saved)
            yield db, saved, writable


def _check_words(question: str, text: str, longest: int) -> None:
    if not storable(question) or not storable(text):
        raise Refusal(learning.BOTH_NEEDED)
    if len(question) > LONGEST_QUESTION:
        raise Refusal(learning.QUESTION_TOO_LONG, limit=LONGEST_QUESTION)
    if len(text) > longest:
        raise Refusal(learning.TOO_LONG_TO_SAVE, limit=longest)
