"""Models that run on this machine."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.models import encoder
from knowledge.models.base import Vectors
from knowledge.models.cache import converted
from knowledge.models.vocabulary import Vocabulary
from knowledge.worker_process import WorkerProcess


class LocalModel:
    hosted = False
    setting: str

    def __init__(self, name: str, workspace: Workspace) -> None:
        self._name = name
        self._workspace = workspace
        self._folder: Path | None = None
        self._vocabulary: Vocabulary | None = None
        self._fetching = asyncio.Lock()

    async def fetch(self) -> Path:
        async with self._fetching:
            if self._folder is None:
                folder = await converted(self._name, self.setting, self._workspace)
                if (encoder.card_of(folder).head is None) == (self.setting == "reranker"):
                    kind = "a cross-encoder" if self.setting == "reranker" else "an embedding model"
                    raise SetupError(
                        f"retrieval.{self.setting}: {self._name} is not {kind}. Name one that is."
                    )
                self._folder = folder
            return self._folder

    async def load(self) -> Vocabulary:
        if self._vocabulary is None:
            folder = await self.fetch()
            await asyncio.to_thread(encoder.load, folder)
            self._vocabulary = await asyncio.to_thread(Vocabulary, folder)
        return self._vocabulary


class LocalEmbedder(LocalModel):
    setting = "embeddings"

    async def identity(self) -> str:
        return encoder.card_of(await self.fetch()).identity

    async def questions(self, texts: Sequence[str]) -> Vectors:
        folder = await self.fetch()
        prefix, _ = encoder.card_of(folder).prefixes
        return await asyncio.to_thread(encoder.embed, folder, texts, prefix)

    async def passages(self, texts: Sequence[str], worker: WorkerProcess | None) -> Vectors:
        folder = await self.fetch()
        _, prefix = encoder.card_of(folder).prefixes
        if worker:
            windows = await asyncio.to_thread(encoder.windows_of, folder, texts, prefix)
            return await worker.call(encoder.vectors_of, folder, windows)
        return await asyncio.to_thread(encoder.embed, folder, texts, prefix)


class LocalReranker(LocalModel):
    setting = "reranker"

    async def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        return await asyncio.to_thread(encoder.score, await self.fetch(), question, texts)
