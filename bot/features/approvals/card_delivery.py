"""Gets each request in front of its approvers, and keeps every copy of its card true."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from bot.chat.cards import Card
from bot.chat.protocol import ChatError, Unreachable
from bot.desk.feature import Feature, Jobs
from bot.desk.languages import language_for
from bot.desk.notices import notify_admins, notify_person
from bot.features.approvals.approvers import approvers_of, gate_of, may_decide
from bot.features.approvals.cards import (
    approver_card,
    awaits_confirmation,
    mentioned,
    status_card,
    withheld_card,
)
from bot.features.approvals.changes import SYNC, change, keep_copy
from bot.features.approvals.choices import search_choices
from bot.features.approvals.preview import preview
from bot.features.approvals.release import has_lost_a_document
from bot.logs import log_failure
from bot.people.directory import Person, names_of
from bot.store.database import set_values
from bot.store.jobs import Job, digest
from bot.store.requests import OPEN, Request, RequestCard, cards_of
from config.language import Language
from config.texts import approvals

log = logging.getLogger(__name__)

REACTION = timedelta(seconds=10)
"""By then, the reaction to a click has landed."""


class CardDelivery(Feature):
    def jobs(self) -> Jobs:
        return {SYNC: self._sync}

    async def _sync(self, job: Job, request_id: str) -> None:
        """Make the world match the request, however often this runs."""
        services = self.services
        async with services.database() as db:
            request = await db.get_one(Request, request_id)
            copies = await cards_of(db, request_id)
        complete = True
        if request.state == "pending" and gate_of(services, request):
            if request.collection and await self._renew_preview(request):
                return
            complete = await self._send_cards(job, request, copies)
        elif awaits_confirmation(services, request):
            complete = await self._ask_to_confirm(request)
        elif request.state not in (*OPEN, "approved"):
            await services.agent.checkpoints.forget(request.fork.thread)
        for copy in copies:
            complete &= await self._refresh(request, copy)
        await self._mark_behind(request, not complete)

    async def _renew_preview(self, request: Request) -> bool:
        """Search if that has not been done, or if a document found has gone."""
        services, old, query = self.services, request.passages, request.args["query"]
        if old is not None and not await has_lost_a_document(services, request):
            return False
        try:
            # Searched only now, so that the asker cannot even time whether anything matched.
            choices = await search_choices(services, request.subject, query, request.left_out)
        except Exception as error:
            log_failure(log, f"The search for {request.id} failed and will run again", error)
            await self._mark_behind(request, True)
            return True
        revision = request.revision + (old is not None)
        values = preview(services, request, query, choices, request.left_out)
        async with services.database.begin() as db:
            await change(services, db, request, revision=revision, **values)
        return True

    async def _mark_behind(self, request: Request, behind: bool) -> None:
        if request.cards_behind != behind:
            async with self.services.database.begin() as db:
                await set_values(db, Request, request.id, cards_behind=behind)

    async def _send_cards(self, job: Job, request: Request, copies: Sequence[RequestCard]) -> bool:
        services = self.services
        roster = await approvers_of(services, request)
        complete, reached = not roster.incomplete, []
        for person in roster.people:
            try:
                if all(copy.approver != person.id for copy in copies):
                    await self._send_card(job, request, person)
                reached.append(person)
            except ChatError as error:
                log_failure(log, f"An approver of {request.id} was not reached", error)
                complete &= not isinstance(error, Unreachable)
        gate = gate_of(services, request)
        if not reached and complete and gate and gate.backup_approvers and not request.escalated:
            news: dict[str, Any] = {"escalated": True}
        else:
            news = {"asked": names_of(reached), "stranded": not reached}
        if any(getattr(request, name) != value for name, value in news.items()):
            if news.get("stranded"):
                await self._raise_alarm(request)
            async with services.database.begin() as db:
                await change(services, db, request, **news)
        return complete

    async def _ask_to_confirm(self, request: Request) -> bool:
        roster = await approvers_of(self.services, request)
        text = approvals.PLEASE_CONFIRM.filled(**mentioned(request))
        for person in roster.people:
            await notify_person(self.services, person.id, text, once=f"{request.reference}:confirm")
        return not roster.incomplete

    async def _send_card(self, job: Job, request: Request, person: Person) -> None:
        language = await language_for(self.services, person, request.language)
        card = approver_card(self.services, request, language)
        chat, key = self.services.chats[person.platform], digest(f"{request.id}:{person.id}")
        in_doubt = job.in_doubt_since or request.cards_behind
        posted = await chat.post(person.dm, card, key, request.created_at if in_doubt else None)
        await keep_copy(self.services, request, card, posted, person.id)

    async def _refresh(self, request: Request, copy: RequestCard) -> bool:
        services = self.services
        if copy.posted.platform not in services.chats:
            return False
        try:
            card = await self._card_for(request, copy.approver)
            redrawn = copy.clicked and request.state not in OPEN
            if (shows := digest(repr(card))) != copy.shows or redrawn:
                await services.chats[copy.posted.platform].update(copy.posted, card)
                values = {"shows": shows, "withheld": card == withheld_card(request, card.language)}
                if (
                    redrawn
                    and services.now() > (request.decided_at or request.created_at) + REACTION
                ):
                    values["clicked"] = redrawn = False
                async with services.database.begin() as db:
                    await set_values(db, RequestCard, copy.id, **values)
        except ChatError as error:
            log_failure(log, f"A card of {request.id} was not updated", error)
            return not isinstance(error, Unreachable)
        return not redrawn

    async def _card_for(self, request: Request, approver: str | None) -> Card:
        services = self.services
        if approver is None:
            return status_card(services, request)
        try:
            person = await services.people.get(approver)
        except Unreachable:
            raise
        except ChatError:
            return withheld_card(request, request.language)
        language = await language_for(services, person, request.language)
        if request.state == "pending" and not await may_decide(services, person, request):
            return withheld_card(request, language)
        return approver_card(services, request, language)

    async def _raise_alarm(self, request: Request) -> None:
        def card(language: Language) -> Card:
            text = approvals.STRANDED(language, subject=request.subject, request=request.id)
            return Card(text=text, tone="bad", language=language)

        await notify_admins(self.services, card, once=f"stranded:{request.id}")
