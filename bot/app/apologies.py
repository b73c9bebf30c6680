"""The final reply to a message that gets no answer."""

import logging
from datetime import timedelta

from bot.chat.cards import Card
from bot.chat.protocol import Refused
from bot.desk.context import Incoming
from bot.desk.notices import notify_hourly, notify_now
from bot.desk.reply import Reply
from bot.desk.services import Services
from bot.logs import log_failure
from bot.store.jobs import Job
from bot.store.requests import Request
from bot.turns.listening import is_unprompted
from config.language import language_of
from config.texts import Text, answers, approvals

log = logging.getLogger(__name__)


def reason_not_to_start(services: Services, job: Job, incoming: Incoming) -> Text | None:
    if job.side_effect:
        return answers.OUTCOME_UNKNOWN
    if job.hopeless:
        return answers.FAILED
    age = services.now() - incoming.message.sent_at
    stale = age > timedelta(minutes=services.settings.limits.stale_minutes)
    return answers.TOO_LATE if stale and not incoming.resume else None


async def apologise(
    services: Services, job: Job, incoming: Incoming, reply: Reply, why: Text
) -> None:
    message, origin = incoming.message, incoming.moved_from
    language = language_of(message.text)
    kept = f" {approvals.KEPT(language)}" if await _note_undelivered(services, incoming) else ""
    card = Card(text=why(language, turn=job.id, tool=job.side_effect) + kept, language=language)
    if is_unprompted(message):
        return
    # After downtime a person gets one apology, unless a half-written reply has to be ended.
    if why is answers.TOO_LATE and not job.in_doubt_since:
        if message.addressed:
            async with services.database.begin() as db:
                await notify_hourly(services, db, message.place, card, f"late:{job.person}")
        return
    try:
        await reply.send(card)
    except Refused as error:
        log_failure(log, "The reply was refused", error)
        if origin and not origin.direct:
            notice = Card(text=answers.DM_FAILED(language) + kept, language=language)
            await notify_now(services, origin, notice, once=job.id)


async def _note_undelivered(services: Services, incoming: Incoming) -> bool:
    """Whether this was an approved answer, whose passages are kept for another try."""
    if not (incoming.resume and incoming.resume.request):
        return False
    async with services.database.begin() as db:
        request = await db.get_one(Request, incoming.resume.request)
        db.add(services.audit_entry("undelivered", None, request))
    return request.passages is not None
