"""What people decide about a request, by button or by typing."""

from datetime import timedelta
from typing import Any

from agent.markdown.links import as_markdown
from bot.chat.cards import LONGEST_INPUT, Card, Field, clip
from bot.desk.feature import Refusal
from bot.desk.notices import notify
from bot.desk.services import Services
from bot.features.approvals.approvers import grant_days_of, may_decide
from bot.features.approvals.cards import awaits_confirmation, offered_decisions
from bot.features.approvals.changes import change, sync_later
from bot.features.approvals.choices import choices_of, repeats, search_choices
from bot.features.approvals.forms import Inputs, as_ticked, edited_arguments
from bot.features.approvals.grants import end_grants
from bot.features.approvals.preview import preview
from bot.features.approvals.release import has_lost_a_document, send_to_asker
from bot.people.directory import Person, dm_of
from bot.store.audit import Action, documents_of
from bot.store.database import Session
from bot.store.requests import NO_TEXT, OPEN, Request, grants_beyond
from config.texts import Text, approvals


class Decision:
    """One person's dealings with one request. Each method checks their rights afresh."""

    def __init__(
        self, services: Services, person: Person, request: Request, reference: str
    ) -> None:
        self._services = services
        self._person = person
        self._reference = reference
        self.request = request

    async def check_approver(self) -> None:
        if self._person.is_asker_of(self.request):
            raise Refusal(approvals.OWN_REQUEST)
        if not await may_decide(self._services, self._person, self.request):
            raise Refusal(approvals.NOT_APPROVER)

    async def check(self, decision: str) -> None:
        request = self.request
        await self.check_approver()
        self._check_open()
        if request.state != "pending" or (request.collection and request.passages is None):
            raise Refusal(approvals.NOT_READY)
        if self._reference != request.reference:
            raise Refusal(approvals.CHANGED_MEANWHILE)
        if decision not in offered_decisions(self._services, request):
            raise Refusal(approvals.NOT_OFFERED)

    def check_asker(self) -> None:
        if not self._person.is_asker_of(self.request):
            raise Refusal(approvals.NOT_ASKER)
        self._check_open()

    async def approve(self, *, grant: bool = False) -> None:
        await self.check("grant" if grant else "approve")
        services, request = self._services, self.request
        if await has_lost_a_document(services, request):
            async with services.database.begin() as db:
                await sync_later(services, db, request.id)
            raise Refusal(approvals.DOCUMENT_GONE)
        days = grant_days_of(services, request) if grant else None
        until = services.now() + timedelta(days=days) if days else None
        async with services.database.begin() as db:
            await self._settle(
                db, "granted" if grant else "approved", state="approved", granted_until=until
            )
            await send_to_asker(services, db, self.request, once=request.id)

    async def reject(self, reason: str) -> None:
        await self.check("reject")
        language = self.request.language
        fields = [Field(approvals.QUESTION(language), clip(self.request.question, 300))]
        if reason.strip():
            fields.append(Field(approvals.REASON(language), _whole(reason)))
        async with self._services.database.begin() as db:
            await self._settle(db, "rejected", state="rejected", **NO_TEXT)
            await self._tell_asker(db, self.request, approvals.YOU_WERE_REJECTED, *fields)

    async def edit(self, inputs: Inputs) -> None:
        """Change what would be released or run. That still needs an approval."""
        await self.check("edit")
        services, request = self._services, self.request
        try:
            args = edited_arguments(request, inputs)
        except ValueError as error:
            raise Refusal(approvals.NOT_JSON, name=str(error)) from None
        changes = await self._edited_preview(args["query"], inputs) if request.collection else {}
        async with services.database.begin() as db:
            await self._apply(db, "edited", revision=request.revision + 1, args=args, **changes)

    async def revoke(self) -> None:
        """End every grant that the asker holds for this collection."""
        await self.check_approver()
        services = self._services
        theirs = {"asker_key": self.request.asker_key, "collection": self.request.collection}
        async with services.database.begin() as db:
            grants = await grants_beyond(db, services.now(), **theirs)
            if not grants:
                raise Refusal(approvals.NO_GRANT)
            await end_grants(services, db, grants, self._person)
            self.request = await db.get_one(Request, self.request.id)
            await self._tell_asker(db, grants[0], approvals.YOU_WERE_REVOKED)

    async def confirm(self) -> None:
        """Let a grant that came back from a backup hold again."""
        await self.check_approver()
        async with self._services.database.begin() as db:
            self.request = await db.get_one(Request, self.request.id)
            if not awaits_confirmation(self._services, self.request):
                raise Refusal(approvals.NOTHING_TO_CONFIRM)
            await self._apply(db, "confirmed", unconfirmed=False)

    async def withdraw(self) -> None:
        self.check_asker()
        async with self._services.database.begin() as db:
            await self._settle(db, "withdrawn", state="withdrawn", **NO_TEXT)

    async def give_reason(self, reason: str) -> None:
        self.check_asker()
        if self.request.state != "needs_reason" or not reason.strip():
            raise Refusal(approvals.REASON_NEEDED if not reason.strip() else approvals.ALREADY_SENT)
        reason = _whole(reason)
        async with self._services.database.begin() as db:
            await self._apply(db, None, state="pending", reason=reason)

    async def _edited_preview(self, query: str, inputs: Inputs) -> dict[str, Any]:
        services, request = self._services, self.request
        before = choices_of(request)
        choices = as_ticked(before, inputs)
        changed = [new for old, new in zip(before, choices, strict=True) if new != old]
        added = {choice.statement.wording: choice for choice in changed if choice.ticked}
        left_out = [w for w in request.left_out if not any(repeats(c, w) for c in added.values())]
        left_out += [choice.statement.wording for choice in changed if not choice.ticked]
        if query != request.args["query"]:
            found = await search_choices(services, request.subject, query, left_out)
            choices = [*added.values(), *(c for c in found if c.statement.wording not in added)]
        return preview(services, request, query, choices, left_out)

    def _check_open(self) -> None:
        request = self.request
        if request.state == "expired" or (
            request.state in OPEN and request.expires_at <= self._services.now()
        ):
            raise Refusal(approvals.TOO_LATE)
        if request.state not in OPEN:
            raise Refusal(approvals.ALREADY_DECIDED, name=request.decided_by)

    async def _settle(self, db: Session, action: Action, **values: Any) -> None:
        now, name = self._services.now(), self._person.name
        await self._apply(db, action, decided_at=now, decided_by=name, **values)

    async def _apply(self, db: Session, action: Action | None, **values: Any) -> None:
        changed = await change(self._services, db, self.request, **values)
        if changed is None:
            self.request = await db.get_one(Request, self.request.id)
            db.expunge(self.request)
            self._check_open()
            raise Refusal(approvals.CHANGED_MEANWHILE)
        self.request = changed
        if action:
            documents = documents_of(changed.passages)
            db.add(self._services.audit_entry(action, self._person, changed, documents=documents))

    async def _tell_asker(self, db: Session, request: Request, text: Text, *fields: Field) -> None:
        words = text(request.language, name=as_markdown(self._person.name), subject=request.subject)
        card = Card(fields=fields, text=words, tone="bad", private=True, language=request.language)
        await notify(self._services, db, dm_of(request.asker), card, f"{request.id}:{text.en}")


def _whole(reason: str) -> str:
    if len(reason := reason.strip()) > LONGEST_INPUT:
        raise Refusal(approvals.REASON_TOO_LONG, limit=f"{LONGEST_INPUT:,}")
    return reason


async def look_up(services: Services, person: Person, reference: str) -> Decision:
    reference = reference.upper()
    request = await services.database.get(Request, reference.partition(".")[0])
    if request is None:
        raise Refusal(approvals.UNKNOWN_REQUEST)
    return Decision(services, person, request, reference)


async def record_refusal(
    services: Services, person: Person, decision: Decision | None, refusal: Refusal
) -> None:
    request = decision.request if decision else None
    detail = refusal.why("en", **dict.fromkeys(refusal.values, "…"))
    async with services.database.begin() as db:
        db.add(services.audit_entry("refused", person, request, detail=detail))
