"""Files that experts have added. They are kept here so that replicas need no shared disk."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Mapped, mapped_column

from bot.chat.events import Attachment
from bot.store.audit import AuditEntry
from bot.store.database import Session
from bot.store.pages import Page, page_of_rows
from bot.store.table import JsonOf, Table

PART_BYTES = 2**20
"""Nothing else is written during a transaction, so a file takes one for each part."""


class Upload(Table):
    __tablename__ = "uploads"
    in_order_of = "name"

    id: Mapped[str] = mapped_column(primary_key=True)
    batch: Mapped[str] = mapped_column(index=True)
    """The files of one `add` share the id of its job."""
    collection: Mapped[str]
    name: Mapped[str]
    size: Mapped[int]
    author: Mapped[str]
    author_name: Mapped[str]
    at: Mapped[datetime]
    added: Mapped[bool] = mapped_column(default=False)
    """Until its sender confirms, nobody can read it."""


class UploadPart(Table):
    __tablename__ = "upload_parts"

    upload: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class SentFiles(Table):
    """Files that came by DM with no words, as all do on Feishu, and that `add` may follow."""

    __tablename__ = "sent_files"
    in_order_of = "at"

    turn: Mapped[str] = mapped_column(primary_key=True)
    person: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime]
    files: Mapped[tuple[Attachment, ...]] = mapped_column(JsonOf(tuple[Attachment, ...]))


async def latest_uploads(
    db: Session, collections: Collection[str], number: int, size: int
) -> Page[Upload]:
    added = select(Upload).where(Upload.added, Upload.collection.in_(collections))
    return await page_of_rows(db, added.order_by(Upload.at.desc(), Upload.name), number, size)


async def drop_uploads(db: Session, *which: ColumnElement[bool]) -> int:
    """With their content. Returns how many there were."""
    ids = (await db.scalars(delete(Upload).where(*which).returning(Upload.id))).all()
    if ids:
        await db.execute(delete(UploadPart).where(UploadPart.upload.in_(ids)))
    return len(ids)


async def drop_upload(db: Session, id: str) -> None:
    await drop_uploads(db, Upload.id == id)


async def withdrawn(db: Session, ids: Collection[str]) -> set[str]:
    """Those that were removed or replaced. The audit trail tells, since it outlasts a restore."""
    return set(await db.scalars(select(AuditEntry.request).where(AuditEntry.request.in_(ids))))


async def drop_unconfirmed(db: Session, batch: str) -> None:
    await drop_uploads(db, Upload.batch == batch, ~Upload.added)
