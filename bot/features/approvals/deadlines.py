"""A request's clock: a reminder after a third of its time, backups after two, then expiry."""

from datetime import timedelta
from typing import Any

from bot.chat.cards import text_card
from bot.desk.feature import Feature
from bot.desk.languages import language_by_id
from bot.desk.notices import notify
from bot.features.approvals.approvers import gate_of
from bot.features.approvals.cards import mentioned
from bot.features.approvals.changes import change, sync_later
from bot.features.approvals.release import has_lost_a_document
from bot.people.directory import dm_of
from bot.store.card_copies import CardCopy
from bot.store.requests import NO_TEXT, OPEN, Request, erase_unclaimed_text, open_or_behind
from config.texts import Text, approvals


class Deadlines(Feature):
    async def tick(self) -> None:
        wait = timedelta(hours=self.services.settings.approvals.expire_hours)
        async with self.services.database.begin() as db:
            await erase_unclaimed_text(db, self.services.now() - wait)
            requests = await open_or_behind(db)
        for request in requests:
            if request.state in OPEN:
                await self._advance(request)
            pending = request.state == "pending"
            outdated = pending and await has_lost_a_document(self.services, request)
            if request.cards_behind or outdated:
                async with self.services.database.begin() as db:
                    await sync_later(self.services, db, request.id)

    async def settings_changed(self) -> None:
        async with self.services.database.begin() as db:
            for request in await open_or_behind(db):
                await sync_later(self.services, db, request.id)
        await self.tick()

    async def _advance(self, request: Request) -> None:
        services, gate = self.services, gate_of(self.services, request)
        now = services.now()
        spent = (now - request.created_at) / (request.expires_at - request.created_at)
        if spent >= 1 or gate is None:
            await self._mark(request, approvals.EXPIRED, state="expired", decided_at=now, **NO_TEXT)
        elif request.state != "pending":
            return
        elif spent >= 2 / 3 and gate.backup_approvers and not request.escalated:
            await self._mark(request, approvals.ESCALATED, escalated=True)
        elif spent >= 1 / 3 and not request.reminded:
            await self._mark(request, approvals.REMINDER, reminded=True)

    async def _mark(self, request: Request, news: Text, **values: Any) -> None:
        """Change the request, and tell the approvers who hold a card, and perhaps the asker."""
        services = self.services
        cards = await services.database.read(CardCopy.having, subject=request.id)
        people = [card.holder for card in cards if card.holder and not card.withheld]
        people += [request.asker] * (news is not approvals.REMINDER)
        languages = {id: await language_by_id(services, id, request.language) for id in people}
        async with services.database.begin() as db:
            if not await change(services, db, request, **values):
                return
            if news is approvals.EXPIRED:
                db.add(services.audit_entry("expired", None, request))
            for person, language in languages.items():
                card = text_card(news.filled(**mentioned(request)), language)
                await notify(services, db, dm_of(person), card, f"{request.id}:{news.en}")
