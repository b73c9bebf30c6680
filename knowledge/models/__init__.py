"""Embedding and reranking models, on this machine or at a provider."""

import logging

from config.errors import SetupError
from config.retrieval import LOCAL_RERANKER
from config.workspace import Workspace
from knowledge.models.base import Embedder, Reranker, Space
from knowledge.models.local import LocalEmbedder, LocalModel, LocalReranker
from knowledge.models.vocabulary import Vocabulary

log = logging.getLogger(__name__)


class Models:
    """The models that the settings name. Nothing is fetched or loaded until it is needed."""

    def __init__(self, workspace: Workspace) -> None:
        settings = workspace.settings
        embeddings, reranker = settings.retrieval.embeddings, settings.retrieval.reranker
        local_embedder = LocalEmbedder(embeddings.name, workspace)
        local_reranker = LocalReranker(
            LOCAL_RERANKER if reranker.hosted else reranker.name, workspace
        )
        self.embedder: Embedder = local_embedder
        self.reranker: Reranker = local_reranker
        self.local_reranker: Reranker = local_reranker
        """For text that may not leave this machine."""
        self.local_name = "" if embeddings.hosted else embeddings.name
        self._workspace = workspace
        self._in_use: list[LocalModel] = []
        self._former: dict[Space, LocalEmbedder | None] = {}

        if embeddings.hosted:
            from knowledge.models.hosted import HostedEmbedder

            self.embedder = HostedEmbedder(embeddings, workspace)
        else:
            self._in_use.append(local_embedder)
        if reranker.hosted:
            from knowledge.models.hosted import HostedReranker

            self.reranker = HostedReranker(reranker, workspace)
        if not reranker.hosted or any(c.quote_only for c in settings.collections.values()):
            self._in_use.append(local_reranker)

    async def fetch(self, *, load: bool) -> None:
        """Get the local models ready, so that no question has to wait for them."""
        for model in self._in_use:
            await (model.load() if load else model.fetch())

    async def embedder_of(self, space: Space) -> Embedder | None:
        """The model that made these vectors. A provider that the settings dropped is not asked."""
        if await self.embedder.identity() == space.model:
            return self.embedder
        guess = LocalEmbedder(space.local_name, self._workspace) if space.local_name else None
        former = self._former.setdefault(space, guess)
        try:
            if former and await former.identity() == space.model:
                return former
        except SetupError as error:
            log.warning("The index's former model cannot answer while it is replaced. %s", error)
        self._former[space] = None
        return None

    async def vocabulary(self) -> Vocabulary | None:
        """That of a local model, if one is in use."""
        return await self._in_use[0].load() if self._in_use else None
