"""The model's way to offer a person. The desk makes the card, and the asker decides."""

from langchain.tools import tool

from agent.tools.rule import ToolRule
from agent.tracing.trace import OK
from agent.turn import Turn
from config.texts.agent import CHECKING

ASK_A_PERSON = "ask_a_person"


@tool
async def ask_a_person() -> str:
    """Offer to pass the question to a human expert, if they want one."""
    return (
        "They will get a card that shows what would be sent. Nothing is sent until they press "
        "Send on it. Tell them that in one sentence."
    )


def was_called(turn: Turn) -> bool:
    steps = turn.state.trace.steps
    return any((s.kind, s.name, s.outcome) == ("tool", ASK_A_PERSON, OK) for s in steps)


RULES = [
    ToolRule(
        ask_a_person,
        CHECKING,
        available=lambda turn: turn.has_experts and turn.may_ask and not was_called(turn),
    )
]
