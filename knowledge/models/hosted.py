"""Models at a provider. Errors name the status and never the body, which may quote a passage."""

import asyncio
import math
from collections.abc import Sequence
from typing import Any

import aiohttp
import numpy as np
from langchain_core.embeddings import Embeddings

from config.errors import SetupError
from config.retrieval import SearchModel
from config.workspace import Workspace
from knowledge.models.base import ModelUnavailable, Vectors, unit
from knowledge.worker_process import WorkerProcess

DASHSCOPE = "https://dashscope.aliyuncs.com/compatible-mode/v1"
DASHSCOPE_BATCH = 10
RERANKERS = {
    "cohere": "https://api.cohere.com/v2/rerank",
    "jina": "https://api.jina.ai/v1/rerank",
    "siliconflow": "https://api.siliconflow.cn/v1/rerank",
}


class HostedEmbedder:
    hosted = True

    def __init__(self, model: SearchModel, workspace: Workspace) -> None:
        self._model = model
        self._client = _embeddings(model, workspace)

    async def identity(self) -> str:
        return f"{self._model.name} at {self._model.base_url}"

    async def questions(self, texts: Sequence[str]) -> Vectors:
        """Someone is waiting, so the timeout covers the client's retries too."""
        try:
            async with asyncio.timeout(self._model.timeout):
                if len(texts) > 1:
                    return await self.passages(texts, None)
                return unit(np.array([await self._client.aembed_query(texts[0])]))
        except ModelUnavailable:
            raise
        except Exception as error:
            raise _unavailable("embeddings", self._model, error) from None

    async def passages(self, texts: Sequence[str], worker: WorkerProcess | None) -> Vectors:
        try:
            vectors = await self._client.aembed_documents(list(texts))
            return unit(np.array([vector for _, vector in zip(texts, vectors, strict=True)]))
        except Exception as error:
            raise _unavailable("embeddings", self._model, error) from None


class HostedReranker:
    """Speaks the rerank API that Cohere began, and that Jina, SiliconFlow and vLLM also serve."""

    hosted = True

    def __init__(self, model: SearchModel, workspace: Workspace) -> None:
        provider, _, self._name = model.name.partition(":")
        if model.base_url is None and provider not in RERANKERS:
            raise SetupError(
                f"retrieval.reranker: the address of {provider} is not known. "
                f"Set base_url, or use one of {', '.join(RERANKERS)}."
            )
        self._model = model
        self._url = (
            f"{model.base_url.rstrip('/')}/rerank" if model.base_url else RERANKERS[provider]
        )
        self._headers = {"Authorization": f"Bearer {_key(model, 'reranker', workspace)}"}

    async def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        body = {"model": self._name, "query": question, "documents": list(texts)}
        timeout = aiohttp.ClientTimeout(self._model.timeout)
        try:
            async with (
                aiohttp.ClientSession(proxy=self._model.proxy, timeout=timeout) as session,
                session.post(self._url, json=body, headers=self._headers) as response,
            ):
                response.raise_for_status()
                results = (await response.json())["results"]
            relevance = {result["index"]: result["relevance_score"] for result in results}
            return [_log_odds(relevance[index]) for index in range(len(texts))]
        except (aiohttp.ClientError, TimeoutError, LookupError, TypeError, ValueError) as error:
            raise _unavailable("reranker", self._model, error) from None


def _embeddings(model: SearchModel, workspace: Workspace) -> Embeddings:
    from langchain.embeddings import init_embeddings

    provider, _, name = model.name.partition(":")
    options: dict[str, Any] = {"base_url": model.base_url} if model.base_url else {}
    if provider == "dashscope":
        options = {"base_url": DASHSCOPE, "chunk_size": DASHSCOPE_BATCH, **options}
    if provider in {"openai", "dashscope"}:
        provider = "openai"
        options |= {
            "api_key": _key(model, "embeddings", workspace),
            "timeout": model.timeout,
            "openai_proxy": model.proxy,
            # Or it sends OpenAI's token ids, which no other server understands.
            "check_embedding_ctx_length": False,
            "model_kwargs": {"encoding_format": "float"},
        }
    elif model.api_key_env or f"{provider.upper()}_API_KEY" in workspace.secrets:
        options["api_key"] = _key(model, "embeddings", workspace)
    try:
        return init_embeddings(name, provider=provider, **options)
    except (ImportError, ValueError) as error:
        raise SetupError(f"retrieval.embeddings: {model.name} cannot be used: {error}") from None


def _key(model: SearchModel, setting: str, workspace: Workspace) -> str:
    """A server of one's own may need no key."""
    usual = f"{model.name.partition(':')[0].upper()}_API_KEY"
    if model.base_url and not model.api_key_env:
        return workspace.secrets.get(usual, "none")
    return workspace.secret(model.api_key_env or usual, f"retrieval.{setting}")


def _unavailable(setting: str, model: SearchModel, error: Exception) -> ModelUnavailable:
    status = getattr(error, "status_code", None) or getattr(error, "status", None)
    cause = f"HTTP {status}" if status else type(error).__name__
    return ModelUnavailable(
        f"retrieval.{setting}: {model.name} gave no usable answer ({cause}). "
        "Check its name, key and base_url."
    )


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))
