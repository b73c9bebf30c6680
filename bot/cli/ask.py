"""`askdesk ask`."""

import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from agent.agent import Agent
from agent.answering.answer import Answer
from agent.answering.evidence import caption
from agent.checkpoints.store import Checkpoints
from agent.clearance import Clearance
from agent.tracing.trace import Trace
from agent.turn import Turn
from bot.cli.questions import Asked, questions_from
from bot.cli.reindex import built_index
from bot.cli.search import passage_json
from bot.cli.terminal import print_json, print_text
from config.language import language_of
from config.workspace import Workspace


async def ask(
    workspace: Workspace, question: str | None, batch: Path | None, k: int | None, json: bool
) -> None:
    questions = questions_from(workspace, question, batch)
    async with answering(workspace, k) as answer_to:
        for asked in questions:
            answer, _ = await answer_to(asked)
            if json or batch:
                sources = [passage_json(passage) for passage in answer.sources]
                print_json({"id": asked.id, "answer": answer.text, "sources": sources})
                continue
            print_text(answer.text + "\n" * bool(answer.sources))
            for number, passage in enumerate(answer.sources, 1):
                where = caption(passage, language_of(asked.question))
                print_text(f"[{number}] {where} ({passage.link or passage.source})")


@asynccontextmanager
async def answering(
    workspace: Workspace, k: int | None = None
) -> AsyncIterator[Callable[[Asked], Awaitable[tuple[Answer, Trace]]]]:
    """The bot's own agent, on the open collections, remembering nothing."""
    async with (
        Checkpoints.open(None) as checkpoints,
        Agent.open(workspace, checkpoints) as agent,
        built_index(workspace) as knowledge,
    ):

        async def answer(asked: Asked) -> tuple[Answer, Trace]:
            question, language = agent.mask(asked.question), language_of(asked.question)
            clearance = replace(
                Clearance.over(workspace.settings.collections), requestable=frozenset()
            )
            turn = Turn(question, language, clearance, knowledge, may_ask=False, passage_count=k)
            await checkpoints.forget("ask")
            if asked.history:
                await agent.remember("ask", [agent.mask(text) for text in asked.history])
            outcome = await agent.answer("ask", turn)
            for note in turn.state.notes:
                print(note(language), file=sys.stderr)
            return outcome.answer, turn.state.trace

        yield answer
