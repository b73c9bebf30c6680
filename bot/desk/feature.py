"""How a feature plugs into the desk."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bot.chat.events import Click, Reaction
from bot.desk.context import MessageContext
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.jobs import Job
from config.language import Language
from config.texts import Text


@dataclass(frozen=True)
class Press:
    """A click, and who made it."""

    click: Click
    person: Person
    language: Language


@dataclass(frozen=True)
class Command:
    usage: Text
    """The command's word, then its arguments."""
    run: Callable[[MessageContext, str], Awaitable[None]]
    help: Text | None = None
    takes: Callable[[str], bool] = lambda rest: not rest
    """Whether these are its arguments. If not, the message is a question."""
    nearly_takes: Callable[[str], bool] = lambda rest: False
    """Whether they were meant as its arguments all the same, so that its usage is the reply."""
    hint: Text | None = None
    """What follows its usage, in place of `help`."""
    admin: bool = False
    private: bool = False
    """Its result goes by DM."""
    about_thread: bool = False
    """It would mean something else in the DM, so it never moves there."""
    slow: bool = False
    """It runs beside its conversation, not in turn."""


Action = Callable[[Press], Awaitable[Reaction]]
Handler = Callable[[Job, Any], Awaitable[None]]


class Feature:
    def __init__(self, services: Services) -> None:
        self.services = services

    def commands(self) -> Sequence[Command]:
        return ()

    def actions(self) -> Mapping[str, Action]:
        """By `Button.action`. Each has under three seconds, and queues whatever is slow."""
        return {}

    def jobs(self) -> Mapping[JobKind[Any], Handler]:
        """A handler may run twice for one job."""
        return {}

    async def tick(self) -> None:
        """Called every half minute or so, for whatever has fallen due."""

    async def settings_changed(self) -> None:
        """Called at start-up and after a reload."""

    async def index_changed(self) -> None:
        """Called after an admin's reindex. Other changes are left to `tick`."""
