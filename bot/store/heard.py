"""Which turns took in which messages, so that a message's words can be found and erased."""

from datetime import datetime
from typing import Literal

from sqlalchemy import String, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.chat.events import Message, Said
from bot.store.database import Session
from bot.store.jobs import digest
from bot.store.table import Table
from config.base import Platform

Role = Literal["sent", "pointed at", "overheard"]


def message_key(platform: Platform, id: str) -> str:
    """Also the id of the job that the message starts, if it is for the bot."""
    return digest(f"{platform}:{id}")


def wording_of(message: Message | Said) -> str:
    return digest(repr([message.text, *(file.ref for file in message.attachments)]))


class Heard(Table):
    __tablename__ = "heard"

    message: Mapped[str] = mapped_column(primary_key=True)
    """Its `message_key`."""
    turn: Mapped[str] = mapped_column(primary_key=True, index=True)
    conversation: Mapped[str] = mapped_column(index=True)
    person: Mapped[str]
    """Who wrote it."""
    at: Mapped[datetime] = mapped_column(index=True)
    """When the turn's job was made."""
    role: Mapped[Role] = mapped_column(String)
    wording: Mapped[str]
    """A digest, by which an edit is told from a repeated event."""
    outdated: Mapped[bool] = mapped_column(default=False)
    """The message has been edited or deleted, and what the turn kept waits to be erased."""

    def again(self, turn: str, at: datetime) -> "Heard":
        """The same message, as taken in by a later turn."""
        same = ("message", "conversation", "person", "role", "wording")
        return Heard(turn=turn, at=at, **{name: getattr(self, name) for name in same})


def heard_as_sent(message: Message, turn: str, at: datetime) -> dict[str, object]:
    return {
        "message": message_key(message.place.platform, message.id),
        "turn": turn,
        "conversation": message.place.conversation,
        "person": message.sender_id,
        "at": at,
        "role": "sent",
        "wording": wording_of(message),
    }


async def turns_since(db: Session, conversation: str, moment: datetime) -> set[str]:
    turns = select(Heard.turn).filter_by(conversation=conversation).where(Heard.at >= moment)
    return set(await db.scalars(turns))
