"""Opens a request, and tells the thread."""

import json
from datetime import timedelta

from agent.checkpoints.paused import Fork, PausedCall
from agent.clearance import Label
from agent.tools.search import SEARCH_RESTRICTED
from bot.desk.context import MessageContext
from bot.desk.services import Services
from bot.features.approvals.approvers import approvers_of, gate_of
from bot.features.approvals.cards import status_card
from bot.features.approvals.changes import keep_copy, sync_later
from bot.people.directory import names_of
from bot.store.requests import OPEN, Request, recent_requests, short_id
from bot.turns.thread import SHORT_QUESTION
from config.texts import approvals
from knowledge.text.keywords import word_count

LONGEST_ARGUMENTS = 6000
DAILY_PER_OPEN = 4
"""Withdrawing and asking again is a flood too."""


async def ask_approvers(
    services: Services, context: MessageContext, paused: PausedCall, fork: Fork, label: Label
) -> None:
    if len(json.dumps(paused.args, ensure_ascii=False)) > LONGEST_ARGUMENTS:
        await context.say(approvals.TOO_LARGE, limit=LONGEST_ARGUMENTS)
        return
    request = _draft(services, context, paused, fork, label)
    gate = gate_of(services, request)
    request.state = "needs_reason" if gate and gate.require_reason else "pending"
    request.asked = names_of((await approvers_of(services, request)).people)
    await services.agent.park(fork, paused)
    filed = await _file(services, context, request, _stands_alone(request.question, paused))
    if filed is None or filed.fork != fork:
        await services.agent.checkpoints.forget(fork.thread)
    if filed is None:
        await context.say(approvals.TOO_MANY)
        return
    card = status_card(services, filed)
    await keep_copy(services, filed, card, await context.reply.send(card))


def _draft(
    services: Services, context: MessageContext, paused: PausedCall, fork: Fork, label: Label
) -> Request:
    person, now = context.person, services.now()
    return Request(
        id=short_id("R"),
        fork=fork,
        asker=person.id,
        asker_key=person.key,
        asker_name=person.name,
        asker_role=" · ".join(filter(None, (person.profile.title, person.profile.department))),
        place=context.place,
        room=context.room,
        language=context.language,
        question=context.message.text,
        label=label,
        tool=paused.tool,
        args=paused.args,
        collection=paused.args["collection"] if paused.tool == SEARCH_RESTRICTED else None,
        created_at=now,
        expires_at=now + timedelta(hours=services.settings.approvals.expire_hours),
    )


async def _file(
    services: Services, context: MessageContext, request: Request, by_wording: bool
) -> Request | None:
    """Store the request, or return the one that it repeats. None when there are too many."""
    most, since = services.settings.approvals.open_per_person, services.now() - timedelta(days=1)
    async with services.database.begin() as db:
        if filed_before_a_crash := await Request.having(db, fork=request.fork):
            return filed_before_a_crash[0]
        theirs = await recent_requests(db, request.asker_key, since)
        waiting = [other for other in theirs if other.state in OPEN]
        if repeated := next(
            (other for other in waiting if _repeats(request, other, by_wording)), None
        ):
            return repeated
        if len(waiting) >= most or len(theirs) >= most * DAILY_PER_OPEN:
            return None
        db.add_all([request, services.audit_entry("requested", context.person, request)])
        await sync_later(services, db, request.id)
    return request


def _stands_alone(question: str, paused: PausedCall) -> bool:
    """Words such as "yes please" mean something else in each conversation."""
    first = sum(message.type == "human" for message in paused.messages) == 1
    return first or word_count(question) >= SHORT_QUESTION


def _repeats(new: Request, old: Request, by_wording: bool) -> bool:
    if (new.tool, new.collection) != (old.tool, old.collection):
        return False
    same_question = new.question.lower().split() == old.question.lower().split()
    if new.args == old.args:
        # The older request's card shows its question, which may have been asked in private.
        return same_question or new.place.direct or new.place.chat == old.place.chat
    # A model words the same search differently each time, but one turn may need two searches.
    same_turn = new.fork.turn == old.fork.turn
    return by_wording and new.collection is not None and same_question and not same_turn
