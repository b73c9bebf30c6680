"""Changes a request. Of two changes at once, the first wins and the second does nothing."""

from typing import Any

from bot.chat.cards import Card
from bot.chat.events import Posted
from bot.desk.card_copies import CardCopies
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.store.database import Session
from bot.store.requests import Request, change_as_seen

SYNC = JobKind("sync request", str)


async def change(services: Services, db: Session, seen: Request, **values: Any) -> Request | None:
    """Apply `values` if the request still is as it was seen, and have its cards follow."""
    if changed := await change_as_seen(db, seen, values):
        await sync_later(services, db, seen.id)
    return changed


async def sync_later(services: Services, db: Session, request: str) -> None:
    await services.inbox.add(db, SYNC, request, lane=f"request:{request}", request=request)


async def keep_copy(
    services: Services, request: Request, card: Card, posted: Posted, approver: str | None = None
) -> None:
    """Keep a card up to date from now on. The request may have changed while it was being sent."""
    async with services.database.begin() as db:
        CardCopies(services, request.id).keep(db, card, posted, holder=approver)
        await sync_later(services, db, request.id)
