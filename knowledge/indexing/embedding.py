"""The second stage: give vectors to the passages that have none.

When the settings name another model, the index goes on with its own until every passage has a
vector of the new one too. Then the two change places in one step.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from config.errors import SetupError
from knowledge.index.filling import batches
from knowledge.index.index import Index
from knowledge.index.records import Stored
from knowledge.indexing.preparing import text_to_embed
from knowledge.indexing.progress import Listener, Stage
from knowledge.models import Models
from knowledge.models.base import Embedder, ModelUnavailable, Space, Vectors
from knowledge.setup import Setup
from knowledge.worker_process import WorkerDied, WorkerProcess

BATCH = 32
"""So few are also embedded here: starting a worker would take longer than they do."""


UNRELATED = [
    "The invoice is due at the end of the month.",
    "火车明天早上八点出发。",
    "Why do cats purr?",
    "Restart the router and wait a minute.",
    "这道菜需要放多少盐?",
    "She won the marathon in record time.",
]


async def adopt_model(index: Index, models: Models) -> None:
    """Head for the model that the settings name, and learn what its cosines mean."""
    embedder, space = models.embedder, index.space
    model = await embedder.identity()
    if space and space.model == model:
        await index.stay_in_space(space._replace(local_name=models.local_name))
    elif not (index.next_space and index.next_space.model == model):
        vectors = await embedder.questions(UNRELATED)
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        unrelated = min(float(cosines.mean()), 0.95)
        await index.head_for_space(Space(model, vectors.shape[1], unrelated, models.local_name))
    if index.next_space and not (space and await models.embedder_of(space)):
        await index.enter_next_space()


@dataclass(frozen=True)
class Embedding:
    index: Index
    setup: Setup
    worker: WorkerProcess
    give_way: Callable[[], bool] = lambda: False

    async def run(self, tell: Listener) -> None:
        """Each batch is saved, so stopping at any point loses next to nothing."""
        index = self.index
        ids = await index.awaiting(self.setup.unembedded)
        next_ids = await index.awaiting_next(self.setup.unembedded)
        advance = Stage("embedding", len(ids) + len(next_ids), tell).advance
        done = await self.embed(ids, advance, for_next_space=False)
        if done and index.next_space and await self.embed(next_ids, advance, for_next_space=True):
            await index.enter_next_space()

    async def embed(
        self, ids: Sequence[int], advance: Callable[[int], None], *, for_next_space: bool
    ) -> bool:
        """Whether it got to the end."""
        index, setup, worker = self.index, self.setup, self.worker if len(ids) > BATCH else None
        space = index.next_space if for_next_space else index.space
        if not (embedder := space and await setup.models.embedder_of(space)):
            raise ModelUnavailable("The index's embedding model is not the one on this machine.")
        save = index.set_next_vectors if for_next_space else index.set_vectors
        for batch in batches(ids, BATCH):
            passages = await index.passages(batch)
            if embedder.hosted:  # by the settings as they are now, not as indexed
                barred = {*setup.quote_only, None}
                places = await asyncio.to_thread(setup.places_of, {p.document for p in passages})
                passages = [p for p in passages if places[p.document] not in barred]
            reusable = () if for_next_space else passages
            known = {p.key: p.vector for p in reusable if p.vector is not None}
            if passages:
                rest = [passage for passage in passages if passage.key not in known]
                await save(passages, known | await _vectors(rest, embedder, worker))
            advance(len(batch))
            if self.give_way():
                return False
        return True


async def _vectors(
    passages: Sequence[Stored], embedder: Embedder, worker: WorkerProcess | None
) -> dict[bytes, Vectors]:
    texts = {p.key: text_to_embed(p.cut, p.document.title, p.document.named) for p in passages}
    if not texts:
        return {}
    try:
        made = await embedder.passages(list(texts.values()), worker)
    except WorkerDied as error:
        raise SetupError(
            f"Embedding stopped: {error}. Check that the machine has memory to spare, "
            "and reindex to carry on."
        ) from None
    return dict(zip(texts, made, strict=True))
