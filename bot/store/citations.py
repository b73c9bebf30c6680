"""How often each document that every employee may read has been cited."""

from collections.abc import Iterable
from datetime import datetime
from functools import cache

from sqlalchemy import Insert, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.database import Session, insert_into
from bot.store.table import Table


class CitationCount(Table):
    __tablename__ = "citations"

    source: Mapped[str] = mapped_column(primary_key=True)
    answers: Mapped[int]
    last_at: Mapped[datetime]


async def count_citations(db: Session, sources: Iterable[str], at: datetime) -> None:
    # In order, so that two replicas never wait for each other's rows.
    if rows := [{"source": source, "answers": 1, "last_at": at} for source in sorted(sources)]:
        await db.execute(_counting(db.get_bind().dialect.name), rows)


@cache
def _counting(dialect: str) -> Insert:
    first = insert_into(CitationCount, dialect)
    again = {"answers": CitationCount.answers + 1, "last_at": first.excluded.last_at}
    return first.on_conflict_do_update(index_elements=["source"], set_=again)


async def citation_counts(db: Session) -> dict[str, int]:
    rows = await db.execute(select(CitationCount.source, CitationCount.answers))
    return dict(rows.all())
