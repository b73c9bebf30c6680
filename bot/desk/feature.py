"""How a feature plugs into the desk."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from agent.agent import Outcome
from agent.turn import Permit, Turn
from bot.chat.cards import Card
from bot.chat.events import Click, Reaction
from bot.desk.context import MessageContext, Resumption
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.database import Session
from bot.store.jobs import Job
from config.language import Language
from config.texts import Text
from config.workspace import Workspace


class Refusal(Exception):
    """Nothing was changed, and this is why."""

    def __init__(self, why: Text, **values: object) -> None:
        self.why = why
        self.values = values

    def words(self, language: Language) -> str:
        """As plain text."""
        return self.why(language, **self.values)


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
    help: Text
    takes: Callable[[Services, str], bool] = lambda services, rest: not rest
    """Whether these are its arguments. If not, the message is a question."""
    nearly_takes: Callable[[Services, str], bool] = lambda services, rest: False
    """Whether they were meant as its arguments all the same, so that its usage is the reply."""
    hint: Text | None = None
    """What follows its usage, in place of `help`."""
    listed: bool = True
    """Whether `help` shows it."""
    admin: bool = False
    private: bool = False
    """Its result goes by DM."""
    about_thread: bool = False
    """It would mean something else in the DM, so it never moves there."""
    slow: bool = False
    """It runs beside its conversation, not in turn."""


Trigger = TypeVar("Trigger")
CommandMethod = TypeVar(
    "CommandMethod", bound=Callable[[Any, MessageContext, str], Awaitable[None]]
)
ClickMethod = TypeVar("ClickMethod", bound=Callable[[Any, Press], Awaitable[Reaction]])
JobMethod = TypeVar("JobMethod", bound=Callable[[Any, Job, Any], Awaitable[None]])


def on_command(command: Command) -> Callable[[CommandMethod], CommandMethod]:
    """The method is given the command's arguments."""
    return partial(_with_triggers, [command])


def on_click(*actions: str) -> Callable[[ClickMethod], ClickMethod]:
    """By `Button.action`. The method has under three seconds, and queues whatever is slow."""
    return partial(_with_triggers, actions)


def on_job(kind: JobKind[Any]) -> Callable[[JobMethod], JobMethod]:
    """The method may run twice for one job."""
    return partial(_with_triggers, [kind])


def _with_triggers(triggers: Sequence[object], method: Any) -> Any:
    method.triggers = triggers
    return method


class Feature:
    """Overrides what it needs, and is listed in `bot/app/features.py`."""

    def __init__(self, services: Services) -> None:
        self.services = services

    def handlers(self, kind: type[Trigger]) -> dict[Trigger, Any]:
        """Its marked methods, by `Command`, by a button's action (`str`) or by `JobKind`."""
        return {
            trigger: getattr(self, name)
            for name, method in vars(type(self)).items()
            for trigger in getattr(method, "triggers", ())
            if isinstance(trigger, kind)
        }

    async def tick(self) -> None:
        """Called every half minute on one replica, for whatever has fallen due in the records."""

    async def watch(self) -> None:
        """Called every half minute on each replica, for its own files, index and connections."""

    async def check_settings(self, workspace: Workspace) -> None:
        """Raise `SetupError` to keep a reload from putting these in force."""

    async def settings_changed(self) -> None:
        """Called at start-up and after a reload."""

    async def index_changed(self) -> None:
        """Called after an admin's reindex. Other changes are left to `tick` and `watch`."""

    async def records_published(self) -> None:
        """Another replica has changed documents that are kept in the records."""

    async def prepare_turn(self, context: MessageContext, turn: Turn) -> Turn:
        """The turn that the agent will be given."""
        return turn

    async def decorate_answer(
        self, context: MessageContext, turn: Turn, outcome: Outcome, card: Card
    ) -> Card:
        """The card that will be sent."""
        return card

    async def stayed_silent(self, context: MessageContext, turn: Turn) -> None:
        """A question that was not addressed to the bot got no answer."""

    async def finish_turn(self, db: Session, context: MessageContext) -> None:
        """Called in the transaction that ends the turn's job, a `begin_shared` of its lane."""

    async def erase_question(self, db: Session, turn: str) -> None:
        """The turn's question was edited or deleted, so no copy of it may stay."""


@dataclass(frozen=True)
class Release:
    """What a resumed turn may do."""

    permit: Permit
    may_ask_again: bool = False
    granted: bool = False
    """The asker was made a reader, so what they get ends with that right."""


class ApprovalHooks(Protocol):
    """No turn runs without these, so they are not among a `Feature`'s optional hooks."""

    async def pause(self, context: MessageContext, turn: Turn, outcome: Outcome) -> bool:
        """Send on any call that needs an approver or the asker's DM. True if that is the reply."""

    async def resume(self, context: MessageContext, resume: Resumption) -> Release | None:
        """None if the paused call may no longer be made."""
