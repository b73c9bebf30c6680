"""How often each document that every employee may read has been cited."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.database import Session, insert_new
from bot.store.table import Table


class CitationCount(Table):
    __tablename__ = "citations"

    source: Mapped[str] = mapped_column(primary_key=True)
    answers: Mapped[int]
    last_at: Mapped[datetime]


async def count_citations(db: Session, sources: Iterable[str], at: datetime) -> None:
    for source in sources:
        cited = update(CitationCount).filter_by(source=source)
        again = cited.values(answers=CitationCount.answers + 1, last_at=at)
        if await db.scalar(again.returning(CitationCount.source)) is None:
            await insert_new(db, CitationCount, source=source, answers=1, last_at=at)


async def citation_counts(db: Session) -> dict[str, int]:
    rows = await db.execute(select(CitationCount.source, CitationCount.answers))
    return dict(rows.all())
