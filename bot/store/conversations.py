"""Conversations, the names of their threads, and the people in them."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import String, select
from sqlalchemy.orm import Mapped, mapped_column

from agent.clearance import Label
from bot.chat.events import Attachment
from bot.store.database import Session, insert_new
from bot.store.table import JsonOf, Table
from config.language import Language
from knowledge.results import Passage


class Conversation(Table):
    __tablename__ = "conversations"

    id: Mapped[str] = mapped_column(primary_key=True)
    """Also its `thread_id` in the checkpointer."""
    checkpoint: Mapped[str | None]
    """Where the last delivered turn ended. Any later checkpoint is from a turn that failed."""
    label: Mapped[Label] = mapped_column(JsonOf(Label))
    released: Mapped[tuple[Passage, ...]] = mapped_column(JsonOf(tuple[Passage, ...]))
    documents: Mapped[tuple[tuple[str, str], ...]] = mapped_column(
        JsonOf(tuple[tuple[str, str], ...])
    )
    """The source and the collection of each that it has seen."""
    layout: Mapped[str | None]
    """A digest of the collections' sources when those were last checked."""
    attached: Mapped[tuple[Passage, ...]] = mapped_column(JsonOf(tuple[Passage, ...]))
    images: Mapped[tuple[Attachment, ...]] = mapped_column(JsonOf(tuple[Attachment, ...]))
    """Sent without a question, and waiting for one."""
    people: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]))
    """The ids of everyone whose words it holds, and the keys of those who were overheard."""
    turns: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]))
    """Those whose words it holds."""
    heard_until: Mapped[datetime | None]
    """When the last message that it has heard was sent."""
    active_at: Mapped[datetime]

    def start_afresh(self) -> None:
        self.checkpoint, self.heard_until, self.label = None, None, Label()
        self.released = self.documents = self.attached = self.images = self.people = ()
        self.turns = ()


class ThreadName(Table):
    """Feishu calls a topic by its first message and by an id of its own."""

    __tablename__ = "thread_names"

    name: Mapped[str] = mapped_column(primary_key=True)
    thread: Mapped[str]
    at: Mapped[datetime]


class Contact(Table):
    """Someone who has asked a question, or written an answer."""

    __tablename__ = "contacts"

    id: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str]
    """`Person.key`, which ties an email to this id."""
    language: Mapped[Language] = mapped_column(String)
    """Of their last question."""
    welcomed: Mapped[bool] = mapped_column(default=False)


async def people_in(db: Session, conversation: str) -> tuple[str, ...] | None:
    return await db.scalar(select(Conversation.people).filter_by(id=conversation))


async def thread_called(db: Session, platform: str, names: Sequence[str], now: datetime) -> str:
    """Record that these name one thread. Returns the one that it was first known by."""
    keys = [f"{platform}:{name}" for name in names]
    rows = await db.scalars(select(ThreadName).where(ThreadName.name.in_(keys)))
    known = {row.name: row.thread for row in rows}
    thread = next((known[key] for key in keys if key in known), names[0])
    # A lone name needs no row, and most messages in a group are not for the bot.
    for key in set(keys) - known.keys() if len(set(keys)) > 1 else ():
        await insert_new(db, ThreadName, name=key, thread=thread, at=now)
    return thread
