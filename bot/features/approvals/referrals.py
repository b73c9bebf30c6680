"""Sends each paused call on its way: to the asker's DM, or to approvers first."""

from collections.abc import Sequence
from dataclasses import replace

from agent.checkpoints.paused import PausedCall
from agent.clearance import Label
from agent.tools.search import SEARCH_RESTRICTED
from bot.desk.access import is_reader
from bot.desk.context import MessageContext, Resumption, hand_off
from bot.desk.services import Services
from bot.features.approvals.requesting import ask_approvers
from config.texts import answers

LONGEST_QUERY = 500


def restricted_search(collection: str, question: str) -> PausedCall:
    return PausedCall.typed(
        question, SEARCH_RESTRICTED, {"collection": collection, "query": question}
    )


async def refer(
    services: Services, context: MessageContext, calls: Sequence[PausedCall], label: Label
) -> None:
    for number, paused in enumerate(calls):
        fork = f"fork:{context.job.id}:{number}"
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
                services, db, context.message, fork, Resumption(fork, label, context.language)
            )
        await context.say(answers.ONE_MOMENT if context.place.direct else answers.MOVED)
