"""What every feature of the desk works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any

from agent.agent import Agent
from bot.chat.protocol import Chat
from bot.desk.clock import Clock
from bot.desk.curation import CurationInForce
from bot.jobs.inbox import Inbox
from bot.people.directory import People, Person
from bot.store.audit import Action, AuditEntry
from bot.store.database import Database
from bot.store.requests import Request
from config.base import Platform
from config.settings import Settings
from config.workspace import Workspace
from knowledge.base import KnowledgeBase

if TYPE_CHECKING:
    from bot.desk.feature import ApprovalHooks, Feature


@dataclass
class Services:
    """`reload` replaces the workspace, the agent and the people, so keep hold of none of them."""

    workspace: Workspace
    agent: Agent
    people: People
    chats: Mapping[Platform, Chat]
    knowledge: KnowledgeBase
    database: Database
    inbox: Inbox
    now: Callable[[], datetime]
    clock: Clock
    approvals: "ApprovalHooks" = field(init=False)
    features: Sequence["Feature"] = ()
    curation: CurationInForce = field(init=False)
    address: str = ""
    """Where people reach this bot's pages."""

    def __post_init__(self) -> None:
        self.curation = CurationInForce(self.database, self.knowledge)

    @property
    def settings(self) -> Settings:
        """Those of the workspace, with the experts that were added in the console."""
        return self.curation.applied_to(self.workspace.settings)

    async def is_admin(self, person: Person) -> bool:
        return await self.people.is_among(person, self.settings.admins)

    def audit_entry(
        self, action: Action, person: Person | None, request: Request | None = None, **details: Any
    ) -> AuditEntry:
        who = {"person": person.id, "name": person.name, "email": person.email} if person else {}
        what = {"request": request.id, "subject": request.subject} if request else {}
        return AuditEntry(at=self.now(), action=action, **who, **what, **details)

    def local_time(self, moment: datetime) -> str:
        """With the offset, since CST is both China's time and Chicago's."""
        local = moment.astimezone(self.settings.timezone)
        return f"{local:%Y-%m-%d %H:%M} {timezone(local.utcoffset() or timedelta())}"
