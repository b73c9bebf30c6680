"""Sends each paused call on its way: to the asker's DM, or first to approvers or the asker."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from agent.agent import Outcome
from agent.checkpoints.paused import Fork, PausedCall
from agent.clearance import Label
from agent.tools.search import SEARCH_RESTRICTED
from agent.turn import Turn
from bot.desk.access import is_reader
from bot.desk.arguments import LONGEST_ARGUMENTS, too_long_to_check
from bot.desk.context import MessageContext, Resumption
from bot.desk.feature import Release
from bot.desk.services import Services
from bot.features.approvals.approvers import approvers_of, gate_of
from bot.features.approvals.cards import status_card
from bot.features.approvals.changes import keep_copy, sync_later
from bot.features.approvals.release import claim
from bot.features.confirmations import ask_to_confirm
from bot.people.directory import names_of
from bot.store.requests import OPEN, Request, short_id
from bot.turns.hand_off import hand_off
from bot.turns.thread import SHORT_QUESTION
from config.texts import answers, approvals
from knowledge.text.keywords import word_count

LONGEST_QUERY = 500
DAILY_PER_OPEN = 4
"""Withdrawing and asking again is a flood too."""


class Referrals:
    """The turn's `ApprovalHooks`."""

    def __init__(self, services: Services) -> None:
        self._services = services

    async def pause(self, context: MessageContext, turn: Turn, outcome: Outcome) -> bool:
        calls, quoted = outcome.paused, turn.state.quoted
        offer = not calls and quoted and quoted.kind == "guess" and quoted.offer
        # A reader needs no button, since nobody else is asked.
        if offer and await is_reader(self._services, context.person, offer.collection):
            calls = [restricted_search(offer.collection, offer.question)]
        about = context.about(turn.query or turn.question)
        await refer(self._services, about, calls, turn.state.label)
        return bool(calls)

    async def resume(self, context: MessageContext, resume: Resumption) -> Release | None:
        return await claim(self._services, context, resume)


def restricted_search(collection: str, question: str) -> PausedCall:
    return PausedCall.typed(
        question, SEARCH_RESTRICTED, {"collection": collection, "query": question}
    )


async def refer(
    services: Services, context: MessageContext, calls: Sequence[PausedCall], label: Label
) -> None:
    for number, paused in enumerate(calls):
        fork = Fork(context.job.id, number)
        if paused.tool in services.settings.tools.confirm:
            await ask_to_confirm(services, context, paused, fork, label)
            continue
        if paused.tool == SEARCH_RESTRICTED:
            # Approvers read the query, and a model that has seen secrets could put them in it.
            query = context.message.text if label.sensitive else paused.args["query"]
            args = {"collection": paused.args["collection"], "query": query[:LONGEST_QUERY]}
            paused = replace(paused, args=args)
            needs_approval = not await is_reader(services, context.person, args["collection"])
        else:
            needs_approval = paused.tool in services.settings.approvals.tools
        if needs_approval:
            await ask_approvers(services, context, paused, fork, label)
            continue
        await services.agent.park(fork, paused)
        resume = Resumption(fork, label, context.language)
        async with services.database.begin() as db:
            await hand_off(services, db, context.message, fork.thread, resume)
        await context.say(answers.ONE_MOMENT if context.place.direct else answers.MOVED)


async def ask_approvers(
    services: Services, context: MessageContext, paused: PausedCall, fork: Fork, label: Label
) -> None:
    if too_long_to_check(paused.args):
        await context.say(approvals.TOO_LARGE, limit=LONGEST_ARGUMENTS)
        return
    person, now = context.person, services.now()
    request = Request(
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


async def _file(
    services: Services, context: MessageContext, request: Request, by_wording: bool
) -> Request | None:
    """Store the request, or return the one that it repeats. None when there are too many."""
    most, since = services.settings.approvals.open_per_person, services.now() - timedelta(days=1)
    async with services.database.begin() as db:
        if filed_before_a_crash := await Request.having(db, fork=request.fork):
            return filed_before_a_crash[0]
        open_or_recent = Request.state.in_(OPEN) | (Request.created_at > since)
        theirs = await Request.having(db, open_or_recent, asker_key=request.asker_key)
        waiting = [other for other in theirs if other.state in OPEN]
        for other in waiting:
            if _repeats(request, other, by_wording):
                return other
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
