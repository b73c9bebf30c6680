"""`askdesk search`."""

from pathlib import Path
from textwrap import indent

from agent.answering.evidence import caption
from bot.cli.questions import questions_from
from bot.cli.reindex import built_index
from bot.cli.terminal import print_json, print_text
from config.workspace import Workspace
from knowledge.results import Findings, Passage


async def search(
    workspace: Workspace, question: str | None, batch: Path | None, k: int | None, json: bool
) -> None:
    questions = questions_from(workspace, question, batch)
    collections = workspace.settings.unrestricted_collections
    async with built_index(workspace) as knowledge:
        for asked in questions:
            findings = await knowledge.search(
                asked.question, collections, history=asked.history, limit=k
            )
            if json or batch:
                passages = [passage_json(passage) for passage in findings.passages]
                print_json({"id": asked.id, "found": findings.found, "passages": passages})
            else:
                _print(findings)


def passage_json(passage: Passage) -> dict[str, object]:
    return {name: value for name, value in vars(passage).items() if value is not None}


def _print(findings: Findings) -> None:
    if not findings.found:
        print_text(
            "Nothing is relevant enough." + " These come closest:\n" * bool(findings.passages)
        )
    for number, passage in enumerate(findings.passages, 1):
        print_text(f"[{number}] {caption(passage, 'en')} ({passage.source}, {passage.score:.2f})")
        print_text(indent(passage.text, "    ") + "\n")
