"""Asks the bot a question as an employee would in a channel, to see what it says now."""

from dataclasses import dataclass, replace
from uuid import uuid4

from agent.answering.answer import Answer
from agent.turn import Asker, Turn
from bot.console.visit import Visit
from bot.desk.access import in_room
from bot.turns.recording import recording_calls, tokens_today
from config.language import language_of
from config.settings import Settings


@dataclass(frozen=True)
class Trial:
    turn: Turn
    answer: Answer


async def try_question(visit: Visit, question: str, office: str) -> Trial:
    """Its tokens are counted, but it is in no conversation and among nobody's questions."""
    services, agent, thread = visit.services, visit.services.agent, f"console:{uuid4().hex}"
    turn = Turn(
        agent.mask(question),
        language_of(question),
        replace(in_room(services, visit.person, has_outsiders=False), requestable=frozenset()),
        services.knowledge,
        asker=Asker(visit.person.name, office=office),
        platform=visit.person.platform,
        may_ask=False,  # So no tool with side effects is offered.
        elsewhere=others_than(services.settings, office),
        tokens_today=await tokens_today(services, visit.person.key),
    )
    try:
        async with recording_calls(services, thread, visit.person, turn):
            return Trial(turn, (await agent.answer(thread, turn)).answer)
    finally:
        await agent.checkpoints.forget(thread)


def others_than(settings: Settings, office: str) -> frozenset[str]:
    """The collections that the first search leaves out for someone of this office."""
    if office not in settings.offices:
        return frozenset()
    theirs = (name for other in settings.offices.values() for name in other.collections)
    return frozenset(theirs) - set(settings.offices[office].collections)
