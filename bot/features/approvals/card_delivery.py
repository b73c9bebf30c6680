"""Gets each request in front of its approvers, and keeps every copy of its card true."""

import logging
from functools import partial
from typing import Any

from bot.chat.cards import Card, text_card
from bot.chat.protocol import ChatError, Unreachable
from bot.desk.card_copies import CardCopies
from bot.desk.feature import Feature, on_job
from bot.desk.languages import language_for
from bot.desk.notices import notify_admins, notify_roster
from bot.features.approvals.approvers import approvers_of, gate_of, may_decide
from bot.features.approvals.cards import (
    approver_card,
    awaits_confirmation,
    mentioned,
    status_card,
    withheld_card,
)
from bot.features.approvals.changes import SYNC, change
from bot.features.approvals.choices import search_choices
from bot.features.approvals.preview import preview
from bot.features.approvals.release import has_lost_a_document
from bot.logs import log_failure
from bot.people.directory import Person, names_of
from bot.store.card_copies import CardCopy
from bot.store.jobs import Job
from bot.store.requests import OPEN, Request
from config.texts import approvals

log = logging.getLogger(__name__)


class CardDelivery(Feature):
    @on_job(SYNC)
    async def _sync(self, job: Job, request_id: str) -> None:
        """Make the world match the request, however often this runs."""
        services = self.services
        async with services.database() as db:
            request = await db.get_one(Request, request_id)
        copies = CardCopies(services, request_id)
        if request.state == "pending" and gate_of(services, request):
            if request.collection and await self._renew_preview(request, copies):
                return
            await self._send_cards(job, request, copies)
        elif awaits_confirmation(services, request):
            roster = await approvers_of(services, request)
            card = partial(text_card, approvals.PLEASE_CONFIRM.filled(**mentioned(request)))
            copies.complete = await notify_roster(
                services, roster, card, once=f"{request.reference}:confirm"
            )
        elif request.state not in (*OPEN, "approved"):
            await services.agent.checkpoints.forget(request.fork.thread)
        for copy in await copies.all():
            await copies.refresh(copy, partial(self._card_for, request, copy))
        await copies.note_whether_behind(request)

    async def _renew_preview(self, request: Request, copies: CardCopies) -> bool:
        """Search if that has not been done, or if a document found has gone."""
        services, old, query = self.services, request.passages, request.args["query"]
        if old is not None and not await has_lost_a_document(services, request):
            return False
        try:
            # Searched only now, so that the asker cannot even time whether anything matched.
            choices = await search_choices(services, request.subject, query, request.left_out)
        except Exception as error:
            log_failure(log, f"The search for {request.id} failed and will run again", error)
            copies.complete = False
            await copies.note_whether_behind(request)
            return True
        revision = request.revision + (old is not None)
        values = preview(services, request, query, choices, request.left_out)
        async with services.database.begin() as db:
            await change(services, db, request, revision=revision, **values)
        return True

    async def _send_cards(self, job: Job, request: Request, copies: CardCopies) -> None:
        services = self.services
        roster = await approvers_of(services, request)
        holders = {copy.holder for copy in await copies.all()}
        reached = [
            person
            for person in roster.people
            if person.id in holders or await self._send_card(job, request, person, copies)
        ]
        copies.complete &= not roster.incomplete
        gate, all_tried = gate_of(services, request), copies.complete
        if not reached and all_tried and gate and gate.backup_approvers and not request.escalated:
            news: dict[str, Any] = {"escalated": True}
        else:
            news = {"asked": names_of(reached), "stranded": not reached}
        if any(getattr(request, name) != value for name, value in news.items()):
            if news.get("stranded"):
                text = approvals.STRANDED.filled(**mentioned(request))
                alarm = partial(text_card, text, tone="bad")
                await notify_admins(services, alarm, once=f"stranded:{request.id}")
            async with services.database.begin() as db:
                await change(services, db, request, **news)

    async def _send_card(
        self, job: Job, request: Request, person: Person, copies: CardCopies
    ) -> bool:
        language = await language_for(self.services, person, request.language)
        card = approver_card(self.services, request, language)
        since = request.created_at if job.in_doubt_since or request.cards_behind else None
        return await copies.post(person.dm, card, person.id, since, holder=person.id)

    async def _card_for(self, request: Request, copy: CardCopy) -> Card:
        services = self.services
        if copy.holder is None:
            return status_card(services, request)
        try:
            person = await services.people.get(copy.holder)
        except Unreachable:
            raise
        except ChatError:
            copy.withheld = True
            return withheld_card(request, request.language)
        language = await language_for(services, person, request.language)
        pending = request.state == "pending"
        copy.withheld = pending and not await may_decide(services, person, request)
        if copy.withheld:
            return withheld_card(request, language)
        return approver_card(services, request, language)
