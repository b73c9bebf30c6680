"""What the model is told of the day and of the asker."""

from zoneinfo import ZoneInfo

from agent.turn import Asker, Turn
from knowledge.passages.statements import has_table

LONGEST_FACT = 80
MOST_COLUMNS = 20


def situation(turn: Turn, company_zone: ZoneInfo, columns: list[str]) -> str:
    """Only what is known. Whoever is told the same may get the same answer from the cache."""
    asker = turn.asker or Asker("")
    today = turn.host.now().astimezone(asker.zone or company_zone)
    facts = {"office": asker.office}
    if turn.clearance.private:
        texts = [passage.text for passage in turn.evidence.passages]
        # Of use only for finding them in the documents.
        findable = any(asker.name in text or has_table(text) for text in texts)
        facts |= {"title": asker.title, "department": asker.department}
        facts |= {"name": asker.name if findable else ""}
    lines = [f"Today is {today:%A} {today.day} {today:%B %Y}."]
    if known := [f"{name} {_quoted(fact)}" for name, fact in facts.items() if fact]:
        lines.append(f"The asker: {', '.join(known)}.")
    if columns:
        listed = ", ".join(map(_quoted, columns[:MOST_COLUMNS]))
        lines.append(f"Their own figures, which usage_report gives: {listed}.")
    return "\n".join(lines)


def _quoted(fact: str) -> str:
    """People write their own profiles."""
    return '"' + " ".join(fact.replace('"', "'").split())[:LONGEST_FACT] + '"'
