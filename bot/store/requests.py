"""Requests for approval, and the cards that show them."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from agent.clearance import Label
from bot.chat.events import Place, Posted
from bot.store.table import JsonOf, Table
from config.language import Language
from knowledge.passages.statements import Statement
from knowledge.results import Passage

State = Literal["needs_reason", "pending", "approved", "rejected", "withdrawn", "expired"]
OPEN = ("needs_reason", "pending")
NO_TEXT: dict[str, Any] = {"passages": None, "choices": (), "left_out": ()}
"""The values of a request that holds nothing restricted any more."""


@dataclass(frozen=True)
class Choice:
    """A row or a sentence that an approver can release."""

    passage: int
    """Which of the search's passages it is from."""
    place: Passage
    """That passage, without its text."""
    position: int
    among: int
    """How many that passage has."""
    statement: Statement
    ticked: bool


def new_request_id() -> str:
    """Short enough to type, with no letter that looks like a digit."""
    return "R-" + "".join(secrets.choice("23456789ABCDEFGHJKMNPQRSTVWXYZ") for _ in range(8))


class Request(Table):
    __tablename__ = "requests"

    id: Mapped[str] = mapped_column(primary_key=True)
    fork: Mapped[str] = mapped_column(unique=True)
    """The private thread that holds the paused run."""
    asker: Mapped[str]
    asker_key: Mapped[str] = mapped_column(index=True)
    """The same on both platforms."""
    asker_name: Mapped[str]
    asker_role: Mapped[str]
    place: Mapped[Place] = mapped_column(JsonOf(Place))
    room: Mapped[str]
    language: Mapped[Language] = mapped_column(String)
    question: Mapped[str]
    reason: Mapped[str] = mapped_column(default="")
    label: Mapped[Label] = mapped_column(JsonOf(Label))
    """Of the conversation that it was forked from."""

    tool: Mapped[str]
    args: Mapped[dict[str, Any]] = mapped_column(JsonOf(dict[str, Any]))
    collection: Mapped[str | None]
    passages: Mapped[tuple[Passage, ...] | None] = mapped_column(JsonOf(tuple[Passage, ...]))
    """Exactly what approving releases. None before the search, and erased at the end."""
    choices: Mapped[tuple[Choice, ...]] = mapped_column(JsonOf(tuple[Choice, ...]), default=())
    """What Edit shows. The ticked ones make up `passages`."""
    left_out: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]), default=())
    """The wording of each statement that an approver has unticked."""
    revision: Mapped[int] = mapped_column(default=1)
    """Rises with each edit, so that nobody approves what they have not seen."""

    state: Mapped[State] = mapped_column(String, index=True)
    asked: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]))
    """The approvers' names."""
    reminded: Mapped[bool] = mapped_column(default=False)
    escalated: Mapped[bool] = mapped_column(default=False)
    stranded: Mapped[bool] = mapped_column(default=False)
    """No approver could be reached."""
    cards_behind: Mapped[bool] = mapped_column(default=False, index=True)
    """A platform was down when its cards were last brought up to date."""
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    decided_at: Mapped[datetime | None]
    decided_by: Mapped[str] = mapped_column(default="")
    granted_until: Mapped[datetime | None] = mapped_column(index=True)
    revoked_by: Mapped[str] = mapped_column(default="")
    unconfirmed: Mapped[bool] = mapped_column(default=False)
    """Its grant came back from a backup, and gives nothing until an approver confirms it."""

    @property
    def subject(self) -> str:
        return self.collection or self.tool

    @property
    def reference(self) -> str:
        """What a button carries and an approver types."""
        return self.id if self.revision == 1 else f"{self.id}.{self.revision}"


class RequestCard(Table):
    """One message that shows a request: an approver's card, or the asker's status."""

    __tablename__ = "request_copies"

    id: Mapped[int] = mapped_column(primary_key=True)
    request: Mapped[str] = mapped_column(ForeignKey("requests.id"), index=True)
    approver: Mapped[str | None]
    posted: Mapped[Posted] = mapped_column(JsonOf(Posted))
    shows: Mapped[str]
    """A digest of the card."""
    withheld: Mapped[bool] = mapped_column(default=False)
    """Its holder is no longer an approver."""
    clicked: Mapped[bool] = mapped_column(default=False)
    """The reaction to a click has redrawn it, perhaps after our last update."""
