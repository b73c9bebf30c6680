"""A message, from the inbox to the moment it is handled."""

from dataclasses import dataclass, replace

from sqlalchemy.ext.asyncio import AsyncSession

from agent.clearance import Clearance, Label
from bot.chat.cards import Card
from bot.chat.events import Message, Place
from bot.desk.reply import Reply
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.database import insert_new
from bot.store.heard import Heard, heard_as_sent
from bot.store.jobs import Job
from config.language import Language
from config.texts import Text


@dataclass(frozen=True)
class Resumption:
    """A paused call to carry on with. What an approver decided stays on the request."""

    fork: str
    label: Label
    language: Language
    request: str | None = None


@dataclass(frozen=True)
class Incoming:
    message: Message
    moved_from: Place | None = None
    resume: Resumption | None = None


INCOMING = JobKind("message", Incoming)


@dataclass(frozen=True)
class MessageContext:
    job: Job
    incoming: Incoming
    person: Person
    clearance: Clearance
    room: str
    """The name of a public channel. Empty anywhere else."""
    language: Language
    reply: Reply

    @property
    def message(self) -> Message:
        return self.incoming.message

    @property
    def place(self) -> Place:
        return self.incoming.message.place

    def about(self, question: str) -> "MessageContext":
        """The same visit, with the question that the message only pointed at or wrapped."""
        return replace(
            self, incoming=replace(self.incoming, message=replace(self.message, text=question))
        )

    async def say(self, text: Text, /, **values: object) -> None:
        """`values` become Markdown, so escape any that are not ours."""
        await self.reply.send(Card(text=text(self.language, **values), language=self.language))


async def hand_off(
    services: Services,
    db: AsyncSession,
    message: Message,
    once: str,
    resume: Resumption | None = None,
) -> None:
    """The one way into a person's DM: carry on there, behind that DM's own turns."""
    dm = Place.dm(message.place.platform, message.sender)
    moved = replace(message, place=dm, addressed=True)
    row = services.inbox.row(
        INCOMING,
        Incoming(moved, message.place, resume),
        queue=dm.platform,
        lane=dm.conversation,
        once=f"hand-off:{once}",
        person=f"{dm.platform}:{message.sender}",
    )
    if await services.inbox.add_rows(db, [row]):
        await insert_new(db, Heard, **heard_as_sent(moved, row["id"], row["created_at"]))
