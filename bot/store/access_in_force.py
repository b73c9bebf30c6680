"""Which version of the settings on access every replica must be following."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.database import Session
from bot.store.table import Table


class AccessInForce(Table):
    """At most one row."""

    __tablename__ = "access_in_force"

    digest: Mapped[str] = mapped_column(primary_key=True)
    written_at: Mapped[datetime]
    """When the files that it came from were saved."""


_IN_FORCE = select(AccessInForce)


async def access_in_force(db: Session) -> AccessInForce | None:
    return await db.scalar(_IN_FORCE)
