"""A message, from the inbox to the moment it is handled."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer

from agent.checkpoints.paused import Fork
from agent.clearance import Clearance, Label
from bot.chat.cards import Card
from bot.chat.events import Message, Place
from bot.desk.reply import Reply
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.jobs import Job
from config.language import Language
from config.texts import Text


def _fork(stored: Fork | str) -> Fork | None:
    return Fork.of_thread(stored) if isinstance(stored, str) else stored


@dataclass(frozen=True)
class Resumption:
    """A paused call to carry on with. What an approver decided stays on the request."""

    fork: Annotated[Fork, BeforeValidator(_fork), PlainSerializer(lambda fork: fork.thread)]
    label: Label
    language: Language
    request: str | None = None


@dataclass(frozen=True)
class Incoming:
    """A message as the inbox stores it."""

    message: Message
    moved_from: Place | None = None
    resume: Resumption | None = None
    for_own_rights: bool = False
    """Its asker had it repeated by DM, to have their limited documents searched."""


INCOMING = JobKind("message", Incoming)


@dataclass(frozen=True)
class MessageContext:
    """A message, who sent it, what its readers may see, and the way to reply."""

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
        """The same context, with the question that the message only pointed at or wrapped."""
        return replace(
            self, incoming=replace(self.incoming, message=replace(self.message, text=question))
        )

    async def say(self, text: Text, /, **values: object) -> None:
        """`values` become Markdown, so escape any that are not ours."""
        await self.reply.send(Card(text=text(self.language, **values), language=self.language))
