"""The asker's own usage report, with what the documents say about its figures."""

import re
from dataclasses import replace
from typing import Any

from langchain.tools import ToolRuntime, tool

from agent.clearance import Label
from agent.tools.report_source import Concern
from agent.tools.rule import ToolRule
from agent.turn import Turn
from config.language import language_of
from config.texts import reports
from knowledge.results import Passage

USAGE_REPORT = "usage_report"
ADVICE_PASSAGES = 5

_PERCENTAGE = re.compile(r"(?<![\d.])(\d{1,3}(?:\.\d+)?) ?[%％]")


@tool
async def usage_report(runtime: ToolRuntime[Any], month: str = "", figure: str = "") -> str:
    """Show the asker their own monthly usage report, never anyone else's. `month` is as they said
    it, or empty for the latest. If they ask for one of their figures, name it in `figure`."""
    turn: Turn = runtime.context
    assert turn.reports is not None
    turn.state.label |= Label(personal=True)
    if figure.strip():
        return await turn.reports.figure(figure, month)
    briefing = await turn.reports.prepare(month)
    shown = [briefing.figures]
    for concern in briefing.concerns:
        # The reranker judges a question better than a bare name.
        query = reports.WHAT_TO_DO(language_of(concern.subject), subject=concern.subject)
        anyone = replace(turn, clearance=replace(turn.clearance, reader=None))
        collections = turn.clearance.unrestricted - turn.elsewhere
        found = await anyone.search(query, collections, best=ADVICE_PASSAGES)
        for passage in turn.evidence.relevant[:1]:
            if await _is_due(turn, concern, passage):
                briefing.advice.setdefault(passage, concern)
            else:
                found = "It is above every level at which they call for action. Give no advice."
        shown.append(f"The documents on {concern.subject}:\n{found}")
    # The conversation keeps the figures, for follow-ups, but not the passages.
    turn.evidence.by_call[runtime.tool_call_id or ""] = "\n\n".join(shown)
    return briefing.figures


async def _is_due(turn: Turn, concern: Concern, passage: Passage) -> bool:
    """Not for a percentage above all that the passage names, or failing that its introduction."""
    if concern.percentage is None:
        return True
    if not (levels := _PERCENTAGE.findall(passage.text)):
        whole = await turn.knowledge.document(passage.source, [passage.collection])
        levels = [level for opening in whole[:1] for level in _PERCENTAGE.findall(opening.text)]
    return not levels or concern.percentage <= max(map(float, levels))


def may_report(turn: Turn) -> bool:
    return turn.reports is not None and turn.reports.allowed


RULES = [
    ToolRule(
        usage_report,
        reports.PREPARING,
        # A run that can no longer pause has no way into the DM.
        available=lambda turn: may_report(turn) and (turn.may_ask or turn.clearance.private),
        handed_over=lambda turn, args: not turn.clearance.private,
    )
]
