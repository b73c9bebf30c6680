"""What the bot learns from use: how answers fared, answers to reuse, and experts' own."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal

from sqlalchemy import Index, String, delete, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.chat.events import Place
from bot.store.database import Session, delete_rows
from bot.store.table import JsonOf, Table
from config.language import Language

Names = tuple[str, ...]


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
    cache_key: Mapped[str | None]
    unanswered: Mapped[bool] = mapped_column(default=False)
    public: Mapped[bool] = mapped_column(default=False)
    """Not known to have been asked in private. See `in_public` before showing it."""
    shared: Mapped[bool] = mapped_column(default=False)
    """Its asker has agreed that admins see it."""
    escalated: Mapped[bool] = mapped_column(default=False)


class Vote(Table):
    __tablename__ = "votes"
    __table_args__ = (Index("ix_votes_figures", "at", "helpful", "answer"),)

    answer: Mapped[str] = mapped_column(primary_key=True)
    person: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    helpful: Mapped[bool]
    comment: Mapped[str] = mapped_column(default="")


class CachedAnswer(Table):
    __tablename__ = "cached_answers"

    key: Mapped[str] = mapped_column(primary_key=True)
    person: Mapped[str]
    at: Mapped[datetime] = mapped_column(index=True)
    text: Mapped[str]
    collections: Mapped[Names] = mapped_column(JsonOf(Names))


class SavedAnswer(Table):
    """The file is the answer. This row is its preview, and the reminder to review it."""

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


class Digest(Table):
    """A week whose digest of gaps has been dealt with."""

    __tablename__ = "digests"

    week: Mapped[str] = mapped_column(primary_key=True)


async def failed_answers(db: Session, since: datetime, limit: int) -> Sequence[GivenAnswer]:
    """The latest that found nothing or were voted down, where their question is known."""
    voted_down = GivenAnswer.id.in_(select(Vote.answer).filter_by(helpful=False))
    failed = select(GivenAnswer).where(
        GivenAnswer.at > since, GivenAnswer.question != "", GivenAnswer.unanswered | voted_down
    )
    return (await db.scalars(failed.order_by(GivenAnswer.at.desc()).limit(limit))).all()


async def votes_against(db: Session, answers: Collection[str]) -> Sequence[Vote]:
    against = select(Vote).filter_by(helpful=False).where(Vote.answer.in_(answers))
    return (await db.scalars(against)).all()


async def drop_cached_before(db: Session, moment: datetime) -> None:
    await db.execute(delete(CachedAnswer).where(CachedAnswer.at < moment))


async def drop_cached_outside(db: Session, collections: frozenset[str]) -> None:
    for key, names in await db.execute(select(CachedAnswer.key, CachedAnswer.collections)):
        if not collections.issuperset(names):
            await delete_rows(db, CachedAnswer, key=key)


async def latest_saved(db: Session, collections: list[str], limit: int) -> Sequence[SavedAnswer]:
    saved = select(SavedAnswer).filter_by(state="saved").order_by(SavedAnswer.written_at.desc())
    return (
        await db.scalars(saved.where(SavedAnswer.collection.in_(collections)).limit(limit))
    ).all()


async def due_for_review(db: Session, now: datetime) -> Sequence[SavedAnswer]:
    due = select(SavedAnswer).filter_by(state="saved").where(SavedAnswer.review_at < now)
    return (await db.scalars(due)).all()
