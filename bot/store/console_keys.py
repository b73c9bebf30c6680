"""The console's sign-in links and sessions. Only a digest of each secret is kept."""

import secrets
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Literal

from sqlalchemy import String, delete
from sqlalchemy.orm import Mapped, mapped_column

from bot.store.database import Session
from bot.store.table import Table
from config.language import Language

KeyKind = Literal["link", "session"]
LIFETIMES: dict[KeyKind, timedelta] = {
    "link": timedelta(minutes=10),
    "session": timedelta(hours=12),
}


class ConsoleKey(Table):
    __tablename__ = "console_keys"

    digest: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[KeyKind] = mapped_column(String)
    person: Mapped[str]
    """`Person.id`."""
    language: Mapped[Language] = mapped_column(String)
    expires_at: Mapped[datetime]


async def issue_key(
    db: Session, kind: KeyKind, person: str, language: Language, now: datetime
) -> str:
    """Returns the secret."""
    await db.execute(delete(ConsoleKey).where(ConsoleKey.expires_at <= now))
    secret, until = secrets.token_hex(24), now + LIFETIMES[kind]
    holder = {"person": person, "language": language}
    db.add(ConsoleKey(digest=_digest(secret), kind=kind, expires_at=until, **holder))
    return secret


async def live_key(db: Session, kind: KeyKind, secret: str, now: datetime) -> ConsoleKey | None:
    key = await db.get(ConsoleKey, _digest(secret))
    return key if key and key.kind == kind and key.expires_at > now else None


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
