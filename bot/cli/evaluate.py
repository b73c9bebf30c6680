"""`askdesk eval`."""

import asyncio
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from agent.evaluation import AnswerScores, Attempt, score
from bot.cli import first_calls
from bot.cli.ask import answering
from bot.cli.questions import Asked
from bot.cli.reindex import warn_of
from bot.cli.terminal import print_json, print_text, progress_bar
from bot.cli.workspace import load_workspace
from config.workspace import SETTINGS_FILE, Workspace
from knowledge.evaluation import scoring
from knowledge.evaluation.question_sets import QUESTIONS, read_lines, read_questions, workspace_for


class Labelled(Asked):
    """A question with its right answers."""

    answers: list[str] = []


def evaluate(root: Path, folder: Path, answers: bool, json: bool) -> None:
    given = load_workspace(root) if (root / SETTINGS_FILE).exists() else None
    with tempfile.TemporaryDirectory() as scratch:
        workspace = workspace_for(folder, Path(scratch), given)
        if given and workspace is not given:
            workspace = _with_agent_of(given, workspace)
        with progress_bar() as on_progress:
            scores = asyncio.run(scoring.evaluate(folder, workspace, on_progress))
        pairs = zip(read_lines(folder / QUESTIONS, Labelled), read_questions(folder), strict=True)
        questions = [q.model_copy(update={"relevant": mapped.relevant}) for q, mapped in pairs]
        with_evidence = any(question.evidence for question in questions)
        calls = asyncio.run(first_calls.measure(workspace, questions)) if with_evidence else None
        whole = asyncio.run(_score_answers(questions, workspace)) if answers else None
    if json:
        parts = {"first_call": calls, "answers": whole}
        print_json(asdict(scores) | {name: asdict(part) for name, part in parts.items() if part})
        return
    warn_of(scores.problems)
    rows = {
        "Questions": f"{scores.answerable} answerable, {scores.unanswerable} to decline",
        "Right document first": _share(scores.first),
        "Among the first three": _share(scores.among_three),
        "Among a model's passages": _share(scores.given_to_model),
        "MRR": _share(scores.mrr, ".3f"),
        "nDCG@10": _share(scores.ndcg, ".3f"),
        "found, balanced accuracy": _share(scores.found_accuracy),
        "Search time": f"median {scores.median_ms:.0f} ms, p95 {scores.p95_ms:.0f} ms",
    }
    if scores.evidence_pages is not None:
        rows["Evidence pages found"] = _share(scores.evidence_pages)
    if calls:
        mean, largest = calls.mean_bytes / 1000, calls.largest_bytes / 1000
        rows["All evidence in first call"] = _share(calls.all_evidence)
        rows["Size of first call"] = f"mean {mean:.1f} kB, largest {largest:.1f} kB"
    if whole:
        rows |= {
            "Expected text present": _share(whole.expected_text),
            "Right source cited": _share(whole.right_source),
            "Declined when it should": _share(whole.declined),
            "Declined when answerable": _share(whole.wrongly_declined),
            "Neither cited nor declined": _share(whole.unsupported),
            "Model failures": str(whole.model_failures),
            "Answer time": f"median {whole.median_ms:.0f} ms",
        }
    for label, value in rows.items():
        print_text(f"{label:<28}{value}")


def _with_agent_of(like: Workspace, workspace: Workspace) -> Workspace:
    """The set's own workspace, with the model and prompts of `like`."""
    if like.path("prompts").is_dir():
        shutil.copytree(like.path("prompts"), workspace.root / "prompts")
    middleware = like.settings.middleware.model_copy(update={"extra": []})
    lent = {"name": like.settings.name, "model": like.settings.model, "middleware": middleware}
    return replace(workspace, settings=workspace.settings.model_copy(update=lent))


async def _score_answers(questions: Sequence[Labelled], workspace: Workspace) -> AnswerScores:
    attempts = []
    async with answering(workspace) as answer_to:
        for asked in questions:
            answer, trace = await answer_to(asked)
            attempts.append(
                Attempt(asked.relevant, asked.answers, answer, trace.model_failed, trace.elapsed_ms)
            )
    return score(attempts)


def _share(score: float | None, form: str = ".1%") -> str:
    return "not measured" if score is None else format(score, form)
