"""Starts a report without asking a model whether one is wanted."""

from agent.checkpoints.paused import Fork, PausedCall
from agent.clearance import Label
from agent.tools.usage_report import USAGE_REPORT
from bot.desk.context import Resumption
from bot.desk.services import Services
from config.language import Language


async def park_report(
    services: Services, fork: Fork, question: str, month: str, language: Language
) -> Resumption:
    """A run that stands at its call of `usage_report`, for a turn in the DM to carry on."""
    await services.agent.park(fork, PausedCall.typed(question, USAGE_REPORT, {"month": month}))
    return Resumption(fork, Label(), language)
