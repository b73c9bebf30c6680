"""What people have changed in the console, on top of the settings."""

from datetime import datetime
from typing import Literal

from sqlalchemy import String, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.audit import AuditEntry
from bot.store.counters import Counter, count_up
from bot.store.database import Session
from bot.store.table import Table

EntryKind = Literal["excluded", "outdated", "term", "expert", "suspended expert"]
MARKS: tuple[EntryKind, ...] = ("excluded", "outdated")
REVISION = "curation"


class CurationEntry(Table):
    __tablename__ = "curation"
    in_order_of = "name"

    kind: Mapped[EntryKind] = mapped_column(String, primary_key=True)
    collection: Mapped[str] = mapped_column(primary_key=True)
    """Empty for a term."""
    name: Mapped[str] = mapped_column(primary_key=True)
    """A document's source, a term, or an expert as the settings would name them."""
    meaning: Mapped[str] = mapped_column(default="")
    """Of a term."""
    author: Mapped[str]
    """`Person.key`."""
    at: Mapped[datetime]


async def entry_named(
    db: Session, kind: EntryKind, collection: str, name: str
) -> CurationEntry | None:
    """A document keeps its mark when the settings move it to another collection."""
    named = select(CurationEntry).filter_by(kind=kind, name=name)
    return await db.scalar(named if kind in MARKS else named.filter_by(collection=collection))


async def curation_revision(db: Session) -> int:
    return await db.scalar(select(Counter.value).filter_by(name=REVISION)) or 0


async def note_curation_changed(db: Session) -> None:
    await count_up(db, REVISION)


async def keep_later_exclusions(db: Session) -> None:
    """After a restore. The audit trail tells, since it outlasts one."""
    changes = await AuditEntry.having(db, AuditEntry.action.in_(("excluded", "included")))
    latest = {row.documents[0]: row for row in changes}
    for source, row in latest.items():
        if row.action == "excluded" and not await entry_named(db, "excluded", row.subject, source):
            made = {"author": row.email or row.person, "at": row.at}
            db.add(CurationEntry(kind="excluded", collection=row.subject, name=source, **made))
            await note_curation_changed(db)


async def doubt_experts(db: Session, now: datetime, *, trail_is_whole: bool) -> int:
    """After a restore. Returns how many wait for an admin, since they may have been removed."""
    actions = ("expert added", "expert removed", "expert suspended")
    changes = await AuditEntry.having(db, AuditEntry.action.in_(actions))
    latest, waiting = {(row.subject, row.detail): row.action for row in changes}, 0
    for entry in await CurationEntry.having(db):
        if entry.kind not in ("expert", "suspended expert"):
            continue
        action = latest.get((entry.collection, entry.name))
        if action == "expert removed":
            await db.delete(entry)
        elif not (entry.kind == "expert" and action == "expert added" and trail_is_whole):
            entry.kind, waiting = "suspended expert", waiting + 1
            who = {"subject": entry.collection, "detail": entry.name}
            db.add(AuditEntry(at=now, action="expert suspended", **who))
    return waiting
