"""What people have changed in the console, on top of the settings."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from sqlalchemy import String, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.counters import Counter, count_up
from bot.store.database import Session
from bot.store.table import Table

EntryKind = Literal["excluded", "outdated", "term", "expert"]
REVISION = "curation"


class CurationEntry(Table):
    __tablename__ = "curation"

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


async def curation_entries(db: Session) -> Sequence[CurationEntry]:
    return (await db.scalars(select(CurationEntry).order_by(CurationEntry.name))).all()


async def curation_revision(db: Session) -> int:
    return await db.scalar(select(Counter.value).filter_by(name=REVISION)) or 0


async def note_curation_changed(db: Session) -> None:
    await count_up(db, REVISION)
