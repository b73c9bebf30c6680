"""Sends each paused call on its way: to the asker's DM, or first to approvers or the asker."""

from collections.abc import Sequence
from dataclasses import replace

from agent.agent import Outcome
from agent.checkpoints.paused import Fork, PausedCall
from agent.clearance import Label
from agent.tools.search import SEARCH_RESTRICTED
from agent.turn import Turn
from bot.desk.access import is_reader
from bot.desk.context import MessageContext, Resumption
from bot.desk.feature import Release
from bot.desk.services import Services
from bot.features.approvals.release import claim
from bot.features.approvals.requesting import ask_approvers
from bot.features.confirmations import ask_to_confirm
from bot.turns.hand_off import hand_off
from config.texts import answers

LONGEST_QUERY = 500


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
            collection = paused.args["collection"]
            paused = replace(
                paused, args={"collection": collection, "query": query[:LONGEST_QUERY]}
            )
            needs_approval = not await is_reader(services, context.person, collection)
        else:
            needs_approval = paused.tool in services.settings.approvals.tools
        if needs_approval:
            await ask_approvers(services, context, paused, fork, label)
            continue
        await services.agent.park(fork, paused)
        async with services.database.begin() as db:
            await hand_off(
                services,
                db,
                context.message,
                fork.thread,
                Resumption(fork, label, context.language),
            )
        await context.say(answers.ONE_MOMENT if context.place.direct else answers.MOVED)
