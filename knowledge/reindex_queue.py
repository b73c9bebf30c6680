"""How replicas that share an index share the work of a reindex."""

from collections.abc import Sequence
from typing import Literal, Protocol, get_args, runtime_checkable

StageName = Literal["reading", "embedding"]
STAGES: tuple[StageName, ...] = get_args(StageName)


class TaskQueue(Protocol):
    """Has one replica call `do_task` for each id, and another if that one dies."""

    async def add(self, stage: StageName, ids: Sequence[int]) -> None: ...

    async def unfinished(self, stage: StageName) -> set[int]: ...


@runtime_checkable
class SharesWork(Protocol):
    """A knowledge base whose index is shared."""

    def share_work(self, queue: TaskQueue) -> None:
        """Hand out the work of this replica's reindexes through it."""

    async def do_task(self, stage: StageName, id: int) -> bool:
        """Whether this replica could. If not, the task goes back to the one that handed it out."""
