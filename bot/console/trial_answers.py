"""Asks the bot a question as an employee would in a channel, to see what it says now."""

from dataclasses import replace
from uuid import uuid4

from agent.answering.answer import Answer
from agent.turn import Asker, Turn
from bot.console.page_context import PageContext
from bot.desk.access import in_room
from bot.people.offices import other_offices_collections
from bot.turns.recording import recording_calls, tokens_today
from config.language import language_of

LONGEST_QUESTION = 1000


async def try_question(context: PageContext, question: str, office: str) -> tuple[Turn, Answer]:
    """Its tokens are counted, but it is in no conversation and among nobody's questions."""
    services, agent, thread = context.services, context.services.agent, f"console:{uuid4().hex}"
    turn = Turn(
        agent.mask(question),
        language_of(question),
        replace(in_room(services, context.person, has_outsiders=False), requestable=frozenset()),
        services.knowledge,
        asker=Asker(context.person.name, office=office),
        platform=context.person.platform,
        may_ask=False,  # So no tool with side effects is offered.
        elsewhere=other_offices_collections(services.settings, office),
        tokens_today=await tokens_today(services, context.person.key),
    )
    try:
        async with recording_calls(services, thread, context.person, turn):
            return turn, (await agent.answer(thread, turn)).answer
    finally:
        await agent.checkpoints.forget(thread)


def question_and_office(context: PageContext) -> tuple[str, str]:
    return context.required("question", LONGEST_QUESTION), context.optional("office", 200)
