"""Grants, which make an asker a reader for some days."""

from collections.abc import Sequence
from datetime import datetime

from bot.chat.cards import text_card
from bot.desk.feature import Feature
from bot.desk.languages import language_by_id
from bot.desk.notices import notify_now
from bot.desk.services import Services
from bot.features.approvals.approvers import grant_days_of
from bot.features.approvals.changes import change, sync_later
from bot.people.directory import Person, dm_of
from bot.store.database import Session
from bot.store.requests import NO_TEXT, Request, grants_beyond
from config.texts import approvals


async def end_grants(
    services: Services,
    db: Session,
    grants: Sequence[Request],
    by: Person | None,
    detail: str = "",
) -> None:
    """An answer that came with a grant, and has not gone out yet, ends with it."""
    for grant in grants:
        ending = {"granted_until": services.now(), "revoked_by": by.name if by else ""}
        await change(services, db, grant, unconfirmed=False, **ending, **NO_TEXT)
        db.add(services.audit_entry("revoked", by, grant, detail=detail))


class Grants(Feature):
    _checked_at: datetime | None = None

    async def tick(self) -> None:
        """The cards of a grant that has run out lose their button."""
        now = self.services.now()
        async with self.services.database.begin() as db:
            for grant in await grants_beyond(db, self._checked_at or now):
                if grant.granted_until and grant.granted_until <= now:
                    await sync_later(self.services, db, grant.id)
        self._checked_at = now

    async def settings_changed(self) -> None:
        """End them for good, or putting `grant_days` back would bring them to life."""
        services = self.services
        async with services.database.begin() as db:
            live = await grants_beyond(db, services.now())
            grants = [grant for grant in live if not grant_days_of(services, grant)]
            await end_grants(services, db, grants, None, "The settings no longer allow grants.")
        for grant in grants:
            text = approvals.YOUR_GRANT_ENDED.filled(subject=grant.subject)
            card = text_card(text, await language_by_id(services, grant.asker, grant.language))
            await notify_now(services, dm_of(grant.asker), card, f"{grant.id}:ended")
