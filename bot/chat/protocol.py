"""What an adapter does for the desk, and what the desk does for an adapter."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Protocol, Self

from bot.chat.cards import Card
from bot.chat.events import (
    Attachment,
    Click,
    Message,
    Place,
    Posted,
    Profile,
    Reaction,
    Revision,
    Room,
    Said,
)
from config.base import Platform
from config.errors import SetupError
from config.language import Language
from config.settings import Settings

if TYPE_CHECKING:
    from aiohttp import web


class ChatError(Exception):
    """A platform call failed. The message names the call and the cause, and quotes no content."""


class Refused(ChatError):
    """The platform said no, and would say so again."""


class Unreachable(ChatError):
    """The platform is down or busy. The same call may work later."""


@dataclass(frozen=True)
class Check:
    """One line of `askdesk doctor`."""

    subject: str
    problem: str = ""
    """What is wrong and how to fix it. Empty when all is well."""

    @classmethod
    async def of(cls, subject: str, verifying: Awaitable[object], if_unreachable: str) -> Self:
        try:
            await verifying
        except SetupError as error:
            return cls(subject, str(error))
        except ChatError as error:
            return cls(subject, f"{error}. {if_unreachable}")
        return cls(subject)


class Desk(Protocol):
    """What an adapter calls."""

    @property
    def settings(self) -> Settings:
        """Those in force now."""

    async def receive(self, message: Message) -> None:
        """Store a message. Acknowledge it once this returns, and not if it raises."""

    async def revise(self, revision: Revision) -> None:
        """Stop using a message's old words. Acknowledge as for `receive`."""

    async def command(self, message: Message) -> str:
        """Store a slash command, as if sent by DM. Returns the text to acknowledge it with."""

    async def click(self, click: Click) -> Reaction: ...

    async def home(self, platform: Platform, user: str, chosen: Language | None = None) -> Card:
        """What the bot's own page shows to this person, who may have `chosen` a language there."""

    async def console_link(self, platform: Platform, user: str) -> str | None:
        """One that signs this person in to the console, if they may use it."""

    async def same_thread(self, platform: Platform, *names: str) -> str:
        """Record that these ids name one thread. Returns the one that it was first known by."""


class Stream(Protocol):
    """A message that is being written. The desk makes one call at a time."""

    @property
    def posted(self) -> Posted: ...

    async def show(self, text: str, activity: str) -> None:
        """Show all the Markdown so far, which extends what was shown, and what the bot is doing."""

    async def finish(self, card: Card) -> None:
        """End the stream and leave exactly this card, even if the stream has expired."""


class Chat(Protocol):
    """One platform. Any call may raise `ChatError`; short rate limits are waited out."""

    @property
    def platform(self) -> Platform: ...

    @property
    def connected(self) -> bool: ...

    @property
    def has_dialogs(self) -> bool:
        """If not, a form is a part of its card, and an update wipes what is being typed."""

    def routes(self, desk: Desk) -> Sequence["web.RouteDef"]:
        """Webhooks and pages to serve."""

    async def verify(self) -> None:
        """Try the credentials. Raises `SetupError` if they are wrong."""

    async def listen(self, desk: Desk) -> None:
        """Connect and stay connected until cancelled, waiting for a platform that is down."""

    async def diagnose(self) -> list[Check]: ...

    async def close(self) -> None: ...

    def fits(self, card: Card) -> bool:
        """Whether one message can hold this card, and its form can be shown."""

    def pace(self, streaming: bool) -> float | None:
        """Seconds between updates of a stream, or of an edited message.

        None when the rate budget is too short for anything but final answers.
        """

    async def post(
        self, place: Place, card: Card, key: str, since: datetime | None = None
    ) -> Posted:
        """Where the platform can tell, a repeated `key` posts nothing new.

        With `since`, a post or stream may have gone out under this key after that moment,
        unrecorded. If so, that message is made to show this card.
        """

    async def update(self, posted: Posted, card: Card) -> None:
        """Replace a message, first ending its stream if a crash left that open."""

    async def stream(self, place: Place, asker: str, working: Card, key: str) -> Stream:
        """Open a native stream that shows `working.note` as its activity, or raise `Refused`."""

    async def profile(self, user: str) -> Profile: ...

    async def find(self, email: str) -> str | None:
        """The id of the person with this email."""

    async def members(self, name: str) -> frozenset[str]:
        """The people that an id from the settings stands for: a group's members, or that person."""

    async def room(self, place: Place) -> Room: ...

    async def read_thread(self, message: Message, limit: int) -> list[Said]:
        """The last messages before this one in its thread, oldest first."""

    async def read_quoted(self, message: Message) -> list[Said]: ...

    async def read_revisions(self, place: Place) -> list[Revision]:
        """Changes to the messages up to `place.reply_to`, where the platform announces none."""

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        """Stops reading after `max_bytes`."""
