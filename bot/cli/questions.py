"""The questions that `search` and `ask` are given."""

from pathlib import Path
from typing import Any

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.evaluation.question_sets import Question, read_lines


class Asked(Question):
    """One question, with the conversation before it."""

    id: Any = None
    """Given back as it came."""
    relevant: list[str] = []


def questions_from(workspace: Workspace, question: str | None, batch: Path | None) -> list[Asked]:
    if batch and question is None:
        questions = list(read_lines(batch, Asked))
    elif question and question.strip() and not batch:
        questions = [Asked(question=question)]
    else:
        raise SetupError("Give either a question or --batch FILE.")
    limit = workspace.settings.limits.message_characters
    for asked in questions:
        if len(asked.question) > limit:
            raise SetupError(
                f"The question {asked.question[:30]!r}… has over {limit:,} characters."
            )
    return questions
