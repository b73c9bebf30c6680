"""Does the tasks that the queue gives this replica, for whichever replica leads."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from knowledge.holds.gate import Gate
from knowledge.indexing.embedding import Embedding
from knowledge.indexing.reading import reading_worker
from knowledge.reindex_queue import StageName
from knowledge.replicas.board import relying_on
from knowledge.replicas.reading import HelpingPass
from knowledge.replicas.team import Team
from knowledge.worker_process import WorkerProcess


@dataclass
class _Shift:
    """What is costly to make, and is kept for as long as one leader leads."""

    idle: list[WorkerProcess] = field(default_factory=list)
    gate: Gate | None = None
    making_gate: asyncio.Lock = field(default_factory=asyncio.Lock)


class Helper:
    def __init__(self) -> None:
        self._shifts: dict[str, _Shift] = {}
        """By the holder of the lease."""

    async def do(self, team: Team, stage: StageName, id: int) -> bool:
        """A task that is left without a result goes back to its leader."""
        if not (task := await team.board.task(id)):
            return True
        relied_on, job = task
        await team.index.look()
        facts = team.index.facts
        if not all(some.items() <= facts.items() for some in (relied_on, team.policy.facts)):
            return False
        await team.recall_scans(facts)
        shift = self._shifts.setdefault(holder := relied_on[f"lease {stage}"], _Shift())
        new = reading_worker(team.setup.workspace) if stage == "reading" else WorkerProcess()
        worker, do = (
            shift.idle.pop() if shift.idle else new,
            _read if stage == "reading" else _embed,
        )
        try:
            with relying_on(relied_on):
                if result := await do(team, shift, job, worker):
                    await team.board.finish_task(id, result)
            return bool(result)
        finally:
            self._shifts.setdefault(holder, _Shift()).idle.append(worker)

    async def end_shifts(self, facts: dict[str, str]) -> None:
        """Those whose leaders have finished."""
        for shift in [self._shifts.pop(holder) for holder in self._shifts.keys() - facts.values()]:
            await asyncio.gather(*(worker.stop() for worker in shift.idle))


async def _read(team: Team, shift: _Shift, job: Any, worker: WorkerProcess) -> object:
    async with shift.making_gate:
        shift.gate = shift.gate or await HelpingPass.leaders_gate(team)
    return await HelpingPass(team, shift.gate).help_with(job, worker)


async def _embed(team: Team, shift: _Shift, job: Any, worker: WorkerProcess) -> object:
    ids, for_next_space = job
    embedding = Embedding(team.index, team.setup, worker)
    return await embedding.embed(ids, lambda count: None, for_next_space=for_next_space)
