"""Erases what a request holds, once it has been delivered or its question has changed."""

from bot.desk.context import MessageContext
from bot.desk.feature import Feature
from bot.features.approvals.changes import change
from bot.store.database import Session, set_values
from bot.store.heard import Heard, message_key
from bot.store.requests import NO_TEXT, OPEN, Request
from bot.turns.revisions import mark_outdated


class RequestErasure(Feature):
    async def finish_turn(self, db: Session, context: MessageContext) -> None:
        """Until this, an approved answer that failed to arrive can be sent again."""
        if (resume := context.incoming.resume) and resume.request:
            await set_values(db, Request, resume.request, **NO_TEXT)

    async def erase_question(self, db: Session, turn: str) -> None:
        services = self.services
        for request in await Request.containing(db, "fork", turn):
            args = {"collection": request.collection, "query": ""} if request.collection else {}
            values = {"question": "", "args": args, **NO_TEXT}
            if request.state in OPEN:
                values |= {"state": "withdrawn", "decided_at": services.now()}
                values["decided_by"] = request.asker_name
                why = "The question was edited or deleted."
                db.add(services.audit_entry("withdrawn", None, request, detail=why))
            await change(services, db, request, **values)
            released = message_key(request.place.platform, request.id)
            await mark_outdated(services, db, await Heard.having(db, message=released))
