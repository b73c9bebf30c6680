"""What people do, on any platform."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from textwrap import indent
from typing import Self

from bot.chat.cards import Card
from config.base import Platform
from config.language import Language


@dataclass(frozen=True)
class Place:
    """Where something is said."""

    platform: Platform
    chat: str
    """A channel or group. In a DM, the id of the person."""
    direct: bool = False
    tenant: str = ""
    thread: str = ""
    """In a channel, the thread's first message; a message outside any thread starts its own."""
    reply_to: str = ""
    """The message that is being answered, if there is one."""

    @classmethod
    def dm(cls, platform: Platform, user: str) -> Self:
        return cls(platform, user, direct=True)

    @property
    def conversation(self) -> str:
        """All of a person's DM is one conversation, whichever thread of it they write in."""
        if self.direct:
            return f"{self.platform}:dm:{self.chat}"
        return f"{self.platform}:{self.tenant}:{self.chat}:{self.thread}"


@dataclass(frozen=True)
class Attachment:
    name: str
    ref: str
    """Whatever the adapter needs to download it. Empty for what it has no way to open."""
    size: int | None = None
    image: bool = False


@dataclass(frozen=True)
class Message:
    id: str
    """Unique on its platform, and the same on every redelivery."""
    place: Place
    sender: str
    text: str
    """As the person typed it, without the bot's mention or the platform's markup."""
    sent_at: datetime
    addressed: bool = True
    """It is a DM or a slash command, or it mentions the bot."""
    mentions_others: bool = False
    attachments: tuple[Attachment, ...] = ()
    quoted: str = ""
    """Whatever the adapter needs to read the message that this one quotes or forwards."""

    @property
    def sender_id(self) -> str:
        """As `Person.id`."""
        return f"{self.place.platform}:{self.sender}"

    @property
    def starts_thread(self) -> bool:
        return self.place.thread == self.place.reply_to


@dataclass(frozen=True)
class Said:
    """An earlier message, read back from the platform."""

    sender: str
    """Empty for other bots, and where a forwarded message hides its author."""
    text: str
    sent_at: datetime
    ours: bool = False
    id: str = ""
    """As in `Message`. What was forwarded has the id of the message that forwards it, if any."""
    attachments: tuple[Attachment, ...] = ()

    def forwarding(self, copies: Sequence["Said"]) -> Self:
        """As one message, with what it forwards quoted under its own words."""
        quoted = (indent(copy.text, "> ") for copy in copies)
        return replace(
            self,
            text="\n".join(filter(None, [self.text, *quoted])),
            attachments=(*self.attachments, *(file for c in copies for file in c.attachments)),
        )


@dataclass(frozen=True)
class Revision:
    """A message was edited or deleted."""

    platform: Platform
    id: str
    said: Said | None = None
    """What it says now, unless it was deleted."""
    thread_url: str = field(default="", compare=False)
    """Its thread's address, on a platform whose channels can be sources of documents."""


@dataclass(frozen=True)
class Posted:
    """A message of the bot's. A click on it carries an equal value."""

    platform: Platform
    id: str
    """Whatever the adapter needs to find the message again."""


@dataclass(frozen=True)
class Click:
    user: str
    on: Posted
    action: str
    value: str
    inputs: Mapping[str, str | bool] = field(default_factory=dict)
    """What a submitted form held, by input name."""


@dataclass(frozen=True)
class Reaction:
    """The immediate response to a click.

    A toast alone refuses a submitted form, which stays open with all that was entered.
    So does a toast with a card that has a form, which takes its place: see `Form.refilled`.
    """

    toast: str = ""
    """Seen by the person who clicked, and by nobody else."""
    card: Card | None = None
    """Takes the place of the clicked card, for everyone."""


@dataclass(frozen=True)
class Profile:
    """A person, as their platform describes them."""

    id: str
    name: str
    outsider: bool = False
    """A guest, a deactivated account, or a member of another organisation."""
    email: str = ""
    title: str = ""
    department: str = ""
    city: str = ""
    timezone: str = ""
    language: Language | None = None
    other_email: str = ""
    """A second address that the organisation has on record for them."""


@dataclass(frozen=True)
class Room:
    """A channel or group."""

    name: str
    has_outsiders: bool
    public: bool = False
    """Any employee can find it and join it."""
