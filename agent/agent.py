"""Runs the graph: answers a question, parks a paused run, resumes it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from typing import Any, Self

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.types import Command, Interrupt

from agent.answering.answer import Answer
from agent.checkpoints.paused import Fork, PausedCall, close, unanswered_calls, with_arguments
from agent.checkpoints.store import Checkpoints, on_thread
from agent.event_loop import cancel, in_thread_if_long
from agent.graph import Graph
from agent.graph_per_model import Graphs
from agent.masking.masker import Masker
from agent.tracing.langsmith import traced_if
from agent.tracing.metering import Meter
from agent.turn import Permit, Turn
from config.base import Platform
from config.settings import Settings
from config.texts import answers
from config.texts.agent import BLOCKED, BUDGET_SPENT, INTERRUPTED
from config.workspace import Workspace

MOST_PAUSED_CALLS = 4
STOP_CHECK_SECONDS = 1


@dataclass(frozen=True)
class Outcome:
    """An answer, or else the calls that the run paused at."""

    answer: Answer
    paused: Sequence[PausedCall] = ()
    written: str = ""
    """The answer before it was vetted."""


class Agent:
    def __init__(self, settings: Settings, graphs: Graphs, checkpoints: Checkpoints) -> None:
        self._settings = settings
        self._graphs = graphs
        self._masker = Masker(settings.middleware.masking)
        self.checkpoints = checkpoints

    @classmethod
    @asynccontextmanager
    async def open(cls, workspace: Workspace, checkpoints: Checkpoints) -> AsyncIterator[Self]:
        """A tool server that is down is no error: its tools are added when it answers."""
        async with Graphs.open(workspace, checkpoints) as graphs:
            yield cls(workspace.settings, graphs, checkpoints)

    @property
    def graph(self) -> Graph:
        return self._graphs.on(None).graph

    async def tool_problems(self) -> list[str]:
        return await self._graphs.tool_problems()

    def takes_images(self, platform: Platform) -> bool:
        models = self._graphs.on(platform).models
        return bool(models and models.take_images)

    def mask(self, text: str) -> str:
        """A person's text as it may be stored and sent to a provider."""
        return self._masker.mask(text)

    async def answer(self, thread: str, turn: Turn) -> Outcome:
        if kind := self._masker.blocked_in(turn.question):
            turn.state.trace.outcome = "blocked"
            return Outcome(Answer(BLOCKED(turn.language, kind=kind)))
        start = {"messages": [HumanMessage(turn.message)]}
        run = asyncio.create_task(self._finish(thread, start, turn))
        try:
            while True:
                await asyncio.wait([run], timeout=STOP_CHECK_SECONDS)
                if run.done():
                    return run.result()
                if await turn.host.wants_to_stop():
                    break
        finally:
            await cancel(run)
        await self.checkpoints.forget(thread)  # It may have stopped between a call and its result.
        turn.state.trace.outcome, turn.state.cache_key = "interrupted", None
        return Outcome(Answer(INTERRUPTED(turn.language)))

    async def remember(self, thread: str, exchanges: Sequence[str]) -> None:
        """Add question, answer, question, answer… to a conversation, without running it."""
        speakers = (HumanMessage, AIMessage)
        await self._append(thread, [speakers[i % 2](text) for i, text in enumerate(exchanges)])

    async def park(self, fork: Fork, paused: PausedCall) -> None:
        """Keep a paused run on a private thread of its own."""
        await self.checkpoints.forget(fork.thread)
        await self._append(fork.thread, with_arguments(paused.messages, paused.args))

    async def parked_call(self, fork: Fork) -> Permit | None:
        calls = unanswered_calls(await self.checkpoints.messages(fork.thread))
        return Permit(calls[0]["name"], calls[0]["args"]) if calls else None

    async def resume(self, fork: Fork, turn: Turn, *, with_history: bool) -> Outcome:
        """Carry a parked run on with its permit. The fork stays as it is, for a retry."""
        permit = turn.state.permit
        assert permit is not None
        messages = await self.checkpoints.messages(fork.thread) if with_history else []
        messages = messages or [*PausedCall.typed(turn.question, permit.tool, permit.args).messages]
        run = f"{fork.thread}:run"
        await self.checkpoints.forget(run)
        try:
            # Replaying the interrupt needs no model call, and works on a graph that has changed.
            await self._append(run, with_arguments(messages, permit.args), self._graph_for(turn))
            return await self._finish(run, None, turn)
        finally:
            await self.checkpoints.forget(run)

    def _graph_for(self, turn: Turn) -> Graph:
        budget = self._settings.middleware.daily_tokens
        # What a person has allowed is carried out, and reported, whatever it costs.
        acting = (*self._settings.approvals.tools, *self._settings.tools.confirm)
        approved = turn.state.permit and turn.state.permit.tool in acting
        if self._graphs.quoting and budget and turn.tokens_today >= budget and not approved:
            return self._graphs.quoting
        return self._graphs.on(turn.platform).graph

    async def _finish(self, thread: str, start: Any, turn: Turn) -> Outcome:
        graph, limits = self._graph_for(turn), self._settings.middleware.call_limits
        turn.state.deadline = asyncio.get_running_loop().time() + limits.seconds
        if graph is self._graphs.quoting:
            turn.state.notes.append(BUDGET_SPENT)
        messages, interrupts = await _run(graph, thread, start, turn)
        if interrupts and turn.state.permit and not turn.state.permit.used:
            approval: Command[Any] = Command(resume={"decisions": [{"type": "approve"}]})
            messages, interrupts = await _run(graph, thread, approval, turn)
        if interrupts:
            turn.state.trace.outcome = "paused"
            return Outcome(Answer(), await self._fork(thread, messages, interrupts[0]))
        written = messages[-1].text
        answer = await in_thread_if_long(
            len(written), lambda: Answer.vetted(written, turn.evidence)
        )
        turn.state.cited = answer.sources
        if not answer.text:
            return Outcome(Answer(answers.NOT_IN_DOCUMENTS(turn.language)))
        return Outcome(answer, written=written)

    async def _fork(
        self, thread: str, messages: Sequence[AnyMessage], interrupt: Interrupt
    ) -> list[PausedCall]:
        """Give each paused call a run of its own, and leave the conversation usable."""
        held = [(action["name"], action["args"]) for action in interrupt.value["action_requests"]]
        paused: list[PausedCall] = []
        results: list[AnyMessage] = []
        for call in unanswered_calls(messages):
            wanted = (call["name"], call["args"])
            fresh = all((other.tool, other.args) != wanted for other in paused)
            if wanted in held and fresh and len(paused) < MOST_PAUSED_CALLS:
                paused.append(PausedCall.at(call, messages))
                results.append(close(call, "Sent for approval, or moved to the person's DM."))
            else:
                results.append(close(call, "Not run."))
        await self._append(thread, [*results, AIMessage("I will answer this by DM.")])
        return paused

    async def _append(
        self, thread: str, messages: Sequence[AnyMessage], graph: Graph | None = None
    ) -> None:
        with traced_if(public=False):
            await (graph or self.graph).aupdate_state(
                on_thread(thread), {"messages": messages}, as_node="model"
            )


async def _run(
    graph: Graph, thread: str, start: Any, turn: Turn
) -> tuple[list[AnyMessage], Sequence[Interrupt]]:
    with traced_if(turn.clearance.public), closing(Meter(turn.state.trace)) as meter:
        state = await graph.ainvoke(
            start,
            {**on_thread(thread), "callbacks": [meter]},
            context=turn,
            durability="exit",
        )
    return state["messages"], state.get("__interrupt__", ())
