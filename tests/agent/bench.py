"""The real agent, documents and model client, without a desk or a platform around them."""

import pytest

from agent.agent import Agent
from agent.checkpoints.paused import Fork
from agent.checkpoints.store import Checkpoints
from agent.clearance import Clearance, Label
from agent.turn import Permit, RunState, Turn
from config.workspace import Workspace
from tests.emulators.model import ModelServer, Reply
from tests.scenarios.company import COLLECTIONS, write_workspace

ON_THE_BENCH = pytest.mark.asyncio(loop_scope="session")
LEAVE = "How much annual leave do I get?"
EMPLOYEE = Clearance(open=frozenset({"handbook"}), private=True)
READER = Clearance(open=frozenset({"handbook"}), restricted=frozenset({"finance"}), private=True)
NOTHING = Label()
SENSITIVE = Label(personal=True)
APPROVERS = {"approvers": ["gus@example.com"]}


def calling(*calls):
    """A model that makes these calls one by one, and then repeats their results."""

    def script(prompt):
        done = len(prompt.results)
        return Reply(calls=[calls[done]]) if done < len(calls) else "\n".join(prompt.results)

    return script


class Bench:
    def __init__(self, root, knowledge, model, stack):
        self.root, self.knowledge, self.model, self.stack = root, knowledge, model, stack
        self.secrets = model.secrets()

    async def serve(self, server):
        return await self.stack.enter_async_context(server)

    async def another_model(self, script):
        return await self.serve(ModelServer(script))

    def module(self, source):
        """Write a module into the workspace, and return its name."""
        name = f"company_{abs(hash(self.root))}"
        (self.root / f"{name}.py").write_text(source)
        return name

    async def open(self, **settings):
        settings = {"collections": COLLECTIONS, "model": self.model.settings(), **settings}
        settings["middleware"] = {"retries": {"first_delay": 0}, **settings.get("middleware", {})}
        write_workspace(self.root, settings, self.secrets)
        self.workspace = Workspace.load(self.root)
        checkpoints = await self.serve(Checkpoints.open(None))
        self.agent = await self.serve(Agent.open(self.workspace, checkpoints))

    async def ask(self, question=LEAVE, clearance=EMPLOYEE, thread="thread", label=NOTHING, **more):
        more["state"] = RunState(label)
        language = more.pop("language", "en")
        self.turn = Turn(self.agent.mask(question), language, clearance, self.knowledge, **more)
        self.outcome = await self.agent.answer(thread, self.turn)
        return self.outcome.answer.text

    async def approve(self, **more):
        [paused] = self.outcome.paused
        await self.agent.park(Fork("turn"), paused)
        permit = Permit(paused.tool, paused.args)
        self.turn = Turn(
            self.turn.question,
            "en",
            EMPLOYEE,
            self.knowledge,
            state=RunState(permit=permit),
            **more,
        )
        return (await self.agent.resume(Fork("turn"), self.turn, with_history=True)).answer.text

    async def stored(self):
        return await self.agent.checkpoints.messages("thread")

    def steps(self, kind):
        return [step for step in self.turn.state.trace.steps if step.kind == kind]
