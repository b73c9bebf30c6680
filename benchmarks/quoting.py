"""Scores the answers given with no model: python -m benchmarks.quoting WORKSPACE QUESTIONS

WORKSPACE is indexed and has no `model`. Each line of the file QUESTIONS has a `question`, perhaps
a `history`, and its `evidence`: strings that a full answer holds, with "a|b" for either, and none
if the documents do not answer. The constants were tuned on the first, third, fifth… question.
"""

import argparse
import asyncio
import json
import re
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from agent.agent import Agent
from agent.checkpoints.store import Checkpoints
from agent.clearance import Clearance
from agent.turn import Turn
from config.language import language_of
from config.workspace import Workspace
from knowledge.opening import open_knowledge

HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2)}


@dataclass
class Result:
    answerable: bool
    has_evidence: bool
    unhedged: bool
    size: int
    cpu_seconds: float


def holds(reply, evidence):
    def bare(text):
        return re.sub(r"[\s*]", "", text)

    quoted = bare(re.sub(r"(?m)^>", "", reply))
    return all(any(bare(way) in quoted for way in needed.split("|")) for needed in evidence)


async def ask(agent, knowledge, collections, asked, show):
    question, evidence = asked["question"], asked["evidence"]
    turn = Turn(question, language_of(question), Clearance(collections), knowledge)
    await agent.checkpoints.forget("benchmark")
    if history := asked.get("history"):
        await agent.remember("benchmark", history)
    began = time.process_time()
    reply = (await agent.answer("benchmark", turn)).answer.text
    result = Result(
        bool(evidence),
        bool(evidence) and holds(reply, evidence),
        turn.state.quoted.kind == "answer",
        len(reply.encode()),
        time.process_time() - began,
    )
    if show:
        print(f"\n=== {question}\n{result}\n\n{reply}")
    return result


def row(name, results):
    answerable = [result for result in results if result.answerable]
    unhedged = [result.has_evidence for result in results if result.unhedged]
    shares = [[r.has_evidence for r in answerable], [r.unhedged for r in answerable], unhedged]
    cells = [f"{sum(s) / (len(s) or 1):.0%} ({sum(s)}/{len(s)})" for s in shares]
    sizes = [result.size for result in results]
    cells.append(f"{statistics.fmean(sizes):.0f}, {max(sizes)}")
    cells.append(f"{1000 * statistics.median(result.cpu_seconds for result in results):.0f}")
    return f"| {name} | {' | '.join(cells)} |"


async def measure(workspace, questions, halves, show):
    if workspace.settings.model:
        raise SystemExit("This measures answers without a model. Remove `model` from the settings.")
    collections, results = workspace.settings.open_collections, {}
    async with (
        Checkpoints.open(None) as memory,
        Agent.open(workspace, memory) as agent,
        open_knowledge(workspace) as knowledge,
    ):
        for half in halves:
            results[half] = [
                await ask(agent, knowledge, collections, asked, show)
                for asked in questions[HALVES[half]]
            ]
    if len(results) > 1:
        results["all"] = [result for half in halves for result in results[half]]
    print("\n| Questions | Evidence | Unhedged | Of those, right | Bytes: mean, most | CPU ms |")
    print("\n".join(row(*item) for item in results.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--half", choices=HALVES, help="ask only these")
    parser.add_argument("--show", action="store_true", help="print each reply")
    given = parser.parse_args()
    lines = given.questions.read_text("utf-8").splitlines()
    asyncio.run(
        measure(
            Workspace.load(given.workspace),
            [json.loads(line) for line in lines if line.strip()],
            [given.half] if given.half else list(HALVES),
            given.show,
        )
    )
