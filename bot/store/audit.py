"""The audit trail. Triggers refuse any change to a row."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from sqlalchemy import Select, String, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.database import Database, Session
from bot.store.pages import Page, page_of_rows
from bot.store.table import JsonOf, Table
from knowledge.holds.records import Event
from knowledge.results import Passage

Action = Literal[
    "requested",
    "edited",
    "approved",
    "granted",
    "rejected",
    "withdrawn",
    "expired",
    "revoked",
    "confirmed",
    "refused",
    "released",
    "undelivered",
    "read",
    "held",
    "opened",
    "restored",
    "saved",
    "retracted",
    "added",
    "replaced",
    "removed",
    "signed in",
    "excluded",
    "included",
    "marked outdated",
    "marked current",
    "term added",
    "term removed",
    "expert added",
    "expert removed",
    "expert suspended",
    "check added",
    "check removed",
    "check accepted",
]
COLUMNS = ("at", "action", "person", "name", "email", "subject", "request", "documents", "detail")


class AuditEntry(Table):
    __tablename__ = "audit"
    in_order_of = "id"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(index=True)
    action: Mapped[Action] = mapped_column(String)
    person: Mapped[str] = mapped_column(default="")
    name: Mapped[str] = mapped_column(default="")
    email: Mapped[str] = mapped_column(default="")
    subject: Mapped[str] = mapped_column(default="")
    """A collection or a tool."""
    request: Mapped[str] = mapped_column(default="", index=True)
    documents: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]), default=())
    detail: Mapped[str] = mapped_column(default="")
    """In our own words, or a changed setting's: never a document's or an asker's."""


async def record_event(db: Session, event: Event) -> None:
    """Once, however often it is given."""
    facts = {"at": event.at, "action": event.action, "subject": event.origin}
    if not await AuditEntry.having(db, **facts):
        moved = event.collection != event.origin
        detail = f"Now in {event.collection}." if moved else "Its access was changed to open."
        db.add(AuditEntry(**facts, **event.by, documents=event.documents, detail=detail))


def documents_of(passages: Iterable[Passage] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(passage.source for passage in passages or ()))


@dataclass(frozen=True)
class AuditFilter:
    """Which rows are wanted. `since` and `until` are local times."""

    person: str | None
    subject: str | None
    action: str | None
    request: str | None
    since: datetime | None
    until: datetime | None


async def audit_rows(
    database: Database, wanted: AuditFilter, zone: ZoneInfo
) -> AsyncIterator[list[dict[str, Any]]]:
    """Oldest first, in batches between which the database is free."""
    after, matching = 0, _matching(wanted, zone).order_by(AuditEntry.id).limit(1000)
    while True:
        async with database() as db:
            batch = (await db.scalars(matching.where(AuditEntry.id > after))).all()
        if not batch:
            return
        after = batch[-1].id
        yield [
            {name: getattr(entry, name) for name in COLUMNS}
            | {"at": entry.at.astimezone(zone).isoformat(timespec="seconds")}
            for entry in batch
        ]


async def audit_page(
    db: Session, wanted: AuditFilter, zone: ZoneInfo, number: int, size: int
) -> Page[AuditEntry]:
    """Newest first."""
    newest = _matching(wanted, zone).order_by(AuditEntry.id.desc())
    return await page_of_rows(db, newest, number, size)


def _matching(wanted: AuditFilter, zone: ZoneInfo) -> Select[AuditEntry]:
    request = (wanted.request or "").upper()
    equal = {"subject": wanted.subject, "action": wanted.action, "request": request}
    query = select(AuditEntry).filter_by(**{name: value for name, value in equal.items() if value})
    if person := wanted.person:
        named = (AuditEntry.person == person) | (AuditEntry.email == person.lower())
        query = query.where(named | AuditEntry.name.icontains(person, autoescape=True))
    if wanted.since:
        query = query.where(AuditEntry.at >= wanted.since.replace(tzinfo=zone))
    if wanted.until:
        query = query.where(AuditEntry.at < wanted.until.replace(tzinfo=zone))
    return query
