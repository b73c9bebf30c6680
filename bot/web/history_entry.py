"""One message in the playground."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from bot.chat.cards import Card
from bot.chat.events import Attachment, Said

BOT = ""
"""The sender of the bot's own messages."""


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class HistoryEntry:
    """A person's message, which has a text, or the bot's, which has a card."""

    id: str
    chat: str
    """A channel. In a DM, the id of the person."""
    direct: bool
    thread: str
    """The first message of its thread. Empty in a DM."""
    sender: str = BOT
    text: str = ""
    mentions_bot: bool = False
    attachments: tuple[Attachment, ...] = ()
    card: Card | None = None
    streaming: bool = False
    sent_at: datetime = field(default_factory=now)
    changed_at: datetime = field(default_factory=now)

    @property
    def said(self) -> Said:
        text = self.card.text if self.card else self.text
        return Said(self.sender, text, self.sent_at, self.sender == BOT, self.id, self.attachments)
