"""What the bot learns from use: how answers fared, answers to reuse, and experts' own."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from sqlalchemy import Index, String, bindparam, delete, literal, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.chat.events import Place
from bot.store.card_copies import CardCopy
from bot.store.database import Session, delete_rows
from bot.store.pages import Page, page_of_rows
from bot.store.table import JsonOf, Table
from config.language import Language

Names = tuple[str, ...]

_SAVED = "saved:"


class GivenAnswer(Table):
    """From a conversation with restricted or personal data, only that there was an answer."""

    __tablename__ = "answers"

    id: Mapped[str] = mapped_column(primary_key=True)
    """Its turn's."""
    person: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime] = mapped_column(index=True)
    place: Mapped[Place] = mapped_column(JsonOf(Place))
    asker: Mapped[str]
    language: Mapped[Language] = mapped_column(String)
    question: Mapped[str] = mapped_column(default="")
    gist: Mapped[str] = mapped_column(default="")
    """How the answer began."""
    cited: Mapped[Names] = mapped_column(JsonOf(Names), default=())
    collections: Mapped[Names] = mapped_column(JsonOf(Names), default=())
    """Those that the search drew on, best first."""
    seen: Mapped[Names] = mapped_column(JsonOf(Names), default=())
    """A digest of each passage found, by which a new one is recognised."""
    statements: Mapped[Names] = mapped_column(JsonOf(Names), default=())
    """The same for each sentence and row of the best and the cited passages."""
    nearest: Mapped[str] = mapped_column(default="")
    """The source of the best passage that every employee may read."""
    cache_key: Mapped[str | None]
    unanswered: Mapped[bool] = mapped_column(default=False, index=True)
    public: Mapped[bool] = mapped_column(default=False)
    """Not known to have been asked in private. See `in_public` before showing it."""
    shared: Mapped[bool] = mapped_column(default=False)
    """Its asker has agreed that admins see it."""
    escalated: Mapped[bool] = mapped_column(default=False)
    """It was sent to experts before questions were tracked."""


_ANSWERED = select(~GivenAnswer.unanswered).where(GivenAnswer.id == bindparam("turn"))


async def was_answered(db: Session, turn: str) -> bool | None:
    """None if no answer of that turn is known."""
    answered: bool | None = await db.scalar(_ANSWERED, {"turn": turn})
    return answered


class Vote(Table):
    __tablename__ = "votes"
    __table_args__ = (Index("ix_votes_figures", "at", "helpful", "answer"),)

    answer: Mapped[str] = mapped_column(primary_key=True)
    person: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    helpful: Mapped[bool]


class Comment(Table):
    """What someone found wrong or missing in an answer."""

    __tablename__ = "comments"
    in_order_of = "at"

    id: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str] = mapped_column(index=True)
    person: Mapped[str]
    at: Mapped[datetime]
    text: Mapped[str]
    shared: Mapped[bool]
    """Its writer has agreed that admins and experts see it, though it was made in private."""


class CachedAnswer(Table):
    __tablename__ = "cached_answers"

    key: Mapped[str] = mapped_column(primary_key=True)
    person: Mapped[str]
    at: Mapped[datetime] = mapped_column(index=True)
    text: Mapped[str]
    collections: Mapped[Names] = mapped_column(JsonOf(Names))


class SavedAnswer(Table):
    """Each replica keeps a file of it to index, and an edit to that file comes back here."""

    __tablename__ = "saved_answers"

    id: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[Literal["draft", "saved", "retracted"]] = mapped_column(String)
    author: Mapped[str]
    author_name: Mapped[str]
    collection: Mapped[str]
    question: Mapped[str]
    text: Mapped[str]
    revision: Mapped[int] = mapped_column(default=1)
    written_at: Mapped[datetime]
    review_at: Mapped[datetime | None] = mapped_column(index=True)
    gap: Mapped[str | None]
    """The one that it was written for, and closes however its question is worded."""
    file_leads: Mapped[bool] = mapped_column(default=False)
    """It is from before the records followed the files, so its file may be newer."""


class Digest(Table):
    """A week whose digest of gaps has been dealt with."""

    __tablename__ = "digests"

    week: Mapped[str] = mapped_column(primary_key=True)


async def drop_cached_outside(db: Session, collections: frozenset[str]) -> None:
    for key, names in await db.execute(select(CachedAnswer.key, CachedAnswer.collections)):
        if not collections.issuperset(names):
            await delete_rows(db, CachedAnswer, key=key)


async def latest_saved(
    db: Session, collections: Collection[str], number: int, size: int
) -> Page[SavedAnswer]:
    saved = select(SavedAnswer).filter_by(state="saved")
    saved = saved.order_by(SavedAnswer.written_at.desc(), SavedAnswer.id)
    return await page_of_rows(
        db, saved.where(SavedAnswer.collection.in_(collections)), number, size
    )


def card_subject(answer: str) -> str:
    return f"{_SAVED}{answer}"


async def drop_idle_cards(db: Session) -> None:
    """Those of saved answers that have been erased."""
    subjects = select(literal(_SAVED) + SavedAnswer.id)
    ours = delete(CardCopy).where(CardCopy.subject.startswith(_SAVED))
    await db.execute(ours.where(CardCopy.subject.not_in(subjects)))
