"""Scores search on several labelled sets: python -m benchmarks.retrieval SETS [--keep FOLDER]

SETS holds one folder a set, each as `askdesk eval` takes it. The defaults were tuned on the
first, third, fifth… question of each set, so each half is also reported alone. With
--together, each question is asked of all the sets' documents at once, so ids must differ.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
from pathlib import Path

from knowledge.evaluation.question_sets import QUESTIONS, read_questions, workspace_for
from knowledge.evaluation.scoring import Evaluation, ask_all, summarize
from knowledge.opening import open_knowledge

SHARES = [
    "first",
    "among_three",
    "given_to_model",
    "mrr",
    "ndcg",
    "found_accuracy",
    "evidence_pages",
]
TIMES = ["median_ms", "p95_ms"]


async def measure(sets: Path, workspaces: Path, together: bool) -> None:
    outcomes = {}
    folders = sorted(questions.parent for questions in sets.glob(f"*/{QUESTIONS}"))
    roots = {folder: workspaces / ("together" if together else folder.name) for folder in folders}
    written = {folder: workspace_for(folder, root, None) for folder, root in roots.items()}
    for folder, workspace in written.items():
        async with open_knowledge(workspace) as knowledge:
            await knowledge.reindex()
            outcomes[folder.name] = await ask_all(knowledge, ["corpus"], read_questions(folder))
    parts = {"All": slice(None), "Tuned on": slice(0, None, 2), "Held out": slice(1, None, 2)}
    for title, part in parts.items():
        print_table(title, {name: summarize(asked[part]) for name, asked in outcomes.items()})
    times = [outcome.milliseconds for asked in outcomes.values() for outcome in asked]
    print(f"\nMedian search: {statistics.median(times):.0f} ms. Load: {os.getloadavg()[0]:.1f}")


def print_table(title: str, results: dict[str, Evaluation]) -> None:
    rows = {name: [getattr(r, key) for key in SHARES + TIMES] for name, r in results.items()}
    columns = zip(*rows.values(), strict=True)
    rows["Mean"] = [
        statistics.fmean(known(column)) if known(column) else None for column in columns
    ]
    print(f"\n| {title} | {' | '.join(SHARES + TIMES)} |")
    for name, row in rows.items():
        shares = ["" if share is None else f"{100 * share:.1f}" for share in row[: len(SHARES)]]
        print(f"| {name} | {' | '.join(shares + [f'{ms:.0f}' for ms in row[len(SHARES) :]])} |")


def known(values):
    return [value for value in values if value is not None]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--keep", type=Path, help="keep the indexes here, for the next run")
    parser.add_argument("--together", action="store_true", help="as one bilingual corpus")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(arguments.sets, arguments.keep or Path(scratch), arguments.together))
