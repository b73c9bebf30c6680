"""Hands an approved request to the asker's DM, and says what the resumed run may do."""

from agent.tools.search import SEARCH_RESTRICTED
from agent.turn import Permit
from bot.chat.events import Message
from bot.desk.access import is_reader
from bot.desk.context import MessageContext, Resumption
from bot.desk.feature import Release
from bot.desk.moved_documents import placed, still_in_place
from bot.desk.services import Services
from bot.people.directory import split_id
from bot.store.audit import AuditEntry, documents_of
from bot.store.database import Session
from bot.store.requests import Request
from bot.turns.hand_off import hand_off


async def send_to_asker(services: Services, db: Session, request: Request, once: str) -> None:
    message = Message(
        request.id, request.place, split_id(request.asker)[1], request.question, services.now()
    )
    resume = Resumption(request.fork, request.label, request.language, request.id)
    await hand_off(services, db, message, once, resume)


async def claim(services: Services, context: MessageContext, resume: Resumption) -> Release | None:
    """None if the call may no longer be made."""
    if resume.request is None:
        permit = await services.agent.parked_call(resume.fork)
        if permit is None or permit.tool in services.settings.approvals.tools:
            return None
        return Release(permit) if _within_reach(context, permit) else None
    async with services.database() as db:
        request = await db.get_one(Request, resume.request)
    permit = Permit(request.tool, request.args, request.passages)
    if not _within_reach(context, permit) or not await _is_releasable(services, context, request):
        return None
    async with services.database.begin() as db:
        if not await AuditEntry.having(db, request=request.id, action="released"):
            documents = documents_of(request.passages)
            db.add(services.audit_entry("released", context.person, request, documents=documents))
    # One approved action may lead to the next, but nothing follows an edit or a release.
    again = request.revision == 1 and request.collection is None
    return Release(permit, again, granted=request.granted_until is not None)


async def has_lost_a_document(services: Services, request: Request) -> bool:
    """Whether one that it would release has been deleted, or has left the collection."""
    if not (documents := placed(request.passages or ())):
        return False
    # An index that is still being built lacks documents that are there.
    if (await services.knowledge.state()).built:
        indexed = await services.knowledge.indexed()
        if any(indexed.get(source) != collection for source, collection in documents):
            return True
    return not await still_in_place(services.workspace, documents)


async def _is_releasable(services: Services, context: MessageContext, request: Request) -> bool:
    if request.collection is None:
        return True
    if request.granted_until and not await is_reader(services, context.person, request.collection):
        return False
    return request.passages is not None and not await has_lost_a_document(services, request)


def _within_reach(context: MessageContext, permit: Permit) -> bool:
    """The asker may have left the company, or the collection this platform, while it waited."""
    if permit.tool != SEARCH_RESTRICTED:
        return not context.clearance.outsider
    return permit.args["collection"] in context.clearance.searchable | context.clearance.requestable
